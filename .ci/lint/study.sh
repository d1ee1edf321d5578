# shellcheck shell=bash
# The pages' script and styles, with the tools that javascript.sh has installed.
checkers=crates/runners/src/javascript/plugin
"$checkers/node_modules/.bin/prettier" --print-width 100 --check templates/*.{js,css}
"$checkers/node_modules/.bin/eslint" --config "$checkers/eslint.config.mjs" \
    --global document,XMLSerializer templates/page.js
"$checkers/node_modules/.bin/tsc" --noEmit --strict --allowJs --checkJs --target es2022 \
    templates/page.js

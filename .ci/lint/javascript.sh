# shellcheck shell=bash
plugin=crates/runners/src/javascript/plugin
scripts=("$plugin" tests/conformance/kits/javascript/project)
npm install --prefix "$plugin" --ignore-scripts --no-audit --no-fund --no-package-lock
"$plugin/node_modules/.bin/prettier" --print-width 100 --check "${scripts[@]}"
"$plugin/node_modules/.bin/eslint" --config "$plugin/eslint.config.mjs" "${scripts[@]}"
"$plugin/node_modules/.bin/tsc" --project "$plugin"
"${linters:?}/shellcheck" "$plugin/node.sh"

# shellcheck shell=bash
# Vitest 5 needs Node 22; the other versions also run on Node 20.
if ! command -v node22 >/dev/null; then
    micromamba create --quiet --yes --prefix "${tools:?}/node22" --channel conda-forge nodejs=22
    ln -sf "$tools/node22/bin/node" "$tools/bin/node22"
fi
command -v npm >/dev/null || ln -sf "$tools"/node22/bin/{node,npm,npx} "$tools/bin/"

# shellcheck shell=bash disable=SC2154
# The plugin runs in the Python of the project under test, which may be any of these too.
for version in 3.10 3.11 3.12 3.13 3.14; do
    if ! "python$version" -c 'import ensurepip' 2>/dev/null; then
        micromamba create --quiet --yes --prefix "$tools/python-$version" --channel conda-forge \
            "python=$version"
        ln -sf "$tools/python-$version/bin/python$version" "$tools/bin/"
    fi
done

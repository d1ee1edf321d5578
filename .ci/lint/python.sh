# shellcheck shell=bash disable=SC2154
"$linters/ruff" format --check
"$linters/ruff" check
# The plugin takes a different path on each side of Python 3.12.
for version in 3.10 3.15; do
    "$linters/mypy" --strict --python-version "$version" crates/runners/src/pytest/python
done
"$linters/mypy" --strict benchmarks

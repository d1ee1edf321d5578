# shellcheck shell=bash disable=SC2154
"$linters/mypy" --strict --python-version 3.10 crates/driver/src/trial/python
"$linters/shellcheck" benchmarks/thesis/harness/*.sh

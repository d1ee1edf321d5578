# shellcheck shell=bash
# The fuzz targets are a workspace of their own.
"${linters:?}/shellcheck" fuzz/run
cp Cargo.lock fuzz/
cargo fmt --manifest-path fuzz/Cargo.toml --check
cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target -- --deny warnings

# A tag such as v0.1.0 drafts a release with an archive and a wheel for each platform.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - name: Build the wheel
        run: |
          pip install 'maturin[zig]==1.17.3' pytest==9.2.0
          # Linking with zig lets the program run on glibc 2.17 and later.
          if [[ $RUNNER_OS == Linux ]]; then portable=(--zig --compatibility manylinux2014); fi
          maturin build --release --target "$TARGET" --out dist "${portable[@]}"
      - name: Install it, and run the main job
        run: |
          pip install dist/*.whl
          if [[ $GITHUB_REF_TYPE == tag ]]; then
            test "$(firstfail --version)" = "firstfail ${GITHUB_REF_NAME#v}"
          fi
          .ci/main-job firstfail
      - name: Pack the same program with its manual and completions
        run: |
          name=firstfail-$TARGET
          mkdir -p "$name/completions"
          python -m zipfile --extract dist/*.whl wheel
          install wheel/*.data/scripts/firstfail* "$name"
          cp README.md CHANGELOG.md LICENSE-* "$name"
          firstfail generate man --out "$name/man"
          firstfail generate completions bash >"$name/completions/firstfail.bash"
          firstfail generate completions fish >"$name/completions/firstfail.fish"
          firstfail generate completions zsh >"$name/completions/_firstfail"
          firstfail generate completions powershell >"$name/completions/firstfail.ps1"
          tar -czf "dist/$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: build
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum firstfail-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes firstfail-* SHA256SUMS

# GitHub Actions on three machines. Copy to .github/workflows/, and fill in OWNER and COMMIT.
name: Tests
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
env:
  SHARDS: 3

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/firstfail@COMMIT
        with:
          run: firstfail plan --shards "$SHARDS" --out "$RUNNER_TEMP/plan.json"
          cache-key: tests
          save: false
      - uses: actions/upload-artifact@v7
        with:
          name: plan
          path: ${{ runner.temp }}/plan.json
          overwrite: true

  test:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      # A matrix of another size than SHARDS fails, as its shards refuse the plan.
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: pip install --requirement requirements.txt
      - uses: actions/download-artifact@v8
        with:
          name: plan
          path: ${{ runner.temp }}
      - uses: OWNER/firstfail@COMMIT
        with:
          run: firstfail run -x --shard "$SHARD" --plan "$RUNNER_TEMP/plan.json" -- pytest
          cache-key: tests
          save: false
      - if: ${{ !cancelled() }}
        run: firstfail sync --push "$RUNNER_TEMP/learned/${SHARD%/*}"
        continue-on-error: true
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: learned-${{ matrix.shard }}
          path: ${{ runner.temp }}/learned
          overwrite: true
          retention-days: 1

  learn:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    continue-on-error: true
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          pattern: learned-*
          merge-multiple: true
          path: ${{ runner.temp }}/learned
      - uses: OWNER/firstfail@COMMIT
        with:
          run: for shard in "$RUNNER_TEMP"/learned/*; do firstfail sync --pull "$shard"; done
          cache-key: tests

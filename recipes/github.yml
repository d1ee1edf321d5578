# GitHub Actions on one machine. Copy to .github/workflows/, and fill in OWNER and COMMIT.
name: Tests
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: pip install --requirement requirements.txt
      - uses: OWNER/firstfail@COMMIT
        with:
          run: firstfail run -x -- pytest

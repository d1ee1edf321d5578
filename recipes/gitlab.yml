# GitLab CI on one machine. Copy to .gitlab-ci.yml, and fill in URL and COMMIT.
variables:
  FIRSTFAIL_URL: URL
  FIRSTFAIL_COMMIT: COMMIT

default:
  image: python:3.15
  before_script:
    - export PATH="$CI_PROJECT_DIR/.firstfail-ci/bin:$PATH"

firstfail:
  stage: .pre
  image: rust:1.100-bookworm
  cache:
    key: firstfail-program-$FIRSTFAIL_COMMIT
    paths: [.firstfail-ci]
  script:
    - test -x .firstfail-ci/bin/firstfail ||
      cargo install --locked --git "$FIRSTFAIL_URL" --rev "$FIRSTFAIL_COMMIT" --root .firstfail-ci firstfail
    - echo '*' >.firstfail-ci/.gitignore
  artifacts:
    paths: [.firstfail-ci]
    expire_in: 1 day

test:
  cache:
    key: firstfail-store-$CI_COMMIT_REF_SLUG
    fallback_keys: [firstfail-store-$CI_DEFAULT_BRANCH]
    paths: [.firstfail]
    # Lets a new branch start from the default branch's store. Drop it if you use --affected.
    unprotect: true
    when: always
  script:
    - pip install --requirement requirements.txt
    - firstfail run -x -- pytest

# GitLab CI on three machines. Copy to .gitlab-ci.yml, and fill in URL and COMMIT.
variables:
  FIRSTFAIL_URL: URL
  FIRSTFAIL_COMMIT: COMMIT
  STORE_POLICY: pull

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

plan:
  stage: build
  cache: &store
    key: firstfail-store-$CI_COMMIT_REF_SLUG
    fallback_keys: [firstfail-store-$CI_DEFAULT_BRANCH]
    paths: [.firstfail]
    # Lets a new branch start from the default branch's store. Drop it if you use --affected.
    unprotect: true
    when: always
    policy: $STORE_POLICY
  script:
    - firstfail plan --shards 3 --out .firstfail-ci/plan.json
  artifacts:
    paths: [.firstfail-ci/plan.json]
    expire_in: 1 day

test:
  parallel: 3
  cache: *store
  script:
    - pip install --requirement requirements.txt
    - firstfail run -x --shard auto --plan .firstfail-ci/plan.json -- pytest
  after_script:
    - .firstfail-ci/bin/firstfail sync --push ".firstfail-ci/learned/$CI_NODE_INDEX"
  artifacts:
    paths: [.firstfail-ci/learned]
    when: always
    expire_in: 1 day

learn:
  stage: .post
  when: always
  allow_failure: true
  variables:
    STORE_POLICY: pull-push
  cache: *store
  script:
    - for shard in .firstfail-ci/learned/*; do firstfail sync --pull "$shard"; done

# shellcheck shell=bash disable=SC2154
"$linters/shellcheck" .ci/packages .ci/main-job
"$linters/check-jsonschema" --builtin-schema vendor.github-actions action.yml
"$linters/check-jsonschema" --builtin-schema vendor.gitlab-ci recipes/gitlab*.yml

# actionlint checks a call's inputs only against a local action, and reads steps only in a workflow.
workflows=$tools/workflows
rm -rf "$workflows"
mkdir -p "$workflows"/{.git,.github/workflows}
cp action.yml "$workflows"
cp .github/workflows/*.yml "$workflows/.github/workflows"
for recipe in recipes/github*.yml; do
    sed 's|OWNER/firstfail@COMMIT|./|' "$recipe" >"$workflows/.github/workflows/${recipe##*/}"
done
{
    printf 'on:\n  workflow_dispatch:\n    inputs:\n'
    sed -n '/^inputs:/,/^runs:/s/^  \([a-z-]*\):$/      \1: {type: string}/p' action.yml
    printf 'jobs:\n  action:\n    runs-on: ubuntu-latest\n    steps:\n'
    sed '1,/^  steps:/d' action.yml
} >"$workflows/.github/workflows/action.yml"
(cd "$workflows" && actionlint -shellcheck "$linters/shellcheck")

//! What CI systems tell their parallel jobs.

use anyhow::{Context, Result, bail};
use firstfail_core::running::Shard;
use firstfail_store::fingerprint::digest;

/// The variables for a job's number and for the number of jobs, and the number of the first job.
const PARALLEL_JOBS: [(&str, &str, usize); 3] = [
    ("CI_NODE_INDEX", "CI_NODE_TOTAL", 1),
    ("CIRCLE_NODE_INDEX", "CIRCLE_NODE_TOTAL", 0),
    ("BUILDKITE_PARALLEL_JOB", "BUILDKITE_PARALLEL_JOB_COUNT", 0),
];

/// The variables that name a build, and then those that count its attempts.
const BUILDS: [&[&str]; 5] = [
    &["FIRSTFAIL_BUILD"],
    &["GITHUB_RUN_ID", "GITHUB_RUN_ATTEMPT"],
    &["CI_PIPELINE_ID"],
    &["CIRCLE_WORKFLOW_ID"],
    &["BUILDKITE_BUILD_ID", "BUILDKITE_RETRY_COUNT"],
];

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The shard that GitLab CI, CircleCI or Buildkite says this job is.
pub fn current_shard() -> Result<Shard> {
    for (index, count, first) in PARALLEL_JOBS {
        let number = |name| variable(name)?.trim().parse::<usize>().ok();
        let shard = match (variable(index), variable(count)) {
            (None, None) => continue,
            // GitLab gives a job that is not parallel a total and no number.
            (None, Some(count)) if count == "1" => Shard::new(0, 1).ok(),
            _ => number(index)
                .and_then(|index| Shard::new(index.checked_sub(first)?, number(count)?).ok()),
        };
        return shard.with_context(|| {
            format!("{index}, counted from {first}, and {count} name no shard; use --shard I/N")
        });
    }
    bail!(
        "--shard auto needs a parallel job of GitLab CI, CircleCI or Buildkite; elsewhere, use --shard I/N"
    )
}

/// A digest that all shards of this CI build agree on, and that gives none of its variables away.
pub fn current_build(shard: Shard) -> Option<String> {
    let names = BUILDS.iter().find(|names| variable(names[0]).is_some())?;
    let values = names.iter().map(|name| variable(name).unwrap_or_default());
    let words: Vec<String> =
        [names[0].to_owned(), shard.count().to_string()].into_iter().chain(values).collect();
    Some(format!("{:016x}", digest(words.join("\0").as_bytes())))
}

//! Exchanges what a project's store knows with a folder or a bucket.

use anyhow::{Context, Result};
pub use firstfail_store::sync::Moved;
use firstfail_store::sync::{Privacy, Remote, Replica, SyncError};
use firstfail_store::{Store, StoreError};

use crate::{Project, git};

/// Variables that CI systems set for a pull request, and how their values then start.
const PULL_REQUEST_SIGNS: [(&str, &str); 10] = [
    ("GITHUB_EVENT_NAME", "pull_request"),
    ("CI_MERGE_REQUEST_IID", ""),
    ("CI_EXTERNAL_PULL_REQUEST_IID", ""),
    ("CIRCLE_PULL_REQUEST", ""),
    ("CIRCLE_PR_NUMBER", ""),
    ("BUILDKITE_PULL_REQUEST", ""),
    ("TRAVIS_PULL_REQUEST", ""),
    ("BITBUCKET_PR_ID", ""),
    ("SYSTEM_PULLREQUEST_PULLREQUESTID", ""),
    ("CHANGE_ID", ""),
];

/// Which ways to go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Directions {
    /// Take in what the remote knows.
    pub pull: bool,
    /// Give it what it lacks.
    pub push: bool,
}

/// What a sync did.
#[derive(Debug)]
pub struct Synced {
    /// `None` if that was not asked for.
    pub pulled: Option<Moved>,
    /// The same.
    pub pushed: Option<Moved>,
    /// How many runs the remote now has.
    pub runs: usize,
    /// The size in bytes of each of its objects.
    pub sizes: Vec<u64>,
    /// For the user.
    pub warnings: Vec<String>,
}

/// The variable which shows that this is a CI build of a pull request, if it is one.
pub fn pull_request() -> Option<&'static str> {
    let shows = |(name, start): &(&str, &str)| {
        std::env::var(name).is_ok_and(|it| it.starts_with(start) && !["", "false"].contains(&&*it))
    };
    PULL_REQUEST_SIGNS.into_iter().find(shows).map(|(name, _)| name)
}

/// `address` is a folder or `s3://BUCKET/PREFIX`.
pub fn sync(project: &Project, address: &str, directions: Directions) -> Result<Synced> {
    let keep = project.kept_runs();
    let mut replica = Replica::fetch(Remote::open(address)?, keep)?;
    let mut warnings = Vec::new();
    let mut pulled = None;
    if directions.pull {
        let pull = || Store::open(&project.store_folder)?.pull(&replica, keep);
        let attempt = pull().or_else(|error| match error {
            // The remote may well make up for the loss.
            StoreError::SetAside { .. } => {
                warnings.push(format!("{}: {error}", project.store_trouble()));
                pull()
            }
            other => Err(other),
        });
        pulled = Some(attempt.with_context(|| project.store_trouble())?);
    }
    let mut pushed = directions.push.then(Moved::default);
    if directions.push && Store::exists(&project.store_folder) {
        let mut privacy = Privacy::new(project.root(), git::tracked(project.root()));
        pushed = Some(match project.open_store()?.push(&mut replica, &mut privacy) {
            Err(SyncError::Store(error)) => Err(error).with_context(|| project.store_trouble())?,
            other => other?,
        });
    }
    warnings.extend_from_slice(replica.warnings());
    Ok(Synced { pulled, pushed, runs: replica.runs(), sizes: replica.sizes().collect(), warnings })
}

//! What the store remembers of the project's files, for the next scan.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::fingerprint::Digest;
use crate::parts::Part;
use crate::{FileVersion, Store, Tree};

/// What [`Tree::scan`] needs to be quick and complete.
#[derive(Debug, Default)]
pub struct KnownFiles(pub(crate) FxHashMap<String, KnownFile>);

#[derive(Debug, Default)]
pub(crate) struct KnownFile {
    pub stamp: Option<Digest>,
    pub digest: Option<Digest>,
    /// A test ran or read it, so it counts even if git ignores it.
    pub used: bool,
    pub source: bool,
    pub rewritten: bool,
}

impl Store {
    /// What it remembers of the project's files.
    pub fn known_files(&self) -> Result<KnownFiles> {
        let (stamps, usage) = self.read(|store| Ok((Stamps::read(store)?, Usage::read(store)?)))?;
        let known = |Stamp { path, stamp, digest, rewritten }| {
            (path, KnownFile { stamp, digest: Some(digest), rewritten, ..KnownFile::default() })
        };
        let mut files: FxHashMap<String, KnownFile> = stamps.0.into_iter().map(known).collect();
        for (path, source) in usage.0 {
            let file = files.entry(path).or_default();
            (file.used, file.source) = (true, source);
        }
        Ok(KnownFiles(files))
    }
}

/// The files as the last run on this machine found them. Never synced.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Stamps(Vec<Stamp>);

#[derive(Serialize, Deserialize)]
struct Stamp {
    path: String,
    /// A hash of the file's metadata when it had this digest, which spares reading it again.
    stamp: Option<Digest>,
    digest: Digest,
    /// That run rewrote it.
    rewritten: bool,
}

impl Part for Stamps {
    const NAME: &str = "stamps";
}

impl Stamps {
    pub fn of(tree: &Tree) -> Self {
        let stamps = tree.files.iter().map(|(path, file)| Stamp {
            path: path.clone(),
            stamp: file.stamp,
            digest: file.digest,
            rewritten: file.rewritten,
        });
        Self(stamps.collect())
    }
}

/// For each path that tests use, whether it is source. It spares a scan reading every version.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Usage(BTreeMap<String, bool>);

impl Part for Usage {
    const NAME: &str = "usage";
}

impl Usage {
    pub fn of(versions: &[FileVersion]) -> Self {
        let mut usage = Self::default();
        for version in versions.iter().filter(|version| version.is_used) {
            *usage.0.entry(version.path.clone()).or_default() |= version.line_hashes.is_some();
        }
        usage
    }
}

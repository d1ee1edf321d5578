//! What does not leave the machine, and what is not let in.

use std::collections::HashSet;
use std::path::{Component, Path};

use ignore::{IncrementalIgnore, WalkBuilder};

use super::bundle::Bundle;
use crate::facts::Facts;
use crate::{Fidelity, FileVersion, Home};

/// Stands for any path that leads out of the project.
const ELSEWHERE: &str = "(a file outside the project)";

/// Tells the files that git ignores, or ignored when a run saw them. Such a file may be a secret,
/// and a digest lets anyone check a guess at it.
pub struct Privacy {
    rules: IncrementalIgnore,
    tracked: HashSet<String>,
}

impl Privacy {
    /// For the project at `root`, of which git tracks these paths whatever its rules say.
    pub fn new(root: &Path, tracked: HashSet<String>) -> Self {
        // Unlike a scan, this also heeds the folders between the root and the repository's top.
        let rules = WalkBuilder::new(root).hidden(false).ignore(false).build_matchers().pop();
        Self { rules: rules.expect("there is one for each root"), tracked }
    }

    /// Private files keep their paths, so that other machines know what they cannot vouch for.
    pub(super) fn redact(&mut self, mut bundle: Bundle) -> Bundle {
        let mut facts = std::mem::take(&mut bundle.facts);
        facts.listing.0.retain(|(_, home)| is_safe_to_run(home));
        for version in &mut facts.sources.versions {
            if !stays_inside(&version.path) {
                ELSEWHERE.clone_into(&mut version.path);
                version.withhold();
            } else if self.is_private(version) {
                version.withhold();
            }
        }
        let is_withheld = |&set: &u32| {
            facts.sources.versions[facts.line_sets.get(set).version as usize].is_withheld()
        };
        // Elsewhere such a file may differ, and lead the test through other code.
        for standing in facts.ledgers.iter_mut().flat_map(|it| it.standings.values_mut()) {
            if standing.coverage.iter().flat_map(|it| &it.line_sets).any(is_withheld) {
                standing.fidelity = Fidelity::Outdated;
            }
        }
        // Versions that only their digests told apart become one, and lose their lines.
        bundle.facts = Facts::default();
        bundle.facts.absorb(facts);
        bundle
    }

    fn is_private(&mut self, FileVersion { path, is_ignored, .. }: &FileVersion) -> bool {
        !self.tracked.contains(path) && (*is_ignored || self.rules.matched(path, false).is_ignore())
    }
}

/// Whether nothing in it could make us read, or hand to a runner, anything outside the project.
pub(super) fn is_confined(facts: &Facts) -> bool {
    facts.sources.versions.iter().all(|version| stays_inside(&version.path))
        && facts.listing.0.iter().all(|(_, home)| is_safe_to_run(home))
}

/// A scout names containers to its runner, which must not take one for an option.
fn is_safe_to_run(Home { file, container, .. }: &Home) -> bool {
    file.iter().chain([container]).all(|name| stays_inside(name) && !name.starts_with('-'))
}

fn stays_inside(path: &str) -> bool {
    Path::new(path).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
}

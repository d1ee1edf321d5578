//! What a coverage tool reports of each test, as events.

use std::path::{Path, PathBuf};

use anyhow::Result;
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_formats::coverage::SourceCoverage;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Conductor, Event, Footprint, Outline, TestCommand, was_interrupted};

/// Keeps the project's own files, and outlines each of them once.
pub struct Covered<'a> {
    command: &'a TestCommand,
    /// From a report's path to the project's.
    paths: FxHashMap<String, Option<String>>,
    outlined: FxHashSet<Outline>,
}

impl<'a> Covered<'a> {
    pub fn new(command: &'a TestCommand) -> Self {
        Self { command, paths: FxHashMap::default(), outlined: FxHashSet::default() }
    }

    /// What each test ran, which `read` finds in its folder. A test that failed, or that shows
    /// nothing, was not followed to its end.
    pub fn read_all(
        &mut self,
        tests: Vec<(TestIndex, Status, PathBuf)>,
        read: impl Fn(&Path) -> Result<Vec<SourceCoverage>> + Sync,
        conductor: &mut dyn Conductor,
    ) -> Result<Vec<(TestIndex, Footprint)>> {
        let mut footprints = Vec::new();
        for batch in
            tests.chunks(8 * rayon::current_num_threads()).take_while(|_| !was_interrupted())
        {
            let reports = batch.par_iter().map(|(_, _, folder)| read(folder));
            for (&(test, status, _), files) in
                batch.iter().zip(reports.collect::<Result<Vec<_>>>()?)
            {
                let mut footprint = self.footprint(files, conductor);
                footprint.opaque = status != Status::Pass || footprint.lines.is_empty();
                footprints.push((test, footprint));
            }
        }
        Ok(footprints)
    }

    /// Reports the footprints if any test ran the project at all; false means that none did.
    pub fn report(footprints: Vec<(TestIndex, Footprint)>, conductor: &mut dyn Conductor) -> bool {
        let has_any = footprints.iter().any(|(_, footprint)| !footprint.lines.is_empty());
        for (test, footprint) in footprints.into_iter().filter(|_| has_any) {
            conductor.observe(Event::Covered(test, footprint));
        }
        has_any || was_interrupted()
    }

    /// The lines that ran, after reporting the outlines that are new. Paths are absolute, or start
    /// at the command's folder.
    pub fn footprint(
        &mut self,
        files: Vec<SourceCoverage>,
        conductor: &mut dyn Conductor,
    ) -> Footprint {
        let (command, mut footprint) = (self.command, Footprint::default());
        for SourceCoverage { path, functions, covered } in files {
            let place = |path: &String| command.relative(&command.folder.join(path));
            let Some(path) = self.paths.entry(path).or_insert_with_key(place).clone() else {
                continue;
            };
            footprint.lines.entry(path.clone()).or_default().extend(covered);
            let outline = Outline { path, functions };
            if !self.outlined.contains(&outline) {
                conductor.observe(Event::Outlined(outline.clone()));
                self.outlined.insert(outline);
            }
        }
        footprint
    }
}

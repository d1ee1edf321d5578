//! Reads coverage reports into lines of the project's files.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use firstfail_formats::coverage::{self, Section, SourceCoverage};
use firstfail_store::{Outline, Tree};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::locate::{Location, Locator};
use crate::Project;
use crate::import::find::Candidate;
use crate::import::identify::nearby;

/// Each report lists the lines that did not run too, so only a few are held at a time.
const AT_ONCE: usize = 16;

/// One section, without the files that are not the project's.
pub struct Part<'a> {
    pub report: &'a Candidate,
    pub test: Option<String>,
    pub covered: Vec<(&'a str, Vec<u32>)>,
}

#[derive(Default)]
pub struct Gathered<'a> {
    pub parts: Vec<Part<'a>>,
    /// Each file's different outlines, in the order of their first mention.
    pub outlines: BTreeMap<&'a str, Vec<Outline>>,
    /// The reports' paths that are not in the project.
    pub outside: BTreeSet<String>,
    /// Those that fit several of its files.
    pub ambiguous: BTreeSet<String>,
    seen: FxHashSet<(&'a str, Outline)>,
}

impl<'a> Gathered<'a> {
    pub fn read(project: &'a Project, tree: &'a Tree, reports: &'a [Candidate]) -> Result<Self> {
        let mut locator = Locator::new(project.root(), tree.digests().map(|(file, _)| file));
        let mut gathered = Self::default();
        for reports in reports.chunks(AT_ONCE) {
            let read: Vec<_> = reports.par_iter().map(|it| coverage::read(&it.path)).collect();
            for (report, sections) in reports.iter().zip(read) {
                let near = nearby(project, &report.path);
                for section in sections? {
                    let locations = locator.locate(&section, &near);
                    gathered.add(report, section, locations);
                }
            }
        }
        Ok(gathered)
    }

    fn add(&mut self, report: &'a Candidate, section: Section, locations: Vec<Location<'a>>) {
        let mut part = Part { report, test: section.test, covered: Vec::new() };
        for (source, location) in section.files.into_iter().zip(locations) {
            let SourceCoverage { path, functions, covered } = source;
            match location {
                Location::Outside => drop(self.outside.insert(path)),
                Location::Ambiguous => drop(self.ambiguous.insert(path)),
                Location::File(file) => {
                    part.covered.extend((!covered.is_empty()).then_some((file, covered)));
                    let outline = (file, functions);
                    if !self.seen.contains(&outline) {
                        self.outlines.entry(file).or_default().push(outline.1.clone());
                        self.seen.insert(outline);
                    }
                }
            }
        }
        self.parts.push(part);
    }
}

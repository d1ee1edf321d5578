//! The records that the plugin leaves of each test, as footprints and outlines.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::lines::{Counts, Layout, Lines};
use super::read_json;
use crate::{
    Conductor, Event, Flow, Footprint, Listing, Outline, Plan, RecordRequest, Setting, TestCommand,
};

/// Records are large, so only this many are in memory at once.
const BATCH: usize = 64;
/// How the names of files start that tools read for every test, whichever test also reads them.
const SETTINGS: [&str; 6] = [".", "jsconfig", "package", "pnpm-", "tsconfig", "yarn."];

/// What ran in one test file, or in a process or thread that it started.
#[derive(Deserialize)]
struct Record {
    scripts: Vec<Script>,
    reads: Vec<PathBuf>,
    /// What the runner itself had loaded.
    tools: Vec<PathBuf>,
    /// The names of their records.
    children: Vec<String>,
    opaque: bool,
}

#[derive(Deserialize)]
struct Script {
    /// The name of the file with its [`Layout`].
    layout: String,
    functions: Vec<Counts>,
}

/// What a layout comes to.
#[derive(Default)]
struct Source {
    lines: Option<(String, Lines)>,
    /// The files of which any part may matter.
    wholes: Vec<PathBuf>,
    /// It was built during the run, or its layout is lost, so what it was made from is not known.
    is_opaque: bool,
}

/// Stands before a conductor, and notes the tests whose records will count. One that failed may
/// have stopped part of the way, so it is recorded again.
pub struct Recording<'a> {
    conductor: &'a mut dyn Conductor,
    start: SystemTime,
    wanted: BTreeSet<TestIndex>,
    passed: BTreeSet<TestIndex>,
}

impl Conductor for Recording<'_> {
    fn begin(&mut self, setting: Setting) -> Option<RecordRequest> {
        self.conductor.begin(setting)
    }

    fn plan(&mut self, listing: Listing) -> Plan {
        let plan = self.conductor.plan(listing);
        self.wanted = plan.record.iter().copied().collect();
        plan
    }

    fn observe(&mut self, event: Event) -> Flow {
        if let Event::Finished(test, result) = event {
            match result.status {
                Status::Pass | Status::Flaky => self.passed.insert(test),
                Status::Fail | Status::Skip => self.passed.remove(&test),
            };
        }
        self.conductor.observe(event)
    }
}

impl<'a> Recording<'a> {
    pub fn new(conductor: &'a mut dyn Conductor) -> Self {
        let (wanted, passed) = Default::default();
        Self { conductor, start: SystemTime::now(), wanted, passed }
    }

    /// Tells the conductor what the records in `spool` say.
    pub fn report(self, command: &TestCommand, spool: &Path) {
        let tests: Vec<TestIndex> = self.wanted.intersection(&self.passed).copied().collect();
        let mut paths: FxHashMap<PathBuf, Option<String>> = FxHashMap::default();
        let mut relative =
            |path| paths.entry(path).or_insert_with_key(|path| command.relative(path)).clone();
        let (mut sources, mut shared, start) =
            (FxHashMap::<String, Source>::default(), BTreeSet::new(), self.start);
        for batch in tests.chunks(BATCH) {
            let records: Vec<(TestIndex, Record)> = batch
                .par_iter()
                .filter_map(|&test| Some((test, Record::read(spool, &test.to_string())?)))
                .collect();
            let scripts = records.iter().flat_map(|(_, record)| &record.scripts);
            let layouts: BTreeSet<&String> = scripts.map(|script| &script.layout).collect();
            let new: Vec<(String, Source)> = layouts
                .into_par_iter()
                .filter(|&name| !sources.contains_key(name))
                .map(|name| (name.clone(), Source::read(&spool.join(name), command, start)))
                .collect();
            for (path, lines) in new.iter().filter_map(|(_, source)| source.lines.as_ref()) {
                let outline = Outline { path: path.clone(), functions: lines.functions.clone() };
                self.conductor.observe(Event::Outlined(outline));
            }
            sources.extend(new);
            for (test, record) in records {
                let (mut footprint, reads) = record.footprint(&sources);
                let reads: BTreeSet<String> = reads.into_iter().filter_map(&mut relative).collect();
                let settings: Vec<String>;
                (settings, footprint.reads) = reads.into_iter().partition(|path| is_setting(path));
                shared.extend(record.tools.into_iter().filter_map(&mut relative).chain(settings));
                self.conductor.observe(Event::Covered(test, footprint));
            }
        }
        let reads = shared.into_iter().collect();
        self.conductor.observe(Event::Loaded(Footprint { reads, ..Footprint::default() }));
    }
}

impl Record {
    /// With all that its children ran. One that left no record may have run anything.
    fn read(spool: &Path, name: &str) -> Option<Self> {
        let mut record: Self = read_json(&spool.join(format!("record-{name}")))?;
        for name in std::mem::take(&mut record.children) {
            let Some(child) = Self::read(spool, &name) else {
                record.opaque = true;
                continue;
            };
            record.scripts.extend(child.scripts);
            record.reads.extend(child.reads);
            record.opaque |= child.opaque;
        }
        Some(record)
    }

    /// The lines that ran, and apart from them the files that count as read.
    fn footprint(&self, sources: &FxHashMap<String, Source>) -> (Footprint, Vec<PathBuf>) {
        let mut footprint = Footprint { opaque: self.opaque, ..Footprint::default() };
        let mut reads = self.reads.clone();
        for script in &self.scripts {
            let source = &sources[&script.layout];
            if let Some((path, lines)) = &source.lines {
                let covered = lines.covered(&script.functions);
                footprint.lines.entry(path.clone()).or_default().extend(covered);
            }
            reads.extend_from_slice(&source.wholes);
            footprint.opaque |= source.is_opaque;
        }
        (footprint, reads)
    }
}

impl Source {
    fn read(layout: &Path, command: &TestCommand, run_start: SystemTime) -> Self {
        let Some(layout) = read_json::<Layout>(layout) else {
            return Self { is_opaque: true, ..Self::default() };
        };
        let lines = command.relative(&layout.path).zip(Lines::new(&layout));
        let modified = layout.path.metadata().and_then(|metadata| metadata.modified());
        let mut wholes = layout.origins;
        wholes.retain(|origin| *origin != layout.path);
        wholes.extend(lines.is_none().then_some(layout.path));
        Self { lines, wholes, is_opaque: modified.is_ok_and(|time| time > run_start) }
    }
}

fn is_setting(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    SETTINGS.iter().any(|start| name.starts_with(start)) || name.contains(".config.")
}

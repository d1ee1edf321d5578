//! All that happened in the main pass.

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_runners::{
    Event, Footprint, Listing, Outline, Plan, RecordRequest, Setting, TestResult,
};
use rustc_hash::FxHashMap;

use super::aside::Findings;
use super::decide::Decision;
use super::prepare::Prepared;

/// The main pass, from the runner's first word.
pub struct Record {
    pub prepared: Prepared,
    pub setting: Setting,
    pub request: Option<RecordRequest>,
    /// `None` if the runner ended before it listed its tests.
    pub planned: Option<Planned>,
}

impl Record {
    /// Whether the project's code was instrumented as it was loaded.
    pub fn saw_loading(&self) -> bool {
        self.request.as_ref().is_some_and(|request| !request.starts_late)
    }

    /// Whether anything at all was instrumented.
    pub fn was_instrumented(&self) -> bool {
        self.saw_loading()
            || self.planned.as_ref().is_some_and(|planned| !planned.plan.record.is_empty())
    }
}

/// The main pass from its listing on.
pub struct Planned {
    pub listing: Listing,
    pub decision: Decision,
    pub scouted: Findings,
    pub plan: Plan,
    /// By our option or the command's own.
    pub stops_at_failure: bool,
    pub is_out_of_time: bool,
    pub seen: Observations,
}

/// What the runner reported.
#[derive(Default)]
pub struct Observations {
    /// By listed test.
    pub results: Vec<Option<TestResult>>,
    /// Tests in the order of their first verdicts.
    pub finished: Vec<TestIndex>,
    /// By listed test.
    pub footprints: Vec<Option<Footprint>>,
    pub load_time: Vec<Footprint>,
    pub openings: Vec<Footprint>,
    pub outlines: Vec<Outline>,
    pub setups: FxHashMap<String, f64>,
    pub withdrawn: Vec<TestIndex>,
    pub overflowed: Vec<TestIndex>,
    pub has_failure: bool,
}

impl Observations {
    pub fn new(tests: usize) -> Self {
        Self { results: vec![None; tests], footprints: vec![None; tests], ..Self::default() }
    }

    pub fn add(&mut self, event: Event) {
        match event {
            Event::Withdrawn(test) => self.withdrawn.push(test),
            Event::Overflowed(test) => self.overflowed.push(test),
            Event::Failed(_) => self.has_failure = true,
            Event::Amended(_) | Event::TearingDown(_) => {}
            Event::Finished(test, result) => {
                if self.results[test as usize].replace(result).is_none() {
                    self.finished.push(test);
                }
            }
            Event::Covered(test, footprint) => self.footprints[test as usize] = Some(footprint),
            Event::Loaded(footprint) => self.load_time.push(footprint),
            Event::Opened(lines) => self.openings.push(Footprint { lines, ..Footprint::default() }),
            Event::Outlined(outline) => self.outlines.push(outline),
            Event::SetUp { name, seconds } => drop(self.setups.insert(name, seconds)),
        }
    }
}

impl Planned {
    pub fn id(&self, test: TestIndex) -> &str {
        &self.listing.tests[test as usize].id
    }

    pub fn ids(&self, tests: &[TestIndex]) -> Vec<&str> {
        tests.iter().map(|&test| self.id(test)).collect()
    }

    pub fn status(&self, test: TestIndex) -> Option<Status> {
        self.seen.results[test as usize].map(|result| result.status)
    }

    /// In the order in which they finished.
    pub fn failed(&self) -> Vec<TestIndex> {
        self.seen
            .finished
            .iter()
            .copied()
            .filter(|&test| self.status(test) == Some(Status::Fail))
            .collect()
    }

    /// The planned tests that have no verdict.
    pub fn unfinished(&self) -> usize {
        self.plan.order.iter().filter(|&&test| self.status(test).is_none()).count()
    }

    pub fn scouts_failures(&self) -> Vec<TestIndex> {
        self.scouted.failed_in(&self.listing)
    }

    pub fn passed_scout(&self, test: TestIndex) -> bool {
        self.scouted.status(self.id(test)) == Some(Status::Pass)
    }
}

//! A pass whose output nobody sees: it only tells how some tests fare.

use anyhow::Result;
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_runners::{
    Conductor, Event, Flow, Listing, Pass, Plan, RecordRequest, Setting, TestResult,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::stage::Stage;

/// How to conduct a pass aside. Tests go by id, since each pass has its own listing.
#[derive(Default)]
pub struct Aside<'a> {
    /// The main pass's instrumentation, and the tests that it recorded.
    pub recording: Option<(RecordRequest, FxHashSet<&'a str>)>,
    pub stops_at_failure: bool,
    /// Whether a failure is news to the user.
    pub announces: bool,
}

/// What a pass aside found.
#[derive(Default)]
pub struct Findings {
    pub code: i32,
    /// The tests that were to run, in order.
    pub planned: Vec<String>,
    pub results: FxHashMap<String, TestResult>,
}

impl Findings {
    pub fn status(&self, test: &str) -> Option<Status> {
        self.results.get(test).map(|result| result.status)
    }

    /// In planned order.
    pub fn failed(&self) -> impl Iterator<Item = &str> {
        self.planned
            .iter()
            .map(String::as_str)
            .filter(|test| self.status(test) == Some(Status::Fail))
    }

    /// Where the failed tests are in another pass's listing.
    pub fn failed_in(&self, listing: &Listing) -> Vec<TestIndex> {
        let failed: Vec<&str> = self.failed().collect();
        if failed.is_empty() { Vec::new() } else { positions(listing, &failed) }
    }
}

impl Aside<'_> {
    /// Runs those of `order` that the command lists.
    pub fn run(&self, stage: &Stage, pass: &Pass, order: &[&str]) -> Result<Findings> {
        self.run_chosen(stage, pass, |listing| positions(listing, order))
    }

    /// Runs the tests that `choose` picks from the listing.
    pub fn run_chosen(
        &self,
        stage: &Stage,
        pass: &Pass,
        choose: impl FnMut(&Listing) -> Vec<TestIndex>,
    ) -> Result<Findings> {
        let mut conductor = AsideConductor {
            aside: self,
            stage,
            choose,
            ids: Vec::new(),
            findings: Findings::default(),
        };
        conductor.findings.code = stage.runner.execute(pass, &mut conductor)?.code;
        Ok(conductor.findings)
    }
}

/// Where `ids` are in `listing`, for those that are.
pub fn positions(listing: &Listing, ids: &[&str]) -> Vec<TestIndex> {
    let listed: FxHashMap<&str, TestIndex> =
        listing.tests.iter().map(|test| test.id.as_str()).zip(0..).collect();
    ids.iter().filter_map(|id| listed.get(id).copied()).collect()
}

/// `test` and the earlier tests of its container or origin, in native order.
pub fn with_container_before(listing: &Listing, test: TestIndex) -> Vec<TestIndex> {
    let container = |test: TestIndex| {
        let test = &listing.tests[test as usize];
        // Tests that run side by side cannot count on their order.
        test.origin.as_ref().filter(|_| listing.workers.count == 1).unwrap_or(&test.container)
    };
    (0..=test).filter(|&earlier| container(earlier) == container(test)).collect()
}

struct AsideConductor<'a, F> {
    aside: &'a Aside<'a>,
    stage: &'a Stage<'a>,
    choose: F,
    ids: Vec<String>,
    findings: Findings,
}

impl<F: FnMut(&Listing) -> Vec<TestIndex>> Conductor for AsideConductor<'_, F> {
    fn begin(&mut self, _: Setting) -> Option<RecordRequest> {
        self.aside.recording.as_ref().map(|(request, _)| request.clone())
    }

    fn plan(&mut self, listing: Listing) -> Plan {
        let order = (self.choose)(&listing);
        let start = self.ids.len();
        self.ids.extend(listing.tests.into_iter().map(|test| test.id));
        let ids = &self.ids[start..];
        self.findings.planned.extend(order.iter().map(|&test| ids[test as usize].clone()));
        let was_recorded = |&test: &TestIndex| {
            self.aside
                .recording
                .as_ref()
                .is_some_and(|(_, tests)| tests.contains(ids[test as usize].as_str()))
        };
        Plan {
            record: order.iter().copied().filter(was_recorded).collect(),
            order,
            may_stop: true,
            stops_at_failure: self.aside.stops_at_failure,
        }
    }

    fn observe(&mut self, event: Event) -> Flow {
        match event {
            Event::Failed(test) => {
                if self.aside.announces {
                    self.stage.fail(&self.ids[test as usize], false);
                }
                if self.aside.stops_at_failure {
                    return Flow::Stop;
                }
            }
            Event::Finished(test, result) => {
                self.findings.results.insert(self.ids[test as usize].clone(), result);
                if self.aside.stops_at_failure && result.status == Status::Fail {
                    return Flow::Stop;
                }
            }
            _ => {}
        }
        Flow::Continue
    }
}

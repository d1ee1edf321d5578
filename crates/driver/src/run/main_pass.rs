//! Conducting the pass that the user sees.

use std::sync::mpsc::Receiver;
use std::time::Instant;

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_runners::{
    Conductor, Event, Flow, Footprint, Listing, Outline, Plan, RecordRequest, Setting, TestResult,
};
use rustc_hash::FxHashMap;

use super::Opening;
use super::aside::{Findings, positions, with_container_before};
use super::decide::{self, Decision};
use super::prepare::Prepared;
use super::scout;
use super::stage::Stage;

/// All that happened in the main pass.
pub struct Record {
    pub prepared: Prepared,
    pub setting: Setting,
    pub request: Option<RecordRequest>,
    /// `None` if the runner ended before it listed its tests.
    pub planned: Option<Planned>,
}

/// The main pass from its listing on. Vectors are by listed test.
pub struct Planned {
    pub listing: Listing,
    pub decision: Decision,
    pub scouted: Findings,
    pub plan: Plan,
    pub stops_at_failure: bool,
    pub results: Vec<Option<TestResult>>,
    /// Tests in the order of their first verdicts.
    pub finished: Vec<TestIndex>,
    pub footprints: Vec<Option<Footprint>>,
    pub load_time: Vec<Footprint>,
    pub openings: Vec<Footprint>,
    pub outlines: Vec<Outline>,
    pub setups: FxHashMap<String, f64>,
    pub is_out_of_time: bool,
    start: Instant,
    has_failure: bool,
}

pub struct MainPass<'a> {
    stage: &'a Stage<'a>,
    prepared: Receiver<Prepared>,
    scouted: Receiver<Findings>,
    record: Option<Record>,
}

impl<'a> MainPass<'a> {
    pub fn new(
        stage: &'a Stage,
        prepared: Receiver<Prepared>,
        scouted: Receiver<Findings>,
    ) -> Self {
        Self { stage, prepared, scouted, record: None }
    }

    /// `None` if the runner never got as far as its tests.
    pub fn finish(self) -> Option<Record> {
        self.record
    }
}

impl Conductor for MainPass<'_> {
    fn begin(&mut self, setting: Setting) -> Option<RecordRequest> {
        let prepared = self.prepared.recv().unwrap_or_default().settle(self.stage, &setting);
        let request = prepared.record_request(self.stage);
        self.record.insert(Record { prepared, setting, request, planned: None }).request.clone()
    }

    fn plan(&mut self, listing: Listing) -> Plan {
        let stage = self.stage;
        let record = self.record.as_mut().expect("runners begin before they list");
        let knowledge = &*record.prepared.knowledge;
        let mut decision =
            Decision::new(stage, knowledge, &listing, record.prepared.ledger.is_some());
        let stops_at_failure = stage.options.stops_at_failure || listing.stops_at_failure;
        let reorders = stage.runner.capabilities().reorders_tests;

        let mut scouted = self.scouted.recv().unwrap_or_default();
        let alone =
            if reorders { Vec::new() } else { scout::choose_alone(knowledge, &decision, &listing) };
        let order = decision.order(stage, &listing);
        let first = alone.first().or(order.first().filter(|_| !decision.first.is_empty()));
        if !listing.tests.is_empty() && record.prepared.ledger.is_some() {
            let unbounded =
                decision.standings.unbounded.clone().filter(|_| stage.options.only_affected);
            let first = first.map(|&test| listing.tests[test as usize].id.as_str());
            stage.open(|| Opening {
                unbounded,
                ..decide::opening(knowledge, &decision.view, first)
            });
        }
        if !alone.is_empty() {
            scouted = scout::alone(stage, &decision, &alone);
        }

        let failure = positions(&listing, &scouted.failed().collect::<Vec<_>>()).first().copied();
        let starts_late = record.request.as_ref().is_some_and(|request| request.starts_late);
        let is_altered = record.request.is_some() && record.setting.alters_code && !starts_late;
        let confirms_itself = failure.is_some() && stops_at_failure && !is_altered;
        if !reorders {
            // Containers need not move for what the scout has cleared, nor once the news is out.
            let is_open = |&test: &TestIndex| {
                failure.is_none() && !scouted.results.contains_key(&listing.tests[test as usize].id)
            };
            decision.first.retain(is_open);
        }
        if let Some(failure) = failure.filter(|_| stops_at_failure || reorders) {
            let lead = if confirms_itself && listing.workers.count == 1 {
                with_container_before(&listing, failure)
            } else {
                vec![failure]
            };
            decision
                .workload
                .select([failure])
                .iter()
                .zip(&mut decision.selected)
                .for_each(|(needed, selected)| *selected |= needed);
            decision.first.splice(..0, lead);
        }
        let order =
            if scouted.planned.is_empty() { order } else { decision.order(stage, &listing) };
        let is_recorded = |&test: &TestIndex| {
            let is_unrecordable = decision.view.known[test as usize]
                .is_some_and(|known| knowledge.memory.tests[known].unrecordable);
            let is_wanted = stage.options.records_all
                || decision.standings.tests[test as usize].needs_recording;
            // What a test's first import runs can only be seen from the start.
            let is_too_late = starts_late
                && !decision.view.known[test as usize]
                    .is_some_and(|known| knowledge.was_recorded(known));
            record.request.is_some()
                && is_wanted
                && !is_too_late
                && !is_unrecordable
                && !confirms_itself
        };
        let plan = Plan {
            record: order.iter().copied().filter(is_recorded).collect(),
            may_stop: stops_at_failure || decision.time_limit.is_some(),
            order,
        };
        let planned = Planned {
            results: vec![None; listing.tests.len()],
            footprints: vec![None; listing.tests.len()],
            plan: plan.clone(),
            listing,
            decision,
            scouted,
            stops_at_failure,
            finished: Vec::new(),
            load_time: Vec::new(),
            openings: Vec::new(),
            outlines: Vec::new(),
            setups: FxHashMap::default(),
            is_out_of_time: false,
            start: Instant::now(),
            has_failure: false,
        };
        record.planned = Some(planned);
        plan
    }

    fn observe(&mut self, event: Event) -> Flow {
        let Some(planned) = self.record.as_mut().and_then(|record| record.planned.as_mut()) else {
            return Flow::Continue;
        };
        let mut ending = None;
        match event {
            Event::Failed(test) => {
                planned.has_failure = true;
                self.stage.fail(planned.id(test), self.stage.runner.capabilities().fails_mid_line);
            }
            Event::Finished(test, result) => {
                if planned.results[test as usize].replace(result).is_none() {
                    planned.finished.push(test);
                }
            }
            Event::TearingDown(test) => ending = Some(test),
            Event::Covered(test, footprint) => planned.footprints[test as usize] = Some(footprint),
            Event::Loaded(footprint) => planned.load_time.push(footprint),
            Event::Opened(lines) => {
                planned.openings.push(Footprint { lines, ..Footprint::default() })
            }
            Event::Outlined(outline) => planned.outlines.push(outline),
            Event::SetUp { name, seconds } => drop(planned.setups.insert(name, seconds)),
        }
        let Decision { time_limit, always, .. } = &planned.decision;
        planned.is_out_of_time |= time_limit.is_some_and(|limit| planned.start.elapsed() > limit)
            && always
                .iter()
                .all(|&test| planned.results[test as usize].is_some() || Some(test) == ending);
        // The command's own `-x` is left to the runner, which says so in its own words.
        let is_stopped =
            planned.is_out_of_time || (planned.has_failure && self.stage.options.stops_at_failure);
        if is_stopped { Flow::Stop } else { Flow::Continue }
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
        self.results[test as usize].map(|result| result.status)
    }

    /// In the order in which they finished.
    pub fn failed(&self) -> Vec<TestIndex> {
        self.finished
            .iter()
            .copied()
            .filter(|&test| self.status(test) == Some(Status::Fail))
            .collect()
    }

    /// The planned tests that have no verdict.
    pub fn unfinished(&self) -> usize {
        self.plan.order.iter().filter(|&&test| self.results[test as usize].is_none()).count()
    }
}

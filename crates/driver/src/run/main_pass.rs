//! Conducting the pass that the user sees.

use std::sync::mpsc::Receiver;
use std::time::Instant;

use firstfail_core::TestIndex;
use firstfail_runners::{Conductor, Event, Flow, Listing, Plan, RecordRequest, Setting};
use rustc_hash::FxHashSet;

use super::aside::{Findings, with_container_before};
use super::decide::{self, Decision};
use super::prepare::Prepared;
use super::record::{Observations, Planned, Record};
use super::stage::Stage;
use super::{Opening, batches, scout};

pub struct MainPass<'a> {
    stage: &'a Stage<'a>,
    prepared: Receiver<Prepared>,
    /// From a scout that set out while the runner was starting.
    scouted: Receiver<Findings>,
    record: Option<Record>,
    deadline: Option<Instant>,
    /// Tests that no budget stops short of, and whose batch has yet to come.
    awaited: Option<FxHashSet<String>>,
}

impl<'a> MainPass<'a> {
    pub fn new(
        stage: &'a Stage,
        prepared: Receiver<Prepared>,
        scouted: Receiver<Findings>,
    ) -> Self {
        Self { stage, prepared, scouted, record: None, deadline: None, awaited: None }
    }

    /// `None` if the runner never got as far as its tests.
    pub fn finish(mut self) -> Option<Record> {
        self.record.as_mut()?.settle(self.stage);
        self.record
    }

    /// Says what goes first, and waits for the scout or sends it now.
    fn open(&self, record: &Record, decision: &Decision, listing: &Listing) -> Findings {
        let (stage, knowledge) = (self.stage, &*record.prepared.knowledge);
        let scouted = self.scouted.recv().unwrap_or_default();
        let reorders = stage.runner.capabilities().reorders_tests;
        let alone =
            if reorders { Vec::new() } else { scout::choose_alone(knowledge, decision, listing) };
        if !listing.tests.is_empty() && record.prepared.ledger.is_some() {
            stage.open(|| {
                let moved = || {
                    decision
                        .first
                        .first()
                        .and_then(|_| decision.order(stage, listing).first().copied())
                };
                let first = alone
                    .first()
                    .copied()
                    .or_else(moved)
                    .map(|test| &*listing.tests[test as usize].id);
                let unbounded =
                    decision.standings.unbounded.clone().filter(|_| stage.options.only_affected);
                Opening { unbounded, ..decide::opening(knowledge, &decision.view, first) }
            });
        }
        if alone.is_empty() { scouted } else { scout::alone(stage, decision, &alone) }
    }

    /// Those of `order` whose coverage is wanted, and can be had.
    fn to_record(
        &self,
        record: &Record,
        decision: &Decision,
        order: &[TestIndex],
    ) -> Vec<TestIndex> {
        let knowledge = &record.prepared.knowledge;
        let is_recorded = |&test: &TestIndex| {
            let known = decision.view.known[test as usize];
            let is_wanted = self.stage.options.records_all
                || decision.standings.tests[test as usize].needs_recording;
            // What a test's first import runs can only be seen from the start.
            let is_in_time =
                record.saw_loading() || known.is_some_and(|known| knowledge.was_recorded(known));
            is_wanted
                && is_in_time
                && !known.is_some_and(|known| knowledge.memory.tests[known].unrecordable)
        };
        order.iter().copied().filter(|_| record.request.is_some()).filter(is_recorded).collect()
    }
}

impl Conductor for MainPass<'_> {
    fn begin(&mut self, setting: Setting) -> Option<RecordRequest> {
        let prepared = self.prepared.recv().unwrap_or_default().settle(self.stage, &setting);
        let request = prepared.record_request(self.stage);
        self.record.insert(Record { prepared, setting, request, planned: None }).request.clone()
    }

    fn plan(&mut self, listing: Listing) -> Plan {
        let (stage, mut record) =
            (self.stage, self.record.take().expect("runners begin before they list"));
        let Prepared { knowledge, ledger, .. } = &record.prepared;
        let forecast = batches::forecast(stage, knowledge, &listing);
        let expected = forecast.as_ref().unwrap_or(&listing);
        let mut decision = Decision::new(stage, knowledge, expected, ledger.is_some());
        let later = decision.keep_batch(listing.tests.len());
        let awaited = self.awaited.get_or_insert_with(|| later.into_iter().collect());
        awaited.retain(|id| listing.tests.iter().all(|test| test.id != *id));
        let scouted = self.open(&record, &decision, &listing);

        let stops_at_failure = stage.options.stops_at_failure || listing.stops_at_failure;
        let reorders = stage.runner.capabilities().reorders_tests;
        let failure = scouted.failed_in(&listing).first().copied();
        // Run plainly after its own container's earlier tests, the failure needs no further pass.
        let is_altered = record.saw_loading() && record.setting.alters_code;
        let confirms_itself = failure.is_some()
            && stops_at_failure
            && !is_altered
            && (!reorders || listing.workers.count == 1);
        if !reorders {
            // Containers need not move for what the scout has cleared, nor once the news is out.
            let is_cleared =
                |test: TestIndex| scouted.results.contains_key(&listing.tests[test as usize].id);
            decision.first.retain(|&test| failure.is_none() && !is_cleared(test));
        }
        match failure {
            Some(test) if confirms_itself => {
                decision.lead_with(with_container_before(&listing, test))
            }
            Some(test) if reorders => decision.lead_with(vec![test]),
            _ => {}
        }

        let order = decision.order(stage, &listing);
        let plan = Plan {
            record: if confirms_itself || listing.runs_parts {
                Vec::new()
            } else {
                self.to_record(&record, &decision, &order)
            },
            may_stop: stops_at_failure || decision.time_limit.is_some(),
            stops_at_failure: stage.options.stops_at_failure,
            order,
        };
        self.deadline = self.deadline.or_else(|| Instant::now().checked_add(decision.time_limit?));
        let seen = Observations::new(listing.tests.len());
        let planned = Planned {
            plan: plan.clone(),
            listing,
            decision,
            scouted,
            stops_at_failure,
            is_out_of_time: false,
            seen,
        };
        match &mut record.planned {
            Some(earlier) => earlier.append(planned),
            None => record.planned = Some(planned),
        }
        self.record = Some(record);
        plan
    }

    fn observe(&mut self, event: Event) -> Flow {
        let Some(planned) = self.record.as_mut().and_then(|record| record.planned.as_mut()) else {
            return Flow::Continue;
        };
        if let Event::Amended(order) = &event {
            planned.plan.order.clone_from(order);
        }
        if let Event::Failed(test) = event {
            self.stage.fail(planned.id(test), self.stage.runner.capabilities().fails_mid_line);
        }
        let ending = if let Event::TearingDown(test) = event { Some(test) } else { None };
        planned.seen.add(event);
        let has_run = |&test: &TestIndex| planned.status(test).is_some() || Some(test) == ending;
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline)
            && self.awaited.as_ref().is_none_or(FxHashSet::is_empty);
        planned.is_out_of_time |= is_late && planned.decision.always.iter().all(has_run);
        // The command's own `-x` is left to the runner, which says so in its own words.
        let is_stopped = planned.seen.has_failure && self.stage.options.stops_at_failure;
        if is_stopped || planned.is_out_of_time { Flow::Stop } else { Flow::Continue }
    }
}

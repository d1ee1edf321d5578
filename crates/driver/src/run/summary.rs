//! The figures for a run's last line.

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_runners::{Ending, was_interrupted};
use firstfail_store::Fidelity;

use super::exposure::Cause;
use super::record::{Planned, Record};
use super::stage::Stage;
use super::verdict::Verdict;
use super::{FirstFailure, Summary};

pub fn summarize(stage: &Stage, record: &Record, verdict: &Verdict, ending: &Ending) -> Summary {
    let Some(planned) = &record.planned else {
        return Summary { code: verdict.code, ..Summary::default() };
    };
    let id = |test: TestIndex| planned.id(test).to_owned();
    let is_forgiven = |test: &TestIndex| verdict.forgiven.contains_key(test);
    let is_green = verdict.ran_unchanged && verdict.code == 0;
    let failed: Vec<TestIndex> =
        planned.failed().into_iter().filter(|test| !is_forgiven(test) && !is_green).collect();
    let count = |status| {
        planned.seen.finished.iter().filter(|&&test| planned.status(test) == Some(status)).count()
    };
    let forgiven = |causes: &[Cause]| {
        verdict
            .forgiven
            .iter()
            .filter(|(_, cause)| causes.contains(cause))
            .map(|(&test, _)| id(test))
            .collect()
    };
    let retried = planned
        .seen
        .finished
        .iter()
        .copied()
        .filter(|&test| planned.status(test) == Some(Status::Flaky));

    let listed = planned.listing.tests.len();
    let is_stopped =
        planned.is_out_of_time || (stage.options.stops_at_failure && !planned.failed().is_empty());
    let (unselected, on_other_shards, unfinished) = if verdict.ran_unchanged {
        (0, 0, 0)
    } else {
        // The runner's own rules may have added another shard's test.
        let mut elsewhere: Vec<bool> = planned.decision.members.iter().map(|own| !own).collect();
        planned.plan.order.iter().for_each(|&test| elsewhere[test as usize] = false);
        let elsewhere = elsewhere.into_iter().filter(|&is_elsewhere| is_elsewhere).count();
        (listed - planned.plan.order.len(), elsewhere, planned.unfinished())
    };
    let flaky: Vec<TestIndex> = verdict.flaky.iter().copied().chain(retried).collect();
    let file =
        |&test: &TestIndex| Some((id(test), planned.listing.tests[test as usize].file.clone()?));
    let capabilities = stage.runner.capabilities();
    let outdated =
        planned.decision.standings.tests.iter().filter(|standing| standing.needs_recording).count();
    let has_coverage = planned
        .decision
        .standings
        .tests
        .iter()
        .any(|standing| standing.fidelity != Fidelity::Outdated);
    let lacks_coverage = planned.decision.view.suite.coverage.is_none()
        || (stage.options.only_affected && (!has_coverage || 2 * outdated > listed));
    let mut planned_order =
        planned.plan.order.iter().filter(|&&test| planned.status(test).is_some());
    Summary {
        code: verdict.code,
        listed,
        passed: planned.seen.finished.len() - count(Status::Skip) - failed.len(),
        skipped: count(Status::Skip),
        files: failed
            .iter()
            .chain(&flaky)
            .chain(verdict.forgiven.keys())
            .filter_map(file)
            .collect(),
        flaky: flaky.into_iter().map(id).collect(),
        order_dependent: forgiven(&[Cause::MovedAhead, Cause::Overtaken]),
        unrecordable: forgiven(&[Cause::Instrumentation]),
        left_out: unselected + if is_stopped { unfinished } else { 0 },
        on_other_shards,
        unreported: if is_stopped { 0 } else { unfinished },
        first_failure: first_failure(stage, planned, &failed),
        failed: failed.into_iter().map(id).collect(),
        recorded: planned.seen.footprints.iter().flatten().count(),
        wants_recording: lacks_coverage
            && (!capabilities.records_as_it_runs || record.prepared.knowledge.is_unrecordable())
            && stage.runner.can_record()
            && !stage.options.records_all
            && record.prepared.ledger.is_some(),
        was_order_ignored: capabilities.reorders_tests
            && planned.listing.workers.count == 1
            && !planned.seen.finished.iter().eq(&mut planned_order),
        ran_unchanged: verdict.ran_unchanged,
        gave_up_scouting: verdict.is_unscoutable(),
        was_interrupted: ending.is_interrupted || was_interrupted(),
    }
}

fn first_failure(stage: &Stage, planned: &Planned, failed: &[TestIndex]) -> Option<FirstFailure> {
    // Under -x, an earlier test of its file can fail before the main pass gets to the scout's.
    let scouted = planned.scouts_failures();
    let unrefuted =
        scouted.iter().filter(|&&test| !failed.is_empty() && planned.status(test).is_none());
    let announced = failed
        .iter()
        .chain(unrefuted)
        .filter_map(|&test| Some((stage.failed_at(planned.id(test))?, test)));
    let (seconds, test) = announced.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let scouted = &planned.scouted;
    let rank = match scouted
        .planned
        .iter()
        .position(|id| id == planned.id(test) && scouted.status(id) == Some(Status::Fail))
    {
        Some(position) => position,
        None => {
            // Workers finish their tests in another order than they start them.
            let is_parallel =
                planned.listing.workers.count > 1 && stage.runner.capabilities().reorders_tests;
            let order = if is_parallel { &planned.plan.order } else { &planned.seen.finished };
            let before = order.iter().take_while(|&&other| other != test);
            scouted.results.len()
                + before.filter(|&&other| !scouted.results.contains_key(planned.id(other))).count()
        }
    };
    Some(FirstFailure { test: planned.id(test).to_owned(), seconds, rank: rank + 1 })
}

//! The scout: a few top tests, tried before the main pass can get to them. It only advises.

use std::time::Duration;

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_runners::{Listing, Pass};
use firstfail_store::Restraint;

use super::aside::{Aside, Findings, positions};
use super::decide::{self, Decision};
use super::stage::Stage;
use super::workload::{restraint, workload};
use crate::knowledge::{Knowledge, View};
use crate::patterns::Patterns;

/// The share of the tests' time that a scout may add to a run.
const SHARE: f64 = 0.05;
/// Nobody notices this much, however short the run.
const UNNOTICED_SECONDS: f64 = 0.3;
/// A runner that loads its tests faster gets to the first about as soon as a second process could.
const SLOW_LOADING_SECONDS: f64 = 0.15;
/// A generous guess, for launchers such as `uv run` and for heavy plugins.
const RUNNER_START_SECONDS: f64 = 2.0;
/// Each further file delays the scout's first test.
const MOST_CONTAINERS: usize = 3;
const MOST_TESTS: usize = 200;

const SCOUT: Aside = Aside { recording: None, stops_at_failure: true, announces: true };

/// For a runner that is slow to list its tests: scouts by what the store knows, meanwhile.
pub fn beside_start_up(stage: &Stage, knowledge: &Knowledge) -> Findings {
    let loading = knowledge
        .memory
        .configuration
        .as_ref()
        .map_or(0.0, |configuration| configuration.loading_seconds);
    let options = stage.options;
    if !stage.runner.capabilities().reorders_tests
        || loading < SLOW_LOADING_SECONDS
        || options.records_all
        || knowledge.is_unscoutable()
        || !knowledge.may_need_recording()
    {
        return Findings::default();
    }
    let mut tests = knowledge.existing_tests();
    let mut members = stage.members(&tests).into_iter();
    tests.retain(|_| members.next() == Some(true));
    let (view, _) = decide::view(stage, knowledge, &tests);
    let Ok(ranks) = decide::rank(options, &view) else { return Findings::default() };
    let total: f64 = view.suite.tests.iter().map(|test| test.cost).sum();
    let lasting: f64 = knowledge
        .memory
        .setups
        .iter()
        .filter(|(name, _)| name.starts_with("::"))
        .map(|(_, seconds)| seconds)
        .sum();
    let seconds = loading / 2.0 + SHARE / 2.0 * total - lasting;

    let mut containers: Vec<String> = Vec::new();
    let mut chosen = Vec::new();
    let is_free = |&&test: &&TestIndex| restraint(knowledge, &view, test) == Restraint::Free;
    let is_affordable = |&&test: &&TestIndex| view.suite.tests[test as usize].cost <= seconds;
    for test in ranks
        .at_risk
        .iter()
        .filter(is_free)
        .filter(is_affordable)
        .take(MOST_TESTS)
        .map(|&test| &tests[test as usize])
    {
        if !containers.contains(&test.container) && containers.len() < MOST_CONTAINERS {
            containers.push(test.container.clone());
        }
        chosen.extend(containers.contains(&test.container).then_some(test.id.as_str()));
    }
    if chosen.is_empty() {
        return Findings::default();
    }
    let choose = |listing: &Listing| {
        let view = knowledge.view(&listing.tests);
        let workload = workload(
            knowledge,
            &view,
            &listing.tests,
            &Patterns::new(&stage.project.settings().keep_order),
        );
        let standings = options.only_affected.then(|| knowledge.standings(&view, true));
        let members = stage.members(&listing.tests);
        let is_wanted = |&test: &TestIndex| {
            members[test as usize]
                && standings
                    .as_ref()
                    .is_none_or(|standings| standings.tests[test as usize].is_affected)
        };
        let fitting =
            workload.fill(seconds, positions(listing, &chosen).into_iter().filter(is_wanted));
        let order = workload.schedule(&fitting, &workload.select(fitting.iter().copied()));
        if let Some(&first) = order.first() {
            stage.open(|| {
                decide::opening(knowledge, &view, Some(&listing.tests[first as usize].id))
            });
        }
        order
    };
    let pass = Pass::Scout {
        containers,
        limit: limit(RUNNER_START_SECONDS + loading + lasting + seconds),
    };
    SCOUT.run_chosen(stage, &pass, choose).unwrap_or_default()
}

/// For a runner that cannot reorder: the tests worth trying alone before whole containers run.
pub fn choose_alone(
    knowledge: &Knowledge,
    decision: &Decision,
    listing: &Listing,
) -> Vec<TestIndex> {
    let Decision { view, workload, first, .. } = decision;
    if knowledge.is_unscoutable() {
        return Vec::new();
    }
    let is_single = |&test: &TestIndex| {
        let shares = |other: Option<&firstfail_runners::ListedTest>| {
            other.is_some_and(|other| other.container == listing.tests[test as usize].container)
        };
        !shares(listing.tests.get(test as usize + 1))
            && !shares((test as usize).checked_sub(1).map(|before| &listing.tests[before]))
    };
    // A container of one test is better run ahead for real.
    let candidates = first
        .iter()
        .copied()
        .filter(|&test| !workload.jobs[test as usize].stays && !is_single(&test));
    let candidates: Vec<TestIndex> = candidates
        .filter(|&test| !was(Status::Skip, knowledge, view, test))
        .take(MOST_TESTS)
        .collect();
    let seconds = (SHARE * workload.total()).max(UNNOTICED_SECONDS);
    // A test that failed last time is expected to fail again, and then no green run pays for it.
    let failing =
        candidates.first().copied().filter(|&test| was(Status::Fail, knowledge, view, test));
    failing
        .into_iter()
        .chain(workload.fill(seconds, candidates.into_iter().filter(|&test| Some(test) != failing)))
        .collect()
}

/// Tries `tests`, each alone.
pub fn alone(stage: &Stage, decision: &Decision, tests: &[TestIndex]) -> Findings {
    let expected: f64 = tests.iter().map(|&test| decision.workload.jobs[test as usize].cost).sum();
    let pass = Pass::Scout { containers: Vec::new(), limit: limit(expected) };
    SCOUT.run_chosen(stage, &pass, |_| tests.to_vec()).unwrap_or_default()
}

/// Repeats what the scout ran.
pub fn repeat(stage: &Stage, scouted: &Findings, listing: &Listing) -> Findings {
    let order: Vec<&str> = scouted
        .planned
        .iter()
        .map(String::as_str)
        .filter(|id| scouted.results.contains_key(*id))
        .collect();
    let containers = positions(listing, &order)
        .into_iter()
        .map(|test| listing.tests[test as usize].container.clone())
        .collect();
    let seconds: f64 = scouted.results.values().map(|result| result.seconds).sum();
    let pass = Pass::Scout {
        containers,
        limit: limit(RUNNER_START_SECONDS + listing.loading_seconds + seconds),
    };
    Aside::default().run(stage, &pass, &order).unwrap_or_default()
}

fn was(status: Status, knowledge: &Knowledge, view: &View, test: TestIndex) -> bool {
    view.known[test as usize].is_some_and(|known| knowledge.last_status(known) == Some(status))
}

/// A test can hang without its neighbours, and that must not hold up the run.
fn limit(expected_seconds: f64) -> Duration {
    Duration::from_secs_f64(2.0 * expected_seconds + 1.0)
}

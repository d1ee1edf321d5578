//! The scout: a few top tests, tried before the main pass can get to them. It only advises.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::Scope;
use std::time::Duration;

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_runners::{Listing, Pass};
use firstfail_store::Restraint;

use super::aside::{Aside, Findings, positions, with_container_before};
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

/// What the scout found.
#[derive(Default)]
pub struct Scouted {
    pub findings: Findings,
    /// Started at the scout's failure, so that it loads while the main pass runs.
    pub early_check: Option<EarlyCheck>,
}

/// A pass that stands ready to run one test after its container's earlier tests.
pub struct EarlyCheck {
    test: Sender<String>,
    findings: Receiver<Option<Findings>>,
}

impl EarlyCheck {
    pub fn run(self, test: &str) -> Option<Findings> {
        self.test.send(test.to_owned()).ok()?;
        self.findings.recv().ok()?
    }

    fn start<'scope>(stage: &'scope Stage, scope: &'scope Scope<'scope, '_>) -> Self {
        let ((test, asked), (answer, findings)) = (mpsc::channel::<String>(), mpsc::channel());
        scope.spawn(move || {
            let choose = |listing: &Listing| {
                let found =
                    asked.recv().map(|test| positions(listing, &[&test])).unwrap_or_default();
                found.into_iter().flat_map(|test| with_container_before(listing, test)).collect()
            };
            answer
                .send(
                    Aside::default()
                        .run_chosen(stage, &Pass::Check { is_serial: true }, choose)
                        .ok(),
                )
                .ok();
        });
        Self { test, findings }
    }
}

const SCOUT: Aside = Aside { recording: None, stops_at_failure: true, announces: true };

/// For a runner that is slow to list its tests: scouts by what the store knows, meanwhile.
pub fn beside_start_up<'scope>(
    stage: &'scope Stage,
    knowledge: &Knowledge,
    scope: &'scope Scope<'scope, '_>,
    report: &Sender<Scouted>,
) {
    let loading = knowledge
        .memory
        .configuration
        .as_ref()
        .map_or(0.0, |configuration| configuration.loading_seconds);
    let options = stage.options;
    if !stage.runner.capabilities().reorders_tests
        || loading < SLOW_LOADING_SECONDS
        || options.records_all
        || !knowledge.may_need_recording()
    {
        return;
    }
    let tests = knowledge.existing_tests();
    let (view, ranks, _) = decide::rank(stage, knowledge, &tests);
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
        return;
    }
    let choose = |listing: &Listing| {
        let view = knowledge.view(&listing.tests);
        let workload = workload(
            knowledge,
            &view,
            &listing.tests,
            &Patterns::new(&stage.project.settings().keep_order),
        );
        let standings = options.only_affected.then(|| knowledge.standings(&view));
        let is_wanted = |&test: &TestIndex| {
            standings.as_ref().is_none_or(|standings| standings.tests[test as usize].is_affected)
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
    let findings = SCOUT.run_chosen(stage, &pass, choose).unwrap_or_default();
    // The main pass has loaded altered code, so it cannot confirm the failure itself.
    let is_altered = findings.setting.as_ref().is_some_and(|setting| setting.alters_code)
        && !knowledge.is_unrecordable()
        && !knowledge.knows_load_time();
    let needs_check = options.stops_at_failure && is_altered && findings.failed().next().is_some();
    report
        .send(Scouted {
            early_check: needs_check.then(|| EarlyCheck::start(stage, scope)),
            findings,
        })
        .ok();
}

/// For a runner that cannot reorder: the tests worth trying alone before whole containers run.
pub fn choose_alone(
    knowledge: &Knowledge,
    decision: &Decision,
    listing: &Listing,
) -> Vec<TestIndex> {
    let Decision { view, workload, first, .. } = decision;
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

/// Repeats the scout up to its failure, which the main pass did not share. True if it fails again.
pub fn fails_again(stage: &Stage, scouted: &Findings, listing: &Listing, test: &str) -> bool {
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
    let pass = Pass::Scout { containers, limit: limit(stage.failed_at(test).unwrap_or_default()) };
    Aside::default()
        .run(stage, &pass, &order)
        .is_ok_and(|findings| findings.status(test) == Some(Status::Fail))
}

fn was(status: Status, knowledge: &Knowledge, view: &View, test: TestIndex) -> bool {
    view.known[test as usize]
        .is_some_and(|known| knowledge.pasts[known].last_status == Some(status))
}

/// A test can hang without its neighbours, and that must not hold up the run.
fn limit(expected_seconds: f64) -> Duration {
    Duration::from_secs_f64(2.0 * expected_seconds + 1.0)
}

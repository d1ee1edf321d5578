//! What a technique would have saved on past runs.

mod savings;

pub use savings::{Savings, TECHNIQUES, compare};

use super::{Experience, Run, Status};
use crate::risk::{self, Relatives, median};
use crate::{Change, Edit, RankError, Suite, Technique, Test, TestIndex};

/// Reports round to a millisecond at best, and a test that shows as zero still took time.
const COARSEST_RESOLUTION: f64 = 0.001;

/// Walks through a suite's history, knowing at each run only the runs before it.
pub struct Replay<'a> {
    suite: &'a Suite,
    criticalities: Vec<f64>,
    resolution: f64,
    experience: Experience,
    next: usize,
}

/// One past run, as it looked before it started.
pub struct Moment<'a> {
    /// The run, whose verdicts and times no ranking but the oracle's sees.
    pub run: &'a Run,
    /// The run's tests, with the costs that earlier runs suggested, and its changed files.
    suite: Suite,
    experience: Experience,
    resolution: f64,
}

/// How long a failing run took to show its failures, in some order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Wait {
    /// Until the first failing test ended.
    pub seconds: f64,
    /// The same as a share of the run's time.
    pub share: f64,
    /// With each failing test as a fault of its own.
    pub apfdc: f64,
    /// Whether none of the failing tests had failed before.
    pub is_first_ever: bool,
}

impl<'a> Replay<'a> {
    /// Starts before the first run. Today's coverage and costs are hindsight, and go unused.
    pub fn new(suite: &'a Suite) -> Self {
        let times = suite.history.iter().flat_map(|run| &run.outcomes).map(|it| it.seconds);
        Self {
            suite,
            criticalities: suite.criticalities(),
            resolution: times.filter(|&seconds| seconds > 0.0).fold(COARSEST_RESOLUTION, f64::min),
            experience: Experience::default(),
            next: 0,
        }
    }

    /// Each of `tests` at its recent time, or else at that of its relatives or of a usual test.
    fn estimate(&self, tests: &[TestIndex]) -> Vec<Test> {
        let time = |test: TestIndex| {
            let track = self.experience.track(test);
            (track.verdicts > 0).then_some((&self.suite.tests[test as usize], track.seconds))
        };
        let timed = || tests.iter().filter_map(|&test| time(test));
        let relatives = (timed().count() < tests.len()).then(|| Relatives::new(timed()));
        let usual = median(timed().map(|(_, seconds)| seconds)).unwrap_or(1.0);
        let estimated = |&index: &TestIndex| {
            let test = &self.suite.tests[index as usize];
            let known = time(index).map(|(_, seconds)| seconds);
            let cost = known.or_else(|| relatives.as_ref()?.mean(test)).unwrap_or(usual);
            Test { cost, criticality: Some(self.criticalities[index as usize]), ..test.clone() }
        };
        tests.iter().map(estimated).collect()
    }
}

impl<'a> Iterator for Replay<'a> {
    type Item = Moment<'a>;

    fn next(&mut self) -> Option<Moment<'a>> {
        let run = self.suite.history.get(self.next)?;
        let tests: Vec<TestIndex> = run.outcomes.iter().map(|outcome| outcome.test).collect();
        let edit = |file: &String| Edit { file: file.clone(), ..Edit::default() };
        let change =
            Change { id: run.id.clone(), edits: run.changed_files.iter().map(edit).collect() };
        let moment = Moment {
            run,
            suite: Suite {
                tests: self.estimate(&tests),
                changes: vec![change],
                ..Suite::default()
            },
            experience: self.experience.of_tests(&tests),
            resolution: self.resolution,
        };
        self.experience.learn(run);
        self.next += 1;
        Some(moment)
    }
}

impl Moment<'_> {
    /// Whether any test failed.
    pub fn has_failure(&self) -> bool {
        self.run.outcomes.iter().any(|outcome| outcome.status == Status::Fail)
    }

    /// Positions in the run's outcomes, best first. `random` shuffles each run anew.
    pub fn order(&self, technique: Technique, seed: u64) -> Result<Vec<u32>, RankError> {
        let (suite, change) = (&self.suite, self.suite.changes.first());
        let ranking = match technique {
            Technique::Risk => {
                risk::rank_with(suite, change, &technique.criticalities(suite), &self.experience)
            }
            Technique::RecentFailure => risk::rank_by_failure_rate(suite, &self.experience),
            Technique::Oracle => return Ok(self.best_order()),
            _ => technique.rank(suite, change, seed.wrapping_add(self.experience.runs.into()))?,
        };
        Ok(ranking.map(|ranked| ranked.test).collect())
    }

    /// The wait under `order`, if any test failed.
    pub fn wait(&self, order: &[u32]) -> Option<Wait> {
        let (mut elapsed, mut first, mut midpoints) = (0.0, None, Vec::new());
        for &position in order {
            let (passed, seconds) = self.result(position);
            elapsed += seconds;
            if !passed {
                first.get_or_insert(elapsed);
                midpoints.push(elapsed - seconds / 2.0);
            }
        }
        let mean = midpoints.iter().sum::<f64>() / midpoints.len() as f64;
        let mut tracks = self.run.outcomes.iter().zip(&self.experience.tracks);
        let is_first_ever =
            tracks.all(|(it, track)| it.status != Status::Fail || track.failures == 0);
        let apfdc = 1.0 - mean / elapsed;
        first.map(|seconds| Wait { seconds, share: seconds / elapsed, apfdc, is_first_ever })
    }

    /// Failing tests first, shortest first.
    fn best_order(&self) -> Vec<u32> {
        let mut order: Vec<u32> = (0..self.run.outcomes.len() as u32).collect();
        order.sort_by(|&a, &b| {
            let (a, b) = (self.result(a), self.result(b));
            a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
        });
        order
    }

    /// Whether the test did not fail, and its time.
    fn result(&self, position: u32) -> (bool, f64) {
        let outcome = &self.run.outcomes[position as usize];
        (outcome.status != Status::Fail, outcome.seconds.max(self.resolution))
    }
}

//! What is known of some listed tests, as a suite.

use std::collections::BTreeMap;

use firstfail_core::history::{Experience, Outcome, Run, Track};
use firstfail_core::{Change, Coverage, Readers, Rows, Suite, Test, TestIndex, family};
use firstfail_runners::ListedTest;
use rustc_hash::FxHashMap;

use super::changes::Baseline;
use super::{Knowledge, edits};

/// The cost of every test while none has been timed. A time budget then ends by the clock alone.
const UNKNOWN_COST: f64 = 0.001;

/// Some tests, with all that is known of them.
pub struct View {
    pub suite: Suite,
    /// By test, its position in the memory.
    pub known: Vec<Option<usize>>,
    /// The same, or for an unknown id that of the test that it borrows from.
    pub models: Vec<Option<usize>>,
    /// The tests that are compared with each baseline.
    pub(super) compared: BTreeMap<Baseline, Vec<TestIndex>>,
    /// Whether a test may use what another has cached.
    pub(super) shares_results: bool,
}

impl View {
    /// Whether git's diff counts for any of these tests.
    pub fn uses_git(&self) -> bool {
        self.compared.contains_key(&Baseline::Git)
    }

    /// What some of these tests have yet to pass on.
    pub fn change(&self) -> &Change {
        &self.suite.changes[0]
    }
}

impl Knowledge {
    pub fn view(&self, tests: &[ListedTest]) -> View {
        let known = self.find(tests);
        let models = self.models(tests, &known);
        let mut compared: BTreeMap<Baseline, Vec<TestIndex>> = BTreeMap::new();
        for (test, known) in (0..).zip(&known) {
            let passed_on =
                known.and_then(|known| self.memory.tests[known].state.as_ref()?.passed_on);
            let snapshot = passed_on.or(self.last_snapshot()).map(Baseline::Snapshot);
            let git = (self.against.is_some() && (self.has_base || passed_on.is_none()))
                .then_some(Baseline::Git);
            snapshot
                .into_iter()
                .chain(git)
                .for_each(|baseline| compared.entry(baseline).or_default().push(test));
        }
        let has_coverage = !self.code.source.units.is_empty();
        let of_code =
            || has_coverage.then(|| (self.coverage_of(&models), self.code.source.clone()));
        let of_tests = || {
            let (costs, heirs) = (self.costs(tests, &models), self.heirs(&known, &models));
            let test = |(test, cost): (&ListedTest, f64)| Test {
                file: test.file.clone(),
                ..Test::new(&test.id, cost)
            };
            let Self { changes, readings, code, memory, .. } = self;
            Suite {
                tests: tests.iter().zip(costs).map(test).collect(),
                load_time: code.load_time().collect(),
                reads: self.readers(&models),
                changes: vec![edits::pending(changes, readings, code, &compared, tests.len())],
                history: memory.runs.as_deref().map_or_else(Vec::new, |it| history(it, &heirs)),
                experience: memory.runs.is_none().then(|| self.experience(&heirs, tests.len())),
                ..Suite::default()
            }
        };
        let (code, mut suite) = rayon::join(of_code, of_tests);
        (suite.coverage, suite.source) = code.unzip();
        let shares_results = tests.iter().any(|test| !test.is_isolated);
        View { suite, known, models, compared, shares_results }
    }

    /// By test, the known test whose cost and coverage it has: itself, or for an unknown id
    /// another case of its function. Ids that hold a clock or an address are new in every run.
    fn models(&self, tests: &[ListedTest], known: &[Option<usize>]) -> Vec<Option<usize>> {
        let mut cases: FxHashMap<&str, usize> = FxHashMap::default();
        if known.contains(&None) {
            let timed = self.memory.tests.iter().zip(0..).filter(|it| it.0.seconds.is_some());
            cases.extend(timed.map(|(test, known)| (family(&test.name), known)));
        }
        tests
            .iter()
            .zip(known)
            .map(|(test, known)| known.or_else(|| cases.get(family(&test.id)).copied()))
            .collect()
    }

    /// A test that was never timed costs what the others in its container do, or else any others.
    fn costs(&self, tests: &[ListedTest], models: &[Option<usize>]) -> Vec<f64> {
        let times: Vec<Option<f64>> =
            models.iter().map(|&model| self.memory.tests[model?].seconds).collect();
        if let Some(times) = times.iter().copied().collect() {
            return times;
        }
        let mut containers: FxHashMap<&str, Vec<f64>> = FxHashMap::default();
        tests
            .iter()
            .zip(&times)
            .for_each(|(test, time)| containers.entry(&test.container).or_default().extend(time));
        let usual = median(times.iter().flatten().copied().collect()).unwrap_or(UNKNOWN_COST);
        let containers: FxHashMap<&str, f64> = containers
            .into_iter()
            .map(|(name, times)| (name, median(times).unwrap_or(usual)))
            .collect();
        tests
            .iter()
            .zip(times)
            .map(|(test, time)| time.unwrap_or(containers[test.container.as_str()]))
            .collect()
    }

    fn coverage_of(&self, models: &[Option<usize>]) -> Coverage {
        let sets = |model: &Option<usize>| model.map_or(&[][..], |model| self.coverage(model));
        let mut rows = Rows::with_capacity(models.iter().map(|model| sets(model).len()).sum());
        models.iter().for_each(|model| rows.push(sets(model).iter().copied()));
        Coverage::of_parts(rows, self.code.line_sets.clone())
    }

    fn readers(&self, models: &[Option<usize>]) -> Vec<Readers> {
        let mut readers: BTreeMap<&str, Vec<TestIndex>> = BTreeMap::new();
        for (test, model) in (0..).zip(models) {
            model
                .iter()
                .flat_map(|&model| self.reads(model))
                .for_each(|path| readers.entry(path).or_default().push(test));
        }
        readers.into_iter().map(|(path, tests)| Readers { path: path.to_owned(), tests }).collect()
    }

    /// By test of the memory, the listed test that has its past. An unknown id has that of the case
    /// that it replaces.
    fn heirs(&self, known: &[Option<usize>], models: &[Option<usize>]) -> Vec<Option<TestIndex>> {
        let mut heirs = vec![None; self.memory.tests.len()];
        let owners = (0..).zip(models).chain((0..).zip(known));
        owners
            .filter_map(|(test, &known)| Some((test, known?)))
            .for_each(|(test, known)| heirs[known] = Some(test));
        heirs
    }

    /// Later runs of other tests alone, such as another runner's, did not leave these out.
    fn experience(&self, heirs: &[Option<TestIndex>], tests: usize) -> Experience {
        let mut tracks = vec![Track::default(); tests];
        for (heir, &track) in heirs.iter().zip(&self.memory.experience.tracks) {
            heir.inspect(|&heir| tracks[heir as usize] = track);
        }
        let runs = tracks.iter().map(|track| track.last_run).max().unwrap_or_default();
        Experience { runs, tracks, ..self.memory.experience }
    }
}

fn history(runs: &[Run], heirs: &[Option<TestIndex>]) -> Vec<Run> {
    let inherited = |it: &Outcome| Some(Outcome { test: heirs[it.test as usize]?, ..*it });
    let of_listed = |run: &Run| Run {
        id: run.id.clone(),
        outcomes: run.outcomes.iter().filter_map(inherited).collect(),
        changed_files: run.changed_files.clone(),
    };
    runs.iter().map(of_listed).filter(|run| !run.outcomes.is_empty()).collect()
}

/// The lower of the middle two, since noise only ever adds time.
pub fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

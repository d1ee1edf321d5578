//! The pieces that a balance never parts.

use super::Kinship;
use crate::running::Workload;
use crate::{TestIndex, make_set};

/// Tests that go to one shard.
#[derive(Default)]
pub struct Piece {
    pub tests: Vec<TestIndex>,
    /// Their own time.
    pub cost: f64,
    pub setups: Vec<u32>,
    /// The time that they take on a shard of their own.
    pub weight: f64,
    /// That of the first.
    pub group: u32,
}

impl Workload {
    /// Heaviest first.
    pub(super) fn pieces(&self, kinship: &Kinship, keeps_functions: bool) -> Vec<Piece> {
        let mut sets = Sets(self.tests().collect());
        let mut first_cases = vec![None; self.jobs.len()];
        for test in self.tests() {
            let function = kinship.functions[test as usize] as usize;
            let first_case = keeps_functions.then(|| *first_cases[function].get_or_insert(test));
            self.job(test)
                .after
                .into_iter()
                .chain(first_case)
                .for_each(|tied| sets.join(test, tied));
        }
        kinship.ties.iter().for_each(|&(a, b)| sets.join(a, b));

        let mut members = vec![Vec::new(); self.jobs.len()];
        self.tests().for_each(|test| members[sets.find(test) as usize].push(test));
        let piece = |tests: Vec<TestIndex>| {
            Some(Piece { group: kinship.groups[*tests.first()? as usize], ..self.piece(tests) })
        };
        let mut pieces: Vec<Piece> = members.into_iter().filter_map(piece).collect();
        pieces.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        pieces
    }

    pub(super) fn piece(&self, tests: Vec<TestIndex>) -> Piece {
        let jobs = || tests.iter().map(|&test| self.job(test));
        let mut setups: Vec<u32> = jobs().flat_map(|job| &job.setups).copied().collect();
        make_set(&mut setups);
        let cost: f64 = jobs().map(|job| job.cost).sum();
        let weight = cost + setups.iter().map(|&setup| self.setups[setup as usize]).sum::<f64>();
        Piece { tests, cost, setups, weight, group: 0 }
    }
}

/// Disjoint sets of tests: each test leads towards the first of its set.
struct Sets(Vec<TestIndex>);

impl Sets {
    fn find(&mut self, mut test: TestIndex) -> TestIndex {
        while self.0[test as usize] != test {
            self.0[test as usize] = self.0[self.0[test as usize] as usize];
            test = self.0[test as usize];
        }
        test
    }

    fn join(&mut self, a: TestIndex, b: TestIndex) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}

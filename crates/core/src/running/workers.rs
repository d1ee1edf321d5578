//! Orders for workers that each start with a run of consecutive tests.

use super::Workload;
use crate::TestIndex;

/// How much later than an even split a run may end before its longest tests are started early.
const TOLERATED_TAIL: f64 = 0.05;

impl Workload {
    /// The `selected` tests that natively start so late that the other workers would stand idle
    /// while they finish, longest first.
    pub fn stragglers(&self, selected: &[bool], workers: usize) -> Vec<TestIndex> {
        let tolerated = TOLERATED_TAIL * self.total() / workers as f64;
        let mut work_behind = 0.0;
        let mut late = Vec::new();
        for test in self.tests().rev().filter(|&test| workers > 1 && selected[test as usize]) {
            let cost = self.job(test).cost;
            if cost > work_behind / (workers - 1) as f64 + tolerated {
                late.push(test);
            } else {
                work_behind += cost;
            }
        }
        late.sort_by(|&a, &b| self.job(b).cost.total_cmp(&self.job(a).cost));
        late
    }

    /// Deals the first `urgent` tests of `order` to the heads of the workers' first shares, each
    /// to the worker with the least to do, so that they do not queue behind each other.
    pub fn spread(&self, order: &mut [TestIndex], urgent: usize, workers: usize, share: usize) {
        let Some(dealt) = order.get_mut(..workers * share).filter(|dealt| !dealt.is_empty()) else {
            return;
        };
        let stretch = self.job(dealt[0]).stretch;
        let is_free = |&test: &TestIndex| self.job(test).after.is_none() && !self.job(test).stays;
        let urgent = dealt.iter().take(urgent).take_while(|test| is_free(test)).count();
        if dealt.iter().any(|&test| self.job(test).stretch != stretch) {
            return;
        }
        let mut shares = vec![(0.0f64, Vec::new()); workers];
        for &test in &dealt[..urgent] {
            let open = shares.iter_mut().filter(|(_, tests)| tests.len() < share);
            let (load, tests) = open
                .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.len().cmp(&b.1.len())))
                .expect("there is room for all");
            *load += self.job(test).cost;
            tests.push(test);
        }
        let mut rest = dealt[urgent..].iter().copied();
        shares
            .iter_mut()
            .for_each(|(_, tests)| tests.extend(rest.by_ref().take(share - tests.len())));
        dealt.copy_from_slice(&shares.into_iter().flat_map(|(_, tests)| tests).collect::<Vec<_>>());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::running::Job;

    fn costing(costs: &[f64]) -> Workload {
        Workload {
            jobs: costs.iter().map(|&cost| Job { cost, ..Job::default() }).collect(),
            setups: Vec::new(),
        }
    }

    #[test]
    fn urgent_tests_start_on_different_workers() {
        let mut order = [7, 6, 5, 0, 1, 2, 3, 4];
        costing(&[1.0; 8]).spread(&mut order, 3, 2, 3);
        assert_eq!(order, [7, 5, 0, 6, 1, 2, 3, 4]);
    }

    #[test]
    fn only_a_long_test_near_the_end_straggles() {
        let mut costs = [0.1; 100];
        (costs[0], costs[97]) = (4.0, 4.0);
        assert_eq!(costing(&costs).stragglers(&[true; 100], 2), [97]);
        assert_eq!(costing(&costs).stragglers(&[true; 100], 1), [0u32; 0]);
    }
}

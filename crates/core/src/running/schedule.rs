//! Moving tests to the front, within their constraints and without repeating slow set-up.

use super::Workload;
use crate::TestIndex;

/// The share of the run's time that may go on making set-up again.
const REPEATED_SETUP: f64 = 0.02;

impl Workload {
    /// Orders the `selected` tests: those of `first` as early as they can go, in that order, and
    /// the rest natively.
    ///
    /// A test that would repeat more set-up than the run can afford brings along all the tests
    /// that share that set-up, which is then made only once.
    pub fn schedule(&self, first: &[TestIndex], selected: &[bool]) -> Vec<TestIndex> {
        let mut ranks = vec![usize::MAX; self.jobs.len()];
        first.iter().enumerate().rev().for_each(|(rank, &test)| ranks[test as usize] = rank);
        let mut users = vec![Vec::new(); self.setups.len()];
        for test in self.tests().filter(|&test| selected[test as usize]) {
            self.job(test).setups.iter().for_each(|&setup| users[setup as usize].push(test));
        }
        let mut scheduler = Scheduler {
            workload: self,
            ranks,
            users,
            placed: selected.iter().map(|selected| !selected).collect(),
            order: Vec::new(),
            allowance: REPEATED_SETUP * self.total(),
        };
        first.iter().for_each(|&test| scheduler.advance(test));
        let Scheduler { mut order, placed, .. } = scheduler;
        order.extend(self.tests().filter(|&test| !placed[test as usize]));
        order.sort_by_key(|&test| self.job(test).stretch);
        order
    }
}

struct Scheduler<'a> {
    workload: &'a Workload,
    ranks: Vec<usize>,
    /// By set-up; emptied once its users have been moved together.
    users: Vec<Vec<TestIndex>>,
    placed: Vec<bool>,
    order: Vec<TestIndex>,
    allowance: f64,
}

impl Scheduler<'_> {
    fn advance(&mut self, test: TestIndex) {
        let workload = self.workload;
        let needed = workload.with_needs(test, &self.placed);
        if needed.is_empty() || needed.iter().any(|&test| workload.job(test).stays) {
            return;
        }
        let standing = self.order.last().map_or(&[][..], |&last| &workload.job(last).setups);
        let fresh = workload.job(test).setups.iter().filter(|setup| !standing.contains(setup));
        let mut unaffordable = Vec::new();
        for &setup in fresh.filter(|&&setup| self.users[setup as usize].len() > 1) {
            let cost = workload.setups[setup as usize];
            if cost <= self.allowance {
                self.allowance -= cost
            } else {
                unaffordable.push(setup as usize)
            }
        }
        needed.iter().for_each(|&test| self.placed[test as usize] = true);
        self.order.extend(needed);
        // A class's tests come before the rest of its module's.
        unaffordable.sort_by_key(|&setup| self.users[setup].len());
        let groups: Vec<_> =
            unaffordable.into_iter().map(|setup| std::mem::take(&mut self.users[setup])).collect();
        for mut group in groups {
            group.sort_by_key(|&test| self.ranks[test as usize]);
            for test in group {
                if self.ranks[test as usize] == usize::MAX {
                    self.follow(test)
                } else {
                    self.advance(test)
                }
            }
        }
    }

    /// Places a test that has no reason of its own to move, and so brings no others along.
    fn follow(&mut self, test: TestIndex) {
        let needed = self.workload.with_needs(test, &self.placed);
        if !needed.iter().any(|&test| self.workload.job(test).stays) {
            needed.iter().for_each(|&test| self.placed[test as usize] = true);
            self.order.extend(needed);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::running::Job;

    /// Two modules of three one-second tests, each with a set-up of `cost`.
    fn two_modules(cost: f64) -> Workload {
        let jobs = [0, 0, 0, 1, 1, 1].map(|setup| Job {
            cost: 1.0,
            setups: vec![setup],
            ..Job::default()
        });
        Workload { jobs: jobs.into(), setups: vec![cost; 2] }
    }

    #[test]
    fn cheap_set_up_is_repeated_for_the_sake_of_the_order() {
        assert_eq!(two_modules(0.01).schedule(&[5, 1, 4], &[true; 6]), [5, 1, 4, 0, 2, 3]);
    }

    #[test]
    fn slow_set_up_keeps_its_tests_together() {
        assert_eq!(two_modules(3.0).schedule(&[5, 1, 4], &[true; 6]), [5, 4, 3, 1, 0, 2]);
    }

    fn workloads() -> impl Strategy<Value = Workload> {
        let job = (
            0..3u32,
            prop::bool::weighted(0.1),
            prop::option::weighted(0.3, 1..4u32),
            prop::bool::weighted(0.1),
        );
        prop::collection::vec(job, 1..20).prop_map(|jobs| {
            let mut stretch = 0;
            let jobs =
                jobs.into_iter().zip(0u32..).map(|((setup, is_new_stretch, back, stays), test)| {
                    stretch += u32::from(is_new_stretch);
                    Job {
                        cost: 1.0,
                        setups: vec![setup],
                        stretch,
                        after: back.and_then(|back| test.checked_sub(back)),
                        stays,
                    }
                });
            Workload { jobs: jobs.collect(), setups: vec![0.0, 0.1, 5.0] }
        })
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

        #[test]
        fn every_selected_test_runs_once_within_its_constraints(
            workload in workloads(),
            first in prop::collection::vec(0..20u32, 0..10),
            others in prop::collection::vec(0..20u32, 0..20),
        ) {
            let count = workload.jobs.len() as u32;
            let first: Vec<u32> = first.into_iter().filter(|&test| test < count).collect();
            let selected = workload.select(first.iter().copied().chain(others.into_iter().filter(|&test| test < count)));
            let order = workload.schedule(&first, &selected);
            let mut sorted = order.clone();
            sorted.sort_unstable();
            prop_assert_eq!(sorted, (0..count).filter(|&test| selected[test as usize]).collect::<Vec<_>>());
            prop_assert!(order.is_sorted_by_key(|&test| workload.job(test).stretch));
            for (position, &test) in order.iter().enumerate() {
                let (job, before) = (workload.job(test), &order[..position]);
                prop_assert!(job.after.is_none_or(|needed| before.contains(&needed)));
                prop_assert!(!job.stays || (0..test).all(|earlier| before.contains(&earlier)));
            }
        }

        #[test]
        fn with_nothing_to_move_the_order_is_native(workload in workloads()) {
            prop_assert!(workload.schedule(&[], &vec![true; workload.jobs.len()]).into_iter().eq(workload.tests()));
        }
    }
}

//! Orders for runners that make each set-up once, and run all its tests inside it.

use super::{Job, Workload};
use crate::TestIndex;

impl Workload {
    /// As [`Self::schedule`], but tests that share a set-up stay together, where the first of them
    /// is. A job's set-ups go from the outermost inwards.
    pub fn schedule_nested(&self, first: &[TestIndex], selected: &[bool]) -> Vec<TestIndex> {
        let group = |job: &Job| job.setups.first().map(|&setup| setup as usize);
        // Moving any test of such a group would bring along one that has to wait for outsiders.
        let mut is_anchored = vec![false; self.setups.len()];
        for job in &self.jobs {
            let follows_outsider = job.after.is_some_and(|it| group(self.job(it)) != group(job));
            if let Some(group) = group(job) {
                is_anchored[group] |= job.stays || follows_outsider;
            }
        }
        let is_free = |&test: &TestIndex| group(self.job(test)).is_none_or(|it| !is_anchored[it]);
        let first: Vec<TestIndex> = first.iter().copied().filter(is_free).collect();

        let mut starts = vec![None; self.setups.len()];
        let path = |(place, test): (usize, TestIndex)| {
            let setups = self.job(test).setups.iter();
            let outer = setups.map(|&setup| *starts[setup as usize].get_or_insert(place));
            (outer.chain([place]).collect::<Vec<_>>(), test)
        };
        let mut paths: Vec<_> =
            self.schedule(&first, selected).into_iter().enumerate().map(path).collect();
        paths.sort_unstable();
        paths.into_iter().map(|(_, test)| test).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two classes, the second with a nested one.
    fn classes() -> Workload {
        let setups: [&[u32]; 6] = [&[0], &[0], &[1], &[1], &[1, 2], &[1, 2]];
        let jobs = setups.map(|setups| Job { cost: 1.0, setups: setups.into(), ..Job::default() });
        Workload { jobs: jobs.into(), setups: vec![0.0; 3] }
    }

    #[test]
    fn a_moved_test_brings_its_classes_along() {
        assert_eq!(classes().schedule_nested(&[5, 1, 3], &[true; 6]), [5, 4, 3, 2, 1, 0]);
    }

    #[test]
    fn a_class_stays_behind_what_one_of_its_tests_needs() {
        let mut workload = classes();
        workload.jobs[2].after = Some(0);
        assert_eq!(workload.schedule_nested(&[5], &[true; 6]), [0, 1, 2, 3, 4, 5]);
    }
}

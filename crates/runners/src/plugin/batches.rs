//! Listings that come in batches, from processes that each know only their own tests.

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rustc_hash::FxHashMap;

use crate::{Conductor, Listing, Plan};

/// All the tests that have been listed so far.
#[derive(Default)]
pub struct Batches {
    places: FxHashMap<String, TestIndex>,
    /// By test, the task that listed it, and its latest verdict.
    tests: Vec<(String, Option<Status>)>,
}

impl Batches {
    /// The plan for a batch of `task`, in the batch's own positions, and where its tests stand
    /// among all.
    pub fn plan(
        &mut self,
        task: &str,
        mut batch: Listing,
        conductor: &mut dyn Conductor,
    ) -> (Plan, Vec<TestIndex>) {
        for test in &mut batch.tests {
            if self.places.get(&test.id).is_some_and(|&it| self.tests[it as usize].0 != task) {
                test.id = format!("{}[{task}]", test.id);
            }
        }
        if let Some(places) = self.retried(&batch) {
            return (Plan { order: (0..places.len() as u32).collect(), ..Plan::default() }, places);
        }
        let start = self.tests.len() as TestIndex;
        for test in &mut batch.tests {
            let again = (2..).map(|count| format!("{}[{count}]", test.id));
            let mut ids = std::iter::once(test.id.clone()).chain(again);
            test.id = ids.find(|id| !self.places.contains_key(id)).expect("counting never ends");
            self.places.insert(test.id.clone(), self.tests.len() as TestIndex);
            self.tests.push((task.to_owned(), None));
        }
        let plan = conductor.plan(Listing { is_batch: true, ..batch });
        (plan, (start..self.tests.len() as TestIndex).collect())
    }

    /// Where the tests of `batch` stand, if it only tries again what has failed.
    fn retried(&self, batch: &Listing) -> Option<Vec<TestIndex>> {
        let places = batch.tests.iter().map(|test| self.places.get(&test.id).copied());
        let has_failed = |&test: &TestIndex| self.tests[test as usize].1 == Some(Status::Fail);
        places.collect::<Option<Vec<_>>>().filter(|places| places.iter().any(has_failed))
    }

    /// What a verdict comes to after the test's earlier ones.
    pub fn judge(&mut self, test: TestIndex, status: Status) -> Status {
        let Some((_, latest)) = self.tests.get_mut(test as usize) else { return status };
        let has_failed = matches!(latest, Some(Status::Fail | Status::Flaky));
        *latest.insert(if has_failed && status == Status::Pass { Status::Flaky } else { status })
    }

    pub fn has_failure(&self) -> bool {
        self.tests.iter().any(|(_, status)| *status == Some(Status::Fail))
    }
}

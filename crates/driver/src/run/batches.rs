//! A listing that comes in batches, as from a build that compiles each module just before its
//! tests. Each batch is planned when it comes, and the verdict sees them as one listing.

use firstfail_core::TestIndex;
use firstfail_runners::Listing;
use rustc_hash::FxHashSet;

use super::decide::Decision;
use super::record::{Planned, Record};
use super::stage::Stage;
use crate::knowledge::Knowledge;

/// A budget is shared with the other batches, so the known tests stand in for those, after this one.
pub fn forecast(stage: &Stage, knowledge: &Knowledge, batch: &Listing) -> Option<Listing> {
    stage.options.budget.filter(|_| batch.is_batch && batch.is_complete)?;
    let listed: FxHashSet<&str> = batch.tests.iter().map(|test| test.id.as_str()).collect();
    let ours: FxHashSet<&str> =
        knowledge.runners_tests().map(|known| &*knowledge.memory.tests[known].name).collect();
    let mut others = knowledge.existing_tests();
    others.retain(|test| ours.contains(&*test.id) && !listed.contains(&*test.id));
    let mut forecast = batch.clone();
    forecast.tests.extend(others);
    Some(forecast)
}

impl Decision {
    /// Drops the stand-ins of a forecast, and returns those that no budget stops short of.
    pub fn keep_batch(&mut self, count: usize) -> Vec<String> {
        self.selected[count..].fill(false);
        self.first.retain(|&test| (test as usize) < count);
        let later = self.always.extract_if(.., |test| *test as usize >= count);
        later.map(|test| self.view.suite.tests[test as usize].id.clone()).collect()
    }
}

impl Planned {
    /// Until the record is settled, only `first` and `always` of the decision take in `batch`.
    pub fn append(&mut self, batch: Self) {
        let start = self.listing.tests.len() as TestIndex;
        let shifted = |tests: Vec<TestIndex>| tests.into_iter().map(move |test| start + test);
        let is_alongside = self.unfinished() > self.seen.withdrawn.len();
        let workers = &mut self.listing.workers.count;
        *workers = (*workers).max(batch.listing.workers.count).max(1 + usize::from(is_alongside));
        self.listing.tests.extend(batch.listing.tests);
        self.listing.filtered_out.extend(batch.listing.filtered_out);
        self.plan.order.extend(shifted(batch.plan.order));
        self.plan.record.extend(shifted(batch.plan.record));
        self.decision.first.extend(shifted(batch.decision.first));
        self.decision.always.extend(shifted(batch.decision.always));
        self.seen.results.extend(batch.seen.results);
        self.seen.footprints.extend(batch.seen.footprints);
    }

    fn drop_withdrawn(&mut self) {
        let mut gone = std::mem::take(&mut self.seen.withdrawn);
        firstfail_core::make_set(&mut gone);
        for tests in [
            &mut self.plan.order,
            &mut self.plan.record,
            &mut self.decision.first,
            &mut self.seen.finished,
            &mut self.seen.overflowed,
        ] {
            let place = |test: &TestIndex| Some(test - gone.binary_search(test).err()? as u32);
            *tests = tests.iter().filter_map(place).collect();
        }
        let ids = take_out(&mut self.listing.tests, &gone).into_iter().map(|test| test.id);
        self.listing.filtered_out.extend(ids);
        take_out(&mut self.seen.results, &gone);
        take_out(&mut self.seen.footprints, &gone);
    }
}

/// `places` are ascending.
fn take_out<T>(items: &mut Vec<T>, places: &[TestIndex]) -> Vec<T> {
    let mut is_taken = (0..).map(|place| places.binary_search(&place).is_ok());
    items.extract_if(.., |_| is_taken.next() == Some(true)).collect()
}

impl Record {
    /// Makes one listing and one decision of the batches.
    pub fn settle(&mut self, stage: &Stage) {
        let Some(planned) = self.planned.as_mut().filter(|it| it.listing.is_batch) else { return };
        planned.drop_withdrawn();
        // A build stops at a module that fails, and skips those that are up to date.
        (planned.listing.is_batch, planned.listing.is_complete) = (false, false);
        let has_store = self.prepared.ledger.is_some();
        let mut whole = Decision::new(stage, &self.prepared.knowledge, &planned.listing, has_store);
        whole.first = std::mem::take(&mut planned.decision.first);
        whole.selected.fill(false);
        planned.plan.order.iter().for_each(|&test| whole.selected[test as usize] = true);
        planned.decision = whole;
    }
}

//! Listed tests as a workload: the constraints that they declare, and those that were learned.

use firstfail_core::TestIndex;
use firstfail_core::running::{Job, Workload};
use firstfail_runners::ListedTest;
use firstfail_store::Restraint;
use rustc_hash::FxHashMap;

use crate::knowledge::{Knowledge, View};
use crate::patterns::Patterns;

pub fn restraint(knowledge: &Knowledge, view: &View, test: TestIndex) -> Restraint {
    view.known[test as usize]
        .map_or(Restraint::Free, |known| knowledge.memory.tests[known].restraint)
}

pub fn workload(
    knowledge: &Knowledge,
    view: &View,
    tests: &[ListedTest],
    keep_order: &Patterns,
) -> Workload {
    let barrier = (0..tests.len() as TestIndex)
        .rfind(|&test| restraint(knowledge, view, test) == Restraint::Barrier);
    let mut workload = Workload::default();
    let mut setups: FxHashMap<&str, u32> = FxHashMap::default();
    let (mut declared_chains, mut kept_chains) = (FxHashMap::default(), FxHashMap::default());
    let mut stretch = 0;
    for (index, test) in (0..).zip(tests) {
        let is_behind_barrier = barrier.is_some_and(|barrier| index <= barrier + 1);
        stretch += u32::from(
            index > 0 && (is_behind_barrier || tests[index as usize - 1].tier != test.tier),
        );
        let declared = test.chain.as_ref().and_then(|chain| declared_chains.insert(chain, index));
        let kept =
            keep_order.position(&test.id).and_then(|pattern| kept_chains.insert(pattern, index));
        let number = |name| {
            *setups.entry(name).or_insert_with(|| {
                workload
                    .setups
                    .push(knowledge.memory.setups.get(name).copied().unwrap_or_default());
                workload.setups.len() as u32 - 1
            })
        };
        let job = Job {
            cost: view.suite.tests[index as usize].cost,
            setups: test.setups.iter().map(String::as_str).map(number).collect(),
            stretch,
            after: declared.or(kept),
            // Two different tests to follow are both honoured by staying put.
            stays: restraint(knowledge, view, index) != Restraint::Free
                || declared.zip(kept).is_some_and(|(a, b)| a != b),
        };
        workload.jobs.push(job);
    }
    workload
}

//! The order of one pass, within what the runner and the project declare.

use firstfail_core::TestIndex;
use firstfail_formats::settings::Settings;
use firstfail_runners::{ListedTest, Listing};
use rustc_hash::FxHashSet;

use super::pass::Task;
use crate::patterns::Patterns;

/// The task's tests, with the earlier tests that they are declared to need.
pub fn order(listing: &Listing, task: &Task, settings: &Settings) -> Vec<TestIndex> {
    let keep_order = Patterns::new(&settings.keep_order);
    let chains = |test: &ListedTest| -> Vec<Chain> {
        let kept = keep_order.position(&test.id).map(Chain::Settings);
        test.chain.clone().map(Chain::Runner).into_iter().chain(kept).collect()
    };
    let wanted: Option<FxHashSet<&String>> =
        task.tests.as_ref().map(|tests| tests.iter().collect());
    let (mut order, mut needed) = (Vec::new(), FxHashSet::default());
    for (index, test) in listing.tests.iter().enumerate().rev() {
        let chains = chains(test);
        if wanted.as_ref().is_none_or(|wanted| wanted.contains(&test.id))
            || chains.iter().any(|chain| needed.contains(chain))
        {
            order.push(index as TestIndex);
            needed.extend(chains);
        }
    }
    order.reverse();
    if task.is_reversed {
        let test = |index: &TestIndex| &listing.tests[*index as usize];
        // Chained tests stay where they are.
        for tier in order.chunk_by_mut(|a, b| test(a).tier == test(b).tier) {
            let is_free = |index: &TestIndex| chains(test(index)).is_empty();
            tier.split_mut(|index| !is_free(index)).for_each(<[_]>::reverse);
        }
    }
    order
}

#[derive(PartialEq, Eq, Hash)]
enum Chain {
    Runner(String),
    Settings(usize),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_and_tiers_survive_a_selection_and_a_reversal() {
        let test = |(id, tier, chain): (&str, &str, Option<&str>)| ListedTest {
            id: id.into(),
            tier: tier.into(),
            chain: chain.map(Into::into),
            ..ListedTest::default()
        };
        let tests = [
            ("a", "", None),
            ("b", "", None),
            ("c", "", Some("x")),
            ("d", "", Some("x")),
            ("e", "", None),
            ("f", "last", None),
            ("g", "last", None),
        ];
        let listing = Listing { tests: tests.map(test).into(), ..Listing::default() };
        let order = |task| order(&listing, &task, &Settings::default());
        assert_eq!(
            order(Task { tests: Some(vec!["d".into(), "f".into()]), ..Task::default() }),
            [2, 3, 5]
        );
        assert_eq!(order(Task { is_reversed: true, ..Task::default() }), [1, 0, 2, 3, 4, 6, 5]);
    }
}

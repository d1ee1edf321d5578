//! Which tests a shard runs: what the plan says, or else a hash of their group.

use firstfail_core::running::Shard;
use firstfail_formats::plan_file::PlanFile;
use firstfail_formats::settings::Settings;
use firstfail_runners::ListedTest;
use firstfail_store::fingerprint::digest;
use rustc_hash::FxHashMap;

use super::names::{Names, names};

/// A shard, and the plan that all shards of its run follow.
#[derive(Debug, Clone, PartialEq)]
pub struct Sharding {
    shard: Shard,
    /// For each of a plan's lists, the index of the shard that each name is on.
    places: [FxHashMap<String, usize>; 3],
    first: Option<String>,
}

impl Sharding {
    /// `plan` is for as many shards as `shard` is one of.
    pub fn new(shard: Shard, plan: Option<&PlanFile>) -> Self {
        let shards = plan.map_or(&[][..], |plan| &plan.shards);
        let mut places: [FxHashMap<_, _>; 3] = Default::default();
        for (index, planned) in shards.iter().enumerate() {
            for (places, names) in places.iter_mut().zip(planned.levels()) {
                places.extend(names.iter().map(|name| (name.clone(), index)));
            }
        }
        let first = shards.get(shard.index()).and_then(|planned| planned.first.clone());
        Self { shard, places, first }
    }

    /// Which shard it is.
    pub fn shard(&self) -> Shard {
        self.shard
    }

    /// By test, whether this shard runs it.
    pub(crate) fn members(&self, tests: &[ListedTest], settings: &Settings) -> Vec<bool> {
        names(tests, settings).iter().map(|names| self.place(names) == self.shard.index()).collect()
    }

    /// The test that the plan would start this shard with.
    pub(crate) fn first(&self) -> Option<&str> {
        self.first.as_deref()
    }

    fn place(&self, names: &Names) -> usize {
        let mut levels = self.places.iter().zip(names).rev();
        levels.find_map(|(places, name)| places.get((*name)?).copied()).unwrap_or_else(|| {
            let broadest = names.iter().flatten().next().expect("every test has a name");
            (digest(broadest.as_bytes()) as u64 % self.shard.count() as u64) as usize
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::plan::list_names;
    use super::*;

    /// A file, a function in it, a case of that, a declared chain, and whether the id holds a clock.
    type Sketch = (u8, u8, u8, Option<u8>, bool);

    fn listed(&(file, function, case, chain, has_clock): &Sketch, clock: usize) -> ListedTest {
        let container = format!("t{file}.py");
        let clock = if has_clock { clock } else { 0 };
        ListedTest {
            id: format!("{container}::f{function}[{case}-{chain:?}-{has_clock}-{clock}]"),
            chain: chain.map(|chain| format!("t{chain}.py")),
            file: Some(container.clone()),
            container,
            ..ListedTest::default()
        }
    }

    fn sketches() -> impl Strategy<Value = Vec<Sketch>> {
        let chain = prop::option::weighted(0.1, 0..2u8);
        let sketch = (0..5u8, 0..3u8, 0..2u8, chain, prop::bool::weighted(0.2));
        prop::collection::btree_set(sketch, 0..30).prop_map(Vec::from_iter)
    }

    fn plan(tests: &[ListedTest], shards: &[usize], count: usize, settings: &Settings) -> PlanFile {
        let mut plan = PlanFile { shards: vec![Default::default(); count] };
        list_names(&mut plan, &names(tests, settings), shards);
        plan
    }

    proptest! {
        #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

        #[test]
        fn shards_that_list_in_their_own_orders_make_an_exact_partition_under_any_plan(
            today in sketches(),
            planned in prop::option::of(sketches()),
            dealing in prop::collection::vec(0..1000usize, 30),
            count in 1..12usize,
            keep_order in prop::collection::vec("t[0-4].py::f[0-2]|\\*::f[0-2]", 0..3),
        ) {
            let settings = Settings { keep_order, ..Settings::default() };
            let dealing: Vec<usize> = dealing.iter().map(|shard| shard % count).collect();
            let plan = planned.map(|sketches| {
                let tests: Vec<_> = sketches.iter().map(|sketch| listed(sketch, count)).collect();
                plan(&tests, &dealing[..tests.len()], count, &settings)
            });
            let mut places = vec![Vec::new(); today.len()];
            for index in 0..count {
                let mut order = Vec::from_iter(0..today.len());
                order.sort_by_key(|&test| digest(&[test as u8, index as u8]));
                let tests: Vec<_> = order.iter().map(|&test| listed(&today[test], index)).collect();
                let sharding = Sharding::new(Shard::new(index, count).unwrap(), plan.as_ref());
                for (&test, is_member) in order.iter().zip(sharding.members(&tests, &settings)) {
                    places[test].extend(is_member.then_some(index));
                }
            }
            prop_assert!(places.iter().all(|shards| shards.len() == 1), "{places:?}");

            let patterns = crate::patterns::Patterns::new(&settings.keep_order);
            let orders = |test: usize| (today[test].3, patterns.position(&listed(&today[test], 0).id));
            for (a, b) in (0..today.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let (first, second) = (orders(a), orders(b));
                let is_declared = (first.0.is_some() && first.0 == second.0)
                    || (first.1.is_some() && first == second);
                prop_assert!(!is_declared || places[a] == places[b]);
            }
        }

        #[test]
        fn a_plan_puts_each_test_where_it_was_dealt(
            sketches in sketches(),
            dealing in prop::collection::vec(0..3usize, 30),
        ) {
            let free = sketches.iter().filter(|sketch| sketch.3.is_none());
            let tests: Vec<_> = free.map(|sketch| listed(sketch, 0)).collect();
            let (settings, dealing) = (Settings::default(), &dealing[..tests.len()]);
            let plan = plan(&tests, dealing, 3, &settings);
            for index in 0..3 {
                let sharding = Sharding::new(Shard::new(index, 3).unwrap(), Some(&plan));
                let dealt: Vec<bool> = dealing.iter().map(|&shard| shard == index).collect();
                prop_assert_eq!(sharding.members(&tests, &settings), dealt);
            }
        }
    }
}

//! A balanced plan, from what the store knows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use firstfail_core::running::Kinship;
use firstfail_core::{Technique, TestIndex, family};
use firstfail_formats::plan_file::{PlanFile, PlannedShard};
use firstfail_runners::ListedTest;
use firstfail_store::Restraint;
use rustc_hash::FxHashMap;

use super::names::{Names, names};
use crate::knowledge::{Knowledge, View};
use crate::patterns::Patterns;
use crate::run::workload::{restraint, workload};
use crate::{Project, profile};

/// Deals the known tests to `count` shards; the strings are warnings for the user. Without a usable
/// store the plan lists nothing, which leaves every group to its hash.
pub fn plan_shards(project: &Project, count: usize) -> Result<(PlanFile, Vec<String>)> {
    let mut plan = PlanFile { shards: vec![PlannedShard::default(); count] };
    let knowledge = match project.knowledge() {
        Ok(knowledge) => knowledge,
        Err(error) => return Ok((plan, vec![format!("{error:#}; this plan balances nothing")])),
    };
    let mut tests = knowledge.existing_tests();
    add_setups(&mut tests, &knowledge);
    // Each runner has a command of its own, whose shards have to be balanced by themselves.
    let mut runners: BTreeMap<_, Vec<ListedTest>> = BTreeMap::new();
    for (known, test) in knowledge.view(&tests).known.into_iter().zip(tests) {
        let runner = known.and_then(|known| knowledge.memory.tests[known].runner());
        runners.entry(runner).or_default().push(test);
    }
    let (mut all_names, mut shards, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for tests in runners.values() {
        let mut view = knowledge.view(tests);
        let applied = profile::apply(project.root(), project.settings(), &mut view.suite);
        warnings.extend(applied.err().map(|error| format!("{error:#}")));
        let at_risk = Technique::Risk.rank(&view.suite, Some(view.change()), 0)?.moving();
        let names = names(tests, project.settings());
        let workload =
            workload(&knowledge, &view, tests, &Patterns::new(&project.settings().keep_order));
        let kinship = Kinship {
            groups: numbered(names.iter().map(|names| names[0].or(names[1]))),
            functions: numbered(names.iter().map(|names| names[1].or(names[0]))),
            ties: ties(&knowledge, &view, tests, &mut warnings),
        };
        let balance = workload.balance(count, &kinship, &at_risk);
        plan.shards.iter_mut().zip(&balance.seconds).for_each(|(shard, own)| shard.seconds += own);
        for (test, &shard) in tests.iter().zip(&balance.shards) {
            let timed = |name: &String| (name.clone(), rounded(knowledge.memory.setups[name]));
            plan.shards[shard].setups.extend(test.setups.iter().map(timed));
        }
        for &test in &at_risk {
            let shard = &mut plan.shards[balance.shards[test as usize]];
            shard.first.get_or_insert_with(|| tests[test as usize].id.clone());
        }
        all_names.extend(names);
        shards.extend(balance.shards);
    }
    plan.shards.iter_mut().for_each(|shard| shard.seconds = rounded(shard.seconds));
    list_names(&mut plan, &all_names, &shards);
    Ok((plan, warnings))
}

fn rounded(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}

/// The store keeps set-ups by name, and a name starts with the file, class or folder that shares
/// it. Those of the whole process are left out: every shard makes them.
fn add_setups(tests: &mut [ListedTest], knowledge: &Knowledge) {
    let mut by_owner: FxHashMap<&str, Vec<&String>> = FxHashMap::default();
    let mut setups: Vec<&String> = knowledge.memory.setups.keys().collect();
    setups.sort_unstable();
    for name in setups {
        let owner = family(name).rsplit_once("::").map_or(&**name, |(owner, _)| owner);
        by_owner.entry(owner).or_default().push(name);
    }
    for test in tests {
        let id = family(&test.id);
        let ends = id.match_indices([':', '/', ' ']).map(|(end, _)| end).chain([id.len()]);
        let owners = ends.map(|end| &id[..end]).filter(|&owner| owner != test.container);
        let owners = owners.chain([&*test.container]).filter(|owner| !owner.is_empty());
        let setups = owners.filter_map(|owner| by_owner.get(owner)).flatten();
        test.setups = setups.map(|&name| name.clone()).collect();
    }
}

/// An order-dependent test stays with its container's earlier tests, and if that was not enough,
/// with all earlier tests.
fn ties(
    knowledge: &Knowledge,
    view: &View,
    tests: &[ListedTest],
    warnings: &mut Vec<String>,
) -> Vec<(TestIndex, TestIndex)> {
    let (mut anchors, mut barrier, mut ties) = (FxHashMap::default(), None, Vec::new());
    for test in (0..tests.len() as TestIndex).rev() {
        let ListedTest { id, container, .. } = &tests[test as usize];
        match restraint(knowledge, view, test) {
            Restraint::Barrier if barrier.is_none() && test > 0 => {
                warnings.push(format!(
                    "{id} depends on the order of the tests, so it shares a shard with all {test} before it"
                ));
                barrier = Some(test);
            }
            Restraint::Unmoved => _ = anchors.entry(container).or_insert(test),
            _ => {}
        }
        ties.extend(anchors.get(container).into_iter().chain(&barrier).map(|&later| (test, later)));
    }
    ties
}

/// Equal names get equal numbers, counted from 0.
fn numbered<'a>(names: impl Iterator<Item = Option<&'a str>>) -> Vec<u32> {
    let mut numbers = FxHashMap::default();
    let number = |name| {
        let next = numbers.len() as u32;
        *numbers.entry(name).or_insert(next)
    };
    names.map(number).collect()
}

/// Lists each group where most of it is, and then only the functions and cases that are elsewhere.
/// So a test that is new, or whose id changes from run to run, joins its neighbours.
pub fn list_names(plan: &mut PlanFile, names: &[Names], shards: &[usize]) {
    let mut places = vec![None; names.len()];
    for level in 0..Names::default().len() {
        let mut bearers: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (test, names) in names.iter().enumerate() {
            names[level].into_iter().for_each(|name| bearers.entry(name).or_default().push(test));
        }
        for (name, tests) in bearers {
            let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
            tests.iter().for_each(|&test| *counts.entry(shards[test]).or_default() += 1);
            let most = counts.into_iter().min_by_key(|&(_, count)| Reverse(count));
            let (home, _) = most.expect("a test bears the name");
            if tests.iter().any(|&test| places[test] != Some(home)) {
                plan.shards[home].levels_mut()[level].push(name.to_owned());
                tests.iter().for_each(|&test| places[test] = Some(home));
            }
        }
    }
}

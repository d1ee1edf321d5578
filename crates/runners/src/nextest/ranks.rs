//! An order as nextest's priorities, and tests as its filtersets.

use std::collections::BTreeMap;

use firstfail_core::TestIndex;
use toml::Table;

use super::config;
use super::inventory::{Inventory, Test};

const HIGHEST: i64 = 100;
const LEVELS: usize = 201;
/// nextest goes down a chain of unions by recursion, so long ones are bracketed.
const LONGEST_CHAIN: usize = 64;

/// Splits `order` into as many levels as nextest has, each of which it starts by binary and name.
/// Where that takes too many, the last tests keep no order but the project's priorities.
pub fn levels(tests: &[Test], order: &[TestIndex]) -> Vec<Vec<TestIndex>> {
    let test = |position: &TestIndex| &tests[*position as usize];
    let same_tier = |a: &TestIndex, b: &TestIndex| test(a).priority == test(b).priority;
    let mut spare = LEVELS.saturating_sub(order.chunk_by(same_tier).count());
    let mut levels = Vec::new();
    for mut tier in order.chunk_by(same_tier) {
        while let Some(run) = tier
            .chunk_by(|a, b| test(a) < test(b))
            .next()
            .filter(|run| run.len() < tier.len() && spare > 0)
        {
            levels.push(run.to_vec());
            (tier, spare) = (&tier[run.len()..], spare - 1);
        }
        levels.push(tier.to_vec());
        levels.last_mut().expect("it was just added").sort_by_key(test);
    }
    levels
}

/// The overrides that start `levels` in turn. The largest, which is most of a suite, goes unnamed.
pub fn overrides(inventory: &Inventory, levels: &[Vec<TestIndex>]) -> Vec<Table> {
    let mut ranked: Vec<_> = levels.iter().zip((-HIGHEST..=HIGHEST).rev()).collect();
    ranked.sort_by_key(|(tests, _)| tests.len());
    let rest = ranked.pop().map(|(_, level)| config::priority("all()", level));
    let named =
        |(tests, level): (&Vec<_>, _)| config::priority(&filterset(inventory, tests), level);
    ranked.into_iter().map(named).chain(rest).collect()
}

/// Matches just `tests`.
pub fn filterset(inventory: &Inventory, tests: &[TestIndex]) -> String {
    let mut by_binary: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for test in tests.iter().map(|&test| &inventory.tests[test as usize]) {
        by_binary.entry(test.binary).or_default().push(equals("test", &test.name));
    }
    let in_binary = |(binary, names): (usize, Vec<String>)| {
        let id = equals("binary_id", &inventory.binaries[binary].binary_id);
        format!("({id} & {})", union(names))
    };
    union(by_binary.into_iter().map(in_binary).collect())
}

fn union(mut sets: Vec<String>) -> String {
    while sets.len() > 1 {
        sets = sets.chunks(LONGEST_CHAIN).map(|chain| format!("({})", chain.join(" | "))).collect();
    }
    sets.pop().unwrap_or("none()".to_owned())
}

/// A custom harness can put anything in a name.
fn equals(predicate: &str, name: &str) -> String {
    let escape = |character: char| match character {
        _ if character.is_alphanumeric() || "_:-".contains(character) => character.to_string(),
        _ => character.escape_unicode().to_string(),
    };
    format!("{predicate}(={})", name.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tests(priorities: impl IntoIterator<Item = i64>) -> Vec<Test> {
        let test = |(number, priority): (usize, i64)| Test {
            binary: 0,
            name: format!("{number:04}"),
            priority,
            is_ignored: false,
        };
        priorities.into_iter().enumerate().map(test).collect()
    }

    #[test]
    fn neighbours_in_nextests_own_order_share_a_level() {
        assert_eq!(levels(&tests([0; 5]), &[3, 1, 4, 0, 2]), [&[3][..], &[1, 4], &[0, 2]]);
    }

    #[test]
    fn too_long_an_order_keeps_its_start_and_the_projects_priorities() {
        let tests = tests([0; 300].into_iter().chain([-5; 2]));
        let order: Vec<TestIndex> = (0..300).rev().chain([301, 300]).collect();
        let levels = levels(&tests, &order);
        assert_eq!(levels.len(), LEVELS);
        assert_eq!(levels[..199].concat(), order[..199]);
        assert_eq!(levels[199..], [(0..=100).collect(), vec![300, 301]]);
    }
}

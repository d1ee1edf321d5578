//! A cheap subset of a suite with the same coverage.

use crate::engine::{Feedback, Greedy, Stake};
use crate::{Fault, Level, Missing, Rows, Suite, TestIndex};

/// The tests that [`minimize`] keeps, and what leaving out the others saves and loses.
#[derive(Debug, Clone, PartialEq)]
pub struct Subset<'a> {
    /// In native order. Each covers something that no other of them does.
    pub tests: Vec<TestIndex>,
    /// Their cost.
    pub cost: f64,
    /// The whole suite's cost.
    pub full_cost: f64,
    /// The faults that the whole suite reveals and the subset does not.
    pub faults_lost: Vec<&'a Fault>,
    /// The tests that are left out because they have no coverage at all.
    pub without_coverage: Vec<TestIndex>,
}

impl Subset<'_> {
    /// The share of the suite's cost that is saved, unless the suite costs nothing.
    pub fn saving(&self) -> Option<f64> {
        (self.full_cost > 0.0).then(|| 1.0 - self.cost / self.full_cost)
    }
}

/// Finds a cheap subset that covers all that `suite` does at `level`, with no redundant test.
///
/// The cheapest is NP-hard to find. This is the greedy cover, taken twice: with all units alike,
/// and with rare units weighing more, which tends to do better. The cheaper one wins.
pub fn minimize(suite: &Suite, level: Level) -> Result<Subset<'_>, Missing> {
    let rows = suite.coverage_at(level)?;
    let costs = suite.costs();
    let cost_of =
        |tests: &[TestIndex]| tests.iter().fold(0.0, |sum, &test| sum + costs[test as usize]);
    let counts = rows.column_counts();
    let alike = cover(&rows, &costs, &counts, |_| 1.0);
    let by_rarity = cover(&rows, &costs, &counts, |tests| 1.0 / tests);
    let tests = if cost_of(&by_rarity) < cost_of(&alike) { by_rarity } else { alike };
    let is_lost = |fault: &&Fault| {
        !fault.tests.is_empty() && fault.tests.iter().all(|test| tests.binary_search(test).is_err())
    };
    Ok(Subset {
        cost: cost_of(&tests),
        full_cost: costs.iter().fold(0.0, |sum, cost| sum + cost),
        faults_lost: suite.faults.iter().filter(is_lost).collect(),
        without_coverage: (0..)
            .zip(rows.iter())
            .filter(|(_, row)| row.is_empty())
            .map(|(test, _)| test)
            .collect(),
        tests,
    })
}

/// A cover in which a unit has the `weight` of the number of tests that cover it.
fn cover(rows: &Rows, costs: &[f64], counts: &[u32], weight: fn(f64) -> f64) -> Vec<TestIndex> {
    let units = |test: TestIndex| rows.row(test as usize).iter().map(|&unit| unit as usize);
    // A test that alone covers a unit is in every cover, so its other units are free.
    let is_essential = |&test: &TestIndex| units(test).any(|unit| counts[unit] == 1);
    let mut kept: Vec<TestIndex> = (0..rows.len() as TestIndex).filter(is_essential).collect();
    let mut covering = vec![0_u32; counts.len()];
    kept.iter().flat_map(|&test| units(test)).for_each(|unit| covering[unit] += 1);

    let is_open = |unit: usize| counts[unit] > 0 && covering[unit] == 0;
    let mut open = (0..counts.len()).filter(|&unit| is_open(unit)).count();
    let rest = rows.map_columns(|unit| is_open(unit as usize).then_some(unit));
    let weights = counts.iter().map(|&count| weight(count.max(1).into())).collect();
    let stakes = Stake::all(&vec![1.0; costs.len()], costs);
    let mut greedy = Greedy::new(rest, weights, stakes, Feedback::Additional);
    while open > 0
        && let Some(test) = greedy.next()
    {
        for unit in units(test) {
            open -= usize::from(covering[unit] == 0);
            covering[unit] += 1;
        }
        kept.push(test);
    }

    // Later picks can make earlier ones redundant; the dearest of those go first.
    kept.sort_by(|&a, &b| costs[b as usize].total_cmp(&costs[a as usize]));
    kept.retain(|&test| {
        let is_needed = units(test).any(|unit| covering[unit] == 1);
        if !is_needed {
            units(test).for_each(|unit| covering[unit] -= 1);
        }
        is_needed
    });
    kept.sort_unstable();
    kept
}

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
    let problem = Problem::new(&rows, &costs);
    let (alike, by_rarity) =
        rayon::join(|| problem.cover(|_| 1.0), || problem.cover(|tests| 1.0 / tests));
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

/// What is left to cover after the tests that every cover has.
struct Problem<'a> {
    rows: &'a Rows,
    costs: &'a [f64],
    /// The tests that alone cover some unit.
    essential: Vec<TestIndex>,
    /// By unit, how many tests cover it; 0 if an essential one does.
    counts: Vec<u64>,
}

impl<'a> Problem<'a> {
    fn new(rows: &'a Rows, costs: &'a [f64]) -> Self {
        let mut counts = rows.column_sums(rows.columns(), |_| 1);
        let is_rare: Vec<bool> = counts.iter().map(|&count| count == 1).collect();
        let own_units = rows.row_sums(|unit| [is_rare[unit as usize].into()]);
        let essential: Vec<TestIndex> =
            (0..).zip(own_units).filter(|&(_, own)| own != [0]).map(|(test, _)| test).collect();
        for &test in &essential {
            rows.row(test as usize).iter().for_each(|&unit| counts[unit as usize] = 0);
        }
        Self { rows, costs, essential, counts }
    }

    /// A cover in which a unit has the `weight` of the number of tests that cover it.
    fn cover(&self, weight: fn(f64) -> f64) -> Vec<TestIndex> {
        let Self { rows, costs, counts, .. } = self;
        let units = |test: TestIndex| rows.row(test as usize).iter().map(|&unit| unit as usize);
        let weights =
            counts.iter().map(|&it| if it > 0 { weight(it as f64) } else { 0.0 }).collect();
        let stakes = Stake::all(&vec![1.0; costs.len()], costs);
        let mut greedy = Greedy::<u32, _>::new(*rows, weights, stakes, Feedback::Additional);
        let mut covering: Vec<u32> = counts.iter().map(|&count| (count == 0).into()).collect();
        let mut uncovered = counts.iter().filter(|&&count| count > 0).count();
        let mut kept = Vec::new();
        while uncovered > 0
            && let Some(test) = greedy.next()
        {
            for unit in units(test) {
                uncovered -= usize::from(covering[unit] == 0);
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
        kept.extend(&self.essential);
        kept.sort_unstable();
        kept
    }
}

//! What coverage says of each test's purpose.
//!
//! A unit's rarity is one over the number of tests that run it, counting the cases of a
//! parametrized test as one. A test was probably written for the rare units that it runs.

use rustc_hash::FxHashMap;

use super::kinship::Families;
use super::parameters::{OTHER_PURPOSE, SLOW, TWINS};
use super::tally::Tally;
use crate::{Rows, Suite, TestIndex, UnitIndex};

/// Keeps the affinity of a test that runs nothing rare from growing without bound.
const LEAST_PURPOSE: f64 = 0.3;

pub(super) struct Footprints<'a> {
    coverage: &'a Rows,
    /// By unit.
    rarities: Vec<Rarity>,
    /// The rarity of a unit that every test runs.
    commonest: f32,
    /// The tests that run each watched unit, ascending.
    runners: Vec<Vec<TestIndex>>,
    /// By test, the summed rarity of its units.
    masses: Vec<f64>,
    /// By test, its affinity for any fault that it reaches.
    affinities: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Rarity {
    value: f32,
    /// A position in the runners; 0 for a unit that is not watched.
    watch: u32,
}

impl<'a> Footprints<'a> {
    /// Takes two passes over `coverage`, and notes who runs the `watched` units.
    pub fn new(
        suite: &Suite,
        coverage: &'a Rows,
        families: &Families,
        watched: impl Iterator<Item = UnitIndex>,
    ) -> Self {
        let units = suite.source.as_ref().map_or(0, |source| source.units.len());
        let mut counts = vec![0.0_f32; units.max(coverage.columns())];
        let mut everyone = 0.0_f32;
        for (row, test) in coverage.iter().zip(0..).filter(|(row, _)| !row.is_empty()) {
            let share = families.share(test) as f32;
            row.iter().for_each(|&unit| counts[unit as usize] += share);
            everyone += share;
        }
        let rarity = |count: f32| Rarity { value: 1.0 / count.max(1.0), watch: 0 };
        let mut rarities: Vec<Rarity> = counts.into_iter().map(rarity).collect();
        let mut runners = vec![Vec::new()];
        for unit in watched {
            rarities[unit as usize].watch = runners.len() as u32;
            runners.push(Vec::new());
        }
        let (mut masses, mut signatures) = (Vec::new(), Vec::new());
        for (row, test) in coverage.iter().zip(0..) {
            let (mut mass, mut signature) = (0.0, 0_u64);
            for &unit in row {
                let Rarity { value, watch } = rarities[unit as usize];
                mass += value;
                signature = signature.rotate_left(7) ^ u64::from(unit).wrapping_mul(SCATTER);
                if watch != 0 {
                    runners[watch as usize].push(test);
                }
            }
            masses.push(f64::from(mass));
            signatures.push(signature);
        }
        let affinities = affinities(&suite.costs(), &masses, &signatures);
        Self { coverage, rarities, commonest: rarity(everyone).value, runners, masses, affinities }
    }

    /// The tests that run a watched unit.
    pub fn runners(&self, unit: UnitIndex) -> &[TestIndex] {
        &self.runners[self.rarities[unit as usize].watch as usize]
    }

    /// Makes `tally` the share of each test's rare units that lie among the watched `units`.
    pub fn focus(&self, units: &[UnitIndex], tally: &mut Tally) {
        tally.clear();
        for &unit in units {
            let rarity = f64::from(self.rarities[unit as usize].value);
            for &test in self.runners(unit) {
                tally.add(test, rarity / self.masses[test as usize]);
            }
        }
    }

    pub fn affinity(&self, test: TestIndex) -> f64 {
        self.affinities[test as usize]
    }

    /// By test, how many rare units it shares with the `models`, each of which has a weight.
    pub fn resemblance(&self, models: &[(TestIndex, f64)]) -> Vec<f64> {
        let mut weights = vec![0.0_f32; self.rarities.len()];
        for &(model, weight) in models {
            for &unit in self.coverage.row(model as usize) {
                let rarity = self.rarities[unit as usize].value - self.commonest;
                weights[unit as usize] += weight as f32 * rarity * rarity;
            }
        }
        let shared =
            |row: &[UnitIndex]| row.iter().map(|&unit| weights[unit as usize]).sum::<f32>();
        self.coverage.iter().map(|row| f64::from(shared(row)).sqrt()).collect()
    }
}

/// An odd multiplier with no pattern in its bits, from the golden ratio.
const SCATTER: u64 = 0x9e37_79b9_7f4a_7c15;

fn affinities(costs: &[f64], masses: &[f64], signatures: &[u64]) -> Vec<f64> {
    let mut twins = FxHashMap::<u64, f64>::default();
    signatures.iter().for_each(|&signature| *twins.entry(signature).or_default() += 1.0);
    let mean_cost = (costs.iter().sum::<f64>() / costs.len() as f64).max(f64::MIN_POSITIVE);
    let affinity = |test: usize| {
        (1.0 + costs[test] / mean_cost / SLOW)
            * (masses[test] + LEAST_PURPOSE).powf(OTHER_PURPOSE)
            * twins[&signatures[test]].powf(TWINS)
    };
    (0..costs.len()).map(affinity).collect()
}

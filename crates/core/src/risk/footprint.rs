//! What coverage says of each test's purpose.
//!
//! A unit's rarity is one over the number of tests that run it, counting the cases of a
//! parametrized test as one. A test was probably written for the rare units that it runs.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::kinship::Families;
use super::parameters::{OTHER_PURPOSE, SLOW, TWINS};
use super::sites::Outlines;
use super::tally::Tally;
use crate::rows::ROWS_AT_ONCE;
use crate::{Coverage, Suite, TestIndex, UnitIndex};

/// Keeps the affinity of a test that runs nothing rare from growing without bound.
const LEAST_PURPOSE: f64 = 0.3;
/// One, in the whole numbers that coverage adds up. It leaves room for sums of 16 million.
const ONE: f32 = (1_u64 << 40) as f32;

pub(super) struct Footprints<'a> {
    coverage: &'a Coverage,
    /// By unit.
    rarities: Vec<f32>,
    /// The rarity of a unit that every test runs.
    commonest: f32,
    /// By unit of a changed file, a position in `runners`.
    watches: Vec<Option<u32>>,
    /// The tests that run each of those units, ascending.
    runners: Vec<Vec<TestIndex>>,
    /// By test, the summed rarity of its units.
    masses: Vec<f64>,
    /// By test, its affinity for any fault that it reaches.
    affinities: Vec<f64>,
}

impl<'a> Footprints<'a> {
    pub fn new(
        suite: &Suite,
        coverage: &'a Coverage,
        families: &Families,
        changed: &Outlines,
    ) -> Self {
        let units = changed.source.units.len();
        let share = |test| whole(families.share(test) as f32);
        let rarity = |count: u64| 1.0 / (fraction(count) as f32).max(1.0);
        let rarities: Vec<f32> =
            coverage.sums_by_unit(units, share).into_iter().map(rarity).collect();
        let tests = 0..suite.tests.len() as TestIndex;
        let commonest = rarity(tests.filter(|&test| coverage.is_recorded(test)).map(share).sum());
        let sums = coverage.sums_by_test(|unit| [whole(rarities[unit as usize]), scatter(unit)]);
        let (masses, signatures): (Vec<f64>, Vec<u64>) =
            sums.into_iter().map(|[mass, signature]| (fraction(mass), signature)).unzip();
        let affinities = affinities(&suite.costs(), &masses, &signatures);
        let (mut watches, mut runners) = (vec![None; units], Vec::new());
        for unit in changed.all_units() {
            watches[unit as usize] = Some(runners.len() as u32);
            runners.push(Vec::new());
        }
        for (row, test) in coverage.map_units(|unit| watches[unit as usize]).iter().zip(0..) {
            row.iter().for_each(|&watch| runners[watch as usize].push(test));
        }
        Self { coverage, rarities, commonest, watches, runners, masses, affinities }
    }

    /// The tests that run a unit of a changed file.
    pub fn runners(&self, unit: UnitIndex) -> &[TestIndex] {
        self.watches[unit as usize].map_or(&[], |watch| &self.runners[watch as usize])
    }

    /// Makes `tally` the share of each test's rare units that lie among `units`, of a changed file.
    pub fn focus(&self, units: &[UnitIndex], tally: &mut Tally) {
        tally.clear();
        for &unit in units {
            let rarity = f64::from(self.rarities[unit as usize]);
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
            for unit in self.coverage.units(model) {
                let rarity = self.rarities[unit as usize] - self.commonest;
                weights[unit as usize] += weight as f32 * rarity * rarity;
            }
        }
        let shared = self.coverage.sums_by_test(|unit| [whole(weights[unit as usize])]);
        shared.into_iter().map(|[sum]| fraction(sum).sqrt()).collect()
    }
}

fn whole(value: f32) -> u64 {
    (value * ONE) as i64 as u64
}

fn fraction(sum: u64) -> f64 {
    sum as f64 / f64::from(ONE)
}

/// A hash whose sums tell sets of units apart.
fn scatter(unit: UnitIndex) -> u64 {
    // An odd multiplier with no pattern in its bits, from the golden ratio.
    let spread = (u64::from(unit) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    spread.wrapping_mul(spread >> 32 | 1)
}

fn affinities(costs: &[f64], masses: &[f64], signatures: &[u64]) -> Vec<f64> {
    let mut twins = FxHashMap::<u64, f64>::default();
    twins.reserve(signatures.len());
    signatures.iter().for_each(|&signature| *twins.entry(signature).or_default() += 1.0);
    let mean_cost = (costs.iter().sum::<f64>() / costs.len() as f64).max(f64::MIN_POSITIVE);
    let affinity = |test: usize| {
        (1.0 + costs[test] / mean_cost / SLOW)
            * (masses[test] + LEAST_PURPOSE).powf(OTHER_PURPOSE)
            * twins[&signatures[test]].powf(TWINS)
    };
    (0..costs.len()).into_par_iter().with_min_len(ROWS_AT_ONCE).map(affinity).collect()
}

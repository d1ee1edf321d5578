//! The definitions, followed to the letter with no thought for speed.

use std::collections::BTreeSet;

use firstfail_core::engine::Stake;
use firstfail_core::{Edit, LineKind, Source, Suite};

/// Scores every remaining test before each pick. Rows hold (hypothesis, chance).
pub fn greedy(
    rows: &[Vec<(u32, f32)>],
    initial: &[f64],
    stakes: &[Stake],
    additional: bool,
) -> Vec<u32> {
    let mut left: Vec<usize> = (0..rows.len()).collect();
    let (mut order, mut weights) = (Vec::new(), initial.to_vec());
    loop {
        let mut best: Option<((bool, f64), usize)> = None;
        for &test in &left {
            let Stake { criticality, cost } = stakes[test];
            let gain: f64 = rows[test]
                .iter()
                .map(|&(at, chance)| weights[at as usize] * f64::from(chance))
                .sum();
            let score = if cost == 0.0 { criticality * gain } else { criticality * gain / cost };
            let key = (cost == 0.0, format!("{score:.11e}").parse().unwrap());
            if score > 0.0 && best.is_none_or(|(best, _)| key > best) {
                best = Some((key, test));
            }
        }
        match best {
            Some((_, test)) => {
                order.push(test);
                left.retain(|&other| other != test);
                for &(at, chance) in rows[test].iter().filter(|_| additional) {
                    weights[at as usize] *= 1.0 - f64::from(chance);
                }
            }
            None if weights != initial => weights = initial.to_vec(),
            None => return order.into_iter().chain(left).map(|test| test as u32).collect(),
        }
    }
}

/// One of T2 to T9, told apart by the parts of its name.
pub fn technique(name: &str, suite: &Suite) -> Vec<u32> {
    let (source, coverage) =
        (suite.source.as_ref().unwrap(), suite.coverage.as_ref().unwrap().rows());
    let (by_function, needs_change) = (name.contains("func"), name.contains("bdiff"));
    let function = |unit: u32| source.units[unit as usize].function;
    let row = |test: u32| {
        let is_changed = |unit: &u32| {
            suite.changes[0]
                .edits
                .iter()
                .any(|edit| edit.is_pending_for(test) && alters(edit, function(*unit), source))
        };
        let units = coverage
            .row(test as usize)
            .iter()
            .copied()
            .filter(|unit| !needs_change || is_changed(unit));
        let set: BTreeSet<u32> =
            units.map(|unit| if by_function { function(unit) } else { unit }).collect();
        set.into_iter().map(|at| (at, 1.0)).collect()
    };
    let size =
        |function| source.units.iter().filter(|unit| unit.function == function).count() as f64;
    let weights = match (by_function, needs_change) {
        (true, _) => vec![1.0; source.functions.len()],
        (false, false) => vec![1.0; source.units.len()],
        (false, true) => source.units.iter().map(|unit| 1.0 / size(unit.function)).collect(),
    };
    let stakes = suite
        .tests
        .iter()
        .map(|test| Stake { criticality: test.criticality.unwrap_or(1.0), cost: test.cost });
    let rows: Vec<_> = (0..suite.tests.len() as u32).map(row).collect();
    greedy(&rows, &weights, &stakes.collect::<Vec<_>>(), name.contains("acov"))
}

fn alters(edit: &Edit, function: u32, source: &Source) -> bool {
    let is_in_file = |function: u32| {
        source.files[source.functions[function as usize].file as usize] == edit.file
    };
    let holds = |line: u32| {
        let before =
            source.units.iter().filter(|unit| is_in_file(unit.function) && unit.line <= line);
        match before.clone().map(|unit| unit.line).max() {
            Some(nearest) => {
                before.into_iter().any(|unit| unit.line == nearest && unit.function == function)
            }
            None => source.functions[function as usize].name.is_empty(),
        }
    };
    is_in_file(function)
        && (edit.lines.is_empty()
            || edit.lines.iter().any(|at| at.kind != LineKind::Dependent && holds(at.line)))
}

/// Equation 2.1 of the thesis; NaN where there is nothing to measure.
pub fn apfdc(suite: &Suite, order: &[u32]) -> f64 {
    let costs: Vec<f64> = order.iter().map(|&test| suite.tests[test as usize].cost).collect();
    let (mut area, mut severities) = (0.0, 0.0);
    for fault in &suite.faults {
        if let Some(first) = order.iter().position(|test| fault.tests.contains(test)) {
            let severity = fault.cost.unwrap_or(1.0);
            area += severity * (costs[first..].iter().sum::<f64>() - costs[first] / 2.0);
            severities += severity;
        }
    }
    area / (costs.iter().sum::<f64>() * severities)
}

/// The integral of the step function of covered units; NaN where there is nothing to measure.
pub fn ce(suite: &Suite, order: &[u32]) -> f64 {
    let (mut covered, mut area, mut time) = (0_u128, 0.0, 0.0);
    for &test in order {
        let cost = suite.tests[test as usize].cost;
        area += cost * f64::from(covered.count_ones());
        time += cost;
        suite.coverage.as_ref().unwrap().units(test).for_each(|unit| covered |= 1 << unit);
    }
    area / (time * f64::from(covered.count_ones()))
}

/// The highest `metric` of any order of the suite.
pub fn brute_force(suite: &Suite, metric: fn(&Suite, &[u32]) -> f64) -> f64 {
    fn permute(order: &mut [u32], fixed: usize, score: &impl Fn(&[u32]) -> f64) -> f64 {
        let mut best = if fixed == order.len() { score(order) } else { f64::NAN };
        for next in fixed..order.len() {
            order.swap(fixed, next);
            best = best.max(permute(order, fixed + 1, score));
            order.swap(fixed, next);
        }
        best
    }
    permute(&mut Vec::from_iter(0..suite.tests.len() as u32), 0, &|order| metric(suite, order))
}

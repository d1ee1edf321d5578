//! Analysis of variance with repeated measures.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

/// A sum of squares below this is rounding error.
const NO_VARIANCE: f64 = 1e-20;

/// A factor or an interaction, tested against how it varies from block to block.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Effect {
    /// The factors' names, joined by ` × `.
    pub name: String,
    /// Degrees of freedom of the effect and of its error, before correction.
    pub freedom: [usize; 2],
    /// The F ratio.
    pub f: f64,
    /// Greenhouse and Geisser's ε, by which both degrees of freedom are multiplied. Techniques
    /// that are near twins vary together, which the plain F test would take for more evidence.
    pub epsilon: f64,
    /// Without that correction.
    pub p_uncorrected: f64,
    /// With it.
    pub p: f64,
    /// Partial η²: the effect's share of itself and its error.
    pub eta_squared: f64,
}

/// Every effect of `factors`, each a name and a number of levels, that `blocks` can test.
///
/// A block holds one value for each combination of levels, the last factor varying fastest. An
/// effect with one level, or that is the very same in every block, has no test and is left out.
pub fn repeated_measures(factors: &[(&str, usize)], blocks: &[Vec<f64>]) -> Vec<Effect> {
    let mut subsets: Vec<u32> = (1..1 << factors.len()).collect();
    subsets.sort_by_key(|subset| subset.count_ones());
    subsets.into_iter().filter_map(|subset| effect(factors, subset, blocks)).collect()
}

fn effect(factors: &[(&str, usize)], subset: u32, blocks: &[Vec<f64>]) -> Option<Effect> {
    let chosen = || (0..).zip(factors).filter(|(bit, _)| subset >> bit & 1 == 1).map(|it| it.1);
    let own_freedom: usize = chosen().map(|(_, levels)| levels.saturating_sub(1)).product();
    let freedom = [own_freedom, own_freedom * blocks.len().checked_sub(1)?];
    let mut parts: Vec<Vec<f64>> = blocks.iter().map(|it| isolate(it, factors, subset)).collect();
    let (count, cells) = (blocks.len() as f64, 0..parts[0].len());
    let mut explained = 0.0;
    for cell in cells.clone() {
        let mean = parts.iter().map(|part| part[cell]).sum::<f64>() / count;
        parts.iter_mut().for_each(|part| part[cell] -= mean);
        explained += count * mean * mean;
    }
    let product = |a: usize, b: usize| parts.iter().map(|part| part[a] * part[b]).sum::<f64>();
    let error: f64 = cells.clone().map(|cell| product(cell, cell)).sum();
    if error < NO_VARIANCE {
        return None;
    }
    let all_pairs = cells.clone().flat_map(|a| cells.clone().map(move |b| (a, b)));
    let squares: f64 = all_pairs.map(|(a, b)| product(a, b).powi(2)).sum();
    let [own, residual] = freedom.map(|freedom| freedom as f64);
    let (f, epsilon) = ((explained / own) / (error / residual), error * error / (own * squares));
    let p = |scale: f64| Some(FisherSnedecor::new(own * scale, residual * scale).ok()?.sf(f));
    Some(Effect {
        name: chosen().map(|&(name, _)| name).collect::<Vec<_>>().join(" × "),
        freedom,
        f,
        epsilon,
        p_uncorrected: p(1.0)?,
        p: p(epsilon)?,
        eta_squared: explained / (explained + error),
    })
}

/// The part of a block that belongs to one effect: centred along its factors, and averaged along
/// the others.
fn isolate(block: &[f64], factors: &[(&str, usize)], subset: u32) -> Vec<f64> {
    let (mut part, mut stride) = (block.to_vec(), block.len());
    for (bit, &(_, levels)) in factors.iter().enumerate() {
        stride /= levels.max(1);
        let isolated = |cell: usize| {
            let first = cell - cell / stride % levels * stride;
            let sum: f64 = (0..levels).map(|level| part[first + level * stride]).sum();
            let mean = sum / levels as f64;
            if subset >> bit & 1 == 1 { part[cell] - mean } else { mean }
        };
        part = (0..part.len()).map(isolated).collect();
    }
    part
}

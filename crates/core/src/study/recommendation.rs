//! The technique to use, and the time that it would save.

use serde::Serialize;

use super::{Cell, Comparison, Data, Version, as_class};
use crate::statistics::{mean, settled};
use crate::{Hardness, Technique};

/// The technique with the highest mean APFDc, of those that could order every version at once.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Recommendation {
    /// The technique.
    pub technique: Technique,
    /// The class that it was chosen on: the widest.
    #[serde(serialize_with = "as_class")]
    pub hardness: Hardness,
    /// Its mean wait for a fault, as a share of the suite's cost.
    pub share: f64,
    /// The same in the suite's own order.
    pub native_share: f64,
    /// The same when each version's technique is chosen on the other versions. The best of many
    /// is partly lucky, and this figure is without that luck.
    pub held_out_share: Option<f64>,
    /// It against each other candidate: one family.
    pub rivals: Vec<Comparison>,
    /// Subject by subject.
    pub savings: Vec<Saving>,
}

/// A subject's mean waits for a fault, in the unit of its costs.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Saving {
    /// Its name.
    pub subject: String,
    /// In its own order.
    pub native: f64,
    /// In a random one.
    pub random: f64,
    /// In the recommended one.
    pub recommended: f64,
    /// `native` minus `recommended`.
    pub saved: f64,
}

impl Recommendation {
    pub(super) fn of(data: &Data, class: Hardness) -> Option<Self> {
        let blocks: Vec<(&Version, &Cell)> = data.blocks(class).collect();
        let mut candidates = data.complete(class);
        // A search takes seconds of its own before each run.
        candidates.retain(|&technique| technique != Technique::BestCe);
        // A tie goes to what is least trouble: doing nothing, and then the default.
        candidates.sort_by_key(|&it| (it != Technique::Native, it != Technique::Risk));
        let sums: Vec<f64> = (candidates.iter())
            .map(|&technique| blocks.iter().filter_map(|(_, cell)| cell.apfdc(technique)).sum())
            .collect();
        let best_without = |held_out: Option<&Cell>| {
            let total = |(&technique, sum): (&Technique, &f64)| {
                let own = held_out.and_then(|cell| cell.apfdc(technique)).unwrap_or(0.0);
                (technique, settled(sum - own))
            };
            let totals = candidates.iter().zip(&sums).map(total);
            totals.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|it| it.0)
        };
        let share = |choose: &dyn Fn(&Cell) -> Option<Technique>| {
            mean(blocks.iter().filter_map(|(version, cell)| {
                Some(cell.score(choose(cell)?)?.wait / data.subjects[version.subject].cost)
            }))
        };
        let technique = best_without(None)?;
        let saving = |own: &[(&Version, &Cell)]| {
            let wait = |it| mean(own.iter().filter_map(|(_, cell)| Some(cell.score(it)?.wait)));
            let (native, recommended) = (wait(Technique::Native)?, wait(technique)?);
            let subject = data.subjects[own[0].0.subject].name.clone();
            Some(Saving {
                subject,
                native,
                random: wait(Technique::Random)?,
                recommended,
                saved: native - recommended,
            })
        };
        let rivals = candidates.iter().filter(|&&it| it != technique).map(|&it| [technique, it]);
        Some(Self {
            technique,
            hardness: class,
            share: share(&|_| Some(technique))?,
            native_share: share(&|_| Some(Technique::Native))?,
            held_out_share: share(&|cell| best_without(Some(cell))).filter(|_| blocks.len() > 1),
            rivals: Comparison::of_techniques(data, class, rivals),
            savings: blocks
                .chunk_by(|a, b| a.0.subject == b.0.subject)
                .filter_map(saving)
                .collect(),
        })
    }
}

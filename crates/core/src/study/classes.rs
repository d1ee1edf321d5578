//! The techniques within each hardness class, and then all factors together.

use serde::Serialize;

use super::data::by_subject;
use super::{Cell, Comparison, Data, Version, as_class};
use crate::statistics::{Effect, Friedman, Summary, mean, repeated_measures};
use crate::{Hardness, Technique};

/// The results on one class of faults, under algorithm 1 where there is a profile.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Class {
    /// The class.
    #[serde(serialize_with = "as_class")]
    pub hardness: Hardness,
    /// The versions that have a fault of it.
    pub versions: usize,
    /// Highest mean first.
    pub techniques: Vec<Standing>,
    /// Whether the techniques differ.
    pub anova: Option<Anova>,
    /// Each technique against `random`: one family.
    pub against_random: Vec<Comparison>,
    /// Each technique against every lower one: another.
    pub pairs: Vec<Comparison>,
}

/// One technique's APFDc over the versions of a class.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Standing {
    /// The technique.
    pub technique: Technique,
    /// Its mean. If it lacks some versions, that is shifted by how much easier or harder they are
    /// than its own, for the techniques that have them all.
    pub mean: f64,
    /// Its values as they are.
    pub values: Summary,
}

/// Analysis of variance on a part of the data that has no gaps.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Anova {
    /// The techniques in it.
    pub techniques: Vec<Technique>,
    /// The number of versions in it.
    pub versions: usize,
    /// The number of their subjects.
    pub subjects: usize,
    /// With versions as blocks: what holds for further versions of these subjects.
    pub by_version: Vec<Effect>,
    /// With subjects as blocks, since a subject's versions share one suite: what holds for others.
    pub by_subject: Vec<Effect>,
    /// By version, where technique is the only factor.
    pub friedman: Option<Friedman>,
}

impl Class {
    pub(super) fn of(data: &Data, hardness: Hardness) -> Self {
        let techniques = standings(data, hardness);
        let ranked = techniques.iter().map(|it| it.technique).filter(|&it| it != Technique::Oracle);
        let rivals = ranked.clone().filter(|&it| it != Technique::Random);
        let pairs = ranked.clone().enumerate().flat_map(|(place, first)| {
            ranked.clone().skip(place + 1).map(move |second| [first, second])
        });
        Self {
            hardness,
            versions: data.blocks(hardness).count(),
            anova: anova(data, &[hardness], &[false]),
            against_random: Comparison::of_techniques(
                data,
                hardness,
                rivals.map(|it| [it, Technique::Random]),
            ),
            pairs: Comparison::of_techniques(data, hardness, pairs),
            techniques,
        }
    }
}

fn standings(data: &Data, class: Hardness) -> Vec<Standing> {
    let complete = data.complete(class);
    let ease = |cell: &Cell| mean(complete.iter().filter_map(|&it| cell.apfdc(it)));
    let cells = || data.blocks(class).map(|(_, cell)| cell);
    let standing = |&technique: &Technique| {
        let values = Summary::of(cells().filter_map(|cell| cell.apfdc(technique)).collect())?;
        let own = cells().filter(|cell| cell.score(technique).is_some());
        let shift = mean(cells().filter_map(ease))? - mean(own.filter_map(ease))?;
        Some(Standing { technique, mean: (values.mean + shift).clamp(0.0, 1.0), values })
    };
    let mut all: Vec<Standing> = data.techniques.iter().filter_map(standing).collect();
    all.sort_by(|a, b| b.mean.total_cmp(&a.mean));
    all
}

/// `None` if technique is the only factor.
pub(super) fn factorial(data: &Data) -> Option<Anova> {
    let classes = data.classes();
    let has_second =
        data.blocks(*classes.first()?).all(|(it, _)| it.cell(classes[0], true).is_some());
    let algorithms = if has_second { &[false, true][..] } else { &[false] };
    anova(data, &classes, algorithms).filter(|_| classes.len() > 1 || has_second)
}

/// Takes all versions with the techniques that they all have or, if that gives more values, all
/// techniques on the versions that have them all.
fn anova(data: &Data, classes: &[Hardness], algorithms: &[bool]) -> Option<Anova> {
    let rows = |techniques: &[Technique]| -> Vec<(usize, Vec<f64>)> {
        let row = |version: &Version| {
            let mut values = Vec::new();
            for &technique in techniques {
                for &class in classes {
                    for &is_second in algorithms {
                        values.push(version.cell(class, is_second)?.apfdc(technique)?);
                    }
                }
            }
            Some((version.subject, values))
        };
        data.versions.iter().filter_map(row).collect()
    };
    let mut present = data.contenders();
    present.retain(|&it| data.blocks(classes[0]).any(|(_, cell)| cell.score(it).is_some()));
    let choices = [present, data.complete(classes[0])].map(|it| (rows(&it), it));
    let (rows, techniques) = choices
        .into_iter()
        .filter(|(rows, _)| rows.len() > 1)
        .max_by_key(|(rows, techniques)| rows.len() * techniques.len())?;
    let factors = [
        ("technique", techniques.len()),
        ("hardness", classes.len()),
        ("algorithm", algorithms.len()),
    ];
    let subjects = by_subject(&rows);
    let versions: Vec<Vec<f64>> = rows.into_iter().map(|(_, values)| values).collect();
    Some(Anova {
        by_version: repeated_measures(&factors, &versions),
        by_subject: repeated_measures(&factors, &subjects),
        friedman: Friedman::of(&versions).filter(|_| versions[0].len() == techniques.len()),
        versions: versions.len(),
        subjects: subjects.len(),
        techniques,
    })
}

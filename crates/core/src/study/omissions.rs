//! What a study's data lacks, so that nothing is left out in silence.

use serde::Serialize;

use super::{Data, Design, Facts, Subject, Version, versions};
use crate::{Change, Fault, Hardness, Missing, Suite, Technique};

/// Parts of the design that some subjects cannot supply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Omission {
    /// Factors, classes or techniques.
    pub what: Vec<String>,
    /// The subjects that lack them.
    pub subjects: Vec<String>,
    /// Why.
    pub reason: String,
}

/// Why a technique has no order of its own for a version.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(super) enum Lack {
    #[error("no changed lines are known (changes.csv)")]
    Change,
    #[error("every test costs the same")]
    Costs,
    #[error("no past runs are known (history.csv)")]
    History,
    #[error("no coverage of statements is known (coverage.txt)")]
    Statements,
    #[error("the functions are not known (units.csv)")]
    Functions,
}

impl From<Missing> for Lack {
    fn from(missing: Missing) -> Self {
        match missing {
            Missing::FunctionCoverage | Missing::Functions => Self::Functions,
            Missing::Change | Missing::ChoiceOfChange(_) => Self::Change,
            _ => Self::Statements,
        }
    }
}

/// Refuses the techniques that would only repeat another under a new name.
pub(super) fn check(
    technique: Technique,
    suite: &Suite,
    change: Option<&Change>,
) -> Result<(), Lack> {
    match technique {
        Technique::Fastest if has_equal_costs(suite) => Err(Lack::Costs),
        Technique::RecentFailure if suite.history.is_empty() => Err(Lack::History),
        _ if technique.is_version_specific() && change.is_none() => Err(Lack::Change),
        _ => Ok(()),
    }
}

fn has_equal_costs(suite: &Suite) -> bool {
    suite.tests.windows(2).all(|pair| pair[0].cost == pair[1].cost)
}

/// `lacks` goes by subject.
pub(super) fn of(
    subjects: &[Subject],
    data: &Data,
    lacks: &[Vec<(Technique, Lack)>],
    design: &Design,
) -> Vec<Omission> {
    let mut each: Vec<Omission> = Vec::new();
    for (index, (subject, lacks)) in subjects.iter().zip(lacks).enumerate() {
        let techniques = lacks.iter().map(|(technique, lack)| (technique.name(), lack.to_string()));
        let factors = factors(&subject.suite, data, index, design)
            .into_iter()
            .map(|(what, why)| (what, why.to_owned()));
        for (what, reason) in factors.chain(techniques) {
            match each.iter_mut().find(|it| it.what == [what] && it.reason == reason) {
                Some(known) => known.subjects.push(subject.name.clone()),
                None => each.push(Omission {
                    what: vec![what.to_owned()],
                    subjects: vec![subject.name.clone()],
                    reason,
                }),
            }
        }
    }
    let mut merged: Vec<Omission> = Vec::new();
    for next in each {
        match merged.iter_mut().find(|it| it.subjects == next.subjects && it.reason == next.reason)
        {
            Some(known) => known.what.extend(next.what),
            None => merged.push(next),
        }
    }
    merged
}

/// What one subject lacks besides techniques, and why.
fn factors(
    suite: &Suite,
    data: &Data,
    subject: usize,
    design: &Design,
) -> Vec<(&'static str, &'static str)> {
    let Facts { faults, cost, tests, .. } = data.subjects[subject];
    let has_trivial = data.classes().contains(&Hardness::Trivial);
    let unusable = [
        (faults.easy + faults.trivial == 0, "no test reveals a fault (faults.csv)"),
        (cost == 0.0, "its tests' total cost is zero"),
        (faults.easy == 0 && !has_trivial, "all its faults are trivial; --keep-trivial keeps them"),
    ];
    if let Some((_, reason)) = unusable.into_iter().find(|candidate| candidate.0) {
        return vec![("the subject", reason)];
    }
    let versions = || data.versions.iter().filter(|version| version.subject == subject);
    let is_shared = |fault: &Fault| fault.change.is_none() && !fault.tests.is_empty();
    let shares_faults =
        !design.each_fault && versions().count() > 1 && suite.faults.iter().any(is_shared);
    let has_twins = design.each_fault && versions::twins(suite).contains(&true);
    let no_profile = "there is no operational profile (operations.csv and uses.csv)";
    let no_hard = if tests < 80 {
        "a suite of under 80 tests can have none"
    } else {
        "over 1.25% of the tests reveal each fault"
    };
    let trivial = "the thesis drops those that over 20% of the tests reveal";
    let shared = "faults that name no change count in every version, so p values are too low";
    let candidates = [
        (has_equal_costs(suite), "test cost", "every test costs the same"),
        (suite.profile.is_none(), "fault cost algorithm", no_profile),
        (faults.easy == 0, "hardness", "over 20% of the tests reveal each fault"),
        (
            faults.easy > 0 && faults.moderate == 0,
            "moderate faults",
            "over 5% of the tests reveal each fault",
        ),
        (faults.easy > 0 && faults.hard == 0, "hard faults", no_hard),
        (faults.trivial > 0 && !has_trivial, "trivial faults", trivial),
        (has_twins, "twin faults", "faults that just the same tests reveal are one version"),
        (
            versions().any(has_weightless_class),
            "some versions' classes",
            "all their faults cost zero",
        ),
        (shares_faults, "independence of versions", shared),
    ];
    candidates.into_iter().filter(|it| it.0).map(|(_, what, reason)| (what, reason)).collect()
}

fn has_weightless_class(version: &Version) -> bool {
    let counts = [version.faults.hard, version.faults.moderate, version.faults.easy];
    let mut classes = [Hardness::Hard, Hardness::Moderate, Hardness::Easy].into_iter().zip(counts);
    classes.any(|(class, count)| count > 0 && version.cell(class, false).is_none())
}

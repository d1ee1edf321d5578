//! What a study's data lacks, so that nothing is left out in silence.

use serde::Serialize;

use super::{Data, Facts, Subject};
use crate::{Change, Hardness, Missing, Suite, Technique};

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
    #[error("needs {0}")]
    Data(Missing),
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
) -> Vec<Omission> {
    let mut each: Vec<Omission> = Vec::new();
    for (index, (subject, lacks)) in subjects.iter().zip(lacks).enumerate() {
        let techniques = lacks.iter().map(|(technique, lack)| (technique.name(), lack.to_string()));
        let factors =
            factors(&subject.suite, data, index).map(|(what, why)| (what, why.to_owned()));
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

fn factors(
    suite: &Suite,
    data: &Data,
    subject: usize,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    let Facts { faults, cost, .. } = data.subjects[subject];
    let versions = || data.versions.iter().filter(|version| version.subject == subject);
    let unusable = match () {
        () if faults.easy + faults.trivial == 0 => Some("no test reveals a fault (faults.csv)"),
        () if cost == 0.0 => Some("its tests' total cost is zero"),
        () => None,
    };
    if let Some(reason) = unusable {
        return vec![("the subject", reason)].into_iter();
    }
    let has_trivial = data.classes().contains(&Hardness::Trivial);
    let is_weightless = versions().any(|version| {
        let counts = version.faults;
        let classes = [
            (Hardness::Hard, counts.hard),
            (Hardness::Moderate, counts.moderate),
            (Hardness::Easy, counts.easy),
        ];
        classes.iter().any(|&(class, count)| count > 0 && version.cell(class, false).is_none())
    });
    let is_shared = |fault: &crate::Fault| fault.change.is_none() && !fault.tests.is_empty();
    let shares_faults = versions().count() > 1
        && versions().all(|it| suite.changes.iter().any(|change| change.id == it.name))
        && suite.faults.iter().any(is_shared);
    let candidates = [
        (has_equal_costs(suite), "test cost", "every test costs the same"),
        (
            suite.profile.is_none(),
            "fault cost algorithm",
            "there is no operational profile (operations.csv and uses.csv)",
        ),
        (faults.easy == 0, "hardness", "over 20% of the tests reveal each fault"),
        (
            faults.easy > 0 && faults.moderate == 0,
            "moderate faults",
            "over 5% of the tests reveal each fault",
        ),
        (
            faults.easy > 0 && faults.hard == 0,
            "hard faults",
            if suite.tests.len() < 80 {
                "a suite of under 80 tests can have none"
            } else {
                "over 1.25% of the tests reveal each fault"
            },
        ),
        (
            faults.trivial > 0 && !has_trivial,
            "trivial faults",
            "the thesis drops those that over 20% of the tests reveal",
        ),
        (is_weightless, "some versions' classes", "all their faults cost zero"),
        (
            shares_faults,
            "independence of versions",
            "faults that name no change count in every version, so p values are too low",
        ),
    ];
    let lacking = candidates.into_iter().filter(|candidate| candidate.0);
    lacking.map(|(_, what, reason)| (what, reason)).collect::<Vec<_>>().into_iter()
}

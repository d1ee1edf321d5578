//! The terms behind a rank.

use rustc_hash::FxHashMap;

use super::evidence;
use super::hypothesis::{Cause, Hypothesis};
use crate::history::{Experience, Sign, Track};
use crate::{Change, Suite, TestIndex};

/// One term of a test's gain.
#[derive(Debug, Clone, PartialEq)]
pub struct Reason<'a> {
    /// What may be broken.
    pub cause: Cause<'a>,
    /// Its part of the test's gain before any test has passed.
    pub share: f64,
    /// Whether it sets the test apart, and is neither faint nor said by another reason.
    pub is_telling: bool,
}

/// Why a test ranks where it does.
#[derive(Debug, Clone, PartialEq)]
pub struct Explanation<'a> {
    /// Strongest first.
    pub reasons: Vec<Reason<'a>>,
    /// The past that its reasons cite.
    pub track: Track,
}

/// A reason with less than this share of the strongest one's gain is faint.
const FAINT: f64 = 0.05;

/// The explanation of each of `tests`.
pub fn explain<'a>(
    suite: &'a Suite,
    change: Option<&'a Change>,
    experience: &Experience,
    tests: &[TestIndex],
) -> Vec<Explanation<'a>> {
    let mut terms: FxHashMap<TestIndex, Vec<(Cause, f64)>> =
        tests.iter().map(|&test| (test, Vec::new())).collect();
    let mut note = |Hypothesis { cause, weight, chances, .. }: Hypothesis<'a>| {
        for (test, chance) in chances {
            if let Some(terms) = terms.get_mut(&test) {
                merge(terms, cause, weight * chance);
            }
        }
    };
    evidence::gather(suite, change, experience, &mut note);
    let explanation = |test: &TestIndex| {
        let track = experience.track(*test);
        Explanation { reasons: reasons(terms[test].clone(), &track), track }
    };
    tests.iter().map(explanation).collect()
}

fn reasons<'a>(mut terms: Vec<(Cause<'a>, f64)>, track: &Track) -> Vec<Reason<'a>> {
    terms.sort_by(|a, b| b.1.total_cmp(&a.1));
    let total: f64 = terms.iter().map(|&(_, gain)| gain).sum();
    let mut strongest = None;
    let reason = |(cause, gain): (Cause<'a>, f64)| {
        let is_telling = match cause {
            Cause::History(Sign::New) => true,
            Cause::History(Sign::RecentFailure) => track.is_under_suspicion(),
            Cause::History(Sign::Flips) => {
                let has_more = track.failures + track.flakes > track.failures_in_a_row.max(1);
                (has_more || !track.is_under_suspicion()) && gain >= FAINT * total
            }
            _ => cause.most_moved() > 0 && gain >= FAINT * *strongest.get_or_insert(gain),
        };
        Reason { cause, share: gain / total, is_telling }
    };
    terms.into_iter().map(reason).collect()
}

/// Makes one reason of all that concern the same function or the same cause.
fn merge<'a>(terms: &mut Vec<(Cause<'a>, f64)>, cause: Cause<'a>, gain: f64) {
    use Cause::{ChangedFunction, ChangedLines, DependentLines};
    for (old, sum) in terms.iter_mut().rev() {
        match (old, &cause) {
            (ChangedLines(a, lines), ChangedLines(b, more))
            | (DependentLines(a, lines), DependentLines(b, more))
                if a == b =>
            {
                *lines += more;
            }
            (ChangedLines(a, _), ChangedFunction(b)) if a == b => {}
            (a, b) if a == b => {}
            _ => continue,
        }
        *sum += gain;
        return;
    }
    terms.push((cause, gain));
}

//! The evidence on the thesis's six research questions (section 4.6).

use serde::Serialize;

use super::comparison::is_negligible;
use super::data::{Single, by_subject};
use super::{
    Cell, Comparison, Data, FEWEST_VERSIONS, NEAR, Outcome, SIGNIFICANCE, Version, as_class,
};
use crate::statistics::{Correlation, Paired, deviation, mean, settled};
use crate::{Hardness, Technique};

/// Pairs of techniques, by their numbers in the thesis.
type Pairs = &'static [[usize; 2]];
const AGAINST_RANDOM: Pairs = &[[4, 1], [5, 1], [9, 1]];
const FEEDBACK: Pairs = &[[4, 2], [5, 3], [8, 6], [9, 7]];
const GRANULARITY: Pairs = &[[2, 3], [4, 5], [7, 6], [9, 8]];
const CHANGE: Pairs = &[[6, 3], [7, 2], [8, 5], [9, 4]];

/// Each is `None` if the data lacks what it compares.
#[derive(Debug, Clone, PartialEq)]
pub struct Questions {
    /// The class that all but RQ2 use.
    pub hardness: Hardness,
    /// RQ1: T4, T5 and T9, the thesis's winners, against `random`.
    pub random: Option<Contrast>,
    /// RQ2: their lead, as faults get easier.
    pub trend: Option<Trend>,
    /// RQ3: additional against total.
    pub feedback: Option<Contrast>,
    /// RQ4: statements against functions.
    pub granularity: Option<Contrast>,
    /// RQ5: with the change against without.
    pub change: Option<Contrast>,
    /// RQ6: each of T1 to T9 under algorithm 2 against itself under algorithm 1.
    pub algorithm: Option<Contrast>,
}

/// Whether this data bears out what the thesis found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// It does.
    Holds,
    /// It contradicts it.
    DoesNotHold,
    /// It does neither.
    Undecided,
}

/// One side against the other, as in the scatter plots of Figures 4.2 to 4.5.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Contrast {
    /// With each version's pairs averaged first, since they share its faults.
    pub by_version: Paired,
    /// With each subject's versions averaged in turn.
    pub by_subject: Paired,
    /// By version.
    pub outcome: Outcome,
    /// What that means for the thesis.
    #[serde(skip)]
    pub finding: Finding,
    /// The share of the points in which the first side is higher.
    pub above: f64,
    /// Lower.
    pub below: f64,
    /// Within [`NEAR`] of the second.
    pub near: f64,
    /// The standard deviation of each side's points.
    pub deviations: [Option<f64>; 2],
    /// Pair by pair: one family.
    pub pairs: Vec<Comparison>,
    /// One for each version and pair.
    #[serde(skip)]
    pub points: Vec<Point>,
}

/// One pair on one version.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    /// A position in [`Data::versions`].
    pub version: usize,
    /// The two sides.
    pub techniques: [Technique; 2],
    /// Their APFDc.
    pub values: [f64; 2],
}

/// How the lead over `random` depends on hardness.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Trend {
    /// Class by class.
    pub leads: Vec<Lead>,
    /// Of each fault's lead with the share of tests that reveal it, within subjects. The classes
    /// nest, so a test among them would count the hard faults three times.
    pub correlation: Option<Correlation>,
    /// What that means for the thesis.
    #[serde(skip)]
    pub finding: Finding,
}

/// The mean lead of T4, T5 and T9 over `random`, in one class.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Lead {
    /// The class.
    #[serde(serialize_with = "as_class")]
    pub hardness: Hardness,
    /// By version.
    #[serde(flatten)]
    pub paired: Paired,
}

impl Questions {
    pub(super) fn of(data: &Data, class: Hardness) -> Self {
        use Finding::{DoesNotHold, Holds, Undecided};
        use Outcome::{Better, Even, Unclear, Worse};

        let holds_if = |agreeing: &'static [Outcome]| {
            move |outcome, _: &Paired| match outcome {
                Unclear => Undecided,
                _ if agreeing.contains(&outcome) => Holds,
                _ => DoesNotHold,
            }
        };
        let about_even = |outcome, paired: &Paired| match outcome {
            Unclear => Undecided,
            _ if is_negligible(paired) => Holds,
            _ if paired.difference.abs() > NEAR => DoesNotHold,
            _ => Undecided,
        };
        let of_pairs = |pairs| points(data, class, pairs, false);
        let selves: Vec<[usize; 2]> = (1..=9).map(|number| [number; 2]).collect();
        // A lone fault's cost cancels out, so the algorithms cannot differ.
        let can_differ =
            data.versions.iter().any(|it| it.cell(class, true).is_some_and(|cell| cell.faults > 1));
        let algorithms = if can_differ { points(data, class, &selves, true) } else { Vec::new() };
        Self {
            hardness: class,
            random: Contrast::of(data, of_pairs(AGAINST_RANDOM), holds_if(&[Better])),
            trend: Trend::of(data),
            feedback: Contrast::of(data, of_pairs(FEEDBACK), holds_if(&[Better])),
            granularity: Contrast::of(data, of_pairs(GRANULARITY), about_even),
            change: Contrast::of(data, of_pairs(CHANGE), holds_if(&[Even, Worse])),
            algorithm: Contrast::of(data, algorithms, holds_if(&[Even, Better])),
        }
    }
}

fn numbered(pair: &[usize; 2]) -> [Technique; 2] {
    pair.map(|number| Technique::THESIS[number - 1])
}

/// With `first_is_second`, the first of each pair is taken under algorithm 2.
fn points(data: &Data, class: Hardness, pairs: &[[usize; 2]], first_is_second: bool) -> Vec<Point> {
    let point = |index, version: &Version, techniques: [Technique; 2]| {
        let cells: [&Cell; 2] =
            [version.cell(class, first_is_second)?, version.cell(class, false)?];
        let values = [cells[0].apfdc(techniques[0])?, cells[1].apfdc(techniques[1])?];
        Some(Point { version: index, techniques, values })
    };
    let of_version = |(index, version)| {
        pairs.iter().map(numbered).filter_map(move |pair| point(index, version, pair))
    };
    data.versions.iter().enumerate().flat_map(of_version).collect()
}

/// For each version, its subject and the mean of each side.
fn version_means(data: &Data, points: &[Point]) -> Vec<(usize, Vec<f64>)> {
    let means = |own: &[Point]| {
        let sides = (0..2).filter_map(|side| mean(own.iter().map(|point| point.values[side])));
        (data.versions[own[0].version].subject, sides.collect())
    };
    points.chunk_by(|a, b| a.version == b.version).map(means).collect()
}

fn paired<'a>(rows: impl Iterator<Item = &'a Vec<f64>>) -> Option<Paired> {
    Paired::of(&rows.map(|row| [row[0], row[1]]).collect::<Vec<_>>())
}

impl Contrast {
    fn of(
        data: &Data,
        points: Vec<Point>,
        judge: impl Fn(Outcome, &Paired) -> Finding,
    ) -> Option<Self> {
        let versions = version_means(data, &points);
        let by_version = paired(versions.iter().map(|(_, row)| row))?;
        let outcome = Outcome::of(&by_version, by_version.p);
        let share = |is: fn(f64) -> bool| {
            mean(points.iter().map(|it| f64::from(is(settled(it.values[0] - it.values[1])))))
        };
        let mut pairs: Vec<([Technique; 2], Vec<[f64; 2]>)> = Vec::new();
        for point in &points {
            match pairs.iter_mut().find(|(techniques, _)| *techniques == point.techniques) {
                Some((_, values)) => values.push(point.values),
                None => pairs.push((point.techniques, vec![point.values])),
            }
        }
        Some(Self {
            by_subject: paired(by_subject(&versions).iter())?,
            finding: judge(outcome, &by_version),
            by_version,
            outcome,
            above: share(|lead| lead > 0.0)?,
            below: share(|lead| lead < 0.0)?,
            near: share(|lead| lead.abs() <= NEAR)?,
            deviations: [0, 1]
                .map(|side| deviation(&Vec::from_iter(points.iter().map(|it| it.values[side])))),
            pairs: Comparison::family(pairs.into_iter()),
            points,
        })
    }
}

impl Trend {
    fn of(data: &Data) -> Option<Self> {
        let lead = |hardness| {
            let versions = version_means(data, &points(data, hardness, AGAINST_RANDOM, false));
            Some(Lead { hardness, paired: paired(versions.iter().map(|(_, row)| row))? })
        };
        let leads: Vec<Lead> = data.classes().into_iter().filter_map(lead).collect();
        let point = |single: &Single| {
            let apfdc =
                |technique| Some(single.scores.iter().find(|it| it.0 == technique)?.1.apfdc);
            let lead = |[first, second]: [Technique; 2]| Some(apfdc(first)? - apfdc(second)?);
            Some([single.share, mean(AGAINST_RANDOM.iter().map(numbered).filter_map(lead))?])
        };
        let subjects = data.versions.chunk_by(|a, b| a.subject == b.subject);
        let groups: Vec<Vec<[f64; 2]>> = subjects
            .map(|own| own.iter().flat_map(|version| &version.singles).filter_map(point).collect())
            .collect();
        let correlation = Correlation::within(&groups);
        let finding = match correlation {
            Some(Correlation { n, rho, p }) if p < SIGNIFICANCE && n >= FEWEST_VERSIONS => {
                if rho < 0.0 { Finding::Holds } else { Finding::DoesNotHold }
            }
            _ => Finding::Undecided,
        };
        (!leads.is_empty()).then_some(Self { leads, correlation, finding })
    }
}

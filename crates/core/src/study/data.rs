//! What a study measures, before any statistics.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Omission;
use crate::statistics::mean;
use crate::{FaultCost, Hardness, Technique};

/// Every value of a study.
#[derive(Debug, Clone, Default)]
pub struct Data {
    /// In the order given.
    pub subjects: Vec<Facts>,
    /// Those that some version has a value for: T1 to T9, and then the others.
    pub techniques: Vec<Technique>,
    /// Subject by subject, those that have a revealed fault.
    pub versions: Vec<Version>,
    /// What the data lacks.
    pub omissions: Vec<Omission>,
}

/// A subject, as in the thesis's Tables 4.1 and 4.2.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Facts {
    /// Its name.
    pub name: String,
    /// The size of its suite.
    pub tests: usize,
    /// Its executable lines or, where those are not listed, the units that its tests cover.
    pub statements: Option<usize>,
    /// The functions that its tests cover.
    pub functions: Option<usize>,
    /// The operations of its profile.
    pub operations: Option<usize>,
    /// What all its tests cost together.
    pub cost: f64,
    /// Whether any test has a cost other than 1.
    pub has_costs: bool,
    /// Its faults.
    pub faults: FaultCounts,
}

/// How many faults each class has. The classes nest, as in the thesis's Table 4.3.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct FaultCounts {
    /// Revealed by at most 1.25% of the tests.
    pub hard: usize,
    /// By at most 5%.
    pub moderate: usize,
    /// By at most 20%.
    pub easy: usize,
    /// By more.
    pub trivial: usize,
    /// By none.
    pub unrevealed: usize,
}

/// One version of a subject: the block of the design.
#[derive(Debug, Clone, PartialEq)]
pub struct Version {
    /// A position in [`Data::subjects`].
    pub subject: usize,
    /// Its change or its one fault; empty for a subject without versions.
    pub name: String,
    /// The size of its change, where that is known.
    pub changed_lines: Option<usize>,
    /// Its faults.
    pub faults: FaultCounts,
    /// The classes and costings that it has a fault for.
    pub cells: Vec<Cell>,
    /// Its faults one by one, but for twins and those that an earlier version has too.
    pub(super) singles: Vec<Single>,
}

/// One version's faults of one class, costed one way.
#[derive(Debug, Clone, PartialEq)]
pub struct Cell {
    /// The class.
    pub hardness: Hardness,
    /// How the faults are weighed.
    pub costing: Costing,
    /// How many there are.
    pub faults: usize,
    /// The techniques that could order this version.
    pub scores: Vec<(Technique, Score)>,
}

/// One fault on its own.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Single {
    /// The share of the tests that reveal it.
    pub share: f64,
    pub scores: Vec<(Technique, Score)>,
}

/// How soon an order reveals some faults.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Score {
    /// The dependent variable.
    pub apfdc: f64,
    /// The same without costs.
    pub apfd: f64,
    /// The cost spent until a fault shows, when it is the only one; the mean over the faults.
    pub wait: f64,
}

/// Where fault costs come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Costing {
    /// From the operational profile.
    By(FaultCost),
    /// From the suite, which has no profile.
    Stated,
    /// Nowhere: each is 1.
    Equal,
}

impl Costing {
    /// The alternative that RQ6 is about. All else uses a subject's other costing.
    pub const SECOND: Self = Self::By(FaultCost::Algorithm2);

    /// `1`, `2`, `stated` or `equal`.
    pub fn name(self) -> &'static str {
        match self {
            Self::By(FaultCost::Algorithm1) => "1",
            Self::By(FaultCost::Algorithm2) => "2",
            Self::Stated => "stated",
            Self::Equal => "equal",
        }
    }
}

impl FaultCounts {
    pub(super) fn of(classes: impl Iterator<Item = Option<Hardness>> + Clone) -> Self {
        let count =
            |is: &dyn Fn(Hardness) -> bool| classes.clone().flatten().filter(|&it| is(it)).count();
        let [hard, moderate, easy] = [Hardness::Hard, Hardness::Moderate, Hardness::Easy]
            .map(|class| count(&|it| it <= class));
        let trivial = count(&|it| it == Hardness::Trivial);
        Self { hard, moderate, easy, trivial, unrevealed: classes.filter(Option::is_none).count() }
    }
}

impl Version {
    /// Its cell of a class, under algorithm 2 or else under its main costing.
    pub fn cell(&self, class: Hardness, is_second: bool) -> Option<&Cell> {
        let is_wanted =
            |it: &&Cell| it.hardness == class && (it.costing == Costing::SECOND) == is_second;
        self.cells.iter().find(is_wanted)
    }
}

impl Cell {
    /// The score of `technique`, if it could order this version.
    pub fn score(&self, technique: Technique) -> Option<Score> {
        self.scores.iter().find(|it| it.0 == technique).map(|it| it.1)
    }

    /// Its APFDc.
    pub fn apfdc(&self, technique: Technique) -> Option<f64> {
        self.score(technique).map(|score| score.apfdc)
    }
}

impl Data {
    /// The classes that have a value, hardest first.
    pub(super) fn classes(&self) -> Vec<Hardness> {
        let cells = self.versions.iter().flat_map(|version| &version.cells);
        BTreeSet::from_iter(cells.map(|cell| cell.hardness)).into_iter().collect()
    }

    /// The versions that have a fault of `class`, each with its cell under the main costing.
    pub fn blocks(&self, class: Hardness) -> impl Iterator<Item = (&Version, &Cell)> + Clone {
        self.versions.iter().filter_map(move |version| Some((version, version.cell(class, false)?)))
    }

    /// All techniques but the oracle, which knows the faults and so is only a ceiling.
    pub(super) fn contenders(&self) -> Vec<Technique> {
        self.techniques.iter().copied().filter(|&it| it != Technique::Oracle).collect()
    }

    /// The contenders that could order every version of `class`.
    pub(super) fn complete(&self, class: Hardness) -> Vec<Technique> {
        let mut all = self.contenders();
        all.retain(|&it| self.blocks(class).all(|(_, cell)| cell.score(it).is_some()));
        all
    }
}

/// Rows of values, each of a subject, become one row of means for each subject.
pub(super) fn by_subject(rows: &[(usize, Vec<f64>)]) -> Vec<Vec<f64>> {
    let means = |own: &[(usize, Vec<f64>)]| {
        (0..own[0].1.len()).filter_map(|column| mean(own.iter().map(|row| row.1[column]))).collect()
    };
    rows.chunk_by(|a, b| a.0 == b.0).map(means).collect()
}

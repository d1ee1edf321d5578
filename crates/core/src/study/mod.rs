//! The experiment of Goel's thesis (2002, chapter 4): techniques × hardness × fault cost algorithm.
//!
//! A version of a subject is the unit. It gives one APFDc for each cell of the design, so every
//! comparison is paired by version, and the many seeds of `random` count as one value.

mod classes;
mod comparison;
mod data;
mod measure;
mod omissions;
mod questions;
mod random_profile;
mod recommendation;
mod versions;

pub use classes::{Anova, Class, Standing};
pub use comparison::{Comparison, FEWEST_VERSIONS, NEAR, Outcome, SIGNIFICANCE};
pub use data::{Cell, Costing, Data, Facts, FaultCounts, Score, Version};
pub use omissions::Omission;
pub use questions::{Contrast, Finding, Lead, Point, Questions, Trend};
pub use recommendation::{Recommendation, Saving};
use serde::{Serialize, Serializer};

use crate::{Hardness, Suite, Technique};

/// A program, with its suite and its versions' faults.
#[derive(Debug, Clone)]
pub struct Subject {
    /// Unique in the study.
    pub name: String,
    /// Each change that has a fault is a version; without changes, it is one version.
    pub suite: Suite,
}

/// The choices of a study.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Design {
    /// All of them if empty. `random` and `native` always take part, as the baselines.
    #[serde(skip)]
    pub techniques: Vec<Technique>,
    /// The first seed of `random`, and the seed of the searches and of random profiles.
    pub seed: u64,
    /// How many orders `random` is averaged over.
    pub seeds: u32,
    /// Draw the operational profiles at random, as the thesis drew its probabilities.
    pub random_profile: bool,
    /// Take each fault for a version of its own.
    pub each_fault: bool,
    /// Add a class of all faults, with those that over 20% of the tests reveal.
    pub keep_trivial: bool,
    /// The class that answers the questions, if not the hardest that has a fault.
    #[serde(skip)]
    pub focus: Option<Hardness>,
}

/// The results of a study.
#[derive(Debug, Clone)]
pub struct Study {
    /// What was measured.
    pub data: Data,
    /// The hardness classes that have a fault, hardest first.
    pub classes: Vec<Class>,
    /// All factors together, on the versions that have a fault of every class.
    pub factorial: Option<Anova>,
    /// The evidence on RQ1 to RQ6.
    pub questions: Questions,
    /// The technique to use.
    pub recommendation: Recommendation,
}

/// Why there is no study.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum StudyError {
    /// No subject has a fault to measure.
    #[error(
        "a study needs a fault that some test reveals, and test costs and fault costs that are \
         not all zero; `firstfail trial` makes a suite folder with faults"
    )]
    NoFault,
    /// The class that was to answer the questions is empty.
    #[error("no fault is {}, so that class cannot answer the questions", .0.name())]
    EmptyClass(Hardness),
}

impl Study {
    /// Orders every version by every technique that its data allows, and analyses the scores.
    pub fn conduct(mut subjects: Vec<Subject>, design: &Design) -> Result<Self, StudyError> {
        if design.random_profile {
            subjects.iter_mut().for_each(|subject| random_profile::draw(subject, design.seed));
        }
        let data = measure::all(&subjects, design);
        let classes: Vec<Class> =
            data.classes().into_iter().map(|it| Class::of(&data, it)).collect();
        let (Some(hardest), Some(widest)) = (classes.first(), classes.last()) else {
            return Err(StudyError::NoFault);
        };
        let focus = design.focus.unwrap_or(hardest.hardness);
        if classes.iter().all(|class| class.hardness != focus) {
            return Err(StudyError::EmptyClass(focus));
        }
        Ok(Self {
            factorial: classes::factorial(&data),
            questions: Questions::of(&data, focus),
            recommendation: Recommendation::of(&data, widest.hardness)
                .ok_or(StudyError::NoFault)?,
            classes,
            data,
        })
    }
}

impl Hardness {
    /// Its name as a class. The classes nest, so the one with the trivial faults has them all.
    pub fn class_name(self) -> &'static str {
        if self == Self::Trivial { "all" } else { self.name() }
    }
}

fn as_class<S: Serializer>(class: &Hardness, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(class.class_name())
}

impl Serialize for Technique {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

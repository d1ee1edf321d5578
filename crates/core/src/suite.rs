//! What is known of a test suite, whether it came from a folder or from a project's store.

use std::borrow::Cow;

use crate::history::{Experience, Run};
use crate::{Change, Coverage, Fault, Profile, Rows};

/// A position in [`Suite::tests`].
pub type TestIndex = u32;
/// A unit of coverage, usually an executable line; a position in [`Source::units`].
pub type UnitIndex = u32;

/// A test suite. Only `tests` is needed; each technique and metric says what else it lacks.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Suite {
    /// The tests, in native order.
    pub tests: Vec<Test>,
    /// The units that each test covers.
    pub coverage: Option<Coverage>,
    /// Where the units lie in the source.
    pub source: Option<Source>,
    /// Whether `source` places units in files only, so that its functions mean nothing.
    pub functions_unknown: bool,
    /// Row i holds the functions that test i covers, for a suite whose `source` does not tell.
    pub function_coverage: Option<Rows>,
    /// The units that run at load time, outside any test; ascending.
    pub load_time: Vec<UnitIndex>,
    /// Data files, and the tests that read them.
    pub reads: Vec<Readers>,
    /// The known changes. A project's store has at most one: what is still to be tested.
    pub changes: Vec<Change>,
    /// Past runs, oldest first.
    pub history: Vec<Run>,
    /// What past runs teach, where a store gives that in place of `history`.
    pub experience: Option<Experience>,
    /// Known faults, against which an order can be scored.
    pub faults: Vec<Fault>,
    /// What users do with the program, and which tests do the same.
    pub profile: Option<Profile>,
}

impl Suite {
    /// The change named `id` or, without one, the suite's only change.
    pub fn change(&self, id: Option<&str>) -> Result<Option<&Change>, UnknownChange> {
        let Some(id) = id else {
            return Ok(self.changes.first().filter(|_| self.changes.len() == 1));
        };
        let found = self.changes.iter().find(|change| change.id == id);
        found.map(Some).ok_or_else(|| UnknownChange(id.to_owned()))
    }

    /// What its past runs teach.
    pub fn experience(&self) -> Cow<'_, Experience> {
        let learn = || Cow::Owned(Experience::of(&self.history));
        self.experience.as_ref().map_or_else(learn, Cow::Borrowed)
    }

    /// Whether `change` alters a file of [`Self::source`].
    pub fn has_units_in(&self, change: &Change) -> bool {
        let files = self.source.as_ref().map_or(&[][..], |source| &source.files);
        change.edits.iter().any(|edit| edit.alters_file() && files.contains(&edit.file))
    }

    /// The ids of `tests`.
    pub fn ids(&self, tests: &[TestIndex]) -> Vec<&str> {
        tests.iter().map(|&test| self.tests[test as usize].id.as_str()).collect()
    }

    /// Each test's cost.
    pub fn costs(&self) -> Vec<f64> {
        self.tests.iter().map(|test| test.cost).collect()
    }

    /// Each test's criticality: as stated, or else from the profile, or else 1.
    pub fn criticalities(&self) -> Vec<f64> {
        let count = self.tests.len();
        let implied = self
            .profile
            .as_ref()
            .map_or_else(|| vec![1.0; count], |profile| profile.criticalities(count));
        self.tests
            .iter()
            .zip(implied)
            .map(|(test, implied)| test.criticality.unwrap_or(implied))
            .collect()
    }
}

/// A suite has no change of this name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the suite has no change named `{0}`")]
pub struct UnknownChange(pub String);

/// One test.
#[derive(Debug, Clone, PartialEq)]
pub struct Test {
    /// Opaque text, unique in the suite.
    pub id: String,
    /// Run time, in seconds for a project's store; 1 in a suite without costs.
    pub cost: f64,
    /// How much a failure matters, where it was stated outright.
    pub criticality: Option<f64>,
    /// The file that defines the test, where the runner tells.
    pub file: Option<String>,
}

impl Test {
    /// A test of which only the cost is known.
    pub fn new(id: impl Into<String>, cost: f64) -> Self {
        Self { id: id.into(), cost, criticality: None, file: None }
    }
}

/// An id without its parameters, which all cases of a parametrized test share. Brackets in a path,
/// as in `app/[id]/page.test.js`, hold none.
pub fn family(id: &str) -> &str {
    let bracket = || {
        let name = id.find("::").or(id.ends_with(']').then_some(0))?;
        Some(name + id[name..].find('[')?).filter(|&start| start > 0)
    };
    id.contains('[').then(bracket).flatten().map_or(id, |start| &id[..start])
}

/// Every executable line of the code under test, covered or not.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Source {
    /// Paths relative to the repository's root, with `/` between folders.
    pub files: Vec<String>,
    /// The functions of those files.
    pub functions: Vec<Function>,
    /// The units. Several can share a line: edited-away code stays a unit, at the line where it
    /// stood, until the tests that ran it are recorded again.
    pub units: Vec<Unit>,
}

/// A function, or a file's top-level code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Function {
    /// A position in [`Source::files`].
    pub file: u32,
    /// Empty for top-level code.
    pub name: String,
}

/// Where a unit lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Unit {
    /// A position in [`Source::functions`].
    pub function: u32,
    /// From 1.
    pub line: u32,
}

/// A data file and the tests that read it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Readers {
    /// The file.
    pub path: String,
    /// Ascending.
    pub tests: Vec<TestIndex>,
}

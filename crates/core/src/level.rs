//! Coverage at either granularity.

use std::borrow::Cow;

use crate::{Coverage, Missing, Rows, Source, Suite};

/// What counts as a unit of coverage.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// The suite's own units, usually executable lines.
    Statement,
    /// Functions. A test covers one by covering any of its units.
    Function,
}

impl Level {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Statement => "statement",
            Self::Function => "function",
        }
    }
}

impl Suite {
    /// Row i holds what test i covers of the code under test, at `level`. The tests' own code is
    /// left out where [`Test::file`](crate::Test::file) or a Rust `tests` module tells it apart.
    pub fn coverage_at(&self, level: Level) -> Result<Cow<'_, Rows>, Missing> {
        let coverage = self.coverage.as_ref().ok_or(Missing::Coverage);
        if level == Level::Function && (coverage.is_err() || self.source_with_functions().is_err())
        {
            let missing = coverage.err().unwrap_or(Missing::FunctionCoverage);
            return self.function_coverage.as_ref().map(Cow::Borrowed).ok_or(missing);
        }
        let coverage = coverage?;
        let Some(source) = &self.source else { return Ok(coverage.rows()) };
        let is_test_code = self.test_functions(source);
        if level == Level::Statement && !is_test_code.contains(&true) {
            return Ok(coverage.rows());
        }
        Ok(Cow::Owned(coverage.map_units(|unit| {
            let function = source.units[unit as usize].function;
            let column = if level == Level::Function { function } else { unit };
            (!is_test_code[function as usize]).then_some(column)
        })))
    }

    /// How many statements the code under test has, covered or not, where that is known.
    pub fn statement_count(&self) -> Option<usize> {
        let source = self.source.as_ref()?;
        let is_test_code = self.test_functions(source);
        Some(source.units.iter().filter(|unit| !is_test_code[unit.function as usize]).count())
    }

    /// Statements, unless only functions are known.
    pub fn finest_level(&self) -> Level {
        match (&self.coverage, &self.function_coverage) {
            (None, Some(_)) => Level::Function,
            _ => Level::Statement,
        }
    }

    /// Absent unless some test has coverage, and its units have places.
    pub(crate) fn coverage_in_source(&self) -> Option<(&Coverage, &Source)> {
        self.coverage.as_ref().filter(|coverage| !coverage.is_empty()).zip(self.source.as_ref())
    }

    pub(crate) fn source_with_functions(&self) -> Result<&Source, Missing> {
        self.source.as_ref().filter(|_| !self.functions_unknown).ok_or(Missing::Functions)
    }
}

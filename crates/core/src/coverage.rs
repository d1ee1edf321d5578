//! Coverage at either granularity.

use std::borrow::Cow;

use crate::{Missing, Rows, Source, Suite};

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
    /// Row i holds what test i covers at `level`.
    pub fn coverage_at(&self, level: Level) -> Result<Cow<'_, Rows>, Missing> {
        let statements = self.coverage.as_ref().ok_or(Missing::Coverage);
        match (level, statements, self.source_with_functions(), &self.function_coverage) {
            (Level::Statement, rows, _, _) => rows.map(Cow::Borrowed),
            (Level::Function, Ok(rows), Ok(source), _) => {
                Ok(Cow::Owned(rows.map_columns(|unit| Some(source.units[unit as usize].function))))
            }
            (Level::Function, _, _, Some(rows)) => Ok(Cow::Borrowed(rows)),
            (Level::Function, Ok(_), _, None) => Err(Missing::FunctionCoverage),
            (Level::Function, Err(missing), _, None) => Err(missing),
        }
    }

    /// Statements, unless only functions are known.
    pub fn finest_level(&self) -> Level {
        match (&self.coverage, &self.function_coverage) {
            (None, Some(_)) => Level::Function,
            _ => Level::Statement,
        }
    }

    pub(crate) fn source_with_functions(&self) -> Result<&Source, Missing> {
        self.source.as_ref().filter(|_| !self.functions_unknown).ok_or(Missing::Functions)
    }
}

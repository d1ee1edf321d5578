//! The operational profile in `firstfail.toml`.

use std::mem::discriminant;
use std::path::Path;

use firstfail_core::Operation;
use serde::Deserialize;

use super::{FILE_NAME, Settings};
use crate::FileError;
use crate::suite_folder::profile::{NEVER_USED, read_operations};

/// One `[operations.NAME]` table.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(try_from = "Written")]
pub struct OperationSettings {
    /// How often users do it, unless [`Settings::operations_file`] tells.
    pub usage: Option<Usage>,
    /// Patterns of the ids of its tests.
    pub tests: Vec<String>,
    /// Patterns of its source files or folders. The tests that run or read them are its tests.
    pub paths: Vec<String>,
}

/// How often users do something.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Usage {
    /// From 0 to 1.
    Probability(f64),
    /// In any period, the same for all operations.
    Count(f64),
}

#[derive(Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a table with `probability` or `count`, and `tests` or `paths`"
)]
struct Written {
    probability: Option<f64>,
    count: Option<f64>,
    tests: Vec<String>,
    paths: Vec<String>,
}

impl TryFrom<Written> for OperationSettings {
    type Error = &'static str;

    fn try_from(
        Written { probability, count, tests, paths }: Written,
    ) -> Result<Self, Self::Error> {
        let usage = match (probability, count) {
            (None, None) => None,
            (Some(share @ 0.0..=1.0), None) => Some(Usage::Probability(share)),
            (None, Some(count @ 0.0..=1e100)) => Some(Usage::Count(count)),
            (Some(_), None) => {
                return Err("`probability` must be from 0 to 1; use `count` for other numbers");
            }
            (None, Some(_)) => return Err("`count` must be from 0 to 1e100"),
            (Some(_), Some(_)) => return Err("give either `probability` or `count`"),
        };
        Ok(Self { usage, tests, paths })
    }
}

impl Settings {
    /// The operations of the project at `root` with their usage, not yet tied to tests. With an
    /// operations file, they are exactly those that it lists.
    pub fn read_operations(&self, root: &Path) -> Result<Vec<Operation>, FileError> {
        let refuse = |message: String| Err(FileError::new(&root.join(FILE_NAME), message));
        let stated =
            self.operations.iter().find_map(|(name, operation)| Some((name, operation.usage?)));
        match (&self.operations_file, stated) {
            (Some(_), Some((name, _))) => {
                return refuse(format!(
                    "operation `{name}` states its usage, but `operations-file` gives them all; remove one"
                ));
            }
            (Some(file), None) => return Ok(read_operations(&root.join(file))?.0),
            (None, _) => {}
        }
        let mut operations = Vec::new();
        for (name, operation) in &self.operations {
            let (Some(own), Some((first, kind))) = (operation.usage, stated) else {
                return refuse(format!("operation `{name}` needs a `probability` or a `count`"));
            };
            if discriminant(&own) != discriminant(&kind) {
                return refuse(format!(
                    "operations `{first}` and `{name}` mix `probability` and `count`; use one kind"
                ));
            }
            let (Usage::Probability(usage) | Usage::Count(usage)) = own;
            operations.push(Operation { name: name.clone(), usage, tests: Vec::new() });
        }
        if !operations.is_empty() && operations.iter().all(|operation| operation.usage == 0.0) {
            return refuse(NEVER_USED.into());
        }
        Ok(operations)
    }
}

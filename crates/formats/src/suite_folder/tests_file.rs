//! `tests.csv`.

use std::path::Path;

use firstfail_core::{Suite, Test};

use super::number_or_blank;
use crate::FileError;
use crate::folder::{Folder, TESTS};
use crate::names::Names;
use crate::table::{Column, RunningTotal, Table, TableWriter};

const COLUMNS: [&str; 4] = ["test", "cost", "criticality", "file"];

pub(super) fn read(folder: &Folder) -> Result<(Vec<Test>, Names), FileError> {
    let mut table = folder.required_table(TESTS, &COLUMNS[..1])?;
    let [test, cost, criticality, file] = table.columns(COLUMNS);
    let (mut tests, mut ids) = (Vec::new(), Names::default());
    let (mut costs, mut total) = (Costs::default(), RunningTotal::default());
    while table.advance()? {
        let id = ids.declare(&table, test)?;
        let cost = costs.read(&table, cost)?;
        total.add(&table, test, cost)?;
        tests.push(Test {
            criticality: table.optional_number(criticality)?,
            file: table.optional_path(file).map(String::from),
            ..Test::new(id, cost.unwrap_or(1.0))
        });
    }
    if tests.is_empty() {
        return Err(FileError::new(table.file(), "there is no test below the header"));
    }
    Ok((tests, ids))
}

/// Reads a column of costs, which must be all filled in or all blank.
#[derive(Default)]
pub(super) struct Costs {
    any_given: bool,
    first_blank: Option<u64>,
}

impl Costs {
    pub fn read(&mut self, table: &Table, column: Column) -> Result<Option<f64>, FileError> {
        let cost = table.optional_number(column)?;
        self.any_given |= cost.is_some();
        self.first_blank = self.first_blank.or(cost.is_none().then(|| table.line()));
        match self.first_blank {
            Some(line) if self.any_given => {
                let message = "the cost is blank, but other rows have one; give all costs or none";
                Err(FileError::at(table.file(), line, message))
            }
            _ => Ok(cost),
        }
    }
}

pub(super) fn write(suite: &Suite, folder: &Path) -> Result<(), FileError> {
    let mut table = TableWriter::create(&folder.join(TESTS), &COLUMNS)?;
    for Test { id, cost, criticality, file } in &suite.tests {
        let file = file.as_deref().unwrap_or_default();
        table.row(&[id, &cost.to_string(), &number_or_blank(*criticality), file])?;
    }
    table.finish()
}

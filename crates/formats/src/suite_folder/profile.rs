//! `operations.csv` and `uses.csv`.

use std::path::Path;

use firstfail_core::{Operation, Profile, Suite, make_set};

use crate::FileError;
use crate::folder::{Folder, OPERATIONS, TESTS, USES};
use crate::names::Names;
use crate::table::{Links, RunningTotal, Table, TableWriter, write_if_any};

const USE_COLUMNS: [&str; 2] = ["test", "operation"];
const USAGE_COLUMNS: [&str; 2] = ["probability", "count"];
pub(crate) const NEVER_USED: &str = "no operation has a probability or count above 0";

pub(super) fn read(folder: &Folder, ids: &Names) -> Result<Option<Profile>, FileError> {
    let (path, uses) = match (folder.find(OPERATIONS), folder.find(USES)) {
        (Some(path), Some(uses)) => (path, uses),
        (None, None) => return Ok(None),
        _ => {
            let message = format!("a profile needs both {OPERATIONS} and {USES}; add the other");
            return Err(FileError::new(&folder.path, message));
        }
    };
    let (mut operations, names) = read_operations(&path)?;
    Links::open(&uses, "operation", ids)?.for_each(|table, operation, test| {
        let test = test.exists().then(|| ids.find(table, test, TESTS)).transpose()?;
        if let Some(operation) = names.find_optional(table, operation, OPERATIONS)? {
            operations[operation as usize].tests.extend(test);
        }
        Ok(())
    })?;
    operations.iter_mut().for_each(|operation| make_set(&mut operation.tests));
    Ok(Some(Profile { operations }))
}

/// Reads operations with their probabilities or counts, but without tests.
pub(crate) fn read_operations(path: &Path) -> Result<(Vec<Operation>, Names), FileError> {
    let mut table = Table::open(path, &["operation"])?;
    let [name] = table.columns(["operation"]);
    // The thesis has "Occurence Probability".
    let ending = |word| table.column_where(word, |name| name.rsplit(' ').next() == Some(word));
    let exact = table.columns(USAGE_COLUMNS);
    let usage = exact.into_iter().chain(USAGE_COLUMNS.map(ending)).find(|column| column.exists());
    let usage =
        usage.ok_or_else(|| table.error("the header needs a `probability` or `count` column"))?;
    let (mut operations, mut names, mut total) =
        (Vec::new(), Names::default(), RunningTotal::default());
    while table.advance()? {
        let usage = table.number(usage)?;
        total.add(&table, name, Some(usage))?;
        let name = names.declare(&table, name)?.to_owned();
        operations.push(Operation { name, usage, tests: Vec::new() });
    }
    if operations.iter().all(|operation| operation.usage == 0.0) {
        return Err(FileError::new(path, NEVER_USED));
    }
    Ok((operations, names))
}

pub(super) fn write(suite: &Suite, folder: &Path) -> Result<(), FileError> {
    let Some(Profile { operations }) = &suite.profile else { return Ok(()) };
    let usages =
        operations.iter().map(|operation| [operation.name.clone(), operation.usage.to_string()]);
    write_if_any(&folder.join(OPERATIONS), ["operation", "probability"], usages)?;
    let mut uses = TableWriter::create(&folder.join(USES), &USE_COLUMNS)?;
    for operation in operations {
        suite
            .ids(&operation.tests)
            .iter()
            .try_for_each(|test| uses.row(&[test, &operation.name]))?;
    }
    uses.finish()
}

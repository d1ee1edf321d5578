//! `faults.csv`.

use std::path::Path;

use firstfail_core::{Change, Fault, Suite, make_set};

use super::tests_file::Costs;
use super::{ids_or_blank, number_or_blank};
use crate::FileError;
use crate::folder::{CHANGES, FAULTS, Folder, TESTS};
use crate::names::{Names, appearance};
use crate::table::{Links, RunningTotal, write_if_any};

const COLUMNS: [&str; 4] = ["fault", "test", "change", "cost"];

/// Without `changes.csv`, the versions that faults name are added to `changes`, with no edits.
pub(super) fn read(
    folder: &Folder,
    ids: &Names,
    changes: &mut Vec<Change>,
) -> Result<Vec<Fault>, FileError> {
    let Some(path) = folder.find(FAULTS) else { return Ok(Vec::new()) };
    let mut links = Links::open(&path, "fault", ids)?;
    let [change, cost] = links.attributes(["change", "cost"]);
    let (mut faults, mut names, mut costs) = (Vec::new(), Names::default(), Costs::default());
    let mut total = RunningTotal::default();
    let changes_are_declared = !changes.is_empty();
    let mut versions = Names::default();
    for change in changes.iter() {
        versions.add(&appearance(&change.id));
    }
    links.for_each(|table, fault, test| {
        let (id, cost) = (table.text(fault)?, costs.read(table, cost)?);
        total.add(table, fault, cost)?;
        let version = match table.optional_text(change) {
            None => None,
            Some(_) if changes_are_declared => {
                Some(&changes[versions.find(table, change, CHANGES)? as usize])
            }
            Some(id) => {
                let new = || Change { id: id.to_owned(), edits: Vec::new() };
                Some(&*versions.entry(id, changes, new))
            }
        };
        let version = version.map(|change| change.id.as_str());
        let new = || Fault {
            id: id.to_owned(),
            tests: Vec::new(),
            change: version.map(str::to_owned),
            cost,
        };
        let known = names.entry(id, &mut faults, new);
        if known.cost != cost || known.change.as_deref() != version {
            let what = if known.cost != cost { "cost" } else { "change" };
            return Err(table.bad_cell(
                fault,
                &format!("has another {what} in an earlier row; make them agree"),
            ));
        }
        known.tests.extend(ids.find_optional(table, test, TESTS)?);
        Ok(())
    })?;
    faults.iter_mut().for_each(|fault| make_set(&mut fault.tests));
    Ok(faults)
}

pub(super) fn write(suite: &Suite, folder: &Path) -> Result<(), FileError> {
    let rows = suite.faults.iter().flat_map(|fault| {
        let (change, cost) =
            (fault.change.as_deref().unwrap_or_default(), number_or_blank(fault.cost));
        let row = move |test| [fault.id.as_str(), test, change, &cost].map(String::from);
        ids_or_blank(suite, &fault.tests).into_iter().map(row)
    });
    write_if_any(&folder.join(FAULTS), COLUMNS, rows)
}

//! History folders: `history.csv`, and optionally `changed-files.csv`.

use std::path::Path;

use firstfail_core::history::{Outcome, Run, Status};
use firstfail_core::{Suite, Test, TestIndex};

use crate::FileError;
use crate::folder::{CHANGED_FILES, Folder, HISTORY};
use crate::names::Names;
use crate::table::{Column, Table, TableWriter, word_for, write_if_any};

const COLUMNS: [&str; 4] = ["run", "test", "status", "duration"];
const CHANGED_FILE_COLUMNS: [&str; 2] = ["run", "path"];
const STATUSES: [(&str, Status); 4] = [
    ("pass", Status::Pass),
    ("fail", Status::Fail),
    ("flaky", Status::Flaky),
    ("skip", Status::Skip),
];

/// Reads past runs. Tests are in order of first appearance, and cost their mean duration.
pub fn read(path: &Path) -> Result<Suite, FileError> {
    read_folder(&Folder::open(path)?)
}

pub(crate) fn read_folder(folder: &Folder) -> Result<Suite, FileError> {
    let mut names = Names::default();
    let mut tests = Vec::new();
    let history = read_runs(folder, |table, column| {
        let id = table.text(column)?;
        let (index, is_new) = names.add(id);
        if is_new {
            tests.push(Test::new(id, 0.0));
        }
        Ok(index)
    })?;
    if tests.is_empty() {
        let message = "there is no test below the header, and so no past run";
        return Err(FileError::new(&folder.find(HISTORY).unwrap_or_default(), message));
    }
    let mut timed = vec![0.0; tests.len()];
    for outcome in history.iter().flat_map(|run| &run.outcomes) {
        if outcome.status != Status::Skip {
            let (test, count) =
                (&mut tests[outcome.test as usize], &mut timed[outcome.test as usize]);
            *count += 1.0;
            test.cost += (outcome.seconds - test.cost) / *count;
        }
    }
    Ok(Suite { tests, history, ..Suite::default() })
}

/// Reads the runs, with `find_test` to number the test in a cell.
pub(crate) fn read_runs(
    folder: &Folder,
    mut find_test: impl FnMut(&Table, Column) -> Result<TestIndex, FileError>,
) -> Result<Vec<Run>, FileError> {
    let mut table = folder.required_table(HISTORY, &COLUMNS)?;
    let [run, test, status, duration] = table.columns(COLUMNS);
    let mut ids = Names::default();
    let mut runs: Vec<(Run, Vec<u64>)> = Vec::new();
    while table.advance()? {
        let id = table.text(run)?;
        let new = || (Run { id: id.to_owned(), ..Run::default() }, Vec::new());
        let (run, lines) = ids.entry(id, &mut runs, new);
        if [test, status, duration].iter().all(|&cell| table.optional_text(cell).is_none()) {
            continue;
        }
        let status = table.word(status, &STATUSES)?;
        let seconds = match status {
            Status::Skip => table.optional_number(duration)?.unwrap_or(0.0),
            _ => table.number(duration)?,
        };
        run.outcomes.push(Outcome { test: find_test(&table, test)?, status, seconds });
        lines.push(table.line());
    }
    if let Some(line) = first_repeat(&runs) {
        let message =
            "the run already has a row for this test; keep one, as `flaky` if they differ";
        return Err(FileError::at(table.file(), line, message));
    }
    let mut runs: Vec<Run> = runs.into_iter().map(|(run, _)| run).collect();
    read_changed_files(folder, &ids, &mut runs)?;
    Ok(runs)
}

/// The line of a row that names a test for the second time in its run.
fn first_repeat(runs: &[(Run, Vec<u64>)]) -> Option<u64> {
    let mut last_run = Vec::new();
    for (number, (run, lines)) in runs.iter().enumerate() {
        for (outcome, &line) in run.outcomes.iter().zip(lines) {
            let test = outcome.test as usize;
            last_run.resize(last_run.len().max(test + 1), None);
            if last_run[test].replace(number) == Some(number) {
                return Some(line);
            }
        }
    }
    None
}

fn read_changed_files(folder: &Folder, ids: &Names, runs: &mut [Run]) -> Result<(), FileError> {
    let Some(mut table) = folder.table(CHANGED_FILES, &CHANGED_FILE_COLUMNS)? else {
        return Ok(());
    };
    let [run, path] = table.columns(CHANGED_FILE_COLUMNS);
    while table.advance()? {
        let index = ids.find(&table, run, HISTORY)?;
        runs[index as usize].changed_files.push(table.path(path)?.into_owned());
    }
    Ok(())
}

pub(crate) fn write_runs(suite: &Suite, folder: &Path) -> Result<(), FileError> {
    let mut table = TableWriter::create(&folder.join(HISTORY), &COLUMNS)?;
    for run in &suite.history {
        if run.outcomes.is_empty() {
            table.row(&[&run.id, "", "", ""])?;
        }
        for outcome in &run.outcomes {
            let (test, status) =
                (&suite.tests[outcome.test as usize].id, word_for(outcome.status, &STATUSES));
            table.row(&[&run.id, test, status, &outcome.seconds.to_string()])?;
        }
    }
    table.finish()?;
    let paths = suite
        .history
        .iter()
        .flat_map(|run| run.changed_files.iter().map(|path| [run.id.as_str(), path]));
    write_if_any(&folder.join(CHANGED_FILES), CHANGED_FILE_COLUMNS, paths)
}

//! `changes.csv`, `changed-names.csv` and `pending.csv`.

use std::path::Path;

use firstfail_core::{Change, ChangedLine, Edit, LineKind, Suite, make_set};

use super::ids_or_blank;
use crate::FileError;
use crate::folder::{CHANGED_NAMES, CHANGES, Folder, PENDING, TESTS};
use crate::names::{Names, appearance, likeness};
use crate::table::{Column, Table, word_for, write_if_any};

const COLUMNS: [&str; 5] = ["change", "file", "line", "kind", "edit"];
const NAME_COLUMNS: [&str; 4] = ["change", "file", "name", "edit"];
const PENDING_COLUMNS: [&str; 4] = ["change", "file", "test", "edit"];
const KINDS: [(&str, LineKind); 4] = [
    ("modified", LineKind::Modified),
    ("deleted", LineKind::Deleted),
    ("inserted-after", LineKind::InsertedAfter),
    ("dependent", LineKind::Dependent),
];

pub(super) fn read(folder: &Folder, ids: &Names) -> Result<Vec<Change>, FileError> {
    let mut edits = Edits::default();
    if let Some(table) = folder.table(CHANGES, &COLUMNS[..4])? {
        edits.read_lines(table)?;
    }
    edits.read_details(folder, CHANGED_NAMES, NAME_COLUMNS, |edit, table, name| {
        edit.names.push(table.text(name)?.to_owned());
        Ok(())
    })?;
    edits.read_details(folder, PENDING, PENDING_COLUMNS, |edit, table, test| {
        edit.pending.get_or_insert_default().extend(ids.find_optional(table, test, TESTS)?);
        Ok(())
    })?;
    for (change, mut edit) in edits.edits {
        edit.pending.iter_mut().for_each(make_set);
        edits.changes[change].edits.push(edit);
    }
    Ok(edits.changes)
}

#[derive(Default)]
struct Edits {
    changes: Vec<Change>,
    ids: Names,
    /// Each with the position of its change.
    edits: Vec<(usize, Edit)>,
    keys: Names,
}

impl Edits {
    fn read_lines(&mut self, mut table: Table) -> Result<(), FileError> {
        let [change, file, line, kind, label] = table.columns(COLUMNS);
        while table.advance()? {
            let id = table.text(change)?;
            let (index, is_new) = self.ids.add(&appearance(id));
            self.changes.extend(is_new.then(|| Change { id: id.to_owned(), edits: Vec::new() }));
            if [file, line, kind].iter().all(|&cell| table.optional_text(cell).is_none()) {
                continue;
            }
            let path = table.path(file)?;
            let new = || (index as usize, Edit { file: path.to_string(), ..Edit::default() });
            let key = key(index, &path, table.optional_text(label));
            let (_, edit) = self.keys.entry(&key, &mut self.edits, new);
            if table.optional_text(line).is_some() {
                let (line, kind) = (table.whole_number(line)?, table.word(kind, &KINDS)?);
                edit.lines.push(ChangedLine { line, kind });
            }
        }
        Ok(())
    }

    /// Reads a file whose rows each name an edit and say one more thing about it.
    fn read_details(
        &mut self,
        folder: &Folder,
        name: &str,
        columns: [&'static str; 4],
        add: impl Fn(&mut Edit, &Table, Column) -> Result<(), FileError>,
    ) -> Result<(), FileError> {
        let Some(mut table) = folder.table(name, &columns[..3])? else { return Ok(()) };
        let [change, file, detail, label] = table.columns(columns);
        while table.advance()? {
            let change = self.ids.find(&table, change, CHANGES)?;
            let key = key(change, &table.path(file)?, table.optional_text(label));
            let index = self.keys.get(&key).ok_or_else(|| {
                let problem = format!("has no row in {CHANGES} with this `change` and `edit`");
                table.bad_cell(file, &problem)
            })?;
            add(&mut self.edits[index as usize].1, &table, detail)?;
        }
        Ok(())
    }
}

/// What tells one edit from another.
fn key(change: u32, path: &str, label: Option<&str>) -> String {
    format!("{change}\0{path}\0{}", likeness(label.unwrap_or_default()))
}

pub(super) fn write(suite: &Suite, folder: &Path) -> Result<(), FileError> {
    let (mut lines, mut names, mut pending) = (Vec::new(), Vec::new(), Vec::new());
    for change in &suite.changes {
        let id = change.id.as_str();
        if change.edits.is_empty() {
            lines.push([id, "", "", "", ""].map(String::from));
        }
        for (number, edit) in (1..).zip(&change.edits) {
            let (file, label) = (edit.file.as_str(), &format!("{number}"));
            if edit.lines.is_empty() {
                lines.push([id, file, "", "modified", label].map(String::from));
            }
            lines.extend(edit.lines.iter().map(|changed| {
                [id, file, &changed.line.to_string(), word_for(changed.kind, &KINDS), label]
                    .map(String::from)
            }));
            let detail = |detail: &str| [id, file, detail, label].map(String::from);
            names.extend(edit.names.iter().map(|name| detail(name)));
            pending.extend(
                edit.pending.iter().flat_map(|tests| ids_or_blank(suite, tests)).map(detail),
            );
        }
    }
    write_if_any(&folder.join(CHANGES), COLUMNS, lines.into_iter())?;
    write_if_any(&folder.join(CHANGED_NAMES), NAME_COLUMNS, names.into_iter())?;
    write_if_any(&folder.join(PENDING), PENDING_COLUMNS, pending.into_iter())
}

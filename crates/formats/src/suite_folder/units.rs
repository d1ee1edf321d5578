//! `units.csv`.

use std::path::Path;

use firstfail_core::{Function, Source, Suite, Unit};

use crate::FileError;
use crate::folder::{Folder, UNITS};
use crate::names::{Names, appearance};
use crate::table::TableWriter;

const COLUMNS: [&str; 4] = ["unit", "file", "line", "function"];

pub(super) struct Units {
    pub source: Source,
    pub names: Names,
    pub functions_unknown: bool,
}

pub(super) fn read(folder: &Folder) -> Result<Option<Units>, FileError> {
    let Some(mut table) = folder.table(UNITS, &COLUMNS[..3])? else { return Ok(None) };
    let [unit, file, line, function] = table.columns(COLUMNS);
    let (mut source, mut names) = (Source::default(), Names::default());
    let (mut files, mut functions) = (Names::default(), Names::default());
    let (mut last_path, mut last_name, mut last_function) = (String::new(), String::new(), 0);
    while table.advance()? {
        names.declare(&table, unit)?;
        let (path, name) = (&*table.path(file)?, table.optional_text(function).unwrap_or_default());
        if (path, name) != (&last_path, &last_name) {
            path.clone_into(&mut last_path);
            name.clone_into(&mut last_name);
            let (file, is_new) = files.add(path);
            source.files.extend(is_new.then(|| path.to_owned()));
            let (index, is_new) = functions.add(&format!("{file} {}", appearance(name)));
            source.functions.extend(is_new.then(|| Function { file, name: name.to_owned() }));
            last_function = index;
        }
        source.units.push(Unit { function: last_function, line: table.whole_number(line)? });
    }
    Ok(Some(Units { source, names, functions_unknown: !function.exists() }))
}

pub(super) fn write(suite: &Suite, folder: &Path) -> Result<(), FileError> {
    let Some(source) = &suite.source else { return Ok(()) };
    let width = COLUMNS.len() - usize::from(suite.functions_unknown);
    let mut table = TableWriter::create(&folder.join(UNITS), &COLUMNS[..width])?;
    for (index, unit) in source.units.iter().enumerate() {
        let Function { file, name } = &source.functions[unit.function as usize];
        let file = source.files[*file as usize].as_str();
        table.row(&[&index.to_string(), file, &unit.line.to_string(), name][..width])?;
    }
    table.finish()
}

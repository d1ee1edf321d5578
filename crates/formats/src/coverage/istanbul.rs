//! istanbul's `coverage-final.json`. As in istanbul, a statement counts for its first line.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Section;
use super::input::json_error;
use super::sources::{End, Function, Source, Sources};
use crate::FileError;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    statement_map: FxHashMap<u32, Range>,
    #[serde(default)]
    fn_map: FxHashMap<u32, Declaration>,
    #[serde(rename = "s")]
    counts: FxHashMap<u32, Option<f64>>,
}

#[derive(Deserialize)]
struct Declaration {
    #[serde(default)]
    name: String,
    #[serde(rename = "loc")]
    body: Range,
}

#[derive(Deserialize)]
struct Range {
    start: Position,
    end: Position,
}

/// Source maps leave either number null, or a column negative.
#[derive(Clone, Copy, Deserialize)]
struct Position {
    line: Option<u32>,
    column: Option<i64>,
}

pub(super) fn parse(report: &str, name: &Path) -> Result<Section, FileError> {
    let files: BTreeMap<String, File> =
        serde_json::from_str(report).map_err(|error| json_error(name, "istanbul", &error))?;
    let mut sources = Sources::default();
    for (path, file) in files {
        sources.add(&path, file.into_source());
    }
    Ok(sources.finish())
}

impl File {
    fn into_source(self) -> Source {
        let mut source = Source::default();
        let mut last_columns: FxHashMap<u32, Option<i64>> = FxHashMap::default();
        for (index, Range { start, .. }) in &self.statement_map {
            let Some(line) = start.line else { continue };
            source.line(line, self.counts.get(index).is_some_and(|&count| count > Some(0.0)));
            let last = last_columns.entry(line).or_default();
            *last = start.column.max(*last);
        }
        for Declaration { name, body: Range { start, end } } in self.fn_map.into_values() {
            let (Some(line), Some(last)) = (start.line, end.line) else { continue };
            // c8 makes up this function for a file that was never loaded.
            if name != "(empty-report)" {
                // The line `const f = () => {` belongs to the code around `f`.
                let is_own = last_columns.get(&line).is_some_and(|&last| last >= start.column);
                let first = line.saturating_add(u32::from(!is_own));
                source.function(Function { name, first, end: End::Line(last) });
            }
        }
        source
    }
}

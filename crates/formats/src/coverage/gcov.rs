//! What `gcov --json-format` writes: a document for each object file.

use std::borrow::Cow;
use std::path::Path;

use serde::Deserialize;

use super::input::json_error;
use super::sources::{End, Function, Source, Sources};
use super::{Section, paths};
use crate::FileError;
use crate::text::check_prefix;

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(default)]
    current_working_directory: String,
    #[serde(borrow)]
    files: Vec<File<'a>>,
}

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    file: Cow<'a, str>,
    lines: Vec<Line>,
    #[serde(default)]
    functions: Vec<Span>,
}

#[derive(Deserialize)]
struct Line {
    line_number: u32,
    count: f64,
}

#[derive(Deserialize)]
struct Span {
    demangled_name: String,
    start_line: u32,
    end_line: u32,
}

pub(super) fn parse(report: &str, name: &Path) -> Result<Section, FileError> {
    let mut sources = Sources::default();
    for document in serde_json::Deserializer::from_str(report).into_iter() {
        let document: Document = document.map_err(|error| json_error(name, "gcov", &error))?;
        let folder = check_prefix(&document.current_working_directory);
        let folder = folder.map_err(|message| FileError::new(name, message))?;
        for File { file, lines, functions } in document.files {
            let mut source = Source::default();
            for line in lines {
                source.line(line.line_number, line.count > 0.0);
            }
            for Span { demangled_name: name, start_line: first, end_line } in functions {
                source.function(Function { name, first, end: End::Line(end_line) });
            }
            sources.add(&paths::join(folder, &file), source);
        }
    }
    Ok(sources.finish())
}

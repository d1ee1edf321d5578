//! LCOV tracefiles, as `geninfo(1)` describes them.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::Section;
use super::sources::{End, Function, Source, Sources, has_run, line_number};
use crate::error::excerpt;
use crate::{FileError, text};

pub(super) fn parse(report: &[u8], name: &Path) -> Result<Vec<Section>, FileError> {
    let mut state = State::default();
    text::for_each_line(text::decode(report), name, |line| state.read(line.trim_ascii()))?;
    if let Some(record) = state.record {
        let path = excerpt(&record.path);
        return Err(FileError::new(name, format!("`{path}` has no end_of_record: it is cut off")));
    }
    let sections = state.tests.into_iter().map(|(test, sources)| Section {
        test: Some(test).filter(|test| !test.is_empty()),
        ..sources.finish()
    });
    Ok(sections.filter(|section| section.test.is_some() || !section.files.is_empty()).collect())
}

#[derive(Default)]
struct State {
    tests: Vec<(String, Sources)>,
    positions: FxHashMap<String, usize>,
    /// The position of the test that was named last. A name holds until the next.
    current: usize,
    record: Option<Record>,
}

/// From `SF:` to `end_of_record`.
#[derive(Default)]
struct Record {
    path: String,
    source: Source,
    /// Functions by index, from `FNL:` until an `FNA:` names them.
    unnamed: FxHashMap<String, (u32, End)>,
}

impl State {
    fn read(&mut self, line: &str) -> Result<(), String> {
        match line.split_once(':') {
            Some((kind @ ("DA" | "FN" | "FNL" | "FNA"), fields)) => match &mut self.record {
                Some(record) => record.read(kind, fields)?,
                None => return Err(format!("`{kind}:` stands before any `SF:` names its file")),
            },
            Some(("TN", test)) => self.select(test.trim()),
            Some(("SF" | "KF", path)) => {
                self.end_record();
                self.record = Some(Record { path: path.trim().to_owned(), ..Record::default() });
            }
            // Branches, totals and whatever later versions add.
            Some((kind, _)) if kind.bytes().all(|byte| byte.is_ascii_uppercase()) => {}
            _ if line == "end_of_record" => self.end_record(),
            _ if line.is_empty() || line.starts_with('#') => {}
            // Reports that lack a last line end, joined by `cat`.
            _ => match line.strip_prefix("end_of_record") {
                Some(next) if next.starts_with("TN:") || next.starts_with("SF:") => {
                    self.end_record();
                    self.read(next)?;
                }
                _ => return Err(format!("`{}` is not an LCOV record", excerpt(line))),
            },
        }
        Ok(())
    }

    fn select(&mut self, test: &str) {
        self.current = *self.positions.entry(test.to_owned()).or_insert_with(|| {
            self.tests.push((test.to_owned(), Sources::default()));
            self.tests.len() - 1
        });
    }

    fn end_record(&mut self) {
        let Some(record) = self.record.take() else { return };
        if self.tests.is_empty() {
            self.select("");
        }
        self.tests[self.current].1.add(&record.path, record.source);
    }
}

impl Record {
    fn read(&mut self, kind: &str, fields: &str) -> Result<(), String> {
        let too_few = || format!("`{kind}:{}` has too few fields", excerpt(fields));
        let (first, rest) = fields.split_once(',').ok_or_else(too_few)?;
        let (second, third) = rest.split_once(',').map_or((rest, None), |(a, b)| (a, Some(b)));
        match kind {
            // Line, count and perhaps a checksum.
            "DA" => self.source.line(line_number(first)?, has_run(second)?),
            // First line, perhaps the last line, and a name that may hold commas.
            "FN" => {
                let (end, name) = match (second.parse(), third) {
                    (Ok(last), Some(name)) => (End::Line(last), name),
                    _ => (End::Unknown, rest),
                };
                self.function(name, (line_number(first)?, end));
            }
            // Index, first line and perhaps the last line.
            "FNL" => {
                let end = third.map(line_number).transpose()?.map_or(End::Unknown, End::Line);
                self.unnamed.insert(first.to_owned(), (line_number(second)?, end));
            }
            // Index, count and name. Further names for an index are aliases.
            _ => {
                let name = third.ok_or_else(too_few)?;
                if let Some(lines) = self.unnamed.remove(first) {
                    self.function(name, lines);
                }
            }
        }
        Ok(())
    }

    fn function(&mut self, name: &str, (first, end): (u32, End)) {
        // Firefox lists a script's top-level code as a function.
        if name != "top-level" {
            self.source.function(Function { name: name.to_owned(), first, end });
        }
    }
}

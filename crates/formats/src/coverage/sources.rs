//! What every format has in common: lines and functions, gathered by source file.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Section, SourceCoverage};
use crate::error::excerpt;

/// The source files of one section, in the order of their first mention.
#[derive(Default)]
pub(super) struct Sources {
    positions: FxHashMap<String, usize>,
    files: Vec<(String, Source)>,
}

/// Lines and functions in any order. Both may repeat.
#[derive(Default)]
pub(super) struct Source {
    lines: Vec<(u32, bool)>,
    functions: Vec<Function>,
}

pub(super) struct Function {
    pub name: String,
    pub first: u32,
    pub end: End,
}

/// How far a function goes. Those that start inside it take their own lines from it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum End {
    Line(u32),
    /// After so many executable lines.
    After(u32),
    /// Where the next one starts.
    Unknown,
}

impl Sources {
    pub fn add(&mut self, path: &str, mut source: Source) {
        if let Some(&position) = self.positions.get(path) {
            let known = &mut self.files[position].1;
            known.lines.append(&mut source.lines);
            known.functions.append(&mut source.functions);
        } else {
            self.positions.insert(path.to_owned(), self.files.len());
            self.files.push((path.to_owned(), source));
        }
    }

    pub fn finish(self) -> Section {
        let files = self.files.into_iter().map(|(path, source)| source.finish(path));
        Section { files: files.collect(), ..Section::default() }
    }
}

impl Source {
    /// A line ran if any mention of it says so. Line 0 stands for code that has no line.
    pub fn line(&mut self, number: u32, ran: bool) {
        if number > 0 {
            self.lines.push((number, ran));
        }
    }

    pub fn function(&mut self, function: Function) {
        self.functions.push(function);
    }

    fn finish(mut self, path: String) -> SourceCoverage {
        self.lines.sort_by_key(|&(number, ran)| (number, !ran));
        self.lines.dedup_by_key(|&mut (number, _)| number);
        // Of those that start together, the shortest is the innermost, and is opened last.
        let key = |function: &Function| (function.first, Reverse(function.end));
        self.functions.sort_by(|a, b| key(a).cmp(&key(b)).then_with(|| b.name.cmp(&a.name)));
        self.functions.dedup_by(|a, b| key(a) == key(b) && a.name == b.name);

        let mut functions: Vec<(String, Vec<u32>)> = Vec::new();
        let mut positions = FxHashMap::default();
        let mut unopened = self.functions.iter().peekable();
        let mut open: Vec<(&str, End)> = Vec::new();
        for &(line, _) in &self.lines {
            while let Some(function) = unopened.next_if(|function| function.first <= line) {
                open.push((&function.name, function.end));
            }
            let has_ended = |(_, end): &mut (&str, End)| match *end {
                End::Line(last) => last < line,
                End::After(left) => left == 0,
                End::Unknown => false,
            };
            while open.pop_if(has_ended).is_some() {}
            if let Some((_, End::After(left))) = open.last_mut() {
                *left -= 1;
            }
            let name = open.last().map_or("", |&(name, _)| name);
            let position = *positions.entry(name).or_insert_with(|| {
                functions.push((name.to_owned(), Vec::new()));
                functions.len() - 1
            });
            functions[position].1.push(line);
        }
        let covered = self.lines.iter().filter(|(_, ran)| *ran).map(|&(line, _)| line).collect();
        SourceCoverage { path, functions, covered }
    }
}

pub(super) fn line_number(text: &str) -> Result<u32, String> {
    text.trim_ascii().parse().map_err(|_| format!("`{}` is not a line number", excerpt(text)))
}

/// Whether a count is above zero. Counters that overflowed are written as `-1` or `1e+20`.
pub(super) fn has_run(count: &str) -> Result<bool, String> {
    match count.trim_ascii() {
        "0" => Ok(false),
        "1" => Ok(true),
        text => match text.parse::<f64>() {
            Ok(count) if count.is_finite() => Ok(count > 0.0),
            _ => Err(format!("`{}` is not a count", excerpt(text))),
        },
    }
}

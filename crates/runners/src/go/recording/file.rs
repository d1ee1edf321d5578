//! An instrumented file and its blocks.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::go::source::Source;

/// A Go file of the project.
pub struct File {
    /// From the project's root.
    pub path: String,
    /// The name in its `package` clause.
    pub package: String,
    pub source: Source,
    /// Of the variable that holds its marks; `None` if the file is built as it is.
    pub name: Option<String>,
    pub blocks: Vec<RangeInclusive<u32>>,
}

impl File {
    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.blocks.iter().map(|lines| Block { file: self, lines })
    }
}

/// What one probe stands for.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub file: &'a File,
    pub lines: &'a RangeInclusive<u32>,
}

impl<'a> Block<'a> {
    pub fn text(self) -> &'a str {
        self.file.source.text_of(self.lines)
    }

    /// The line that closes the braces around it, going by indentation; past all lines if none does.
    pub fn end_of_scope(self) -> u32 {
        let (first, last) = (*self.lines.start(), *self.lines.end());
        let indent =
            |line| self.file.source.text_of(&(line..=line)).find(|it: char| !it.is_whitespace());
        // Its first line may be the one that opens them.
        let own = (first + 1..=last).find_map(indent).or(indent(first));
        let is_inside = |&line: &u32| indent(line).is_none_or(|indent| Some(indent) >= own);
        let function = self.file.source.function_at(first);
        function
            .and_then(|it| (last..*it.lines.end()).find(|line| !is_inside(line)))
            .unwrap_or(u32::MAX)
    }

    /// With the line on which its function starts, since a block begins only at a function's body.
    pub fn covers(self) -> impl Iterator<Item = u32> {
        let function = self.file.source.function_at(*self.lines.start());
        self.lines.clone().chain(function.map(|function| *function.lines.start()))
    }
}

pub fn is_test_file(path: impl AsRef<Path>) -> bool {
    path.as_ref().to_string_lossy().ends_with("_test.go")
}

//! Lines that start another program, which may use the project unseen.

use std::fs;
use std::path::Path;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use crate::Footprint;

/// Finds such lines by their text.
pub struct ProgramStarts<'a> {
    root: &'a Path,
    signs: &'static [&'static str],
    by_file: Mutex<FxHashMap<String, Vec<u32>>>,
}

impl<'a> ProgramStarts<'a> {
    /// A line with one of `signs` starts a program.
    pub fn new(root: &'a Path, signs: &'static [&'static str]) -> Self {
        Self { root, signs, by_file: Mutex::default() }
    }

    /// Those that ran, each with its file.
    pub fn lines_in<'f>(&self, footprint: &'f Footprint) -> Vec<(&'f str, u32)> {
        let (mut by_file, mut found) = (self.by_file.lock().expect("no holder panics"), Vec::new());
        for (path, lines) in &footprint.lines {
            let starts = by_file.entry(path.clone()).or_insert_with(|| {
                let text = fs::read_to_string(self.root.join(path)).unwrap_or_default();
                let starting = text
                    .lines()
                    .zip(1..)
                    .filter(|(line, _)| self.signs.iter().any(|sign| line.contains(sign)));
                starting.map(|(_, number)| number).collect()
            });
            found.extend(
                starts.iter().filter(|line| lines.contains(line)).map(|&line| (&**path, line)),
            );
        }
        found
    }
}

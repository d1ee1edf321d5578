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

    /// How many such lines ran.
    pub fn count_in(&self, footprint: &Footprint) -> usize {
        let mut by_file = self.by_file.lock().expect("no holder panics");
        let count = |(path, lines): (&String, &Vec<u32>)| {
            let starts = by_file.entry(path.clone()).or_insert_with(|| {
                let text = fs::read_to_string(self.root.join(path)).unwrap_or_default();
                let starting = text
                    .lines()
                    .zip(1..)
                    .filter(|(line, _)| self.signs.iter().any(|sign| line.contains(sign)));
                starting.map(|(_, number)| number).collect()
            });
            starts.iter().filter(|line| lines.contains(line)).count()
        };
        footprint.lines.iter().map(count).sum()
    }
}

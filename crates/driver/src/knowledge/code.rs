//! Recorded coverage, carried forward to the lines of the working tree.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use firstfail_core::{Function, Rows, Source, Unit, UnitIndex, make_set};
use firstfail_store::fingerprint::{Diff, Place, line_hashes};
use firstfail_store::{Configuration, FileVersion, Memory, Tree};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::text::{Text, identifiers};

/// The source files that tests ran, in today's line numbers.
#[derive(Default)]
pub struct Code {
    /// Units are in order of file and line.
    pub source: Source,
    /// By file. Empty for a file that is gone.
    pub texts: Vec<Text>,
    pub is_load_time: Vec<bool>,
    /// The units that open the project's files.
    pub openings: Vec<UnitIndex>,
    /// Whether a unit's line was removed, so that it only stands where that line was.
    pub is_folded: Vec<bool>,
    /// By function, its first and last line.
    pub spans: Vec<(u32, u32)>,
    file_units: Vec<Range<UnitIndex>>,
    /// Empty for one that is not in use.
    line_sets: Rows,
    mentions: OnceLock<FxHashMap<String, Vec<UnitIndex>>>,
}

/// One file's units, and for each of its versions where its executable lines went.
struct Carried<'a> {
    text: Text,
    units: Vec<(Place, &'a str)>,
    /// By version and line, a position in `units`.
    positions: BTreeMap<u32, Vec<Option<u32>>>,
}

impl Code {
    /// `has_change` spares reading the files when nothing will ask for their text.
    pub fn new(memory: &Memory, tree: &Tree, has_change: bool) -> Self {
        let shared = memory.configuration.iter().flat_map(Configuration::line_sets);
        let covered =
            memory.tests.iter().filter_map(|test| test.state.as_ref()?.coverage.as_ref()).flatten();
        let mut is_used = vec![false; memory.line_sets.iter().len()];
        covered.chain(shared).for_each(|&set| is_used[set as usize] = true);
        let mut is_run = vec![false; memory.versions.len()];
        for (set, &is_used) in memory.line_sets.iter().zip(&is_used) {
            is_run[set.version as usize] |= is_used && !set.is_read();
        }
        let mut files: BTreeMap<&str, BTreeMap<u32, &FileVersion>> = BTreeMap::new();
        for (id, version) in (0..).zip(&memory.versions).filter(|it| is_run[it.0 as usize]) {
            files.entry(&version.path).or_default().insert(id, version);
        }
        let carried: Vec<Carried> = files
            .par_iter()
            .map(|(path, versions)| carry(path, versions, tree, has_change))
            .collect();

        let mut code = Self::default();
        let mut places = vec![(0, Vec::new()); memory.versions.len()];
        for (path, Carried { text, units, positions }) in files.into_keys().zip(carried) {
            let start = code.add_file(path, text, &units);
            positions
                .into_iter()
                .for_each(|(id, positions)| places[id as usize] = (start, positions));
        }
        let mut units = Vec::new();
        for (set, is_used) in memory.line_sets.iter().zip(is_used) {
            let (start, positions) = &places[set.version as usize];
            if is_used {
                units.extend(
                    set.lines().filter_map(|it| Some(start + (*positions.get(it as usize)?)?)),
                );
                make_set(&mut units);
            }
            code.line_sets.push(units.drain(..));
        }
        code.is_load_time = vec![false; code.source.units.len()];
        if let Some(configuration) = &memory.configuration {
            code.openings = code.units_of(&configuration.openings);
            for unit in code.units_of(&configuration.load_time) {
                code.is_load_time[unit as usize] = true;
            }
        }
        code
    }

    fn add_file(&mut self, path: &str, text: Text, units: &[(Place, &str)]) -> UnitIndex {
        let (file, start) = (self.source.files.len() as u32, self.source.units.len() as UnitIndex);
        let mut functions: FxHashMap<&str, u32> = FxHashMap::default();
        for stretch in units.chunk_by(|a, b| std::ptr::eq(a.1, b.1)) {
            let (Place { line, .. }, name) = stretch[0];
            let function = *functions.entry(name).or_insert_with(|| {
                self.source.functions.push(Function { file, name: name.to_owned() });
                self.spans.push((line, line));
                self.spans.len() as u32 - 1
            });
            self.spans[function as usize].1 = stretch[stretch.len() - 1].0.line;
            self.source.units.extend(stretch.iter().map(|it| Unit { function, line: it.0.line }));
            self.is_folded.extend(stretch.iter().map(|it| it.0.folded > 0));
        }
        self.source.files.push(path.to_owned());
        self.texts.push(text);
        self.file_units.push(start..self.source.units.len() as UnitIndex);
        start
    }

    /// The units of some line sets, ascending.
    pub fn units_of(&self, line_sets: &[u32]) -> Vec<UnitIndex> {
        let mut units = Vec::new();
        self.gather_units(line_sets, &mut units);
        units
    }

    /// The same, in place of what `units` holds.
    pub fn gather_units(&self, line_sets: &[u32], units: &mut Vec<UnitIndex>) {
        units.clear();
        line_sets.iter().for_each(|&set| units.extend_from_slice(self.line_set(set)));
        make_set(units);
    }

    /// Today's lines of those of `units` that still exist, by path.
    pub fn lines_of(&self, units: impl Iterator<Item = UnitIndex>) -> BTreeMap<String, Vec<u32>> {
        let mut lines: BTreeMap<String, Vec<u32>> = BTreeMap::new();
        for (file, line) in
            units.filter(|&unit| !self.is_folded[unit as usize]).map(|unit| self.place(unit))
        {
            lines.entry(self.source.files[file as usize].clone()).or_default().push(line);
        }
        lines
    }

    pub fn load_time(&self) -> impl Iterator<Item = UnitIndex> {
        (0..)
            .zip(&self.is_load_time)
            .filter_map(|(unit, &is_load_time)| is_load_time.then_some(unit))
    }

    /// The units of one line set, all in one file.
    pub fn line_set(&self, id: u32) -> &[UnitIndex] {
        self.line_sets.row(id as usize)
    }

    pub fn file(&self, path: &str) -> Option<u32> {
        self.source
            .files
            .binary_search_by(|file| file.as_str().cmp(path))
            .ok()
            .map(|file| file as u32)
    }

    pub fn function(&self, unit: UnitIndex) -> u32 {
        self.source.units[unit as usize].function
    }

    /// Its file and line.
    pub fn place(&self, unit: UnitIndex) -> (u32, u32) {
        (
            self.source.functions[self.function(unit) as usize].file,
            self.source.units[unit as usize].line,
        )
    }

    pub fn is_top_level(&self, function: u32) -> bool {
        self.source.functions[function as usize].name.is_empty()
    }

    /// The units on some lines of a file.
    pub fn units_at(&self, file: u32, lines: Range<u32>) -> Range<UnitIndex> {
        let Range { start, end } = self.file_units[file as usize];
        let units = &self.source.units[start as usize..end as usize];
        let from = |line: u32| start + units.partition_point(|unit| unit.line < line) as UnitIndex;
        from(lines.start)..from(lines.end)
    }

    /// The units whose lines hold `name` as a word.
    pub fn mentions(&self, name: &str) -> &[UnitIndex] {
        let index = self.mentions.get_or_init(|| {
            let mut index: FxHashMap<&str, Vec<UnitIndex>> = FxHashMap::default();
            for unit in 0..self.source.units.len() as UnitIndex {
                let (file, line) = self.place(unit);
                identifiers(self.texts[file as usize].line(line))
                    .for_each(|word| index.entry(word).or_default().push(unit));
            }
            index.into_iter().map(|(word, units)| (word.to_owned(), units)).collect()
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }
}

fn carry<'a>(
    path: &str,
    versions: &BTreeMap<u32, &'a FileVersion>,
    tree: &Tree,
    has_change: bool,
) -> Carried<'a> {
    let is_current = |version: &FileVersion| tree.digest(path) == Some(version.digest);
    let is_needed = has_change || !versions.values().all(|version| is_current(version));
    let bytes = is_needed.then(|| tree.text(path)).flatten();
    let mut lines = Vec::new();
    for (&id, version) in versions {
        let diff = match (&version.line_hashes, &bytes) {
            (Some(old), Some(bytes)) if !is_current(version) => {
                Diff::between(old, &line_hashes(bytes))
            }
            _ => Diff::default(),
        };
        for (name, old_lines) in &version.outline {
            lines.extend(
                old_lines.iter().map(|&line| ((diff.place(line), name.as_str()), id, line)),
            );
        }
    }
    // Removed lines stood before the line that they are folded into.
    lines.sort_by_key(|&((place, name), ..)| (place.line, place.folded.wrapping_sub(1), name));
    // Some tools count a line past the last.
    let length = |version: &FileVersion| version.line_hashes.as_ref().map_or(0, |it| it.len() + 2);
    let mut carried = Carried {
        text: bytes.map(|bytes| Text::new(&bytes)).unwrap_or_default(),
        units: Vec::new(),
        positions: versions
            .iter()
            .map(|(&id, version)| (id, vec![None; length(version)]))
            .collect(),
    };
    for (unit, version, old_line) in lines {
        if carried.units.last() != Some(&unit) {
            carried.units.push(unit);
        }
        let positions = carried.positions.get_mut(&version);
        if let Some(position) = positions.and_then(|it| it.get_mut(old_line as usize)) {
            *position = Some(carried.units.len() as u32 - 1);
        }
    }
    carried
}

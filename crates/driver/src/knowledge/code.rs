//! Recorded coverage, carried forward to the lines of the working tree.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, OnceLock};

use firstfail_core::{Function, Rows, Source, Unit, UnitIndex, make_set};
use firstfail_store::{Configuration, FileVersion, Memory, Tree};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::carry::{Carried, NO_UNIT, carry};
use super::text::{Text, identifiers};

/// Most changes need the text of no file but their own. `None` if the file has been edited
/// since the scan.
type LazyText = LazyLock<Option<Text>, Box<dyn FnOnce() -> Option<Text> + Send>>;
type Mentions<'a> = FxHashMap<&'a str, Vec<UnitIndex>>;

/// The source files that tests ran, in today's line numbers.
#[derive(Default)]
pub struct Code {
    /// Units are in order of file and line.
    pub source: Source,
    pub is_load_time: Vec<bool>,
    /// The units that open the project's files.
    pub openings: Vec<UnitIndex>,
    /// Whether a unit's line was removed, so that it only stands where that line was.
    pub is_folded: Vec<bool>,
    /// By function, its first and last line.
    pub spans: Vec<(u32, u32)>,
    /// By line set, its units; none for one that is not in use.
    pub line_sets: Arc<Rows>,
    file_units: Vec<Range<UnitIndex>>,
    texts: Vec<LazyText>,
    mentions: OnceLock<FxHashMap<String, Vec<UnitIndex>>>,
}

impl Code {
    pub fn new(memory: &Memory, tree: &Tree) -> Self {
        let is_used = used_line_sets(memory);
        let mut is_run = vec![false; memory.versions.len()];
        for (set, &is_used) in memory.line_sets.iter().zip(&is_used) {
            is_run[set.version as usize] |= is_used && !set.is_read();
        }
        let mut files: BTreeMap<&str, (Vec<usize>, Vec<&FileVersion>)> = BTreeMap::new();
        for (id, version) in memory.versions.iter().enumerate().filter(|it| is_run[it.0]) {
            files.entry(&version.path).or_default().extend([(id, version)]);
        }
        let carried: Vec<Carried> =
            files.par_iter().map(|(_, (_, versions))| carry(versions, tree)).collect();

        let mut code = Self::default();
        code.source.units.reserve(carried.iter().map(|file| file.units.len()).sum());
        let mut places = vec![(0, Vec::new()); memory.versions.len()];
        for ((path, (ids, _)), mut carried) in files.into_iter().zip(carried) {
            for (id, positions) in ids.into_iter().zip(std::mem::take(&mut carried.positions)) {
                places[id] = (code.source.units.len() as UnitIndex, positions);
            }
            code.add_file(path, carried, tree);
        }
        code.line_sets = Arc::new(Rows::default().with_rows(is_used.len(), |id, units| {
            let set = memory.line_sets.get(id as u32);
            let (start, positions) = &places[set.version as usize];
            let unit = |line| positions.get(line as usize).filter(|&&unit| unit != NO_UNIT);
            if is_used[id] {
                units.extend(set.lines().filter_map(unit).map(|unit| start + unit));
                make_set(units);
            }
        }));
        code.is_load_time = vec![false; code.source.units.len()];
        if let Some(configuration) = &memory.configuration {
            code.openings = code.units_of(&configuration.openings);
            for unit in code.units_of(&configuration.load_time) {
                code.is_load_time[unit as usize] = true;
            }
        }
        code
    }

    fn add_file(&mut self, path: &str, carried: Carried, tree: &Tree) {
        let Source { files, functions, units } = &mut self.source;
        let (file, first_function, start) =
            (files.len() as u32, functions.len() as u32, units.len() as UnitIndex);
        files.push(path.to_owned());
        for (name, span) in carried.functions {
            functions.push(Function { file, name });
            self.spans.push(span);
        }
        let renumbered = |unit: Unit| Unit { function: first_function + unit.function, ..unit };
        units.extend(carried.units.into_iter().map(renumbered));
        self.is_folded.extend(carried.is_folded);
        self.file_units.push(start..units.len() as UnitIndex);
        let (read, is_gone) = (tree.reader(path), tree.digest(path).is_none());
        let text = move || read().or(is_gone.then(Vec::new)).map(|bytes| Text::new(&bytes));
        self.texts.push(LazyLock::new(Box::new(text)));
    }

    /// Empty for a file that is gone, or that is [`Self::unreadable`].
    pub fn text(&self, file: u32) -> &Text {
        static EMPTY: LazyLock<Text> = LazyLock::new(Text::default);
        self.texts[file as usize].as_ref().unwrap_or(&EMPTY)
    }

    /// A file whose text was asked for, and had been edited by then.
    pub fn unreadable(&self) -> Option<&str> {
        let is_lost = |text| LazyLock::get(text).is_some_and(Option::is_none);
        self.texts.iter().position(is_lost).map(|file| self.source.files[file].as_str())
    }

    /// The units of some line sets, ascending.
    pub fn units_of(&self, line_sets: &[u32]) -> Vec<UnitIndex> {
        let mut units = line_sets.iter().flat_map(|&set| self.line_set(set)).copied().collect();
        make_set(&mut units);
        units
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
            let files = (0..self.texts.len() as u32).into_par_iter();
            let parts: Vec<Mentions> =
                files.fold(Mentions::default, |all, file| self.add_mentions(all, file)).collect();
            let mut index: FxHashMap<String, Vec<UnitIndex>> = FxHashMap::default();
            for (word, units) in parts.into_iter().flatten() {
                index.entry(word.to_owned()).or_default().extend(units);
            }
            index
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }

    fn add_mentions<'a>(&'a self, mut mentions: Mentions<'a>, file: u32) -> Mentions<'a> {
        let text = self.text(file);
        for unit in self.file_units[file as usize].clone() {
            let words = identifiers(text.line(self.source.units[unit as usize].line));
            words.for_each(|word| mentions.entry(word).or_default().push(unit));
        }
        mentions
    }
}

/// By line set, whether a known test or the configuration has it.
fn used_line_sets(memory: &Memory) -> Vec<bool> {
    let is_used: Vec<AtomicBool> = memory.line_sets.iter().map(|_| false.into()).collect();
    let mark = |&set: &u32| {
        // Reading first spares the cores from taking the same memory from each other.
        if !is_used[set as usize].load(Relaxed) {
            is_used[set as usize].store(true, Relaxed);
        }
    };
    memory.configuration.iter().flat_map(Configuration::line_sets).for_each(mark);
    memory.tests.par_iter().for_each(|test| test.line_sets().iter().for_each(mark));
    is_used.into_iter().map(AtomicBool::into_inner).collect()
}

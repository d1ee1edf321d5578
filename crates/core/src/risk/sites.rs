//! Where an edit's lines fall among the units.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::{Change, ChangedLine, Edit, LineKind, Source, Suite, UnitIndex};

/// The units of the files that a change touches.
pub(super) struct Outlines<'a> {
    suite: &'a Suite,
    pub source: &'a Source,
    /// By path, ascending by line.
    files: FxHashMap<&'a str, Vec<UnitIndex>>,
}

/// A unit that a changed line affects.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub unit: UnitIndex,
    pub line: ChangedLine,
    /// Whether the line is the unit's own or lies right beside it, and so is surely code.
    pub is_exact: bool,
}

/// Where one edit falls.
#[derive(Default)]
pub(super) struct Sites {
    /// By position in the source's functions.
    pub functions: BTreeMap<u32, Vec<Site>>,
    /// Whether it affects code outside any function, or code that runs at load time.
    pub affects_loading: bool,
}

impl<'a> Outlines<'a> {
    pub fn new(suite: &'a Suite, source: &'a Source, change: &'a Change) -> Self {
        let mut files: FxHashMap<&str, Vec<UnitIndex>> =
            change.edits.iter().map(|edit| (edit.file.as_str(), Vec::new())).collect();
        let is_changed: Vec<bool> =
            source.files.iter().map(|path| files.contains_key(path.as_str())).collect();
        for (unit, index) in source.units.iter().zip(0..) {
            let file = source.functions[unit.function as usize].file as usize;
            if is_changed[file] {
                files.entry(&source.files[file]).or_default().push(index);
            }
        }
        for units in files.values_mut() {
            units.sort_by_key(|&unit| source.units[unit as usize].line);
        }
        Self { suite, source, files }
    }

    /// The units of a changed file, by line; none if coverage does not know the file.
    pub fn units(&self, path: &str) -> &[UnitIndex] {
        self.files.get(path).map_or(&[], Vec::as_slice)
    }

    /// The units of all changed files.
    pub fn all_units(&self) -> impl Iterator<Item = UnitIndex> {
        self.files.values().flatten().copied()
    }

    pub fn function(&self, unit: UnitIndex) -> u32 {
        self.source.units[unit as usize].function
    }

    pub fn function_name(&self, function: u32) -> &'a str {
        &self.source.functions[function as usize].name
    }

    pub fn runs_at_load(&self, unit: UnitIndex) -> bool {
        self.suite.load_time.binary_search(&unit).is_ok()
    }

    pub fn locate(&self, edit: &Edit) -> Sites {
        let units = self.units(&edit.file);
        let line_of = |unit: &UnitIndex| self.source.units[*unit as usize].line;
        // In compiled code, constants and types lie between functions and have no units.
        let has_top_level = units.iter().any(|&unit| self.is_top_level(unit));
        let mut sites = Sites { affects_loading: edit.lines.is_empty(), ..Sites::default() };
        for &line in &edit.lines {
            let (before, after) =
                units.split_at(units.partition_point(|it| line_of(it) <= line.line));
            let Some(nearest) = before.chunk_by(|a, b| line_of(a) == line_of(b)).next_back() else {
                sites.affects_loading = true;
                continue;
            };
            let is_insertion = line.kind == LineKind::InsertedAfter;
            let is_on_unit = line_of(&nearest[0]) == line.line;
            let continues = |next: &&UnitIndex| {
                nearest.iter().any(|&it| self.function(it) == self.function(**next))
            };
            let next = after.first().filter(continues);
            sites.affects_loading |= !has_top_level && !is_on_unit && next.is_none();
            for &unit in nearest.iter().chain(next.filter(|_| is_insertion)) {
                let site = Site { unit, line, is_exact: is_on_unit || is_insertion };
                sites.affects_loading |=
                    self.is_top_level(unit) || site.is_exact && self.runs_at_load(unit);
                sites.functions.entry(self.function(unit)).or_default().push(site);
            }
        }
        sites
    }

    fn is_top_level(&self, unit: UnitIndex) -> bool {
        !self.suite.functions_unknown && self.function_name(self.function(unit)).is_empty()
    }
}

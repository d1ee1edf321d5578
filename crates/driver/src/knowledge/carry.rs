//! One source file's recorded versions, carried forward to its lines in the working tree.

use firstfail_core::Unit;
use firstfail_store::fingerprint::{Diff, Place, line_hashes};
use firstfail_store::{FileVersion, Tree};
use rustc_hash::FxHashMap;

/// Stands for a line that is not executable.
pub const NO_UNIT: u32 = u32::MAX;

/// Units and functions are numbered within the file.
#[derive(Default)]
pub struct Carried {
    /// In order of line.
    pub units: Vec<Unit>,
    /// By unit, whether its line was removed.
    pub is_folded: Vec<bool>,
    /// Each function's name, and its first and last line.
    pub functions: Vec<(String, (u32, u32))>,
    /// By version and its own line, a unit.
    pub positions: Vec<Vec<u32>>,
}

/// Where an executable line of some version is now.
struct Line<'a> {
    place: Place,
    function: &'a str,
    version: u32,
    old_line: u32,
}

/// `versions` are of one path.
pub fn carry(versions: &[&FileVersion], tree: &Tree) -> Carried {
    let mut lines = lines_of(versions, tree);
    // Removed lines stood before the line that they are folded into.
    lines.sort_by_key(|it| (it.place.line, it.place.folded.wrapping_sub(1), it.function));
    // Some tools count a line past the last.
    let length = |version: &FileVersion| version.line_hashes.as_ref().map_or(0, |it| it.len() + 2);
    let positions = versions.iter().map(|version| vec![NO_UNIT; length(version)]).collect();
    let mut carried = Carried { positions, ..Carried::default() };
    carried.units.reserve(lines.len());
    let mut numbers: FxHashMap<&str, u32> = FxHashMap::default();
    let is_same = |a: &str, b: &str| std::ptr::eq(a, b) || a == b;
    for stretch in lines.chunk_by(|a, b| is_same(a.function, b.function)) {
        let (first, last) = (&stretch[0], &stretch[stretch.len() - 1]);
        let function = *numbers.entry(first.function).or_insert_with(|| {
            carried.functions.push((first.function.to_owned(), (first.place.line, 0)));
            carried.functions.len() as u32 - 1
        });
        let (_, span) = &mut carried.functions[function as usize];
        span.1 = last.place.line;
        for same in stretch.chunk_by(|a, b| a.place == b.place) {
            for Line { version, old_line, .. } in same {
                if let Some(unit) = carried.positions[*version as usize].get_mut(*old_line as usize)
                {
                    *unit = carried.units.len() as u32;
                }
            }
            carried.units.push(Unit { function, line: same[0].place.line });
            carried.is_folded.push(same[0].place.folded > 0);
        }
    }
    carried
}

fn lines_of<'a>(versions: &[&'a FileVersion], tree: &Tree) -> Vec<Line<'a>> {
    let path = &versions[0].path;
    let digest = tree.digest(path);
    let is_old = |version: &FileVersion| Some(version.digest) != digest;
    let text = versions.iter().any(|version| is_old(version)).then(|| tree.text(path)).flatten();
    let new = text.map(|text| line_hashes(&text));
    let mut lines = Vec::new();
    for (number, version) in (0..).zip(versions) {
        let diff = match (&version.line_hashes, &new) {
            (Some(old), Some(new)) if is_old(version) => Diff::between(old, new),
            _ => Diff::default(),
        };
        // In this order, the lines of most files need no sorting.
        let mut functions: Vec<_> = version.outline.iter().collect();
        functions.sort_unstable_by_key(|(_, lines)| lines.first());
        for (function, old_lines) in functions {
            let line = |&old_line| Line {
                place: diff.place(old_line),
                function,
                version: number,
                old_line,
            };
            lines.extend(old_lines.iter().map(line));
        }
    }
    lines
}

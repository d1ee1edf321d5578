//! From V8's counts, which go by offsets in the code that it ran, to the lines of a source file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde::Deserialize;

/// An offset in a script, in UTF-16 units, and the source line that it came from.
type Point = (u32, u32);

/// How a script relates to its file. With neither points nor mappings, that is not known.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub path: PathBuf,
    /// The files that it was built from, by its source map.
    pub origins: Vec<PathBuf>,
    /// Where the module starts in the script. The runner's wrapper comes before.
    start: u32,
    /// For a file that ran as it is written.
    points: Vec<Point>,
    /// For one that was transformed: its source map's, and the offset of each generated line.
    mappings: String,
    line_starts: Vec<u32>,
}

/// One function's counts, as the inspector gives them. The first range is the whole function.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    function_name: String,
    ranges: Vec<Block>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block {
    start_offset: u32,
    end_offset: u32,
    count: u64,
}

/// A function, in an order that puts each before those inside it.
type Span<'a> = (u32, Reverse<u32>, &'a str);

/// A script's lines. Each belongs to one function, and has run if that function's part of it has.
pub struct Lines {
    /// Ascending, and only those of the function that owns their line.
    points: Vec<Point>,
    pub functions: Vec<(String, Vec<u32>)>,
}

struct Function {
    /// It starts with the name of the function around it, and is empty for top-level code.
    name: String,
    is_anonymous: bool,
    end: u32,
    first_line: u32,
    last_line: u32,
}

impl Layout {
    /// Ascending. `None` if the mappings are damaged.
    fn points(&self) -> Option<Vec<Point>> {
        let (mut points, mut line) = (self.points.clone(), 1);
        for (segments, &start) in self.mappings.split(';').zip(&self.line_starts) {
            let mut offset = i64::from(start);
            for segment in segments.split(',').filter(|segment| !segment.is_empty()) {
                let mut digits = segment.bytes().peekable();
                offset += vlq::decode(&mut digits).ok()?;
                if digits.peek().is_none() {
                    continue;
                }
                let [_source, down, across] = [(); 3].map(|()| vlq::decode(&mut digits).ok());
                line += down?;
                // esbuild starts each line by repeating the last place of the line before.
                if (down?, across?, offset) != (0, 0, start.into()) || points.is_empty() {
                    points.push((offset.try_into().ok()?, line.try_into().ok()?));
                }
            }
        }
        points.sort_unstable();
        Some(points)
    }

    /// V8 also counts the runner's wrapper, the module itself and a class's initializers as functions.
    fn span<'a>(&self, counts: &'a Counts) -> Option<Span<'a>> {
        let (whole, name) = (counts.ranges.first()?, counts.function_name.as_str());
        let is_module =
            whole.start_offset < self.start || (whole.start_offset == 0 && name.is_empty());
        (!is_module && !name.starts_with('<')).then_some((
            whole.start_offset,
            Reverse(whole.end_offset),
            name,
        ))
    }
}

impl Lines {
    /// V8 lists a function only if the one around it ran, so `counts` should be those of all tests.
    pub fn new<'a>(layout: &Layout, counts: impl Iterator<Item = &'a Counts>) -> Option<Self> {
        let points = layout.points().filter(|points| !points.is_empty())?;
        let spans: BTreeSet<Span> = counts.filter_map(|counts| layout.span(counts)).collect();
        let mut functions = nest(&spans);
        let mut holders = vec![0; points.len()];
        for (function, &(start, Reverse(end), _)) in (1..).zip(&spans) {
            holders[within(&points, start..end)].fill(function);
        }
        let mut lines: BTreeMap<u32, BTreeSet<usize>> = BTreeMap::new();
        for (&(_, line), &holder) in points.iter().zip(&holders) {
            let function = &mut functions[holder];
            function.first_line = function.first_line.min(line);
            function.last_line = function.last_line.max(line);
            lines.entry(line).or_default().insert(holder);
        }
        let owners: BTreeMap<u32, usize> =
            lines.iter().map(|(&line, sharers)| (line, owner(line, sharers, &functions))).collect();
        let mut outline: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        owners.iter().for_each(|(&line, &owner)| outline.entry(owner).or_default().push(line));
        let owned = points.into_iter().zip(holders).filter(|((_, line), by)| owners[line] == *by);
        Some(Self {
            points: owned.map(|(point, _)| point).collect(),
            functions: outline
                .into_iter()
                .map(|(owner, lines)| (functions[owner].name.clone(), lines))
                .collect(),
        })
    }

    /// The lines that ran, ascending. The innermost block decides.
    pub fn covered(&self, counts: &[Counts]) -> Vec<u32> {
        let mut blocks: Vec<_> =
            counts.iter().flat_map(|counts| counts.ranges.iter().enumerate()).collect();
        blocks.sort_by_key(|(_, block)| (block.start_offset, Reverse(block.end_offset)));
        let mut has_run = vec![false; self.points.len()];
        for (position, block) in blocks {
            // A branch ends just before its `;` or `:`, which a source map can point at too.
            let end = block.end_offset.saturating_add(u32::from(position > 0 && block.count == 0));
            has_run[within(&self.points, block.start_offset..end)].fill(block.count > 0);
        }
        let ran = self.points.iter().zip(has_run).filter(|(_, has_run)| *has_run);
        let mut lines = ran.map(|(&(_, line), _)| line).collect();
        firstfail_core::make_set(&mut lines);
        lines
    }
}

fn within(points: &[Point], offsets: Range<u32>) -> Range<usize> {
    let from = |offset| points.partition_point(|point| point.0 < offset);
    from(offsets.start)..from(offsets.end.max(offsets.start))
}

/// Top-level code, and then a function for each span, with a name of its own.
fn nest(spans: &BTreeSet<Span>) -> Vec<Function> {
    let function = |name, is_anonymous, end| Function {
        name,
        is_anonymous,
        end,
        first_line: u32::MAX,
        last_line: 0,
    };
    let (mut functions, mut open) = (vec![function(String::new(), true, u32::MAX)], vec![0]);
    let mut namesakes: FxHashMap<(usize, &str), usize> = FxHashMap::default();
    for &(_, Reverse(end), own) in spans {
        open.retain(|&outer| functions[outer].end >= end);
        let parent = *open.last().expect("top-level code holds everything");
        let count = namesakes.entry((parent, own)).and_modify(|count| *count += 1).or_insert(1);
        let outer = &functions[parent].name;
        let joint = if outer.is_empty() { "" } else { "." };
        let number =
            if own.is_empty() || *count > 1 { format!("<{count}>") } else { String::new() };
        let name = format!("{outer}{joint}{own}{number}");
        open.push(functions.len());
        functions.push(function(name, own.is_empty(), end));
    }
    functions
}

/// A line that opens a function is that function's, so that an edit below it is seen to be inside.
/// A callback of one line is only a part of the statement around it.
fn owner(line: u32, sharers: &BTreeSet<usize>, functions: &[Function]) -> usize {
    let opening = || sharers.iter().filter(|&&it| it > 0 && functions[it].first_line == line);
    let long = opening().find(|&&it| functions[it].last_line > line);
    let named = || opening().find(|&&it| !functions[it].is_anonymous);
    *long.or_else(named).or(sharers.first()).expect("a line has a point")
}

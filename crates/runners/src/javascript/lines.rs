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
    /// The counts from when it was loaded, which list all its outermost functions.
    functions: Vec<Counts>,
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

/// A script's lines. Each belongs to one function, and has run if that function's part of it has.
pub struct Lines {
    /// Ascending, and only those of the function that owns their line.
    points: Vec<Point>,
    pub functions: Vec<(String, Vec<u32>)>,
}

/// An outermost function, with all those inside it. V8 lists an inner function only if the outer one
/// ran, and a file's outline must not depend on which tests were recorded.
#[derive(Default)]
struct Function {
    /// Unique in its file, and empty for top-level code.
    name: String,
    is_named: bool,
    offsets: Range<u32>,
    lines: BTreeSet<u32>,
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

    /// Top-level code comes first.
    fn functions(&self) -> Vec<Function> {
        let span = |counts: &'_ Counts| {
            let (whole, name) = (counts.ranges.first()?, counts.function_name.clone());
            // V8 also counts the runner's wrapper, the module and a class's fields as functions.
            let is_module =
                whole.start_offset < self.start || (whole.start_offset == 0 && name.is_empty());
            let is_function = !is_module && !name.starts_with('<');
            is_function.then_some((whole.start_offset, Reverse(whole.end_offset), name))
        };
        let mut functions = vec![Function::default()];
        let mut namesakes: FxHashMap<String, usize> = FxHashMap::default();
        for (start, Reverse(end), name) in
            self.functions.iter().filter_map(span).collect::<BTreeSet<_>>()
        {
            if functions.last().is_some_and(|outer| start < outer.offsets.end) {
                continue;
            }
            let count = *namesakes.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            let is_named = !name.is_empty();
            let name = if is_named && count == 1 { name } else { format!("{name}<{count}>") };
            functions.push(Function {
                name,
                is_named,
                offsets: start..end,
                lines: BTreeSet::new(),
            });
        }
        functions
    }
}

impl Lines {
    pub fn new(layout: &Layout) -> Option<Self> {
        let points = layout.points().filter(|points| !points.is_empty())?;
        let (mut functions, mut holders) = (layout.functions(), vec![0; points.len()]);
        for (holder, function) in functions.iter().enumerate() {
            holders[within(&points, function.offsets.clone())].fill(holder);
        }
        let mut lines: BTreeMap<u32, BTreeSet<usize>> = BTreeMap::new();
        for (&(_, line), &holder) in points.iter().zip(&holders) {
            functions[holder].lines.insert(line);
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

/// A line that opens a function is that function's, so that an edit below it is seen to be inside.
/// A callback of one line is only a part of the statement around it.
fn owner(line: u32, sharers: &BTreeSet<usize>, functions: &[Function]) -> usize {
    let opening =
        || sharers.iter().filter(|&&it| it > 0 && functions[it].lines.first() == Some(&line));
    let long = opening().find(|&&it| functions[it].lines.len() > 1);
    let named = || opening().find(|&&it| functions[it].is_named);
    *long.or_else(named).or(sharers.first()).expect("a line has a point")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_line_belongs_to_the_outermost_function_that_an_edit_there_would_be_in() {
        let text = "a = () => 1\nb = f(() => 2)\nf(() => {\n  g(() => {\n  })\n})\n";
        let counts = |name: &str, code: &str| {
            let start = text.find(code).unwrap();
            let whole = json!({"startOffset": start, "endOffset": start + code.len(), "count": 1});
            json!({"functionName": name, "ranges": [whole]})
        };
        let functions = [
            counts("", text),
            counts("a", "() => 1"),
            counts("", "() => 2"),
            counts("", "() => {\n  g(() => {\n  })\n}"),
            counts("", "() => {\n  }"),
        ];
        let line = |offset: usize| text[..offset].matches('\n').count() + 1;
        let points: Vec<_> = (0..text.len()).map(|offset| (offset, line(offset))).collect();
        let layout = serde_json::from_value(json!({"functions": functions, "points": points}));
        let outline = [("", vec![2, 6]), ("a", vec![1]), ("<2>", vec![3, 4, 5])];
        assert_eq!(
            Lines::new(&layout.unwrap()).unwrap().functions,
            outline.map(|(name, lines)| (name.to_owned(), lines))
        );
    }
}

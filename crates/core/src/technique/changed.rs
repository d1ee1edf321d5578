//! T6 to T9: coverage of the functions that a change alters.

use rustc_hash::FxHashMap;

use crate::engine::{Feedback, Greedy, Stake};
use crate::{Change, Edit, Level, LineKind, Missing, Rows, Source, Suite, TestIndex, make_set};

pub(super) fn rank(
    suite: &Suite,
    change: Option<&Change>,
    level: Level,
    stakes: Vec<Stake>,
    feedback: Feedback,
) -> Result<Greedy<u32>, Missing> {
    let coverage = suite.coverage.as_ref().ok_or(Missing::Coverage)?;
    let source = suite.source_with_functions()?;
    let change = change.ok_or(match suite.changes.len() {
        0 => Missing::Change,
        count => Missing::ChoiceOfChange(count),
    })?;
    let edits = edits_by_function(source, change);
    let is_changed: Vec<bool> =
        source.units.iter().map(|unit| !edits[unit.function as usize].is_empty()).collect();
    let function = |unit: u32| source.units[unit as usize].function;
    let changed = coverage.map_units(|unit| is_changed[unit as usize].then_some(unit));
    let rows = Rows::default().with_rows(changed.len(), |test, row| {
        let is_pending = |edit: &&Edit| edit.is_pending_for(test as TestIndex);
        let counts = |unit: &&u32| edits[function(**unit) as usize].iter().any(is_pending);
        row.extend(changed.row(test).iter().filter(counts));
    });
    Ok(match level {
        Level::Function => {
            let rows = rows.map_columns(|unit| Some(function(unit)));
            Greedy::new(rows, vec![1.0; source.functions.len()], stakes, feedback)
        }
        Level::Statement => Greedy::new(rows, shares_of_function(source), stakes, feedback),
    })
}

/// For each unit, one over the number of units in its function.
fn shares_of_function(source: &Source) -> Vec<f64> {
    let mut sizes = vec![0.0; source.functions.len()];
    source.units.iter().for_each(|unit| sizes[unit.function as usize] += 1.0);
    source.units.iter().map(|unit| 1.0 / sizes[unit.function as usize]).collect()
}

/// For each function, the edits that alter it.
fn edits_by_function<'a>(source: &Source, change: &'a Change) -> Vec<Vec<&'a Edit>> {
    let positions: FxHashMap<&str, usize> =
        source.files.iter().map(String::as_str).zip(0..).collect();
    let edits: Vec<(usize, &Edit)> = change
        .edits
        .iter()
        .filter_map(|edit| Some((*positions.get(edit.file.as_str())?, edit)))
        .collect();
    let mut outlines: Vec<Option<Outline>> = vec![None; source.files.len()];
    edits.iter().for_each(|&(file, _)| outlines[file] = Some(Vec::new()));
    for unit in &source.units {
        if let Some(outline) = &mut outlines[source.functions[unit.function as usize].file as usize]
        {
            outline.push((unit.line, unit.function));
        }
    }
    outlines.iter_mut().flatten().for_each(|outline| outline.sort_unstable());
    let mut by_function = vec![Vec::new(); source.functions.len()];
    for (file, edit) in edits {
        for function in
            altered_functions(source, outlines[file].as_deref().unwrap_or_default(), edit)
        {
            by_function[function as usize].push(edit);
        }
    }
    by_function
}

/// The line and function of each unit of a file, ascending.
type Outline = Vec<(u32, u32)>;

/// A line belongs to the function of the nearest unit at or before it, or else to the top level.
fn altered_functions(source: &Source, outline: &[(u32, u32)], edit: &Edit) -> Vec<u32> {
    let all = outline.iter().map(|&(_, function)| function);
    let mut functions = Vec::new();
    if edit.lines.is_empty() {
        functions.extend(all.clone());
    }
    for changed in edit.lines.iter().filter(|changed| changed.kind != LineKind::Dependent) {
        let before = &outline[..outline.partition_point(|&(line, _)| line <= changed.line)];
        match before.chunk_by(|a, b| a.0 == b.0).next_back() {
            Some(nearest) => functions.extend(nearest.iter().map(|&(_, function)| function)),
            None => functions
                .extend(all.clone().find(|&at| source.functions[at as usize].name.is_empty())),
        }
    }
    make_set(&mut functions);
    functions
}

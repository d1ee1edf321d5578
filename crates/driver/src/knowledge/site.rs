//! Where a hunk lies: inside a function, or in code that runs when its file is loaded.

use std::collections::BTreeSet;

use firstfail_core::UnitIndex;
use firstfail_store::fingerprint::Hunk;

use super::code::Code;
use super::text::Text;

/// Marks of a function that the compiler may call.
const COMPILE_TIME: [&str; 3] = ["const fn", "constexpr", "consteval"];

/// The functions that hold all of `hunk`. `None` if it may take effect without a call to them:
/// top-level code, a signature, a docstring, or a function that runs at load or compile time.
pub fn functions(code: &Code, file: u32, hunk: &Hunk) -> Option<BTreeSet<u32>> {
    let text = code.text(file);
    let governing = |line: u32| {
        code.units_at(file, 0..line + 1).rev().find(|&unit| !code.is_folded[unit as usize])
    };
    let opened_at = |line: u32| {
        let function = code.function(governing(line)?);
        let (first, last) = code.spans[function as usize];
        (!code.is_top_level(function) && last >= line && text.indent(first) == text.indent(line))
            .then_some(function)
    };
    let function = text.enclosing(&hunk.new).find_map(opened_at)?;

    let (first, last) = code.spans[function as usize];
    let header_end =
        (first..last).find(|&line| text.line(line).ends_with([':', '{'])).unwrap_or(first);
    let body = code.units_at(file, header_end + 1..last + 1);
    let start = hunk.new.start - u32::from(hunk.old.is_empty() || hunk.new.is_empty());
    let touched: Vec<UnitIndex> = if hunk.new.is_empty() {
        code.units_at(file, hunk.new.start..hunk.new.start + 1)
            .filter(|&unit| code.is_folded[unit as usize])
            .collect()
    } else {
        code.units_at(file, hunk.new.clone()).collect()
    };
    let nearest = governing(start).filter(|_| touched.is_empty());
    let mut relevant = body
        .filter(|&unit| !code.is_folded[unit as usize])
        .chain(touched.iter().copied())
        .chain(nearest);
    // In C++, the qualifier can stand on the line above the name.
    let is_constant = (first.saturating_sub(1)..=header_end)
        .any(|line| COMPILE_TIME.iter().any(|word| text.line(line).contains(word)));
    if relevant.any(|unit| code.is_load_time[unit as usize]) || is_constant {
        return None;
    }
    // A deletion can run on into whatever followed the function.
    let name = &code.source.functions[function as usize].name;
    let functions: BTreeSet<u32> =
        touched.iter().map(|&unit| code.function(unit)).chain([function]).collect();
    functions
        .iter()
        .all(|&inner| code.source.functions[inner as usize].name.starts_with(name))
        .then_some(functions)
}

/// The functions and types that a hunk lies in or defines, and what it binds outside functions.
pub fn names<'a>(text: &'a Text, hunk: &Hunk) -> impl Iterator<Item = &'a str> {
    let name = |line: u32| {
        if text.indent(line) == Some(0) { text.name(line) } else { text.definition(line) }
    };
    hunk.new.clone().chain(text.enclosing(&hunk.new)).filter_map(name)
}

/// The units that use what a hunk of load-time code defines, directly or through other constants.
pub fn dependents(code: &Code, file: u32, hunk: &Hunk) -> Vec<UnitIndex> {
    let text = code.text(file);
    let outermost = hunk.new.clone().filter_map(|line| text.indent(line)).min();
    let own = hunk.new.clone().filter(|&line| text.indent(line) == outermost);
    let mut waiting: Vec<&str> = own.filter_map(|line| text.name(line)).collect();
    if waiting.is_empty() {
        waiting.extend(text.enclosing(&hunk.new).find_map(|line| text.name(line)));
    }
    let mut seen: BTreeSet<&str> = waiting.iter().copied().collect();
    let mut users = Vec::new();
    while let Some(name) = waiting.pop() {
        for &unit in code.mentions(name) {
            let (file, line) = code.place(unit);
            let text = code.text(file);
            if code.is_top_level(code.function(unit)) {
                let bound = text
                    .assignment(line)
                    .or_else(|| text.assignment(text.enclosing(&(line..line + 1)).next()?));
                waiting.extend(bound.filter(|name| seen.insert(name)));
            } else if text.definition(line) != Some(name) {
                users.push(unit);
            }
        }
    }
    users
}

//! Telling a *fill*, a block that keeps a result for later, from its text.

use super::items::{Item, Items};
use crate::go::source::is_in_name;

/// On a line that hands over a function to be called only now and then.
const DEFERS: [&str; 8] = ["once", ".do(", "lazy", "pool", "new:", "cache", "memoi", "flight"];
/// In a block that keeps one result among many.
const KEEPS: [&str; 4] = [".store(", "orstore(", "cache", "memoi"];
/// In a function that sets a field, here `_`, only when it is missing.
const GUARDS: [&str; 9] = [
    "_ == nil",
    "_ != nil",
    "_ == \"\"",
    "_ == 0",
    "len(_) == 0",
    "len(_) > 0",
    "if !_ {",
    ", ok := _",
    ", found := _",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A test that ran it has its own result.
    Single,
    /// A test that ran it may still get other results from it.
    Keyed,
}

/// What kind of fill a block of `item` is, other than its first.
pub fn kind(items: &Items, item: &Item, block: &str) -> Option<Kind> {
    let is_element = |target: &str| target.contains('[') && is_global(items, item, target);
    if has(block, &KEEPS) || targets(block).any(is_element) {
        return Some(Kind::Keyed);
    }
    let is_guarded = |target: &str| {
        let mut guards = GUARDS.iter().map(|guard| guard.replace('_', target));
        target.contains('.') && guards.any(|guard| item.text.contains(&guard))
    };
    let opening = block.lines().next().unwrap_or_default();
    // Such as `if table == nil { makeTable() }`.
    let calls_setter = || {
        let mut called = items.named(item.folder, block).map(|(it, _)| &items.all[it]);
        called.any(|it| {
            let is_tested =
                |target: &str| is_global(items, it, target) && item.text.contains(target);
            targets(it.text).any(|target| is_tested(target) || is_guarded(target))
        })
    };
    let is_fill = (opening.contains("func(") && has(opening, &DEFERS))
        || targets(block).any(|target| is_global(items, item, target) || is_guarded(target))
        || (opening.trim_start().starts_with("if ") && calls_setter());
    is_fill.then_some(Kind::Single)
}

/// The items that a block in `folder` leaves to be called once, itself or through a variable.
pub fn deferred(items: &Items, folder: &str, block: &str) -> Vec<usize> {
    let passed = |folder, text| {
        let named = items.named(folder, text);
        named.filter(|(_, rest)| rest.starts_with([')', ','])).map(|(item, _)| item)
    };
    let lines = block.lines().filter(|line| has(line, &DEFERS));
    let mut found: Vec<usize> = lines.flat_map(|line| passed(folder, line)).collect();
    for (position, _) in items.named(folder, block) {
        let item = &items.all[position];
        if item.is_variable && item.text.lines().take(1).any(|line| has(line, &DEFERS)) {
            found.extend(passed(item.folder, item.text).chain([position]));
        }
    }
    found
}

/// What `text` sets to something.
fn targets(text: &str) -> impl Iterator<Item = &str> {
    let assignments = text.lines().filter_map(|line| line.split_once(" = "));
    let settings = assignments.filter(|(_, value)| !["nil", "false"].contains(value));
    settings.flat_map(|(targets, _)| targets.trim().split(", "))
}

fn is_global(items: &Items, user: &Item, target: &str) -> bool {
    let root = target.split(|it| !is_in_name(it)).next().unwrap_or_default();
    items.named(user.folder, root).any(|(item, _)| items.all[item].is_variable)
}

fn has(text: &str, signs: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    signs.iter().any(|sign| text.contains(sign))
}

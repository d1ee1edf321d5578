//! The code that a test depends on without running it, since an earlier test left its result behind.
//!
//! A block that looks as if it keeps a result is a *fill*. A test that comes by a fill borrows what
//! the fill names, and so on, as far as the tests that ran the fill ran that too.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::items::{Item, Items};
use super::overlay::Block;
use crate::go::source::is_in_name;

/// On a line that hands over a function to be called only now and then.
const DEFERS: [&str; 8] = ["once", ".do(", "lazy", "pool", "new:", "cache", "memoi", "flight"];
/// In a block that keeps one result among many.
const KEEPS: [&str; 4] = [".store(", "orstore(", "cache", "memoi"];
/// In a function that sets a field, here `_`, only when it is missing.
const GUARDS: [&str; 6] =
    ["_ == nil", "_ != nil", "_ == \"\"", "if !_ {", ", ok := _", ", found := _"];
/// What package `sort` calls without naming it in the project.
const SORTING: &str = ".Len .Less .Swap";

/// Blocks, by their positions in the binary.
pub type Marks = FxHashSet<usize>;

struct Fill {
    item: usize,
    /// A test that ran it may still get other results from it.
    is_keyed: bool,
    behind: OnceCell<Vec<usize>>,
}

/// The caches of one test binary.
pub struct Caches<'a> {
    blocks: &'a [Block<'a>],
    /// What ran outside the tests.
    shared: &'a Marks,
    /// What each test ran, in the order in which they began.
    tests: &'a [Marks],
    /// By block, the tests that ran it, ascending.
    runners: FxHashMap<usize, Vec<usize>>,
    items: Items<'a>,
    /// By block.
    fills: FxHashMap<usize, Fill>,
    /// By block, the fills whose results it may get.
    leads: FxHashMap<usize, Vec<usize>>,
}

impl<'a> Caches<'a> {
    pub fn new(blocks: &'a [Block<'a>], shared: &'a Marks, tests: &'a [Marks]) -> Self {
        let mut runners: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (test, marks) in tests.iter().enumerate() {
            marks.iter().for_each(|&block| runners.entry(block).or_default().push(test));
        }
        let items =
            Items::new(blocks, |block| runners.contains_key(&block) || shared.contains(&block));
        let (fills, leads) = Default::default();
        let mut caches = Self { blocks, shared, tests, runners, items, fills, leads };
        let found: Vec<_> =
            (0..caches.items.all.len()).flat_map(|item| caches.fills_of(item)).collect();
        for (lead, block, fill) in found.into_iter().filter(|it| caches.runners.contains_key(&it.1))
        {
            caches.fills.entry(block).or_insert(fill);
            caches.leads.entry(lead).or_default().push(block);
        }
        caches
    }

    /// All that ran for `test`, and what it may have borrowed.
    pub fn with_borrowed(&self, test: usize) -> Marks {
        let mut all = &self.tests[test] | self.shared;
        let (mut waiting, mut seen) = (Vec::from_iter(all.iter().copied()), Marks::default());
        while let Some(lead) = waiting.pop() {
            for block in self.leads.get(&lead).into_iter().flatten() {
                let fill = &self.fills[block];
                let may_be_spared = fill.is_keyed || !self.tests[test].contains(block);
                if may_be_spared && self.runners[block][0] < test && seen.insert(*block) {
                    let behind = fill.behind.get_or_init(|| self.behind(*block, fill));
                    waiting.extend(behind.iter().filter(|&&block| all.insert(block)));
                }
            }
        }
        all
    }

    /// Those whose results an item may get: its block that leads there, and the fill's own.
    fn fills_of(&self, position: usize) -> Vec<(usize, usize, Fill)> {
        let (item, mut found) = (&self.items.all[position], Vec::new());
        let fill = |item, is_keyed| Fill { item, is_keyed, behind: OnceCell::new() };
        for &block in &item.blocks {
            let text = self.blocks[block].text();
            if let Some(is_keyed) = self.keeps(item, text).filter(|_| block != item.blocks[0]) {
                found.push((item.blocks[0], block, fill(position, is_keyed)));
            }
            for deferred in self.deferred(item.folder, text) {
                let entry = self.items.all[deferred].blocks.first();
                found.extend(entry.map(|&entry| (block, entry, fill(deferred, false))));
            }
        }
        found
    }

    /// Whether a block of `item` is a fill, and if so, whether it is keyed.
    fn keeps(&self, item: &Item, text: &str) -> Option<bool> {
        let assignments = || text.lines().filter_map(|line| line.split_once(" = "));
        let targets = || {
            assignments()
                .filter(|it| !["nil", "false"].contains(&it.1))
                .flat_map(|it| it.0.trim().split(", "))
        };
        let is_global = |target: &str| {
            let root = target.split(|it| !is_in_name(it)).next().unwrap_or_default();
            self.items.named(item.folder, root).any(|(it, _)| self.items.all[it].is_variable)
        };
        if has(text, &KEEPS) || targets().any(|target| target.contains('[') && is_global(target)) {
            return Some(true);
        }
        let is_guarded = |target: &str| {
            let mut guards = GUARDS.iter().map(|guard| guard.replace('_', target));
            target.contains('.') && guards.any(|guard| item.text.contains(&guard))
        };
        let is_callback = text.lines().take(1).any(|it| it.contains("func(") && has(it, &DEFERS));
        (is_callback || targets().any(|it| is_global(it) || is_guarded(it))).then_some(false)
    }

    /// The functions that `text` leaves to be called once, itself or through a variable.
    fn deferred(&self, folder: &str, text: &str) -> Vec<usize> {
        let passed = |folder, text| {
            let named = self.items.named(folder, text);
            named.filter(|(_, rest)| rest.starts_with([')', ','])).map(|(item, _)| item)
        };
        let lines = text.lines().filter(|line| has(line, &DEFERS));
        let mut found: Vec<usize> = lines.flat_map(|line| passed(folder, line)).collect();
        for (position, _) in self.items.named(folder, text) {
            let item = &self.items.all[position];
            if item.is_variable && item.text.lines().take(1).any(|line| has(line, &DEFERS)) {
                found.extend(passed(item.folder, item.text).chain([position]));
            }
        }
        found
    }

    /// The blocks that may have gone into what a fill keeps.
    fn behind(&self, block: usize, fill: &Fill) -> Vec<usize> {
        let fillers = &self.runners[&block];
        let was_filling = |it: &usize| fillers.iter().any(|&test| self.tests[test].contains(it));
        let around = &self.items.all[fill.item];
        // What every caller runs is not behind the cache, unless every caller also fills it.
        let runners = |block| self.runners.get(block).map_or(0, Vec::len);
        let is_spared = |block| runners(block) < runners(&around.blocks[0]);
        let start = around.blocks.iter().filter(|it| is_spared(it) || !is_spared(&block));
        let end = self.blocks[block].end_of_scope();
        let is_in_time = |it: &usize| *self.blocks[*it].lines.start() <= end;
        let mut behind: Vec<usize> =
            start.copied().filter(is_in_time).filter(was_filling).collect();
        let text_of =
            |&block: &usize| (self.blocks[block].file.folder(), self.blocks[block].text());
        let (mut texts, mut seen) = (Vec::from_iter(behind.iter().map(text_of)), Marks::default());
        while let Some((folder, text)) = texts.pop() {
            texts.extend(text.contains("sort.S").then_some((folder, SORTING)));
            for (item, _) in self.items.named(folder, text).filter(|&(item, _)| seen.insert(item)) {
                let (item, start) = (&self.items.all[item], behind.len());
                behind.extend(item.blocks.iter().copied().filter(was_filling));
                texts.extend(behind[start..].iter().map(text_of));
                texts.extend(item.is_variable.then_some((item.folder, item.text)));
            }
        }
        behind
    }
}

fn has(text: &str, signs: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    signs.iter().any(|sign| text.contains(sign))
}

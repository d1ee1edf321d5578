//! The code that a test depends on without running it, since an earlier test left its result behind.
//!
//! A test that comes by a [fill](fills) borrows what the fill names, and so on, as far as the tests
//! that ran the fill ran that too.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::Block;
use super::fills::{self, Kind};
use super::items::Items;

/// Words in a call to a library, and the methods that it may call back.
const CALLBACKS: [(&str, &str); 5] = [
    ("sort.S", ".Len .Less .Swap"),
    ("Unmarshal(", DECODING),
    ("Decode(", DECODING),
    ("Marshal", ".MarshalJSON .MarshalText .MarshalBinary .MarshalXML .MarshalYAML"),
    ("Sprint", ".String .Error .Format"),
];
const DECODING: &str =
    ".UnmarshalJSON .UnmarshalText .UnmarshalBinary .UnmarshalXML .UnmarshalYAML .Read";

/// Blocks, by their positions in the binary.
pub type Marks = FxHashSet<usize>;

struct Fill {
    item: usize,
    kind: Kind,
    behind: OnceCell<Vec<usize>>,
}

/// Among the tests of one binary.
pub struct Borrowing<'a> {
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

impl<'a> Borrowing<'a> {
    pub fn new(blocks: &'a [Block<'a>], shared: &'a Marks, tests: &'a [Marks]) -> Self {
        let mut runners: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (test, marks) in tests.iter().enumerate() {
            marks.iter().for_each(|&block| runners.entry(block).or_default().push(test));
        }
        let items =
            Items::new(blocks, |block| runners.contains_key(&block) || shared.contains(&block));
        let (fills, leads) = Default::default();
        let mut borrowing = Self { blocks, shared, tests, runners, items, fills, leads };
        let found: Vec<_> =
            (0..borrowing.items.all.len()).flat_map(|item| borrowing.fills_of(item)).collect();
        for (lead, block, fill) in
            found.into_iter().filter(|it| borrowing.runners.contains_key(&it.1))
        {
            borrowing.fills.entry(block).or_insert(fill);
            borrowing.leads.entry(lead).or_default().push(block);
        }
        borrowing
    }

    /// All that ran for `test`, and what it may have borrowed.
    pub fn with_borrowed(&self, test: usize) -> Marks {
        let mut all = &self.tests[test] | self.shared;
        let (mut waiting, mut seen) = (Vec::from_iter(all.iter().copied()), Marks::default());
        while let Some(lead) = waiting.pop() {
            for block in self.leads.get(&lead).into_iter().flatten() {
                let fill = &self.fills[block];
                let may_be_spared = fill.kind == Kind::Keyed || !self.tests[test].contains(block);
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
        let fill = |item, kind| Fill { item, kind, behind: OnceCell::new() };
        for &block in &item.blocks {
            let text = self.blocks[block].text();
            if block != item.blocks[0]
                && let Some(kind) = fills::kind(&self.items, item, text)
            {
                found.push((item.blocks[0], block, fill(position, kind)));
            }
            for deferred in fills::deferred(&self.items, item.folder, text) {
                let entry = self.items.all[deferred].blocks.first();
                found.extend(entry.map(|&entry| (block, entry, fill(deferred, Kind::Single))));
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
            let callbacks = CALLBACKS.iter().filter(|(call, _)| text.contains(call));
            let naming = callbacks.map(|&(_, methods)| methods).chain([text]);
            let named = naming.flat_map(|text| self.items.named(folder, text));
            for (item, _) in named.filter(|&(item, _)| seen.insert(item)) {
                let (item, start) = (&self.items.all[item], behind.len());
                behind.extend(item.blocks.iter().copied().filter(was_filling));
                texts.extend(behind[start..].iter().map(text_of));
                texts.extend(item.is_variable.then_some((item.folder, item.text)));
            }
        }
        behind
    }
}

//! The functions and variables of a test binary, and which of them a piece of code may name.

use rustc_hash::FxHashMap;

use super::file::{Block, File};
use crate::go::source::is_in_name;

/// A function, method or variable at the top level.
pub struct Item<'a> {
    pub folder: &'a str,
    package: &'a str,
    pub text: &'a str,
    pub is_variable: bool,
    is_method: bool,
    /// By their positions in the binary: those that ran, ascending. It is entered at the first.
    pub blocks: Vec<usize>,
}

pub struct Items<'a> {
    pub all: Vec<Item<'a>>,
    by_name: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Items<'a> {
    pub fn new(blocks: &[Block<'a>], has_run: impl Fn(usize) -> bool) -> Self {
        let (mut items, mut start) = (Self { all: Vec::new(), by_name: FxHashMap::default() }, 0);
        for blocks in blocks.chunk_by(|a, b| std::ptr::eq(a.file, b.file)) {
            let (file @ File { source, package, .. }, first) = (blocks[0].file, items.all.len());
            let functions = source.functions.iter().map(|it| (it, false));
            let mut declared: Vec<_> =
                functions.chain(source.variables.iter().map(|it| (it, true))).collect();
            declared.sort_by_key(|(it, _)| it.span.start);
            for &(it, is_variable) in &declared {
                let method = it.name.split_once('.').map(|(_, name)| name);
                items.by_name.entry(method.unwrap_or(&it.name)).or_default().push(items.all.len());
                let (text, is_method) = (&source.text[it.span.clone()], method.is_some());
                items.all.push(Item {
                    folder: file.folder(),
                    package,
                    text,
                    is_variable,
                    is_method,
                    blocks: Vec::new(),
                });
            }
            for (block, position) in blocks.iter().zip(start..).filter(|it| has_run(it.1)) {
                let place =
                    declared.partition_point(|(it, _)| it.lines.end() < block.lines.start());
                items
                    .all
                    .get_mut(first + place)
                    .into_iter()
                    .for_each(|it| it.blocks.push(position));
            }
            start += blocks.len();
        }
        items
    }

    /// What `text` in `folder` may name, each with the text that follows.
    pub fn named<'t>(
        &self,
        folder: &'t str,
        text: &'t str,
    ) -> impl Iterator<Item = (usize, &'t str)> {
        let mut end = 0;
        text.split_inclusive(|it| !is_in_name(it)).flat_map(move |word| {
            let name = word.trim_end_matches(|it| !is_in_name(it));
            let (before, rest) = (&text[..end], &text[end + name.len()..]);
            end += word.len();
            self.resolve(folder, before, name).map(move |item| (item, rest))
        })
    }

    /// Types and imports are not known, so what follows a dot may be any method of that name, or be
    /// in any package under another name.
    fn resolve(&self, folder: &str, before: &str, name: &str) -> impl Iterator<Item = usize> {
        let namesakes = self.by_name.get(name).map_or(&[][..], Vec::as_slice).iter().copied();
        // A chain of calls goes on after a dot at the end of a line.
        let qualifier = before
            .trim_end()
            .strip_suffix('.')
            .and_then(|it| it.rsplit(|it| !is_in_name(it)).next());
        let is_package = namesakes.clone().any(|it| Some(self.all[it].package) == qualifier);
        namesakes.filter(move |&position| {
            let item = &self.all[position];
            match qualifier {
                Some(qualifier) => {
                    item.is_method
                        || item.package == qualifier
                        || (!is_package && item.folder != folder)
                }
                None => !item.is_method && item.folder == folder,
            }
        })
    }
}

//! The lines of a package's test files that a test may run. go does not instrument those files, so
//! this goes by the names that functions mention.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::source::{Function, Role, Source, is_in_name};
use crate::Outline;

/// The test files of one package, by their paths in the project.
pub struct TestCode {
    files: Vec<(String, Source)>,
    /// The file and position of each function with a name.
    by_name: FxHashMap<String, Vec<(usize, usize)>>,
    /// What any test may run: methods, start-up code, and all that these or variables mention.
    shared: FxHashSet<(usize, usize)>,
}

impl TestCode {
    pub fn new(files: Vec<(String, Source)>) -> Self {
        let mut code = Self { files, by_name: FxHashMap::default(), shared: FxHashSet::default() };
        for (file, (_, source)) in code.files.iter().enumerate() {
            for (position, function) in source.functions.iter().enumerate() {
                code.by_name.entry(function.name.clone()).or_default().push((file, position));
            }
        }
        let is_unnamed =
            |it: &&Function| it.role == Role::Main || it.name == "init" || it.name.contains('.');
        let roots = code.files.iter().flat_map(|(_, source)| {
            let functions = source.functions.iter().filter(is_unnamed).map(|it| it.name.as_str());
            functions.chain(source.top_level().flat_map(|(_, line)| names(line)))
        });
        code.shared = code.reach(roots.collect());
        code
    }

    fn reach<'a>(&'a self, mut waiting: Vec<&'a str>) -> FxHashSet<(usize, usize)> {
        let mut reached = self.shared.clone();
        while let Some(name) = waiting.pop() {
            for &(file, position) in self.by_name.get(name).into_iter().flatten() {
                if reached.insert((file, position)) {
                    let source = &self.files[file].1;
                    let mentioned = names(&source.text[source.functions[position].span.clone()]);
                    waiting.extend(mentioned.filter(|name| self.by_name.contains_key(*name)));
                }
            }
        }
        reached
    }

    /// Every file is among them, since its variables and types are in reach of the whole package.
    pub fn lines(&self, test: &str) -> BTreeMap<String, Vec<u32>> {
        let first = |source: &Source| source.top_level().next().map(|(line, _)| line);
        let mut lines: Vec<Vec<u32>> =
            self.files.iter().map(|(_, source)| first(source).into_iter().collect()).collect();
        for (file, position) in self.reach(vec![test]) {
            lines[file].extend(self.files[file].1.functions[position].lines.clone());
        }
        self.files.iter().map(|(path, _)| path.clone()).zip(lines).collect()
    }

    pub fn outlines(&self) -> impl Iterator<Item = Outline> {
        self.files.iter().map(|(path, source)| {
            source.outline(path, source.functions.iter().flat_map(|it| it.lines.clone()))
        })
    }
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_name(character)).filter(|name| !name.is_empty())
}

//! The tests that a change can reach. Where that is in doubt, it reaches all.

use std::path::Path;

use firstfail_core::Test;
use firstfail_store::{FileVersion, LineSet};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::changes::{Baseline, FileChange};
use super::text::identifiers;
use super::{Knowledge, View, site};

/// Other files use a package's own file without naming it.
const UNNAMED_MODULES: [&str; 3] = ["__init__", "conftest", "mod"];

/// What a test has to touch in order to be reached.
#[derive(Default)]
struct Reach<'a> {
    functions: FxHashSet<u32>,
    /// Running, reading or being defined in one of these.
    files: FxHashSet<&'a str>,
    /// Reading one of these.
    data: FxHashSet<&'a str>,
}

/// Which tests of a view some changes reach, judging by their coverage. An error stands for all
/// tests, and is the file at which the reach could no longer be told.
pub struct Reached<'a> {
    /// They run the changed code themselves, so their coverage may now differ.
    pub directly: Result<Vec<bool>, &'a str>,
    /// Also those that may only use what it made for another test.
    pub at_all: Result<Vec<bool>, &'a str>,
}

pub fn reached<'a>(
    knowledge: &'a Knowledge,
    view: &'a View,
    baseline: Baseline,
    follows_results: bool,
) -> Reached<'a> {
    let known_files = knowledge.memory.tests.iter().filter_map(|test| test.file());
    let test_files: FxHashSet<&str> = view
        .suite
        .tests
        .iter()
        .filter_map(|test| test.file.as_deref())
        .chain(known_files)
        .collect();
    let mut reach = Reach::default();
    let mut changes = knowledge.changes.since(baseline);
    let unbounded = changes.find(|change| reach.add(knowledge, change, &test_files).is_none());
    // A file that was edited meanwhile may have named what changed.
    let tests = |reach: &Reach| match knowledge.code.unreadable() {
        Some(path) => Err(path),
        None => Ok(reach.tests(knowledge, view)),
    };
    let directly = unbounded.map_or_else(|| tests(&reach), |change| Err(&change.path));
    let at_all = match directly {
        Ok(_) if follows_results => reach.add_callers(knowledge).and_then(|()| tests(&reach)),
        _ => directly.clone(),
    };
    Reached { directly, at_all }
}

impl<'a> Reach<'a> {
    fn tests(&self, knowledge: &Knowledge, view: &View) -> Vec<bool> {
        let code = &knowledge.code;
        let mut is_changed = vec![false; code.source.functions.len()];
        self.functions.iter().for_each(|&function| is_changed[function as usize] = true);
        let roles = |version: &FileVersion| {
            (self.files.contains(version.path.as_str()), self.data.contains(version.path.as_str()))
        };
        let roles: Vec<(bool, bool)> = knowledge.memory.versions.iter().map(roles).collect();
        let is_reached = |(id, set): (u32, LineSet)| {
            let (is_file, is_data) = roles[set.version as usize];
            let ran = || code.line_set(id).iter().any(|&it| is_changed[code.function(it) as usize]);
            is_file || (is_data && set.is_read()) || ran()
        };
        let sets: Vec<bool> =
            (0..).zip(knowledge.memory.line_sets.iter()).map(is_reached).collect();
        let touches =
            |known: usize| knowledge.coverage(known).iter().any(|&set| sets[set as usize]);
        let is_own =
            |test: &Test| test.file.as_deref().is_some_and(|file| self.files.contains(file));
        let tests = view.suite.tests.par_iter().zip(&view.known);
        tests.map(|(test, known)| is_own(test) || known.is_some_and(touches)).collect()
    }

    /// `None` if the change may reach any test.
    fn add(
        &mut self,
        knowledge: &'a Knowledge,
        change: &'a FileChange,
        test_files: &FxHashSet<&str>,
    ) -> Option<()> {
        let (code, path) = (&knowledge.code, change.path.as_str());
        if knowledge.affects_all.matches(path)
            || knowledge.load_time_reads().any(|read| read == path)
        {
            return None;
        }
        let is_read = self.add_readers(knowledge, path);
        let file = code.file(path);
        if file.is_none() && !test_files.contains(path) {
            return ((is_read && !change.came_or_went) || knowledge.affects_none.matches(path))
                .then_some(());
        }
        // Only coverage shows which other tests use a test's file.
        if file.is_none() && !change.came_or_went {
            return None;
        }
        let sites = change.hunks.iter().map(|hunk| site::functions(code, file?, hunk));
        match sites.collect::<Option<Vec<_>>>().filter(|sites| !sites.is_empty()) {
            Some(sites) => self.functions.extend(sites.into_iter().flatten()),
            None => self.add_test_file(knowledge, path, test_files)?,
        }
        Some(())
    }

    /// What one test read, others may get from a cache. So the functions in which the readers open
    /// files count as changed.
    fn add_readers(&mut self, knowledge: &Knowledge, path: &'a str) -> bool {
        let code = &knowledge.code;
        let reads_it = |&test: &usize| knowledge.reads(test).any(|read| read == path);
        for test in (0..knowledge.memory.tests.len()).filter(reads_it) {
            let units = knowledge.coverage(test).iter().flat_map(|&set| code.line_set(set));
            let openings = units.filter(|unit| code.openings.binary_search(unit).is_ok());
            self.functions.extend(openings.map(|&unit| code.function(unit)));
            self.data.insert(path);
        }
        self.data.contains(path)
    }

    /// A test file's top-level code reaches its own tests and those of the test files that name it.
    fn add_test_file(
        &mut self,
        knowledge: &'a Knowledge,
        path: &'a str,
        test_files: &FxHashSet<&str>,
    ) -> Option<()> {
        let code = &knowledge.code;
        let mut waiting = vec![path];
        while let Some(path) = waiting.pop() {
            let stem = Path::new(path).file_stem()?.to_str()?;
            if !test_files.contains(path) || UNNAMED_MODULES.contains(&stem) {
                return None;
            }
            if self.files.insert(path) {
                waiting.extend(
                    code.mentions(stem)
                        .iter()
                        .map(|&unit| code.source.files[code.place(unit).0 as usize].as_str()),
                );
            }
        }
        Some(())
    }

    /// A function's result can be cached, so that only the first test runs it. The other tests
    /// still enter some function that names it, or names one that does. The error is a file whose
    /// top-level code hands it on to who knows where.
    fn add_callers(&mut self, knowledge: &'a Knowledge) -> Result<(), &'a str> {
        let code = &knowledge.code;
        // A special method goes by its class's name.
        let is_special = |name: &&str| name.starts_with("__") && name.ends_with("__");
        let name_of = |function: u32| {
            identifiers(&code.source.functions[function as usize].name)
                .filter(|name| !is_special(name))
                .last()
        };
        let mut waiting: Vec<&str> =
            self.functions.iter().filter_map(|&function| name_of(function)).collect();
        let mut seen = FxHashSet::default();
        while let Some(name) = waiting.pop() {
            if is_special(&name) || !seen.insert(name) {
                continue;
            }
            for &unit in code.mentions(name) {
                let ((file, line), function) = (code.place(unit), code.function(unit));
                let text = code.text(file);
                if text.definition(line) == Some(name) {
                    continue;
                }
                if code.is_top_level(function) {
                    waiting.push(
                        text.alias(line, name).ok_or(code.source.files[file as usize].as_str())?,
                    );
                } else if self.functions.insert(function) {
                    waiting.extend(name_of(function));
                }
            }
        }
        Ok(())
    }
}

//! Finds tests by their ids or by the files that they use.

use std::cell::OnceCell;

use wildmatch::WildMatch;

use crate::{Rows, Suite, TestIndex, make_set};

/// Matches patterns against a suite. In a pattern, `*` is any text and `?` any one character.
pub struct Matcher<'a> {
    suite: &'a Suite,
    /// Row i holds the source files that test i runs.
    files_run: OnceCell<Rows>,
}

impl<'a> Matcher<'a> {
    /// A matcher for the tests of `suite`.
    pub fn new(suite: &'a Suite) -> Self {
        Self { suite, files_run: OnceCell::new() }
    }

    /// The tests whose whole id matches, ascending.
    pub fn by_id(&self, pattern: &str) -> Vec<TestIndex> {
        let pattern = WildMatch::new(pattern);
        let tests = (0..).zip(&self.suite.tests);
        tests.filter(|(_, test)| pattern.matches(&test.id)).map(|(index, _)| index).collect()
    }

    /// The tests that run or read a matching file, or a file in a matching folder; ascending.
    pub fn by_path(&self, pattern: &str) -> Vec<TestIndex> {
        let pattern = pattern.replace('\\', "/");
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/').replace("**/", "*");
        let (file, folder) = (WildMatch::new(&pattern), WildMatch::new(&format!("{pattern}/*")));
        let matches = |path: &str| file.matches(path) || folder.matches(path);
        let read = self.suite.reads.iter().filter(|readers| matches(&readers.path));
        let mut tests: Vec<TestIndex> = read.flat_map(|readers| &readers.tests).copied().collect();
        if let (Some(coverage), Some(source)) = (&self.suite.coverage, &self.suite.source) {
            let file_of =
                |unit: u32| source.functions[source.units[unit as usize].function as usize].file;
            let files_run =
                self.files_run.get_or_init(|| coverage.map_columns(|unit| Some(file_of(unit))));
            let is_match: Vec<bool> = source.files.iter().map(|path| matches(path)).collect();
            let running = (0..)
                .zip(files_run.iter())
                .filter(|(_, files)| files.iter().any(|&file| is_match[file as usize]));
            tests.extend(running.map(|(test, _)| test));
        }
        make_set(&mut tests);
        tests
    }
}

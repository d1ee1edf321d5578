//! Tells the tests' own code from the code under test.
//!
//! A store records both, so that an edited test is noticed. But every test alone covers its own
//! lines, so counting them would make each test look indispensable.

use rustc_hash::FxHashSet;

use crate::{Function, Source, Suite};

const TEST_FOLDERS: [&str; 3] = ["tests", "test", "__tests__"];

impl Suite {
    /// Whether a file is named or placed like tests and their helpers.
    pub fn looks_like_test_code(path: &str) -> bool {
        test_folder(path).is_some() || has_test_name(path) || path.ends_with("conftest.py")
    }

    /// For each function of `source`, whether it is the tests' own code.
    pub(crate) fn test_functions(&self, source: &Source) -> Vec<bool> {
        let defining: FxHashSet<&str> =
            self.tests.iter().filter_map(|test| test.file.as_deref()).collect();
        let folders: FxHashSet<&str> =
            defining.iter().filter_map(|path| test_folder(path)).collect();
        // Defining a test is not enough: a source file can hold doctests.
        let is_test_file = |path: &String| {
            test_folder(path).is_some_and(|folder| folders.contains(folder))
                || defining.contains(path.as_str()) && has_test_name(path)
        };
        let test_files: Vec<bool> = source.files.iter().map(is_test_file).collect();
        let is_test_code = |Function { file, name }: &Function| {
            let in_test_module =
                || name.rsplit("::").skip(1).any(|module| TEST_FOLDERS.contains(&module));
            test_files[*file as usize]
                || source.files[*file as usize].ends_with(".rs") && in_test_module()
        };
        source.functions.iter().map(is_test_code).collect()
    }
}

/// The path up to its innermost folder of tests.
fn test_folder(path: &str) -> Option<&str> {
    let mut folders = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
    folders
        .find(|folder| folder.rsplit('/').next().is_some_and(|name| TEST_FOLDERS.contains(&name)))
}

fn has_test_name(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split(['_', '.', '-']).any(|word| matches!(word, "test" | "tests" | "spec"))
}

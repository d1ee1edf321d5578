//! Ties the operational profile in a project's settings to its tests.

use std::cell::OnceCell;
use std::path::Path;
use std::slice;

use firstfail_core::{Operation, Profile, Rows, Suite, TestIndex, make_set};
use firstfail_formats::settings::{FILE_NAME, OperationSettings, Settings};

use crate::patterns::Patterns;

/// Gives `suite` the profile of the project at `root`, and returns warnings for the user.
pub fn apply(root: &Path, settings: &Settings, suite: &mut Suite) -> anyhow::Result<Vec<String>> {
    let mut operations = settings.read_operations(root)?;
    // Before the first run there is nothing that a pattern could match.
    if operations.is_empty() || suite.tests.is_empty() {
        return Ok(Vec::new());
    }
    let mut warnings = Vec::new();
    if let Some(file) = &settings.operations_file {
        let is_unlisted =
            |name: &&String| operations.iter().all(|operation| operation.name != **name);
        warnings.extend(settings.operations.keys().filter(is_unlisted).map(|name| {
            format!("operation `{name}` is not in {}, so it counts as unused", file.display())
        }));
    }
    let (finder, mut untied) = (Finder { suite, files_run: OnceCell::new() }, Vec::new());
    for operation in &mut operations {
        match settings.operations.get(&operation.name) {
            Some(ties) if !(ties.tests.is_empty() && ties.paths.is_empty()) => {
                warnings.extend(finder.tie(operation, ties));
            }
            _ => untied.push(format!("`{}`", operation.name)),
        }
    }
    if !untied.is_empty() {
        warnings.push(format!("no `tests` or `paths` are given for {}", untied.join(", ")));
    }
    suite.profile = Some(Profile { operations });
    Ok(warnings.into_iter().map(|warning| format!("{FILE_NAME}: {warning}")).collect())
}

struct Finder<'a> {
    suite: &'a Suite,
    /// Row i holds the source files that test i runs.
    files_run: OnceCell<Rows>,
}

impl Finder<'_> {
    /// Gives `operation` its tests, and describes each pattern that finds none.
    fn tie(&self, operation: &mut Operation, ties: &OperationSettings) -> Vec<String> {
        let no_user = match self.suite.coverage {
            Some(_) => "matches no file that a test runs or reads",
            None => "cannot match without coverage, which `firstfail record` takes",
        };
        let one = |text| Patterns::new(slice::from_ref(text));
        let by_id =
            ties.tests.iter().map(|text| (text, self.by_id(&one(text)), "matches no test id"));
        let by_path = ties.paths.iter().map(|text| (text, self.by_path(&one(text)), no_user));
        let mut warnings = Vec::new();
        for (pattern, tests, problem) in by_id.chain(by_path) {
            if tests.is_empty() {
                warnings.push(format!("`{pattern}` of operation `{}` {problem}", operation.name));
            }
            operation.tests.extend(tests);
        }
        make_set(&mut operation.tests);
        warnings
    }

    fn by_id(&self, pattern: &Patterns) -> Vec<TestIndex> {
        let tests = (0..).zip(&self.suite.tests);
        tests.filter(|(_, test)| pattern.matches(&test.id)).map(|(index, _)| index).collect()
    }

    fn by_path(&self, pattern: &Patterns) -> Vec<TestIndex> {
        let read = self.suite.reads.iter().filter(|readers| pattern.matches(&readers.path));
        let mut tests: Vec<TestIndex> = read.flat_map(|readers| &readers.tests).copied().collect();
        if let (Some(coverage), Some(source)) = (&self.suite.coverage, &self.suite.source) {
            let file_of = |unit: u32| {
                Some(source.functions[source.units[unit as usize].function as usize].file)
            };
            let files_run = self.files_run.get_or_init(|| coverage.map_units(file_of));
            let is_match: Vec<bool> =
                source.files.iter().map(|path| pattern.matches(path)).collect();
            let runs_one = |files: &[u32]| files.iter().any(|&file| is_match[file as usize]);
            tests.extend(
                (0..)
                    .zip(files_run.iter())
                    .filter(|(_, files)| runs_one(files))
                    .map(|(test, _)| test),
            );
        }
        tests
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The criticalities and warnings under `toml`, for tests that run `shop/cart.py`, run
    /// `shop/pay/card.py`, read `data/rates.csv`, and do none of these.
    fn tied(toml: &str) -> (Vec<f64>, Vec<String>) {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("tests.csv", "test\na.py::cart\na.py::pay[1]\nb.py::rates\nb.py::other\n"),
            ("units.csv", "unit,file,line\n1,shop/cart.py,1\n2,shop/pay/card.py,1\n"),
            ("coverage.txt", "1\n2\n\n\n"),
            ("reads.csv", "test,path\nb.py::rates,data/rates.csv\n"),
            ("usage.csv", "operation,count\nbuy,3\nbrowse,1\n"),
            (FILE_NAME, toml),
        ] {
            std::fs::write(root.path().join(name), text).unwrap();
        }
        let mut suite = firstfail_formats::suite_folder::read(root.path()).unwrap();
        let warnings = apply(root.path(), &Settings::read(root.path()).unwrap(), &mut suite);
        (suite.criticalities(), warnings.unwrap())
    }

    #[test]
    fn operations_find_their_tests_by_id_coverage_and_reads() {
        let toml = "operations.buy = { count = 3, tests = ['a.py::*'], paths = ['shop/pay'] }
                    operations.convert = { count = 1, paths = ['shop/pay/', 'data/*.csv'] }";
        assert_eq!(tied(toml), (vec![0.75, 1.0, 0.25, 0.0], Vec::new()));
    }

    #[test]
    fn whatever_matches_nothing_is_reported() {
        let toml = "operations-file = 'usage.csv'
                    operations.buy = { tests = ['c.py::*', 'a.py::cart'], paths = ['shp'] }
                    operations.sell = { tests = ['*'] }";
        let expected = [
            "operation `sell` is not in usage.csv, so it counts as unused",
            "`c.py::*` of operation `buy` matches no test id",
            "`shp` of operation `buy` matches no file that a test runs or reads",
            "no `tests` or `paths` are given for `browse`",
        ];
        let expected = expected.map(|warning| format!("firstfail.toml: {warning}"));
        assert_eq!(tied(toml), (vec![0.75, 0.0, 0.0, 0.0], expected.into()));
    }
}

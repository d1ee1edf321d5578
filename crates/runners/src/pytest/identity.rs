//! From the class names of pytest's JUnit report back to test ids.
//!
//! pytest writes `tests/test_cart.py::TestCart` as `tests.test_cart.TestCart`, relative to its
//! rootdir. Neither the rootdir nor the end of the path is in the report, so the project's files
//! have to tell.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

/// `--junit-prefix`, or a rootdir above the project, puts up to this many names before the path.
const LONGEST_PREFIX: usize = 3;

/// A project's files, by the dotted names that pytest would give them from any rootdir.
pub struct PythonModules {
    /// Each file with that name, and the length of the rootdir in its path.
    files: FxHashMap<String, Vec<(String, usize)>>,
}

/// What the classes of one report stand for.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct PytestClasses {
    /// By class name, the start of its tests' ids, for the classes whose files were found.
    pub found: FxHashMap<String, String>,
    /// The folder that the report's paths start from, with its final `/`; empty for the root.
    pub rootdir: String,
    /// Another folder that fits the report as well.
    pub rival: Option<String>,
}

/// A file that a class name may stand for.
struct Reading<'a> {
    rootdir: &'a str,
    path: &'a str,
    /// The rest of the name, such as `.TestCart`.
    classes: &'a str,
}

impl PythonModules {
    /// `paths` start at the project's root.
    pub fn new<'a>(paths: impl Iterator<Item = &'a str>) -> Self {
        let mut files = FxHashMap::<String, Vec<_>>::default();
        // Doctests and plugins collect other kinds of file, whose extension pytest keeps.
        for path in paths {
            let name = path.strip_suffix(".py").unwrap_or(path);
            for start in [0].into_iter().chain(name.match_indices('/').map(|(at, _)| at + 1)) {
                files
                    .entry(name[start..].replace('/', "."))
                    .or_default()
                    .push((path.to_owned(), start));
            }
        }
        Self { files }
    }

    /// Finds the files of a report's classes, each given with the name of one of its tests.
    ///
    /// The rootdir is the folder with the most of those files; then the one with the most for
    /// which `defines(path, function)` holds; then the deepest that holds the file `nearby`.
    pub fn resolve(
        &self,
        classes: &[(&str, &str)],
        nearby: &str,
        defines: impl Fn(&str, &str) -> bool,
    ) -> PytestClasses {
        let read_after = |skipped: usize| -> Vec<Vec<Reading>> {
            let rest =
                |class| str::splitn(class, skipped + 1, '.').nth(skipped).unwrap_or_default();
            classes.iter().map(|&(class, _)| self.readings(rest(class))).collect()
        };
        let mut attempts = (0..=LONGEST_PREFIX).map(read_after);
        let readings = attempts.find(|all| all.iter().any(|it| !it.is_empty())).unwrap_or_default();

        let mut votes = BTreeMap::<&str, (usize, usize)>::new();
        for (readings, &(_, test)) in readings.iter().zip(classes) {
            let function = test.split('[').next().unwrap_or_default();
            for reading in readings {
                let (files, definitions) = votes.entry(reading.rootdir).or_default();
                *files += 1;
                *definitions += usize::from(readings.len() > 1 && defines(reading.path, function));
            }
        }
        let nearness = |rootdir: &str| nearby.starts_with(rootdir).then_some(rootdir.len());
        let mut ranked: Vec<_> = votes
            .into_iter()
            .map(|(rootdir, votes)| ((votes, nearness(rootdir)), rootdir))
            .collect();
        ranked.sort_by_key(|&(fit, _)| std::cmp::Reverse(fit));
        let Some(&(best, rootdir)) = ranked.first() else { return PytestClasses::default() };

        let found = readings.iter().zip(classes).filter_map(|(readings, &(class, _))| {
            let reading = readings.iter().find(|reading| reading.rootdir == rootdir)?;
            Some((class.to_owned(), reading.path.to_owned() + &reading.classes.replace('.', "::")))
        });
        PytestClasses {
            found: found.collect(),
            rootdir: rootdir.to_owned(),
            rival: ranked.get(1).filter(|it| it.0 == best).map(|it| it.1.to_owned()),
        }
    }

    /// For each rootdir, the longest start of `class` that names a file.
    fn readings<'a>(&'a self, class: &'a str) -> Vec<Reading<'a>> {
        let mut readings: Vec<Reading> = Vec::new();
        for end in [class.len()].into_iter().chain(class.rmatch_indices('.').map(|(at, _)| at)) {
            for (path, start) in self.files.get(&class[..end]).into_iter().flatten() {
                let (rootdir, classes) = (&path[..*start], &class[end..]);
                // Only a Python file holds classes: a script named `tests` is no reading.
                if path.ends_with(".py") || classes.is_empty() && path.contains('.') {
                    readings.push(Reading { rootdir, path, classes });
                }
            }
        }
        readings.sort_by_key(|reading| reading.rootdir);
        readings.dedup_by_key(|reading| reading.rootdir);
        readings
    }
}

impl PytestClasses {
    /// The start of the ids of a class whose file is gone. By convention, modules are in lower
    /// case and classes are not.
    pub fn guess(&self, class: &str) -> String {
        let names: Vec<&str> = class.split('.').collect();
        let is_class = |name: &&&str| name.starts_with(char::is_uppercase);
        let classes = names[1..].iter().rev().take_while(is_class).count();
        let (path, classes) = names.split_at(names.len() - classes);
        let classes: String = classes.iter().flat_map(|class| ["::", class]).collect();
        format!("{}{}.py{classes}", self.rootdir, path.join("/"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    fn resolve(paths: &[&str], class: &str, nearby: &str, defining: &str) -> PytestClasses {
        let defines = |path: &str, function: &str| path == defining && function == "test_a";
        PythonModules::new(paths.iter().copied()).resolve(
            &[(class, "test_a[1.5]")],
            nearby,
            defines,
        )
    }

    #[test]
    fn the_files_tell_where_the_path_ends_and_where_it_starts() {
        for (path, class, expected) in [
            ("tests/test_x.py", "tests.test_x.Outer.Inner", "tests/test_x.py::Outer::Inner"),
            ("api/tests/test_x.py", "test_x", "api/tests/test_x.py"),
            ("v1.2/Test_X.py", "v1.2.Test_X.lower", "v1.2/Test_X.py::lower"),
            ("docs/use.rst", "docs.use.rst", "docs/use.rst"),
            ("tests/test_x.py", "prefix.tests.test_x", "tests/test_x.py"),
        ] {
            assert_eq!(resolve(&[path, "tests"], class, "", "").found[class], expected);
        }
    }

    #[test]
    fn like_packages_are_told_apart_by_their_functions_or_the_reports_place() {
        let paths = ["a/tests/test_x.py", "b/tests/test_x.py"];
        assert_eq!(resolve(&paths, "tests.test_x", "a/out.xml", paths[1]).rootdir, "b/");
        assert_eq!(resolve(&paths, "tests.test_x", "b/out.xml", "").rootdir, "b/");
        assert_eq!(resolve(&paths, "tests.test_x", "out.xml", "").rival.as_deref(), Some("b/"));
    }

    #[test]
    fn a_deleted_file_is_named_by_convention() {
        let classes = PytestClasses { rootdir: "api/".into(), ..PytestClasses::default() };
        assert_eq!(classes.guess("tests.test_x.TestX"), "api/tests/test_x.py::TestX");
    }

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn any_class_gets_an_id_that_pytest_would_report_by_that_name(
            class in fuzz::text("prefix.tests.test_größe.Outer.Inner"),
            path in fuzz::text("api/tests/test_größe.py"),
        ) {
            let classes = resolve(&[&path, "v1.2/tests/test_größe.py"], &class, "", "");
            let id = classes.found.get(&class).cloned().unwrap_or_else(|| classes.guess(&class));
            let plain = |text: &str| text.replace(".py", "").replace(['/', '.', ':'], "");
            prop_assert!(plain(&class).ends_with(&plain(&id[classes.rootdir.len()..])));
        }
    }
}

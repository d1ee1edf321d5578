//! How `import` matches a report's names to tests, and its paths to files.
//!
//! An input is lines. Those above the first empty one are the project's ids and files, and the rest
//! are the report's names and paths.

#![no_main]

#[path = "../../crates/driver/src/import/coverage/locate.rs"]
mod locate;
#[path = "../../crates/driver/src/import/coverage/spelling.rs"]
mod spelling;

use std::collections::BTreeSet;

use firstfail_formats::coverage::{Section, SourceCoverage, paths};

use self::locate::{Location, Locator};
use self::spelling::{Found, Spellings};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((known, given)) = input.split_once("\n\n") else { return };
    let ids = Vec::from_iter(BTreeSet::from_iter(known.lines().map(String::from)));
    let spellings = Spellings::new(&ids);
    for (test, id) in ids.iter().enumerate() {
        assert!(spellings.has(id) && spellings.find(id) == Some(Found::Tests(&[test])));
    }
    for name in given.lines() {
        assert_ne!(spellings.find(name), Some(Found::Tests(&[])));
    }

    let is_plain = |path: &&str| {
        !path.is_empty()
            && !paths::is_absolute(path)
            && !path.starts_with("..")
            && paths::join("", path) == *path
    };
    let files: Vec<&str> = ids.iter().map(String::as_str).filter(is_plain).collect();
    let mut locator = Locator::new("no such folder".as_ref(), files.iter().copied());
    let mut locate = |paths: &[&str], near: &str| {
        let file = |&path: &&str| SourceCoverage { path: path.into(), ..SourceCoverage::default() };
        let (files, bases) = (paths.iter().map(file).collect(), vec![near.to_owned()]);
        locator.locate(&Section { test: None, files, bases }, near)
    };
    // A report with the project's own paths needs no guess.
    assert!(locate(&files, "").into_iter().eq(files.iter().copied().map(Location::File)));
    let given: Vec<&str> = given.lines().collect();
    for (location, path) in locate(&given, given.first().unwrap_or(&"")).into_iter().zip(&given) {
        if let Location::File(file) = location {
            assert_eq!(file.rsplit('/').next(), paths::join("", path).rsplit('/').next());
        }
    }
});

//! Suite folders, history folders and orders: a folder is refused, or its export reads back the same.
//!
//! An input holds several files. Each starts with `@`, its name and a line end.

#![no_main]

use std::fs;

use firstfail_formats::order_file::OrderReader;
use firstfail_formats::suite_folder;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    // Without tests.csv, it is a history folder.
    if !input.starts_with(b"@history") {
        fs::write(folder.join("tests.csv"), "test\nA\nB\n").unwrap();
    }
    for file in input.split(|&byte| byte == b'@') {
        let Some(end) = file.iter().position(|&byte| byte == b'\n') else { continue };
        let name = String::from_utf8_lossy(&file[..end]).replace('/', "");
        // A name that the system refuses is a file fewer.
        fs::write(folder.join(name), &file[end + 1..]).ok();
    }
    let Ok(suite) = suite_folder::read(folder) else { return };
    for name in ["order.txt", "order.csv"] {
        let order = OrderReader::new(&suite.tests).read(&folder.join(name)).unwrap_or_default();
        assert!(order.len() <= suite.tests.len());
    }
    let export = tempfile::tempdir().unwrap();
    suite_folder::write(&suite, export.path()).unwrap();
    let again = suite_folder::read(export.path()).unwrap();
    assert_eq!((again.tests, again.faults), (suite.tests, suite.faults));
    assert_eq!((again.history, again.profile), (suite.history, suite.profile));
    assert_eq!((again.changes, again.reads), (suite.changes, suite.reads));
    assert_eq!(again.source, suite.source);
    let sizes = |coverage: Option<firstfail_core::Coverage>| {
        coverage.map(|it| Vec::from_iter(it.rows().iter().map(<[_]>::len)))
    };
    assert_eq!(sizes(again.coverage), sizes(suite.coverage));
});

//! JUnit XML: a report is refused, or has each test once, with a usable time.

#![no_main]

use std::collections::HashSet;

use firstfail_formats::junit::{self, Case};

libfuzzer_sys::fuzz_target!(|report: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, report).unwrap();
    let Ok(Some(mut report)) = junit::read(file.path(), Case::id) else { return };
    let mut ids = HashSet::new();
    for (id, result) in report.results.drain() {
        assert!(!id.is_empty() && ids.insert(id));
        assert!(result.seconds().is_none_or(|seconds| seconds.is_finite() && seconds >= 0.0));
    }
});

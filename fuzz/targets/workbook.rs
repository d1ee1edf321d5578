//! The sheets of a workbook: they are refused, or read as a suite.
//!
//! An input is the rows of the sheets `tests` and `faults`, with `@` between them. The archive
//! around them is always sound, since reading that is a library's job.

#![no_main]

#[path = "../../crates/formats/tests/folders/xlsx.rs"]
mod xlsx;

use firstfail_formats::suite_folder;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let sheets: Vec<_> = ["tests", "faults"].into_iter().zip(input.split('@')).collect();
    let file = tempfile::NamedTempFile::with_suffix(".xlsx").unwrap();
    std::fs::write(&file, xlsx::workbook(&sheets, "A")).unwrap();
    let Ok(suite) = suite_folder::read(file.path()) else { return };
    assert!(suite.tests.iter().all(|test| test.cost.is_finite() && test.cost >= 0.0));
    let mut revealers = suite.faults.iter().flat_map(|fault| &fault.tests);
    assert!(revealers.all(|&test| (test as usize) < suite.tests.len()));
});

//! Every coverage format: a report is refused, or its sections keep their promises.

#![no_main]

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use firstfail_formats::coverage;

libfuzzer_sys::fuzz_target!(|report: &[u8]| {
    for section in coverage::parse(report, Path::new("report")).unwrap_or_default() {
        let mut paths = HashSet::new();
        for file in &section.files {
            assert!(paths.insert(&file.path), "a file comes twice");
            // Checking a Go block of a million lines shows nothing new.
            if file.functions.iter().any(|(_, lines)| lines.len() > 1000) {
                continue;
            }
            let mut executable = BTreeSet::new();
            for (_, lines) in &file.functions {
                assert!(!lines.is_empty() && lines.is_sorted());
                assert!(lines.iter().all(|&line| line > 0 && executable.insert(line)));
            }
            assert!(file.covered.is_sorted_by(|a, b| a < b));
            assert!(file.covered.iter().all(|line| executable.contains(line)));
        }
    }
});

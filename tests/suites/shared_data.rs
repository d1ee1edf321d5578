//! Published results on real suites. The data is not in the repository; it is looked for in
//! `../shared/data`.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use firstfail_core::Technique;
use firstfail_core::metrics::Timeline;
use firstfail_formats::suite_folder;

use crate::harness::{Folder, assert_six_places};

fn data(name: &str) -> Option<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    if !root.exists() {
        let test = std::thread::current().name().unwrap_or(name).to_owned();
        // The harness hides `eprintln!` of passing tests.
        writeln!(std::io::stderr(), "skipped {test}: there is no ../shared").unwrap();
    }
    root.exists().then(|| root.join("data").join(name))
}

fn rows(path: &Path) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

#[test]
fn every_suite_folder_loads() {
    let Some(data) = data("") else { return };
    for group in ["examples", "raise", "sir", "defects4j", "regressions"] {
        let entries = data.join(group).read_dir().unwrap().map(|entry| entry.unwrap().path());
        let folders: Vec<PathBuf> = entries.filter(|path| path.is_dir()).collect();
        assert!(folders.len() >= 5, "{group}");
        for folder in folders {
            assert_eq!(
                suite_folder::read(&folder).unwrap().tests.len(),
                rows(&folder.join("tests.csv")).len()
            );
        }
    }
}

#[test]
fn acov_stat_gives_the_published_ce_and_best_ce_is_never_below_it() {
    let Some(raise) = data("raise") else { return };
    let subjects = rows(&raise.join("published.csv"));
    assert_eq!(subjects.len(), 8);
    for subject in subjects {
        let folder = Folder::at(&raise.join(&subject["subject"]));
        let ce = |technique| folder.score(&folder.order(technique))["ce"].clone();
        let (greedy, best) = (ce("--technique acov-stat"), ce("--technique best-ce"));
        assert_six_places(&greedy, subject["ce_additional_greedy"].parse().unwrap());
        assert!(best.as_f64() >= greedy.as_f64(), "{subject:?}");
        if subject["subject"] == "tm" {
            assert_six_places(&best, 0.971771);
        }
    }
}

#[test]
fn techniques_reach_the_first_failure_of_real_regressions_when_expected() {
    let Some(regressions) = data("regressions") else { return };
    let mut cases = rows(&regressions.join("cases.csv"));
    cases.retain(|case| case["bundled_with"].is_empty());
    assert_eq!(cases.len(), 125);
    for cases in cases.chunk_by(|a, b| a["project"] == b["project"]) {
        let suite = suite_folder::read(&regressions.join(&cases[0]["project"])).unwrap();
        let total: f64 = suite.costs().iter().sum();
        for name in ["native", "fastest", "acov-func", "fi-acov-stat-bdiff", "oracle"] {
            let technique: Technique = name.parse().unwrap();
            let mut order = Vec::new();
            for case in cases {
                let change = suite.change(Some(&case["change"])).unwrap();
                if order.is_empty()
                    || technique.is_version_specific()
                    || technique == Technique::Oracle
                {
                    order = technique.order(&suite, change, 0).unwrap().tests;
                }
                let faults = suite.revealed_faults(change, None).unwrap();
                let wait =
                    Timeline::complete(&suite, &order).unwrap().fault_scores(&faults).ttf.unwrap();
                let expected: f64 = case[name].parse().unwrap();
                assert!((wait / total - expected).abs() < 1e-6, "{name} {} {case:?}", wait / total);
            }
        }
    }
}

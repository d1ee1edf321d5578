//! `study`, `report` and the HTML pages. The checks are in Python, beside SciPy, statsmodels and
//! Playwright, which they need.

#[path = "../conformance/kits/python.rs"]
#[expect(dead_code, reason = "the runners' environments are not needed here")]
mod python;
#[path = "../conformance/kits/skip.rs"]
mod skip;

use std::path::Path;
use std::process::Command;

use self::skip::skip;

fn pytest(file: &str) {
    let requirements = include_str!("requirements.txt");
    let Some(programs) = python::install(&["3.15"], "study", requirements) else {
        return;
    };
    let output = Command::new(programs.join("python"))
        .args(["-m", "pytest", "-q", "-p", "no:cacheprovider", file])
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/study"))
        .env("FIRSTFAIL", env!("CARGO_BIN_EXE_firstfail"))
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{said}");
}

#[test]
fn a_study_measures_what_the_thesis_did() {
    pytest("test_study.py");
}

#[test]
fn its_statistics_agree_with_scipy_and_statsmodels() {
    pytest("test_statistics.py");
}

#[test]
fn a_report_tells_what_the_last_run_did() {
    pytest("test_report.py");
}

#[test]
fn pages_work_in_chromium() {
    if Command::new("chromium").arg("--version").output().is_err() {
        return skip("chromium on PATH");
    }
    pytest("test_pages.py");
}

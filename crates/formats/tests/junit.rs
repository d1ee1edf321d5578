//! JUnit XML in its dialects.

use std::fs;
use std::io::Write;
use std::path::Path;

use firstfail_core::history::Status::{self, Fail, Flaky, Pass, Skip};
use firstfail_formats::FileError;
use firstfail_formats::junit::{self, Case, Report};

fn try_read(xml: impl AsRef<[u8]>) -> Result<Option<Report>, FileError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.xml");
    fs::write(&path, xml).unwrap();
    junit::read(&path, Case::id)
}

fn read(xml: impl AsRef<[u8]>) -> Report {
    try_read(xml).unwrap().unwrap()
}

fn verdicts(report: &Report) -> Vec<(&str, Status)> {
    report.results.clone().drain().map(|(id, result)| (&*id.leak(), result.status)).collect()
}

fn times(report: &Report) -> Vec<Option<f64>> {
    report.results.values().map(|result| result.seconds()).collect()
}

#[test]
fn children_and_attributes_give_the_verdict_whatever_the_declared_counts() {
    let report = read(
        r#"<testsuite name="s" tests="1" failures="0"><testsuite name="inner">
        <testcase name="a"/><testcase name="b"><skipped/><error/></testcase></testsuite>
        <testcase classname="C" name="c"><flakyFailure/></testcase>
        <testcase classname="C" name="d"><failure/><rerunFailure/></testcase>
        <testcase classname="C" name="e" status="notrun"/>
        <testcase classname="C" name="f" status="failed"/></testsuite>"#,
    );
    let expected = [
        ("inner::a", Pass),
        ("inner::b", Fail),
        ("C::c", Flaky),
        ("C::d", Fail),
        ("C::e", Skip),
        ("C::f", Fail),
    ];
    assert_eq!(verdicts(&report), expected);
}

#[test]
fn a_repeated_id_is_a_retry_or_another_test_by_producer() {
    let twice = |suite: &str| {
        read(format!(
            r#"<testsuite name="{suite}"><testcase classname="C" name="t" time="1"/>
            <testcase classname="C" name="t" time="2"><failure/></testcase></testsuite>"#
        ))
    };
    assert_eq!(verdicts(&twice("Gradle")), [("C::t", Flaky)]);
    assert_eq!(times(&twice("Gradle")), [Some(2.0)]);
    assert_eq!(verdicts(&twice("pytest")), [("C::t", Fail)]);
    assert_eq!(verdicts(&twice("a.js")), [("a.js::C::t", Pass), ("a.js::C::t #2", Fail)]);
}

#[test]
fn a_pytest_case_that_passes_on_a_rerun_is_flaky() {
    let attempt = r#"<testcase classname="m" name="t"/>"#;
    let report = read(format!(r#"<testsuite name="pytest">{attempt}{attempt}</testsuite>"#));
    assert_eq!(verdicts(&report), [("m::t", Flaky)]);
}

#[test]
fn namesakes_in_different_files_stay_two_tests() {
    let report = read(
        r#"<testsuite><testcase classname="T" name="t" file="x/one.py"/>
        <testcase classname="T" name="t" file="/home/ci/two.py"/></testsuite>"#,
    );
    assert_eq!(verdicts(&report), [("x/one.py::T::t", Pass), ("two.py::T::t", Pass)]);
}

#[test]
fn build_and_set_up_steps_are_not_tests() {
    let report = read(
        r#"<testsuite name="s">
        <testcase classname="" name="tests.test_a"><error message="collection failure"/></testcase>
        <testcase classname="pkg" name="[build failed]"><error/></testcase>
        <testcase classname="@setup-script:db" name="db"/>
        <testcase classname="pkg" name="Failure"><failure/></testcase></testsuite>"#,
    );
    assert_eq!((verdicts(&report), report.pseudo_tests), (vec![("pkg::Failure", Fail)], 3));
}

#[test]
fn other_times_in_the_report_decide_what_a_comma_means() {
    let beside = |other: &str| {
        let report = read(format!(
            r#"<testsuite><testcase name="a" time="1,024"/><testcase name="b" time="{other}"/></testsuite>"#
        ));
        (times(&report)[0], report.ambiguous_times)
    };
    assert_eq!(beside("0.5"), (Some(1024.0), 0));
    assert_eq!(beside("0,5"), (Some(1.024), 0));
    assert_eq!(beside("5"), (Some(1.024), 1));
}

#[test]
fn markup_inside_captured_output_is_passed_over_at_any_offset() {
    for padding in 8080..8200 {
        let report = read(format!(
            "<testsuite><testcase name=\"a\"><system-out><![CDATA[<failure/>]>{}]]]></system-out>\
             </testcase><testcase name=\"b\"/></testsuite>",
            "x".repeat(padding)
        ));
        assert_eq!(verdicts(&report), [("a", Pass), ("b", Pass)], "{padding}");
    }
}

#[test]
fn names_survive_entities_and_declared_encodings() {
    let xml = "<testsuite><testcase name=\"caf\u{e9} &lt;&#49;&gt;\"/></testsuite>";
    let utf16: Vec<u8> =
        format!("\u{feff}{xml}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let declared = format!("<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>{xml}");
    let latin1: Vec<u8> = declared.chars().map(|letter| letter as u8).collect();
    for bytes in [xml.as_bytes(), &utf16, &latin1] {
        assert_eq!(verdicts(&read(bytes)), [("caf\u{e9} <1>", Pass)]);
    }
}

#[test]
fn a_broken_report_is_refused_at_its_line() {
    let cut = try_read("<testsuite>\n<testcase name=\"a\">\n<failure>one\ntwo").unwrap_err();
    assert_eq!((cut.line, cut.message.contains("cut off")), (Some(4), true));
    let crossed = try_read("<testsuite>\n<testcase name=\"a\">\n</testsuite>").unwrap_err();
    assert_eq!(crossed.line, Some(3));
    assert!(try_read("<testsuite>".repeat(1001)).unwrap_err().message.contains("limit of 1000"));
    assert!(try_read("").unwrap_err().message.contains("no XML element"));
    assert_eq!(try_read("<coverage><testcase name=\"a\"/></coverage>"), Ok(None));
}

/// Tests, failed, flaky and skipped, counted from the files whose raw counts mislead.
const NOT_AS_RAW: [(&str, [usize; 4]); 13] = [
    ("no-attributes.xml", [0, 0, 0, 0]),
    ("disabled.xml", [31, 20, 0, 5]),
    ("TEST-org.acme.FlakyTest.xml", [2, 0, 1, 0]),
    ("TEST-org.apache.pulsar.AddMissingPatchVersionTest.xml", [1, 1, 0, 0]),
    ("jest-test-results.xml", [0, 0, 0, 0]),
    ("013-report.xml", [2, 0, 0, 0]),
    ("014-report.xml", [0, 0, 0, 0]),
    ("flaky_success_first.xml", [1, 0, 1, 0]),
    ("testFailedDisabled.xml", [1, 0, 0, 1]),
    ("marathon_junit_report.xml", [1, 0, 1, 0]),
    ("surefire-report.xml", [1, 0, 1, 0]),
    ("fixture-project-junit.xml", [3, 1, 1, 0]),
    ("setup-script-junit.xml", [0, 0, 0, 0]),
];

#[test]
fn reports_of_real_producers_agree_with_independent_counts() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/junit");
    let Ok(mut expected) = csv::Reader::from_path(folder.join("expected.csv")) else {
        // Not `eprintln!`, whose output the harness hides when a test passes.
        let test = "reports_of_real_producers_agree_with_independent_counts";
        writeln!(std::io::stderr(), "skipped {test}: there is no ../shared").ok();
        return;
    };
    for row in expected.records().map(Result::unwrap) {
        let report = junit::read(&folder.join(&row[0]), Case::id).unwrap().unwrap();
        let raw = |column: usize| row[column].parse::<usize>().unwrap();
        let count =
            |status| report.results.values().filter(|result| result.status == status).count();
        let counts = [report.results.len(), count(Fail), count(Flaky), count(Skip)];
        let name = row[0].rsplit('/').next().unwrap();
        if let Some((_, expected)) = NOT_AS_RAW.iter().find(|(file, _)| *file == name) {
            assert_eq!(counts, *expected, "{name}");
        } else if name == "stress-test-junit.xml" {
            assert_eq!(counts, [raw(1) / 2, 0, 0, 0], "each test ran twice");
        } else {
            assert_eq!(counts, [raw(1), raw(2) + raw(3), 0, raw(4)], "{name}");
            let seconds: f64 = times(&report).into_iter().flatten().sum();
            assert!((seconds - row[5].parse::<f64>().unwrap()).abs() < 1e-6, "{name}");
        }
    }
}

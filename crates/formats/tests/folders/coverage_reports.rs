//! Coverage reports.

use std::io::Write;
use std::path::Path;

use firstfail_formats::coverage::{self, Section};
use flate2::write::GzEncoder;

fn parse(report: impl AsRef<[u8]>) -> Vec<Section> {
    coverage::parse(report.as_ref(), Path::new("report")).unwrap()
}

/// `test path function[lines]… ran[lines]`, for each file of each section.
fn outline(report: impl AsRef<[u8]>) -> Vec<String> {
    let mut rows = Vec::new();
    for Section { test, files, .. } in parse(report) {
        for file in files {
            let functions = file.functions.iter().map(|(name, lines)| format!("{name}{lines:?} "));
            let (test, functions) = (test.as_deref().unwrap_or("-"), String::from_iter(functions));
            rows.push(format!("{test} {} {functions}ran{:?}", file.path, file.covered));
        }
    }
    rows
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

const LCOV: &str = "TN:one\nSF:a.c\nFN:3,5,max<int, int>\nFN:8,ease(0.5, 1)\nFNDA:1,x\n\
    DA:1,1\nDA:4,0,c2hh+/\nDA:4,2\nDA:6,-1\nDA:9,1e+20\nBRDA:4,0,0,-\nend_of_record\n\
    # a comment\nTN:two\nSF:a.c\nFNL:0,3,5\nFNA:0,1,f(a, b)\nFNA:0,0,alias\nDA:4,1\nend_of_record\n\
    TN:one\nSF:b.c\nDA:0,1\nDA:2,0\nend_of_record";
const GO: &str =
    "mode: set\nm/a b.go:3.9,4.8 1 1\nm/a b.go:4.8,6.3 1 0\nmode: set\nC:/b.go:1.1,1.5 1 0";
const COBERTURA: &str = r#"<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "absent.dtd">
    <coverage><sources><source> C:\R&amp;D </source></sources><packages><package><classes>
    <class filename="x\a.cs"><methods><method name="Pay"><lines><line number="4" hits="0"/>
    <line number="6" hits="1"/></lines></method></methods><lines><line number="1" hits="1"/></lines></class>
    <class filename="x\a.cs"><lines><line number="4" hits="3"/><line number="9" hits="0"/></lines></class>
    </classes></package></packages></coverage>"#;
const JACOCO: &str = r#"<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">
    <report><group><package name="p/q"><class name="p/q/A" sourcefilename="A.java">
    <method name="&lt;init&gt;" line="2"><counter type="LINE" missed="0" covered="2"/></method>
    <method name="pay" line="4"><counter type="LINE" missed="1" covered="1"/></method>
    <method name="lambda$pay$0" line="5"><counter type="LINE" missed="1" covered="0"/></method>
    <counter type="LINE" missed="2" covered="3"/></class><sourcefile name="A.java">
    <line nr="2" mi="0" ci="3"/><line nr="4" mi="2" ci="1"/><line nr="5" mi="2" ci="0"/>
    <line nr="6" mi="1" ci="0"/><line nr="9" mi="0" ci="1"/></sourcefile></package></group></report>"#;
const ISTANBUL: &str = r#"{"/a.js": {"path": "/a.js", "statementMap": {
    "0": {"start": {"line": 1, "column": 10}, "end": {"line": 3, "column": null}},
    "1": {"start": {"line": 2, "column": 2}, "end": {"line": 2, "column": 9}},
    "2": {"start": {"line": 4, "column": 15}, "end": {"line": 4, "column": 24}}}, "fnMap": {
    "0": {"name": "f", "loc": {"start": {"line": 1, "column": 16}, "end": {"line": 3, "column": 1}}},
    "1": {"name": "g", "loc": {"start": {"line": 4, "column": 13}, "end": {"line": 4, "column": 26}}}},
    "s": {"0": 1, "1": 0, "2": 7}}}"#;
const GCOV: &str = r#"{"gcc_version": "12", "files": [{"file": "../src/a.h", "lines": [
    {"line_number": 2, "count": 0, "branches": []}, {"line_number": 7, "count": 0}], "functions": [
    {"name": "_Z1fi", "demangled_name": "f(int)", "start_line": 1, "end_line": 3}]}],
    "current_working_directory": "/p/build"}
    {"format_version": "2", "current_working_directory": "/elsewhere", "files": [
    {"file": "/p/src/a.h", "lines": [{"line_number": 2, "count": 18446744073709551615}]}]}"#;
const SAMPLES: [&str; 6] = [LCOV, GO, COBERTURA, JACOCO, ISTANBUL, GCOV];

#[test]
fn lcov_has_a_section_for_each_test_name() {
    let expected = [
        "one a.c [1, 6] max<int, int>[4] ease(0.5, 1)[9] ran[1, 4, 9]",
        "one b.c [2] ran[]",
        "two a.c f(a, b)[4] ran[4]",
    ];
    assert_eq!(outline(LCOV), expected);
    assert_eq!(outline([LCOV, LCOV].concat()), expected);
    assert_eq!(outline("TN:\nSF:a\nDA:1,1\nend_of_record\n"), ["- a [1] ran[1]"]);
}

#[test]
fn a_go_line_ran_if_any_block_on_it_did() {
    assert_eq!(outline(GO), ["- C:/b.go [1] ran[]", "- m/a b.go [3, 4, 5, 6] ran[3, 4]"]);
}

#[test]
fn cobertura_joins_a_files_classes_and_its_only_source() {
    assert_eq!(outline(COBERTURA), ["- C:/R&D/x/a.cs [1, 9] Pay[4, 6] ran[1, 4, 6]"]);
    let two = parse(COBERTURA.replace("</sources>", "<source/><source>/b</source></sources>"));
    assert_eq!(two[0].bases, [r"C:\R&D", "/b"]);
    assert_eq!(two[0].files[0].path, "x/a.cs");
}

#[test]
fn a_jacoco_constructor_keeps_its_lines_on_both_sides_of_a_method() {
    assert_eq!(outline(JACOCO), ["- p/q/A.java A.<init>[2, 9] A.pay[4, 5, 6] ran[2, 4, 9]"]);
}

#[test]
fn istanbuls_line_that_only_declares_a_function_is_not_its_own() {
    assert_eq!(outline(ISTANBUL), ["- /a.js [1] f[2] g[4] ran[1, 4]"]);
}

#[test]
fn gcovs_documents_are_joined_by_file() {
    assert_eq!(outline(GCOV), ["- /p/src/a.h f(int)[2] [7] ran[2]"]);
}

#[test]
fn every_format_reads_the_same_however_it_is_saved() {
    for sample in SAMPLES {
        let marked = format!("\u{feff}{sample}");
        let (front, back) = sample.as_bytes().split_at(20);
        for saved in [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.into_bytes(),
            sample.replace('\n', "\r\n").into_bytes(),
            sample.replace('\n', "\r").into_bytes(),
            [gzip(front), gzip(back)].concat(),
        ] {
            assert_eq!(parse(saved), parse(sample));
        }
    }
}

#[test]
fn a_broken_report_is_refused_with_its_line() {
    for (report, expected) in [
        ("SF:a\nDA:1,1\n", "report: `a` has no end_of_record"),
        ("TN:\nDA:1,1\n", "report:2: `DA:` stands before any `SF:`"),
        ("SF:a\nDA:1,many\n", "report:2: `many` is not a count"),
        ("mode: set\na.go:1.1,2.2 1\n", "report:2: `a.go:1.1,2.2 1` is not of the form"),
        (&COBERTURA.replace(r#"number="9""#, ""), "report:5: `` is not a line number"),
        (&JACOCO.replace("</report>", ""), "report:8: the file ends inside an element"),
        (&GCOV[..GCOV.len() - 1], "report:6: the file ends inside a value"),
        (&ISTANBUL.replace(r#""s""#, r#""t""#), "report:7: this is not istanbul JSON"),
        (r#"<coverage generated="1"><project/></coverage>"#, "report: this is not a coverage"),
        (r#"{"name": "a package"}"#, "report: this is not a coverage"),
    ] {
        let error = coverage::parse(report.as_bytes(), Path::new("report")).unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
    }
}

#[test]
fn a_long_xml_declaration_with_a_closing_bracket_in_it_is_read() {
    let declaration = format!(r#"<?xml a=">" encoding="latin1"{}?>"#, " ".repeat(3000));
    assert_eq!(parse(declaration + JACOCO), parse(JACOCO));
}

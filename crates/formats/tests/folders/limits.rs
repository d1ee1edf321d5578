//! Input past each limit of `docs/limits.md` is refused in far less memory than reading it takes.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use firstfail_formats::settings::Settings;
use firstfail_formats::{FileError, coverage, junit, suite_folder};

use crate::coverage_reports::gzip;
use crate::xlsx::workbook;
use crate::{assert_mentions, folder};

const CAPPED: &str = "FIRSTFAIL_TEST_IS_CAPPED";

/// Runs the calling test again in a process that may use 400 MB, and there calls `check`.
fn capped(check: impl FnOnce()) {
    if std::env::var_os(CAPPED).is_some() {
        return check();
    }
    let output = Command::new("sh")
        .args(["-c", r#"ulimit -d 400000 && exec "$0" --exact "$1""#])
        .arg(std::env::current_exe().unwrap())
        .arg(std::thread::current().name().unwrap())
        .env(CAPPED, "1")
        .output()
        .unwrap();
    let said = [output.stdout, output.stderr].concat();
    assert_mentions(String::from_utf8_lossy(&said), "ok. 1 passed");
}

type Reader = fn(&Path) -> Result<(), FileError>;
const SUITE: Reader = |file| suite_folder::read(file.parent().unwrap()).map(drop);
const SETTINGS: Reader = |file| Settings::read(file.parent().unwrap()).map(drop);
const JUNIT: Reader = |file| junit::read(file, junit::Case::id).map(drop);
const COVERAGE: Reader = |file| coverage::read(file).map(drop);

#[track_caller]
fn refuses(read: Reader, name: &str, bytes: impl AsRef<[u8]>, expected: &str) {
    let folder = folder(&[(name, bytes)]);
    assert_mentions(read(&folder.path().join(name)).unwrap_err(), expected);
}

#[test]
fn a_file_of_four_gigabytes_without_a_line_end_is_refused() {
    capped(|| {
        for (read, name, start, expected) in [
            (SUITE, "coverage.txt", "", "coverage.txt:1: the line is longer than the limit"),
            (SUITE, "tests.csv", "", "tests.csv:1: the line is longer than the limit"),
            (SETTINGS, "firstfail.toml", "", "firstfail.toml:1: the line is longer than the limit"),
            (JUNIT, "a.xml", "<testsuite>\n<a b='", "a.xml:2: a tag or comment is longer than"),
            (COVERAGE, "a.info", "SF:", "a.info: the report is larger than the limit of 1 GiB"),
        ] {
            let folder = folder(&[("tests.csv", "test\nA\n"), (name, start)]);
            let path = folder.path().join(name);
            File::options().append(true).open(&path).unwrap().set_len(4 << 30).unwrap();
            assert_mentions(read(&path).unwrap_err(), expected);
        }
    });
}

#[test]
fn deep_nesting_is_refused_without_using_up_the_stack() {
    capped(|| {
        let deep = |start: &str, level: &str| start.to_owned() + &level.repeat(200_000);
        for (read, root) in
            [(JUNIT, "<testsuite>"), (COVERAGE, "<coverage>"), (COVERAGE, "<report>")]
        {
            refuses(read, "a.xml", deep(root, "<a>"), "nest deeper than the limit of 1000");
        }
        refuses(COVERAGE, "a.json", deep(r#"{"gcc_version":"#, "["), "cut off");
        refuses(COVERAGE, "a.json", deep(r#"{"a":{"statementMap":"#, "["), "not istanbul JSON");
        refuses(SETTINGS, "firstfail.toml", deep("always = ", "["), "recurs");
    });
}

#[test]
fn a_gzip_bomb_is_refused() {
    capped(|| refuses(COVERAGE, "a.gz", gzip(&[b' '; 1 << 20]).repeat(450), "200 times its size"));
}

#[test]
fn a_workbook_is_refused_by_what_it_unpacks_to_whatever_it_claims() {
    capped(|| {
        let book = workbook(&[("tests", &" ".repeat(100_000))], "");
        // The first part's size, in the archive's directory.
        let at = memchr::memmem::find(&book, b"PK\x01\x02").unwrap() + 24;
        for (claim, expected) in [(1_u32 << 30, "limit of 512 MiB"), (9, "cannot be read as a")] {
            let mut book = book.clone();
            book[at..at + 4].copy_from_slice(&claim.to_le_bytes());
            refuses(SUITE, "tests.xlsx", book, expected);
        }
    });
}

#[test]
fn a_small_file_that_multiplies_as_it_is_read_is_refused() {
    capped(|| {
        let shared = r#"<row><c t="s"><v>0</v></c></row>"#.repeat(10_000);
        let shared = workbook(&[("tests", &shared)], &"a".repeat(100_000));
        refuses(SUITE, "tests.xlsx", shared, "limit of 128 MiB");
        let far = (1..20_000).map(|row| format!(r#"<row><c r="XFD{row}"><v>1</v></c></row>"#));
        let far = workbook(&[("tests", &String::from_iter(far))], "");
        refuses(SUITE, "tests.xlsx", far, "limit of 128 MiB");

        refuses(COVERAGE, "a.out", "mode: set\na.go:1.1,4000000000.1 1 1", "20 million lines");
        let (long, longer) = ("a".repeat(4000), "a".repeat(5000));
        for report in [
            format!("<report><package name='{longer}'>"),
            format!("<report><class name='{longer}'>"),
            format!("<coverage><source>{longer}</source>"),
            format!(r#"{{"current_working_directory":"{longer}","files":[]}}"#),
        ] {
            refuses(COVERAGE, "a", report, "limit of 4,096 bytes");
        }
        refuses(JUNIT, "a.xml", format!("<testsuite name='{longer}'>"), "limit of 4,096 bytes");
        let cases = format!("<testsuite name='{long}'>{}", "<testcase name='a'/>".repeat(200_000));
        refuses(JUNIT, "a.xml", cases, "limit of 256 MiB");
    });
}

#[test]
fn entities_are_never_expanded() {
    let entities = r#"<!DOCTYPE r [<!ENTITY a "aa"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "c">]>"#;
    for entity in ["&b;", "&c;"] {
        refuses(JUNIT, "a.xml", format!("{entities}<testsuite name='{entity}'/>"), "is not XML");
        let report = format!("{entities}<coverage><source>{entity}</source></coverage>");
        refuses(COVERAGE, "a.xml", report, "is not XML");
    }
}

//! A small project whose every line is known.

use firstfail_core::history::{Outcome, Run, Status};
use firstfail_core::{
    Change, ChangedLine, Edit, Function, LineKind, Ranked, Source, Suite, Technique, Test, Unit,
};

/// File, function and lines.
const CODE: [(u32, &str, &[u32]); 7] = [
    (0, "", &[1]),
    (0, "total", &[3, 4, 5, 7, 8]),
    (0, "size", &[10, 11]),
    (1, "rates", &[1, 2]),
    (2, "send", &[1, 2]),
    (2, "postage", &[4, 5]),
    (3, "", &[1]),
];
const FILES: [&str; 4] = ["cart.py", "tax.py", "mail.py", "limits.py"];

/// Each test, and the lines that it runs as (file, line).
const TESTS: [(&str, &[(u32, u32)]); 6] = [
    ("test_mail.py::send", &[(2, 2)]),
    ("test_cart.py::size", &[(0, 11)]),
    ("test_cart.py::empty", &[(0, 4), (0, 7)]),
    ("test_cart.py::discount", &[(0, 4), (0, 5)]),
    ("test_mail.py::local", &[(2, 5), (1, 2)]),
    ("test_mail.py::abroad", &[(2, 5)]),
];

pub fn shop() -> Suite {
    let mut source = Source { files: FILES.map(String::from).into(), ..Source::default() };
    let (mut places, mut load_time) = (Vec::new(), Vec::new());
    for ((file, name, lines), function) in CODE.into_iter().zip(0..) {
        source.functions.push(Function { file, name: name.into() });
        load_time.push(places.len() as u32);
        source.units.extend(lines.iter().map(|&line| Unit { function, line }));
        places.extend(lines.iter().map(|&line| (file, line)));
    }
    let row = |(_, lines): &(_, &[(u32, u32)])| -> Vec<u32> {
        (0..).zip(&places).filter(|(_, place)| lines.contains(place)).map(|(at, _)| at).collect()
    };
    Suite {
        tests: TESTS.iter().map(|(id, _)| Test::new(*id, 1.0)).collect(),
        coverage: Some(TESTS.iter().map(row).collect()),
        source: Some(source),
        load_time,
        ..Suite::default()
    }
}

/// The shop as a first run sees it.
pub fn cold_shop() -> Suite {
    Suite { tests: shop().tests, ..Suite::default() }
}

pub fn edit(file: &str, lines: &[u32], kind: LineKind) -> Edit {
    let lines = lines.iter().map(|&line| ChangedLine { line, kind }).collect();
    Edit { file: file.into(), lines, ..Edit::default() }
}

pub fn modified(file: &str, lines: &[u32]) -> Edit {
    edit(file, lines, LineKind::Modified)
}

pub fn change(edits: &[Edit]) -> Change {
    Change { id: "c".into(), edits: edits.into() }
}

/// A run with a letter for each test: pass, Fail, flaKy, skip, or `-` for left out.
pub fn run(verdicts: &str) -> Run {
    let outcome = |(letter, test)| {
        let status = match letter {
            'p' => Status::Pass,
            'F' => Status::Fail,
            'K' => Status::Flaky,
            's' => Status::Skip,
            _ => return None,
        };
        Some(Outcome { test, status, seconds: 1.0 })
    };
    Run { outcomes: verdicts.chars().zip(0..).filter_map(outcome).collect(), ..Run::default() }
}

fn names(suite: &Suite, edits: &[Edit], keep: fn(&Ranked) -> bool) -> Vec<String> {
    let change = change(edits);
    let ranking = Technique::Risk.rank(suite, Some(&change), 0).unwrap().filter(keep);
    let id = |ranked: Ranked| &suite.tests[ranked.test as usize].id;
    ranking.map(|ranked| id(ranked).rsplit("::").next().unwrap().to_owned()).collect()
}

/// The short names of all tests, best first.
pub fn order(suite: &Suite, edits: &[Edit]) -> Vec<String> {
    names(suite, edits, |_| true)
}

/// The same for the tests that have a reason to move.
pub fn moved(suite: &Suite, edits: &[Edit]) -> Vec<String> {
    names(suite, edits, |ranked| ranked.moves)
}

//! Writes a seeded project with a well-used store, for timing: `synthetic_store DIR TESTS RUNS CALLS`.
//!
//! There is a function for each test, of about ten lines. A test enters about `CALLS` of them: some
//! of a hot core, and the rest near its own. Before each run one function is edited, and the tests
//! that enter it are recorded again. The runs are in the latest configuration of any store that is
//! there, whose tests they replace. It prints how many pairs of a test and a line are covered.

use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use firstfail_core::history::Status;
use firstfail_store::{
    DEFAULT_KEPT_RUNS, Fidelity, Footprint, Lesson, Outline, RunRecord, Store, TestLesson,
    TestOutcome, Tree,
};
use xxhash_rust::xxh3::xxh3_64;

const FUNCTIONS_IN_A_FILE: usize = 25;
const LINES_APART: usize = 20;
const FAILURE_RATE: f64 = 0.0005;

/// From 0 to 1, and the same for the same keys.
fn chance(purpose: &str, a: usize, b: usize) -> f64 {
    let key = [xxh3_64(purpose.as_bytes()), a as u64, b as u64].map(u64::to_le_bytes);
    (xxh3_64(key.as_flattened()) >> 11) as f64 / (1_u64 << 53) as f64
}

fn path(file: usize) -> String {
    format!("src/m{file}.py")
}

fn lines(function: usize) -> std::ops::Range<u32> {
    let first = (function % FUNCTIONS_IN_A_FILE * LINES_APART + 1) as u32;
    first..first + 3 + (15.0 * chance("length", function, 0)) as u32
}

struct Project {
    root: PathBuf,
    /// By test, the functions that it enters, ascending.
    entered: Vec<Vec<usize>>,
    /// By function, the run before which it was last edited.
    edits: Vec<usize>,
}

impl Project {
    fn new(root: &Path, tests: usize, calls: f64) -> Self {
        let entered = |test: usize| {
            let function = |call| match chance("place", test, call) {
                place if chance("kind", test, call) < 0.6 => {
                    (tests as f64 * place.powi(6)) as usize
                }
                place => (test + (100.0 * place) as usize) % tests,
            };
            let count = (2.0 * calls * chance("calls", test, 0)).ceil() as usize;
            (0..count)
                .map(function)
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect()
        };
        Self {
            root: root.to_owned(),
            entered: (0..tests).map(entered).collect(),
            edits: vec![0; tests],
        }
    }

    fn functions(&self, file: usize) -> std::ops::Range<usize> {
        file * FUNCTIONS_IN_A_FILE..self.edits.len().min((file + 1) * FUNCTIONS_IN_A_FILE)
    }

    /// Dated as if some time had passed before the run.
    fn write(&self, file: usize) -> std::io::Result<()> {
        let mut text = String::new();
        for function in self.functions(file) {
            let (body, edit) = (lines(function), self.edits[function]);
            text += &format!("def f{function}(x):\n    x += {edit}\n");
            body.clone().skip(2).for_each(|line| text += &format!("    x = x * {line} + 1\n"));
            text += &"\n".repeat(LINES_APART - body.len());
        }
        let path = self.root.join(path(file));
        fs::write(&path, text)?;
        File::open(path)?.set_modified(SystemTime::now() - Duration::from_secs(60))
    }

    fn outline(&self, file: usize) -> Outline {
        self.functions(file).map(|it| (format!("f{it}"), lines(it).collect())).collect()
    }

    /// There are three ways through each function.
    fn footprint(&self, test: usize) -> Footprint {
        let mut footprint = Footprint::new();
        for &function in &self.entered[test] {
            let (way, body) =
                ((3.0 * chance("way", test, function).powi(2)) as usize, lines(function));
            let is_taken = |&line: &u32| {
                line < body.start + 2 || chance("line", 3 * function + way, line as usize) < 0.7
            };
            let file = footprint.entry(path(function / FUNCTIONS_IN_A_FILE)).or_default();
            file.extend(body.clone().filter(is_taken));
        }
        footprint
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [root, tests, runs, calls] = &words[..] else { Err("give DIR TESTS RUNS CALLS")? };
    let (root, tests, runs): (_, usize, usize) = (Path::new(root), tests.parse()?, runs.parse()?);
    let mut project = Project::new(root, tests, calls.parse()?);
    let files = 0..tests.div_ceil(FUNCTIONS_IN_A_FILE);
    fs::create_dir_all(root.join("src"))?;
    files.clone().try_for_each(|file| project.write(file))?;
    let name = |test| format!("tests/test_m{}.py::test_{test}", test / FUNCTIONS_IN_A_FILE);
    let names: Vec<String> = (0..tests).map(name).collect();
    fs::write(root.join("tests.txt"), names.join("\n"))?;

    let mut store = Store::open(&root.join(".firstfail"))?;
    let before = store.recall(None, None)?;
    let configuration = before.configuration.unwrap_or_default();
    for run in 0..runs {
        let edited = (tests as f64 * chance("edit", run, 0)) as usize;
        project.edits[edited] = run;
        project.write(edited / FUNCTIONS_IN_A_FILE)?;
        let is_recorded =
            |test: usize| run == 0 || project.entered[test].binary_search(&edited).is_ok();
        let fails = |test| run + 1 < runs && chance("failure", run, test) < FAILURE_RATE;
        let status = |test| if fails(test) { Status::Fail } else { Status::Pass };
        let test = |test: usize| TestLesson {
            name: names[test].clone(),
            container: names[test].clone(),
            status: Some(status(test)),
            footprint: is_recorded(test).then(|| project.footprint(test)),
            fidelity: Fidelity::Complete,
            ..TestLesson::default()
        };
        let outcome = |test: usize| TestOutcome {
            status: status(test),
            seconds: (6.0 * chance("cost", test, 0) - 6.0).exp()
                * (1.0 + 0.2 * chance("noise", run, test)),
        };
        let mut lesson = Lesson {
            runner: configuration.runner.clone(),
            configuration: configuration.name.clone(),
            run: RunRecord {
                id: format!("{run:032}"),
                started: configuration.used + 1_000_000 + run as i64,
                outcomes: names.iter().zip((0..tests).map(outcome)).collect(),
                changed_files: vec![path(edited / FUNCTIONS_IN_A_FILE)],
            },
            tests: (0..tests).map(test).collect(),
            retired: before.tests.iter().filter(|_| run == 0).map(|it| it.name.clone()).collect(),
            ..Lesson::default()
        };
        let recorded =
            (0..tests).filter(|&test| is_recorded(test)).flat_map(|it| &project.entered[it]);
        for file in recorded.map(|function| function / FUNCTIONS_IN_A_FILE) {
            lesson.outlines.entry(path(file)).or_insert_with(|| project.outline(file));
        }
        store.learn(&lesson, &Tree::scan(root, &store.known_files()?)?, DEFAULT_KEPT_RUNS)?;
    }
    let memory = store.recall(None, None)?;
    let sets = memory
        .tests
        .iter()
        .flat_map(|test| test.state.iter().flat_map(|it| &it.coverage))
        .flatten();
    println!("{}", sets.map(|&set| memory.line_sets.get(set).lines().count()).sum::<usize>());
    Ok(())
}

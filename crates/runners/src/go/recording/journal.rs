//! What an instrumented test binary leaves beside itself, sorted out by test.
//!
//! Each beginning and end of a test starts a new span. What happens in a span counts for the tests
//! that are running then, or for all if none is.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

/// A sign of something that a test used.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Trace {
    /// By its position among the marks of [`Journal::files`].
    Mark(usize),
    Read(PathBuf),
    /// A process of the same binary, by the line that tells of it.
    Child(usize),
}

impl Trace {
    pub fn mark(&self) -> Option<usize> {
        if let Self::Mark(position) = self { Some(*position) } else { None }
    }
}

#[derive(Default)]
pub struct Journal {
    /// The names of the instrumented files in the binary.
    pub files: Vec<String>,
    pub shared: FxHashSet<Trace>,
    /// Those that were followed to their end.
    pub tests: FxHashMap<String, Followed>,
}

#[derive(Default)]
pub struct Followed {
    pub traces: FxHashSet<Trace>,
    pub seconds: f64,
    /// The span in which it first began.
    pub span: usize,
}

/// A test that has begun, and how often: one test may call another.
struct Running {
    span: usize,
    nanoseconds: f64,
    depth: u32,
}

fn beside(binary: &Path, kind: &str) -> PathBuf {
    let mut path = binary.as_os_str().to_owned();
    path.push(kind);
    path.into()
}

/// Makes room for this many marks, and returns where the binary is to log the files that it opens.
pub fn prepare(binary: &Path, marks: usize) -> io::Result<PathBuf> {
    fs::write(beside(binary, ".marks"), vec![0; marks])?;
    Ok(beside(binary, ".log"))
}

impl Journal {
    /// For a binary that ran in `folder`.
    pub fn read(binary: &Path, folder: &Path) -> io::Result<Self> {
        let log = fs::read(beside(binary, ".log")).unwrap_or_default();
        let reads = reads(&String::from_utf8_lossy(&log), folder);
        let journal = fs::read_to_string(beside(binary, ".journal"))?;
        Ok(Self::new(&journal, reads, &fs::read(beside(binary, ".marks"))?))
    }

    fn new(text: &str, mut reads: FxHashMap<usize, Vec<Trace>>, last_marks: &[u8]) -> Self {
        let (mut journal, mut span, mut traces) = (Self::default(), 0, Vec::new());
        let mut last_spans: FxHashMap<Trace, usize> = FxHashMap::default();
        let mut running: FxHashMap<&str, Running> = FxHashMap::default();
        for (number, line) in text.lines().enumerate() {
            let mut words = line.split(' ');
            let kind = words.next().unwrap_or_default();
            match kind {
                "file" => journal.files.extend(words.map(str::to_owned)),
                "child" => traces.push(Trace::Child(number)),
                "marks" => traces.extend(words.flat_map(str::parse).map(Trace::Mark)),
                _ => {
                    let (Some(name), Some(Ok(now))) = (words.next(), words.next().map(str::parse))
                    else {
                        break;
                    };
                    traces.extend(reads.remove(&span).unwrap_or_default());
                    if running.is_empty() {
                        journal.shared.extend(traces.drain(..));
                    }
                    last_spans.extend(traces.drain(..).map(|trace| (trace, span)));
                    span += 1;
                    let test =
                        running.entry(name).or_insert(Running { span, nanoseconds: now, depth: 0 });
                    test.depth =
                        if kind == "begin" { test.depth + 1 } else { test.depth.saturating_sub(1) };
                    if test.depth > 0 {
                        continue;
                    }
                    // A crash loses the end of go's log.
                    if reads.contains_key(&span) {
                        let own = last_spans.iter().filter(|&(_, &last)| last >= test.span);
                        let new = Followed { span: test.span, ..Followed::default() };
                        let followed = journal.tests.entry(name.to_owned()).or_insert(new);
                        followed.traces.extend(own.map(|(trace, _)| trace.clone()));
                        followed.seconds = (now - test.nanoseconds) / 1e9;
                    }
                    running.remove(name);
                }
            }
        }
        if running.is_empty() {
            let marks = last_marks.iter().enumerate().filter(|&(_, &mark)| mark != 0);
            journal.shared.extend(marks.map(|(position, _)| Trace::Mark(position)).chain(traces));
        }
        journal
    }
}

/// By span, the files that go's log says were opened or looked at.
fn reads(log: &str, folder: &Path) -> FxHashMap<usize, Vec<Trace>> {
    let (mut folder, mut span) = (folder.to_owned(), 0);
    let mut reads: FxHashMap<usize, Vec<Trace>> = FxHashMap::default();
    for (operation, name) in log.lines().filter_map(|line| line.split_once(' ')) {
        span = name.strip_prefix("firstfail-span-").and_then(|it| it.parse().ok()).unwrap_or(span);
        let reads = reads.entry(span).or_default();
        match operation {
            "chdir" => folder.push(name),
            "open" | "stat" => reads.push(Trace::Read(folder.join(name))),
            _ => {}
        }
    }
    reads
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    const SAMPLE: &str = "file a\nmarks 0\nbegin A 0\nmarks 1\nbegin B 1\nmarks 2\nend A 5\n\
        marks 3\nend B 6\nmarks 4\nbegin C 7\nmarks 1\nend C 8\n";

    fn journal(text: &str, logged_spans: usize) -> Journal {
        let log: String =
            (1..=logged_spans).map(|span| format!("getenv firstfail-span-{span}\n")).collect();
        Journal::new(text, reads(&log, Path::new("")), &[0, 0, 0, 0, 0, 1])
    }

    fn marks(positions: &[usize]) -> FxHashSet<Trace> {
        positions.iter().copied().map(Trace::Mark).collect()
    }

    #[test]
    fn tests_that_overlap_share_what_ran_then_and_all_share_what_ran_outside() {
        let Journal { shared, tests, .. } = journal(SAMPLE, 6);
        assert_eq!(shared, marks(&[0, 4, 5]));
        let traces = ["A", "B", "C"].map(|name| tests[name].traces.clone());
        assert_eq!(traces, [marks(&[1, 2]), marks(&[2, 3]), marks(&[1])]);
    }

    #[test]
    fn a_test_whose_reads_were_lost_was_not_followed() {
        assert!(journal(SAMPLE, 3).tests.keys().eq(["A"]));
    }

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn in_any_journal_only_tests_that_are_named_in_it_were_followed(text in fuzz::text(SAMPLE)) {
            prop_assert!(journal(&text, 6).tests.keys().all(|name| text.contains(name)));
        }
    }
}

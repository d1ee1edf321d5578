//! Verdicts and times, read from nextest's libtest-like events.
//!
//! They are taken apart as text: nextest does not escape names, so a line need not be JSON.

use std::io::Write;

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rustc_hash::FxHashMap;

use super::inventory::Inventory;
use crate::TestResult;
use crate::output::{self, Lines};

const TEST: &str = r#"{"type":"test","event":""#;
const SUITE: &str = r#"{"type":"suite","event":""#;

/// The tests that events call by one name: a library and a program can share theirs.
#[derive(Default)]
struct Namesakes {
    /// In planned order.
    tests: Vec<TestIndex>,
    started: usize,
    results: Vec<TestResult>,
    /// Two ran at once, so their verdicts cannot be told apart.
    overlapped: bool,
}

/// Follows nextest's standard output.
pub struct Events {
    by_name: FxHashMap<String, Namesakes>,
    lines: Lines,
    /// The user asked for the events too.
    shows_events: bool,
}

impl Events {
    pub fn new(inventory: &Inventory, order: &[TestIndex], shows_events: bool) -> Self {
        let name = |&position: &TestIndex| {
            let test = &inventory.tests[position as usize];
            let binary = &inventory.binaries[test.binary];
            (format!("{}::{}${}", binary.package_name, binary.binary_name, test.name), position)
        };
        Self::named(order.iter().map(name), shows_events)
    }

    fn named(tests: impl IntoIterator<Item = (String, TestIndex)>, shows_events: bool) -> Self {
        let mut by_name: FxHashMap<String, Namesakes> = FxHashMap::default();
        tests
            .into_iter()
            .for_each(|(name, test)| by_name.entry(name).or_default().tests.push(test));
        Self { by_name, lines: Lines::default(), shows_events }
    }

    /// Takes more output and returns the results in it. What scripts and tests print goes to `shown`.
    pub fn read(&mut self, bytes: &[u8], shown: &mut impl Write) -> Vec<(TestIndex, TestResult)> {
        let mut results = Vec::new();
        for line in self.lines.add(bytes) {
            let find =
                |start: &str| line.windows(start.len()).position(|it| it == start.as_bytes());
            let event = find(TEST).or_else(|| find(SUITE)).unwrap_or(line.len());
            results.extend(self.read_event(&String::from_utf8_lossy(&line[event..])));
            shown.write_all(if self.shows_events { &line } else { &line[..event] }).ok();
        }
        // Such as a prompt, which must not wait for the end of its line.
        if !self.lines.unfinished.contains(&b'{') {
            self.finish(shown);
        }
        results
    }

    pub fn finish(&mut self, shown: &mut impl Write) {
        shown
            .write_all(&std::mem::take(&mut self.lines.unfinished))
            .and_then(|()| shown.flush())
            .ok();
    }

    fn read_event(&mut self, line: &str) -> Vec<(TestIndex, TestResult)> {
        let Some((event, rest)) =
            line.strip_prefix(TEST).and_then(|rest| rest.split_once(r#"","name":""#))
        else {
            return Vec::new();
        };
        if event == "started" {
            let name = rest.trim_end().trim_end_matches('}').strip_suffix('"');
            if let Some(namesakes) = name.and_then(|name| self.by_name.get_mut(name)) {
                namesakes.overlapped |= namesakes.started > namesakes.results.len();
                namesakes.started += 1;
            }
            return Vec::new();
        }
        self.finish_test(event == "ok", rest).unwrap_or_default()
    }

    fn finish_test(&mut self, is_ok: bool, rest: &str) -> Option<Vec<(TestIndex, TestResult)>> {
        let (name, rest) = rest.split_once(r#"","exec_time":"#)?;
        let seconds = output::seconds(rest.split([',', '}']).next()?)?;
        // A test that was retried has the number of its attempts after its name.
        let was_retried = !self.by_name.contains_key(name);
        let name = if was_retried { name.rsplit_once('#')?.0 } else { name };
        let status = match (is_ok, was_retried) {
            (false, _) => Status::Fail,
            (true, true) => Status::Flaky,
            (true, false) => Status::Pass,
        };
        let Namesakes { tests, results, overlapped, .. } = self.by_name.get_mut(name)?;
        let test = *tests.get(results.len())?;
        results.push(TestResult::timed(status, seconds));
        if !*overlapped {
            return Some(vec![(test, TestResult::timed(status, seconds))]);
        }
        // None of them passes unless all do.
        let has_failure = results.iter().any(|result| result.status == Status::Fail);
        let result = |result: &TestResult| match has_failure {
            true => TestResult { status: Status::Fail, ..*result },
            false => *result,
        };
        let is_decided = has_failure || results.len() == tests.len();
        is_decided.then(|| tests.iter().copied().zip(results.iter().map(result)).collect())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    /// Each test's last status, and what is shown.
    fn read(names: &[&str], events: &[(&str, &str)]) -> (Vec<Status>, String) {
        let mut reader = Events::named(names.iter().map(|name| name.to_string()).zip(0..), false);
        let (mut statuses, mut shown) = (std::collections::BTreeMap::new(), Vec::new());
        for (event, name) in events {
            let time = if *event == "started" { "" } else { r#","exec_time":0.5"# };
            let line = format!(".{TEST}{event}\",\"name\":\"{name}\"{time}}}\n");
            for piece in line.as_bytes().chunks(7) {
                statuses.extend(reader.read(piece, &mut shown));
            }
        }
        let statuses = statuses.into_values().map(|result| result.status);
        (statuses.collect(), String::from_utf8(shown).unwrap())
    }

    #[test]
    fn odd_names_retries_and_other_output_are_told_apart() {
        let events = [("ok", "a\"b\\#2"), ("ok", "c#2"), ("failed", "d#3")];
        assert_eq!(
            read(&["a\"b\\#2", "c", "d"], &events),
            (vec![Status::Pass, Status::Flaky, Status::Fail], "...".to_owned())
        );
    }

    #[test]
    fn namesakes_share_a_failure_only_if_they_ran_at_once() {
        let (start, ok, failed) = (("started", "a"), ("ok", "a"), ("failed", "a"));
        assert_eq!(read(&["a"; 2], &[start, ok, start, failed]).0, [Status::Pass, Status::Fail]);
        assert_eq!(read(&["a"; 2], &[start, start, ok, failed]).0, [Status::Fail; 2]);
        assert_eq!(read(&["a"; 2], &[start, start, ok]).0, []);
    }

    const SAMPLE: &str = r#"{"type":"suite","event":"started","test_count":3}
{"type":"test","event":"started","name":"p::b$größe"}
{"type":"test","event":"started","name":"p::b$größe"}
Password: {"type":"test","event":"ok","name":"p::b$größe","exec_time":0.012}
{"type":"test","event":"failed","name":"p::b$größe#2","exec_time":1.5,"stdout":"{\n"}
"#;

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn any_output_reads_the_same_however_it_is_cut(
            output in fuzz::bytes(SAMPLE),
            size in 1..50usize,
            shows_events: bool,
        ) {
            let read = |size| {
                let tests = (0..2).map(|test| ("p::b$größe".to_owned(), test));
                let (mut events, mut shown) = (Events::named(tests, shows_events), Vec::new());
                let results: Vec<_> =
                    output.chunks(size).flat_map(|it| events.read(it, &mut shown)).collect();
                events.finish(&mut shown);
                (results, shown)
            };
            let (results, shown) = read(size);
            prop_assert!(results.iter().all(|(_, result)| fuzz::is_sound(result)));
            prop_assert!(!shows_events || shown == output);
            prop_assert_eq!((results, shown), read(usize::MAX));
        }
    }
}

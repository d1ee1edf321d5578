//! The lines in which a test binary says what its tests are doing.

use firstfail_core::history::Status;

use crate::output;

/// Under `-json`, it comes before each such line.
const FRAME: char = '\x16';
const INDENT: &str = "    ";

/// Names are those of tests or of subtests.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark<'a> {
    /// It starts, or goes on after a pause.
    Runs(&'a str),
    /// It waits to run alongside others.
    Pauses(&'a str),
    /// What is logged next is this one's.
    Speaks(&'a str),
    /// With its time, to a hundredth of a second.
    Ends(&'a str, Status, f64),
}

impl<'a> Mark<'a> {
    /// The mark in a line, and where it starts: a test can leave its own output without an end.
    pub fn find(line: &'a str) -> Option<(usize, Self)> {
        let line = line.trim_end_matches(['\n', '\r']);
        // Logs may quote another binary's output. The ends of subtests are indented like them.
        if let Some(mark) = Self::read(line.trim_start()).filter(|_| line.starts_with(INDENT)) {
            return matches!(mark, Self::Ends(name, ..) if name.contains('/')).then_some((0, mark));
        }
        if starts_log(line) || may_continue_log(line) {
            return None;
        }
        let starts = ["--- ", "=== "].into_iter().filter_map(|start| line.rfind(start));
        let (start, mark) =
            { starts }.find_map(|start| Some((start, Self::read(&line[start..])?)))?;
        Some((line[..start].trim_end_matches(FRAME).len(), mark))
    }

    fn read(text: &'a str) -> Option<Self> {
        if let Some((word, rest)) = text.strip_prefix("=== ").and_then(|it| it.split_once(' ')) {
            let name = rest.split_whitespace().next().unwrap_or_default();
            return match word {
                "RUN" | "CONT" => Some(Self::Runs(name)),
                "PAUSE" => Some(Self::Pauses(name)),
                "NAME" | "ATTR" | "ARTIFACTS" => Some(Self::Speaks(name)),
                _ => None,
            };
        }
        let (word, rest) = text.strip_prefix("--- ")?.split_once(": ")?;
        let (name, seconds) = rest.strip_suffix("s)")?.rsplit_once(" (")?;
        let status = match word {
            "PASS" => Status::Pass,
            "FAIL" => Status::Fail,
            "SKIP" => Status::Skip,
            _ => return None,
        };
        Some(Self::Ends(name, status, output::seconds(seconds)?))
    }
}

/// Whether a line is the binary's last word on its tests.
pub fn is_conclusion(line: &str) -> bool {
    ["PASS", "FAIL"].contains(&line.trim_start_matches(FRAME).trim_end())
}

/// Such as `    cart_test.go:12: message`.
pub fn starts_log(line: &str) -> bool {
    let place = line.strip_prefix(INDENT).and_then(|rest| rest.split_once(": "));
    place.and_then(|(place, _)| place.rsplit_once(':')).is_some_and(|(file, number)| {
        !file.starts_with(' ') && file.contains(['.', '?']) && number.parse::<u32>().is_ok()
    })
}

pub fn may_continue_log(line: &str) -> bool {
    line.strip_prefix(INDENT).is_some_and(|rest| rest.starts_with(INDENT))
}

#[cfg(test)]
pub const SAMPLE: &str = "=== RUN   A\n=== PAUSE A\n=== RUN   B\n=== RUN   B/größe\n    \
    b_test.go:7: got\n        --- FAIL: A (0.00s)\n=== NAME  B\n--- FAIL: B (1.25s)\n    \
    --- FAIL: B/größe (0.01s)\n\x16=== CONT  A\n..--- PASS: A (0.10s)\n--- SKIP: C (0.00s)\nFAIL\n";

//! The lines in which a test binary says what its tests are doing.

use firstfail_core::history::Status;

/// Under `-json`, it comes before each such line.
const FRAME: char = '\x16';
pub const INDENT: &str = "    ";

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
        // Logs are indented, and may quote another binary's output. So are the ends of subtests.
        if line.starts_with(INDENT) {
            let mark = Self::read(line.trim_start());
            return mark
                .filter(|it| matches!(it, Self::Ends(name, ..) if name.contains('/')))
                .map(|it| (0, it));
        }
        let starts = ["=== ", "--- "].into_iter().filter_map(|start| line.rfind(start));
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
        Some(Self::Ends(name, status, seconds.parse().ok()?))
    }
}

/// Whether a line is the binary's last word on its tests.
pub fn is_conclusion(line: &str) -> bool {
    ["PASS", "FAIL"].contains(&line.trim_start_matches(FRAME).trim_end())
}

//! Reasons and times in plain words.

use firstfail_core::history::{Sign, Status, Track};
use firstfail_core::risk::{Cause, Place};

use crate::output::counted;

/// `0.3 ms`, `40 ms`, `2.5 s`, `12 min`.
pub fn duration(seconds: f64) -> String {
    let (value, unit) = match seconds {
        // Reports round to a millisecond.
        0.0 => return "under 1 ms".to_owned(),
        ..0.00005 => return "under 0.1 ms".to_owned(),
        ..0.9995 => (seconds * 1000.0, "ms"),
        ..120.0 => (seconds, "s"),
        ..7200.0 => (seconds / 60.0, "min"),
        _ => (seconds / 3600.0, "h"),
    };
    format!("{value:.*} {unit}", usize::from(value < 9.95))
}

/// `cart.py:total`, or `cart.py` for top-level code.
pub fn place(Place { file, function }: Place) -> String {
    if function.is_empty() { file.to_owned() } else { format!("{file}:{function}") }
}

/// `line 3`, `lines 3-5, 9`.
pub fn lines(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let ranges: Vec<String> = numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect();
    format!("line{} {}", if numbers.len() == 1 { "" } else { "s" }, ranges.join(", "))
}

/// What `cause` says of a test with this `track`, in a history of `runs` runs.
pub fn reason(cause: Cause, track: &Track, runs: u32) -> String {
    match cause {
        Cause::ChangedLines(at, lines) => {
            format!("runs {} of {}", counted(lines, "changed line"), place(at))
        }
        Cause::DependentLines(at, lines) => {
            format!("runs {} of {} using a changed name", counted(lines, "line"), place(at))
        }
        Cause::ChangedFunction(at) => format!("enters changed {}", place(at)),
        Cause::DependentFunction(at) => format!("enters {}, which uses a changed name", place(at)),
        Cause::LoadTimeCode(file) => format!("uses {file}, whose load-time code changed"),
        Cause::LoadedFile(file) => format!("may depend on {file}, which runs only at load time"),
        Cause::Imports(file) => format!("may use a constant of {file}"),
        Cause::SameFile(file) => format!("runs other code of {file}"),
        Cause::Resemblance => {
            "may share a cached result with a test that runs the change".to_owned()
        }
        Cause::Reads(file) => format!("reads changed {file}"),
        Cause::Edited => "was edited".to_owned(),
        Cause::OwnFile(file) => format!("is defined in changed {file}"),
        Cause::Words(file) => format!("is named like what changed in {file}"),
        Cause::Unrecorded => "has no recorded coverage, so may run the change".to_owned(),
        Cause::History(Sign::RecentFailure) => last_trouble(track, runs),
        Cause::History(Sign::Flips) => troubles(track),
        Cause::History(Sign::New) => "has not run before".to_owned(),
        Cause::History(Sign::LeftOut) => format!("last ran {}", ago(track.last_run, runs)),
        Cause::History(Sign::Background) => "any test may fail".to_owned(),
    }
}

fn last_trouble(track: &Track, runs: u32) -> String {
    let when = ago(track.last_trouble, runs);
    match (track.failures_in_a_row, track.last_status) {
        (2.., Some(Status::Fail)) => format!("failed its last {} runs", track.failures_in_a_row),
        _ if track.was_flaky_last => format!("was flaky {when}"),
        _ => format!("failed {when}"),
    }
}

fn troubles(track: &Track) -> String {
    let of_runs = format!("of {}", counted(track.verdicts as usize, "run"));
    match (track.failures, track.flakes) {
        (failures, 0) => format!("failed in {failures} {of_runs}"),
        (0, flakes) => format!("was flaky in {flakes} {of_runs}"),
        (failures, flakes) => format!("failed in {failures} and was flaky in {flakes} {of_runs}"),
    }
}

fn ago(run: u32, runs: u32) -> String {
    if run == runs { "in the last run".to_owned() } else { format!("{} runs ago", runs + 1 - run) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_takes_the_unit_that_suits_it() {
        let shown = [0.0, 0.00031, 0.04, 0.9999, 61.0, 900.0, 9000.0].map(duration);
        assert_eq!(shown, ["under 1 ms", "0.3 ms", "40 ms", "1.0 s", "61 s", "15 min", "2.5 h"]);
    }

    #[test]
    fn neighbouring_lines_make_a_range() {
        assert_eq!([lines(&[3]), lines(&[3, 4, 5, 9])], ["line 3", "lines 3-5, 9"]);
    }
}

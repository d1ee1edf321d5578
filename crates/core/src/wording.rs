//! The reasons for a rank, in plain words.

use crate::history::{Sign, Status, Track};
use crate::risk::{Cause, Explanation, Place};

/// A list of tests gives each this many reasons at most.
const BRIEF_REASONS: usize = 3;

/// `1 test`, `2 tests`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `cart.py:total`, or `cart.py` for top-level code.
pub fn place(Place { file, function }: Place) -> String {
    if function.is_empty() { file.to_owned() } else { format!("{file}:{function}") }
}

/// The few reasons that set a test apart, in a history of `runs` runs.
pub fn brief(Explanation { reasons, track }: &Explanation, runs: u32) -> Vec<String> {
    let telling = reasons.iter().filter(|it| it.is_telling).take(BRIEF_REASONS);
    telling.map(|it| reason(it.cause, track, runs)).collect()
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

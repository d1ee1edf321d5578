//! The lines that a run adds to the runner's output. All go to standard error.

use std::io::{self, IsTerminal, Write};

use firstfail_driver::{Notice, Opening, Options, Summary};
use serde_json::json;

use crate::output::{Format, counted, first_of, visible};

/// Replaces a runner's progress line, such as pytest's "collecting ...".
const CLEAR_LINE: &str = "\r\x1b[K";
const MOST_NAMED: usize = 3;

pub fn tell(notice: &Notice, options: &Options) {
    match notice {
        Notice::Warning(warning) => say(&format!("firstfail: warning: {warning}")),
        Notice::Unknown => {
            say(&format!(
                "firstfail: warning: this is none of {}; running the command unchanged{}",
                firstfail_runners::SUPPORTED,
                options.unsharded()
            ));
            say(
                "firstfail: to order its tests, describe it under [runner] in firstfail.toml, or `firstfail import` its reports and ask `firstfail order`",
            );
        }
        Notice::Opening(opening) => say(&format!("firstfail: {}", open(opening, options))),
        Notice::Failed { test, is_mid_line: true } => {
            write(&format!("\nFAILED {}\n", visible(test)))
        }
        Notice::Failed { test, is_mid_line: false } => say(&format!("FAILED {test}")),
        Notice::Confirming(tests) => say(&format!(
            "firstfail: checking that the failure is not our doing: {} in the usual order",
            counted(*tests, "test")
        )),
        Notice::RunningUnchanged => say(
            "firstfail: the failure may be our doing, so your command now runs unchanged, and decides",
        ),
    }
}

pub fn conclude(summary: &Summary, options: &Options, format: Format) {
    match format {
        // The runner may have left its last line open, as Maven does with a colour code.
        Format::Json => write(&format!("\n{}\n", as_json(summary))),
        Format::Text if summary.listed > 0 => {
            say(&format!("firstfail: {}", close(summary, options)))
        }
        Format::Text => {}
    }
}

fn say(line: &str) {
    let clear = if io::stderr().is_terminal() { CLEAR_LINE } else { "" };
    write(&format!("{clear}{}\n", visible(line)));
}

/// In one write, so that it does not mingle with the runner's. A closed stream is no reason to stop.
pub fn write(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}

fn some(names: &[String]) -> String {
    first_of(MOST_NAMED, names.iter().cloned())
}

fn open(opening: &Opening, options: &Options) -> String {
    if options.records_all {
        return "recording every test's coverage".to_owned();
    }
    let since = match &opening.against {
        Some(commit) if opening.is_learning || options.base.is_none() => commit.clone(),
        Some(commit) => format!("{commit} or the tests' last pass"),
        None => "the tests last passed".to_owned(),
    };
    let mut parts = Vec::new();
    if opening.is_learning {
        parts.push("learning these tests for the first time".to_owned());
    }
    match (opening.changed_lines, some(&opening.changed_files)) {
        (_, files) if files.is_empty() && opening.is_learning => {}
        (_, files) if files.is_empty() => parts.push(format!("nothing changed since {since}")),
        (0, files) => parts.push(format!("{files} changed since {since}")),
        (lines, files) => {
            parts.push(format!("{} changed in {files} since {since}", counted(lines, "line")))
        }
    }
    parts.extend(opening.unbounded.iter().map(|path| format!("{path} may affect any test")));
    parts.push(
        opening
            .first
            .as_ref()
            .map_or_else(|| "usual order".to_owned(), |test| format!("first: {test}")),
    );
    parts.join("; ")
}

pub fn close(summary: &Summary, options: &Options) -> String {
    let counts = [
        (summary.failed.len(), "failed"),
        (summary.passed, "passed"),
        (summary.skipped, "skipped"),
        (summary.unreported, "not run"),
    ];
    let mut counts: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    if let Some(sharding) = options.sharding.as_ref().filter(|_| summary.on_other_shards > 0) {
        counts.push(format!(
            "{} left out by --shard {}",
            summary.on_other_shards,
            sharding.shard()
        ));
    }
    let left_out = summary.left_out - summary.on_other_shards;
    if left_out > 0 {
        let stopped = options.stops_at_failure && !summary.failed.is_empty();
        let flags = [
            (options.only_affected, "--affected"),
            (options.budget.is_some(), "--budget"),
            (stopped, "-x"),
        ];
        let flags: Vec<&str> =
            flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| *flag).collect();
        counts.push(format!("{left_out} left out by {}", flags.join(" and ")));
    }
    let mut parts = vec![counts.join(", ")];
    if summary.ran_unchanged {
        parts = vec![format!(
            "your unchanged command {}",
            if summary.code == 0 { "passed" } else { "failed" }
        )];
    }
    if summary.was_interrupted {
        parts.insert(0, "interrupted".to_owned());
    }
    if let Some(first) = &summary.first_failure {
        parts.push(format!(
            "first failure after {:.2} s, at rank {} of {}",
            first.seconds, first.rank, summary.listed
        ));
    }
    let named = [
        (&summary.flaky, "flaky"),
        (&summary.order_dependent, "order-dependent, and kept in place from now on"),
        (&summary.unrecordable, "broken by coverage, and left uninstrumented from now on"),
    ];
    parts.extend(
        named
            .iter()
            .filter(|(tests, _)| !tests.is_empty())
            .map(|(tests, what)| format!("{what}: {}", some(tests))),
    );
    if summary.recorded > 0 && summary.failed.is_empty() {
        parts.push(format!("recorded the coverage of {}", counted(summary.recorded, "test")));
    }
    if summary.code != 0
        && summary.failed.is_empty()
        && summary.unreported == 0
        && !summary.ran_unchanged
    {
        parts.push(format!("the runner reported another error, with exit code {}", summary.code));
    }
    if summary.gave_up_scouting {
        parts.push("trying tests ahead broke the run, and stops from now on".to_owned());
    }
    if summary.was_order_ignored {
        parts.push("another plugin overrode our order".to_owned());
    }
    if summary.wants_recording {
        parts
            .push("coverage is missing or out of date, and `firstfail record` takes it".to_owned());
    }
    parts.join("; ")
}

fn as_json(summary: &Summary) -> serde_json::Value {
    let first = summary
        .first_failure
        .as_ref()
        .map(|first| json!({ "test": first.test, "seconds": first.seconds, "rank": first.rank }));
    json!({
        "exit_code": summary.code,
        "listed": summary.listed,
        "passed": summary.passed,
        "skipped": summary.skipped,
        "failed": summary.failed,
        "left_out": summary.left_out,
        "on_other_shards": summary.on_other_shards,
        "not_run": summary.unreported,
        "first_failure": first,
        "flaky": summary.flaky,
        "order_dependent": summary.order_dependent,
        "broken_by_coverage": summary.unrecordable,
        "recorded": summary.recorded,
        "order_overridden": summary.was_order_ignored,
        "ran_unchanged": summary.ran_unchanged,
        "interrupted": summary.was_interrupted,
    })
}

//! `firstfail report`.

use std::io::{self, Write};

use firstfail_driver::Project;
use firstfail_driver::report::{Decisions, LastRun, Report, Slow, Step, Unsteady};
use serde::Serialize;

use crate::commands::Common;
use crate::commands::history::wording::{self, duration};
use crate::document::{Destinations, Document, Table};
use crate::output::{self, NO_VALUE, Printable, counted};
use crate::plots::{self, Axis, Curve, Titles};

#[derive(clap::Args)]
pub struct Arguments {
    /// How many rows of each table to print; a page and JSON have them all
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    top: usize,
    #[command(flatten)]
    destinations: Destinations,
}

#[derive(Serialize)]
struct Results {
    #[serde(flatten)]
    report: Report,
    #[serde(skip)]
    document: Document,
}

/// A document being written, whose tables print `top` rows.
struct Writer {
    document: Document,
    top: usize,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let project = Project::find(common.store.as_deref())?;
        let (report, warnings) = Report::of(&project)?;
        warnings.iter().for_each(output::warn);
        let name = project.root().file_name().unwrap_or_default().display();
        let (tests, runs) = (counted(report.tests, "test"), counted(report.runs, "run"));
        let document = Document::new(format!("{name}: {tests}, {runs} kept"));
        let mut writer = Writer { document, top: self.top };
        writer.document.highlights(highlights(&report));
        report.last_run.iter().for_each(|run| writer.last_run(run));
        writer.uncovered(&report);
        writer.slow(&report.slow);
        writer.flaky(&report);
        writer.order_dependent(&report);
        self.destinations.save(&writer.document)?;
        Ok(common.format.print(&Results { report, document: writer.document })?)
    }
}

impl Printable for Results {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.document.write_text(out, false)
    }
}

fn highlights(report: &Report) -> [(String, &'static str); 5] {
    let failed = report.last_run.as_ref().map(|run| with_status(run, "fail").count());
    let lines =
        report.uncovered.as_ref().map(|gaps| gaps.iter().map(|it| it.lines.len()).sum::<usize>());
    [
        (output::or_none(failed), "Failed in the last run"),
        (output::or_none(lines), "Uncovered changed lines"),
        (duration(report.slow.iter().map(|it| it.seconds).sum()), "All tests' time"),
        (report.flaky.len().to_string(), "Flaky"),
        (report.order_dependent.len().to_string(), "Order-dependent"),
    ]
}

fn with_status<'a>(run: &'a LastRun, status: &'a str) -> impl Iterator<Item = (usize, &'a Step)> {
    run.order.iter().enumerate().filter(move |(_, step)| step.status == status)
}

fn summary(run: &LastRun) -> String {
    let statuses = [
        ("fail", "failed"),
        ("flaky", "flaky"),
        ("pass", "passed"),
        ("skip", "skipped"),
        ("not run", "not run"),
        ("removed", "since removed"),
    ];
    let counts = statuses.map(|(status, words)| (with_status(run, status).count(), words));
    let counts: Vec<String> = counts
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(count, words)| format!("{count} {words}"))
        .collect();
    let counts = counts.join(", ");
    let Some(decisions) = &run.decisions else {
        return format!(
            "{counts}. It came from a report or another machine, so its order is not known."
        );
    };
    let Decisions { started, runner, exit_code, seconds, first_failure, .. } = decisions;
    let wait =
        first_failure.map(|wait| format!(" The first failure showed after {}.", duration(wait)));
    let newer = (run.newer_runs > 0).then(|| {
        format!(" Reports or other machines have since added {}.", counted(run.newer_runs, "run"))
    });
    format!(
        "{runner} ran for {} at {} and exited with {exit_code}: {counts}.{}{}",
        duration(*seconds),
        started.replace('T', " ").replace('Z', " UTC"),
        wait.unwrap_or_default(),
        newer.unwrap_or_default()
    )
}

impl Writer {
    fn table<const N: usize>(
        &mut self,
        caption: &str,
        header: [&str; N],
        rows: impl Iterator<Item = [String; N]>,
    ) {
        self.document.table(Table::new(caption, header, rows).showing(self.top));
    }

    fn last_run(&mut self, run: &LastRun) {
        self.document.heading("Last run");
        self.document.paragraph(summary(run));
        let time = |step: &Step| output::or_none(step.seconds.map(duration));
        let Some(Decisions { technique, changed_files, .. }) = &run.decisions else {
            let row =
                |(_, step): (usize, &Step)| [step.status.to_owned(), time(step), step.test.clone()];
            let others = run.order.iter().enumerate().filter(|(_, step)| step.status != "fail");
            let rows = with_status(run, "fail").chain(others).map(row);
            return self.table("Verdicts", ["verdict", "time", "test"], rows);
        };
        let changed = match changed_files.as_slice() {
            [] => "Nothing had changed.".to_owned(),
            files => format!("Changed: {}.", output::first_of(5, files.iter().cloned())),
        };
        let moved = counted(run.order.iter().filter(|step| step.moved).count(), "test");
        self.document
            .paragraph(format!("{changed} Ranking by {technique} brought {moved} forward."));
        let row = |(place, step): (usize, &Step)| {
            let reasons = match step.reasons.as_slice() {
                [] if step.moved => "brought forward".to_owned(),
                [] => NO_VALUE.to_owned(),
                reasons => reasons.join("; "),
            };
            [
                (place + 1).to_string(),
                step.status.to_owned(),
                time(step),
                step.test.clone(),
                reasons,
            ]
        };
        let header = ["place", "verdict", "time", "test", "reasons"];
        self.table("Failures", header, with_status(run, "fail").map(row));
        self.table("Order", header, run.order.iter().enumerate().map(row));
    }

    fn uncovered(&mut self, report: &Report) {
        self.document.heading("Changed lines that no test covers");
        let Some(gaps) = &report.uncovered else {
            return self.document.paragraph(
                "Coverage is missing, or some tests have yet to run; `firstfail record` takes it.",
            );
        };
        let (files, lines): (Vec<_>, Vec<_>) = gaps.iter().partition(|gap| gap.lines.is_empty());
        if lines.is_empty() {
            self.document.paragraph("None, of the last run's change or of edits since.");
        }
        let rows = lines.iter().map(|gap| {
            let function = output::or_none(Some(&gap.function).filter(|name| !name.is_empty()));
            [gap.file.clone(), function, wording::lines(&gap.lines)]
        });
        self.table("", ["file", "function", "lines"], rows);
        let rows = files.iter().map(|gap| [gap.file.clone()]);
        self.table("Changed files that no test is known to run or read", ["file"], rows);
    }

    fn slow(&mut self, slow: &[Slow]) {
        self.document.heading("Slow tests");
        let Some(half) = slow.iter().position(|test| test.cumulative_share >= 0.5) else {
            return self.document.paragraph("No test has taken any time.");
        };
        let total = duration(slow.iter().map(|test| test.seconds).sum());
        let tests = counted(slow.len(), "test");
        self.document.paragraph(format!(
            "Half of the {total} that {tests} take goes to the slowest {}.",
            half + 1
        ));
        let point = |(place, test): (usize, &Slow)| {
            [(place + 1) as f64 / slow.len() as f64, test.cumulative_share]
        };
        let points = [[0.0, 0.0]].into_iter().chain(slow.iter().enumerate().map(point)).collect();
        let titles = Titles {
            name: "time",
            title: "Where the time goes",
            subtitle: &format!("{tests} in {total}"),
        };
        let curve = Curve { label: "the slowest tests together".to_owned(), points };
        let axis = Axis::whole("Tests, slowest first (%)");
        self.document.plots([plots::curves(
            titles,
            axis,
            "Of all tests' time (%)",
            &[curve],
            true,
        )]);
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        let rows = slow.iter().map(|it| {
            [duration(it.seconds), percent(it.share), percent(it.cumulative_share), it.test.clone()]
        });
        self.table("", ["time", "share", "so far", "test"], rows);
    }

    fn flaky(&mut self, Report { flaky, flipping, .. }: &Report) {
        self.document.heading("Flaky tests");
        if flaky.is_empty() {
            self.document.paragraph("No test has both failed and passed within one run.");
        }
        let rows = flaky.iter().map(|it| {
            [it.flaky.to_string(), it.failed.to_string(), it.runs.to_string(), it.test.clone()]
        });
        self.table("Failed and passed within one run", ["flaky", "failed", "runs", "test"], rows);
        let row = |Unsteady { test, runs, failed, breaks, flips_without_edit, .. }: &Unsteady| {
            [
                output::or_none(*flips_without_edit),
                breaks.to_string(),
                failed.to_string(),
                runs.to_string(),
                test.clone(),
            ]
        };
        let header = ["flips with no known edit", "broke", "failed", "runs", "test"];
        self.table(
            "Perhaps flaky: the verdict changes from run to run",
            header,
            flipping.iter().map(row),
        );
    }

    fn order_dependent(&mut self, Report { order_dependent, .. }: &Report) {
        self.document.heading("Order-dependent tests");
        self.document.paragraph(match order_dependent.as_slice() {
            [] => "No test has been found to depend on the order.",
            _ => "These failed when reordered and passed in the suite's own order, so they keep their place.",
        });
        let rows = order_dependent.iter().map(|it| [it.cause.to_owned(), it.test.clone()]);
        self.table("", ["cause", "test"], rows);
    }
}

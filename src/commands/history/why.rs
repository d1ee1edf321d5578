//! `firstfail why`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use firstfail_core::risk::{self, Explanation};
use firstfail_core::{Change, Ranked, Suite, Technique, wording};
use firstfail_driver::report::Uncovered;
use serde::Serialize;

use super::wording::{duration, lines as line_numbers};
use crate::commands::Common;
use crate::commands::suites::load;
use crate::output::{self, Printable, counted, visible};

#[derive(clap::Args)]
pub struct Arguments {
    /// A test's id, or any part of it, to explain in full [default: the top tests, briefly]
    test: Option<String>,
    /// How many tests to explain
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    top: usize,
    /// A suite folder [default: the project's store]
    #[arg(long, value_name = "DIR")]
    suite: Option<PathBuf>,
    /// The change to rank for, by its id in changes.csv [default: the suite's only one]
    #[arg(long, value_name = "ID")]
    change: Option<String>,
}

#[derive(Serialize)]
struct Why<'a> {
    changed_files: Vec<&'a str>,
    runs: u32,
    total: usize,
    moved: usize,
    tests: Vec<Test<'a>>,
    /// Absent where coverage cannot tell.
    uncovered: Option<Vec<Uncovered>>,
    #[serde(skip)]
    in_full: bool,
}

#[derive(Serialize)]
struct Test<'a> {
    rank: usize,
    test: &'a str,
    moves: bool,
    cost: f64,
    criticality: f64,
    reasons: Vec<Reason>,
    summary: String,
    #[serde(skip)]
    stakes: String,
}

#[derive(Serialize)]
struct Reason {
    reason: String,
    share: f64,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        if let Some(folder) =
            self.test.as_ref().filter(|it| Path::new(it).join("tests.csv").exists())
        {
            bail!("`{folder}` is a suite folder, not a test; pass it as `--suite {folder}`");
        }
        let suite = load::suite_to_rank(self.suite.as_deref(), common)?;
        let change = load::change(&suite, self.change.as_deref())?;
        if change.is_none() && suite.changes.len() > 1 {
            output::warn(
                "the suite has several changes, and none counts until `--change` names one",
            );
        }
        let ranking: Vec<Ranked> = Technique::Risk.rank(&suite, change, 0)?.collect();
        let chosen = self.choose(&suite, &ranking)?;
        let experience = suite.experience();
        let indexes: Vec<_> = chosen.iter().map(|&place| ranking[place].test).collect();
        let explanations = risk::explain(&suite, change, &experience, &indexes);
        let criticalities = suite.criticalities();
        let test = |(&place, explanation): (&usize, Explanation)| {
            let Ranked { test, moves } = ranking[place];
            let (test, criticality) = (&suite.tests[test as usize], criticalities[test as usize]);
            let stakes = self.stakes(test.cost, criticality);
            let (reasons, brief) = reasons(&explanation, experience.runs);
            let summary = format!("{brief}; {stakes}");
            let (rank, cost) = (place + 1, test.cost);
            Test { rank, test: &test.id, moves, cost, criticality, reasons, summary, stakes }
        };
        Ok(common.format.print(&Why {
            changed_files: change.map(Change::altered_files).unwrap_or_default(),
            runs: experience.runs,
            total: ranking.len(),
            moved: ranking.iter().filter(|ranked| ranked.moves).count(),
            tests: chosen.iter().zip(explanations).map(test).collect(),
            uncovered: change.and_then(|change| Uncovered::of(&suite, change)),
            in_full: self.test.is_some(),
        })?)
    }

    /// Positions in `ranking`.
    fn choose(&self, suite: &Suite, ranking: &[Ranked]) -> anyhow::Result<Vec<usize>> {
        let id = |place: &usize| &suite.tests[ranking[*place].test as usize].id;
        let Some(wanted) = &self.test else {
            return Ok((0..ranking.len()).take(self.top).collect());
        };
        if let Some(exact) = (0..ranking.len()).find(|place| id(place) == wanted) {
            return Ok(vec![exact]);
        }
        let mut places: Vec<usize> =
            (0..ranking.len()).filter(|it| id(it).contains(wanted)).collect();
        ensure!(
            !places.is_empty(),
            "no test's id holds `{wanted}`; `firstfail order` lists the ids"
        );
        if places.len() > self.top {
            output::note(format_args!("{} tests match; `--top` shows more of them", places.len()));
        }
        places.truncate(self.top);
        Ok(places)
    }

    /// A suite folder's costs can be in any unit.
    fn stakes(&self, cost: f64, criticality: f64) -> String {
        let cost = match self.suite {
            Some(_) => format!("cost {}", output::number(cost)),
            None => duration(cost),
        };
        if criticality == 1.0 {
            cost
        } else {
            format!("{cost}; criticality {}", output::number(criticality))
        }
    }
}

/// Every reason, and the few that matter in one phrase.
fn reasons(explanation: &Explanation, runs: u32) -> (Vec<Reason>, String) {
    let Explanation { reasons, track } = explanation;
    let words = |reason: &risk::Reason| wording::reason(reason.cause, track, runs);
    let brief = wording::brief(explanation, runs);
    let brief = if brief.is_empty() { "nothing points to it".to_owned() } else { brief.join("; ") };
    (reasons.iter().map(|it| Reason { reason: words(it), share: it.share }).collect(), brief)
}

impl Printable for Why<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.in_full {
            for (at, test) in self.tests.iter().enumerate() {
                let gap = if at == 0 { "" } else { "\n" };
                writeln!(out, "{gap}{}", visible(test.test))?;
                let place = if test.moves { "" } else { "; `run` has no reason to move it" };
                writeln!(
                    out,
                    "Rank {} of {}; {}{place}. Its risk:",
                    test.rank, self.total, test.stakes
                )?;
                for Reason { reason, share } in &test.reasons {
                    writeln!(out, "{:>6.1}%  {}", 100.0 * share, visible(reason))?;
                }
            }
            return Ok(());
        }
        match self.changed_files.as_slice() {
            [] => writeln!(out, "Nothing has changed.")?,
            files => writeln!(out, "Changed: {}.", output::some_of(files.iter()))?,
        }
        let (total, moved) = (counted(self.total, "test"), self.moved);
        writeln!(out, "There is a reason to move {moved} of {total}.\n")?;
        let width = self.tests.len().to_string().len();
        for Test { rank, test, summary, .. } in &self.tests {
            let (test, summary) = (visible(test), visible(summary));
            writeln!(out, "{rank:>width$}  {test}\n{:width$}    {summary}", "")?;
        }
        self.write_uncovered(out)
    }
}

impl Why<'_> {
    fn write_uncovered(&self, out: &mut dyn Write) -> io::Result<()> {
        let uncovered = match &self.uncovered {
            _ if self.changed_files.is_empty() => return Ok(()),
            None => {
                return writeln!(
                    out,
                    "\nLine coverage is missing for some or all tests, so for those the change counts by its names alone."
                );
            }
            Some(uncovered) => uncovered,
        };
        let (files, lines): (Vec<_>, Vec<_>) = uncovered.iter().partition(|it| it.lines.is_empty());
        if !lines.is_empty() {
            writeln!(out, "\nChanged lines that no test covers:")?;
        }
        for Uncovered { file, function, lines } in lines {
            let place = visible(wording::place(risk::Place { file, function }));
            writeln!(out, "  {place}, {}", line_numbers(lines))?;
        }
        if !files.is_empty() {
            let files = output::some_of(files.iter().map(|it| &it.file));
            writeln!(out, "\nNo test is known to run or read {files}.")?;
        }
        Ok(())
    }
}

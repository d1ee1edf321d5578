//! What a trial says as it goes, and at its end.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use firstfail_core::{Hardness, Suite};
use firstfail_driver::trial::{Findings, Outcome, Progress, Unfit};
use serde::Serialize;

use crate::commands::history::wording::duration;
use crate::output::{Printable, counted, note, some_of, visible, warn};

pub fn tell(progress: Progress) {
    note(visible(match progress {
        Progress::Warning(warning) => return warn(warning),
        Progress::Resuming => "going on with the earlier trial".to_owned(),
        Progress::Outdated => {
            "the project or the command has changed, so the trial starts again".to_owned()
        }
        Progress::Copying(folder) => format!("copying the project to {}", folder.display()),
        Progress::Running { is_reversed, tests } => {
            let tests =
                tests.map_or("the tests".to_owned(), |tests| counted(tests, "doubtful test"));
            format!(
                "running {tests} without a patch{}",
                if is_reversed { ", in reverse" } else { "" }
            )
        }
        Progress::Recording => "recording coverage".to_owned(),
        Progress::Checking => "checking that the tests see edits to the copy".to_owned(),
        Progress::Tried { name, outcome, number, total, seconds_left } => {
            let outcome = match outcome {
                Outcome::Revealed(tests) => format!("revealed by {}", counted(tests.len(), "test")),
                Outcome::DoesNotApply(reason) => format!("does not apply: {reason}"),
                outcome => kind(outcome).replace('-', " "),
            };
            let left = seconds_left.map(|seconds| format!(" ({} left)", duration(seconds)));
            format!("[{number}/{total}] {name}: {outcome}{}", left.unwrap_or_default())
        }
    }));
}

pub fn warn_of_gaps(suite: &Suite) {
    if suite.faults.is_empty() {
        warn("no test reveals any patch, so the suite has no faults");
    }
    match &suite.coverage {
        None => warn("no coverage could be taken, so most techniques cannot be studied"),
        Some(coverage) => {
            let tests = 0..suite.tests.len() as u32;
            let bare = tests.filter(|&test| !coverage.is_recorded(test)).count();
            if 2 * bare > suite.tests.len() {
                warn(format!("{bare} of {} have no coverage", counted(suite.tests.len(), "test")));
            }
        }
    }
}

fn kind(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Revealed(_) => "revealed",
        Outcome::Harmless => "harmless",
        Outcome::DoesNotApply(_) => "does-not-apply",
        Outcome::DoesNotBuild => "does-not-build",
        Outcome::Hangs => "hangs",
        Outcome::Trivial => "trivial",
    }
}

#[derive(Serialize)]
pub struct Summary {
    folder: String,
    tests: usize,
    seconds: f64,
    versions: usize,
    faults: usize,
    /// Each fault counts in its tightest class.
    hardness: BTreeMap<&'static str, usize>,
    patches: Vec<Patch>,
    tests_set_aside: BTreeMap<Unfit, Vec<String>>,
}

#[derive(Serialize)]
struct Patch {
    patch: String,
    outcome: &'static str,
    tests: Vec<String>,
    reason: Option<String>,
}

const CLASSES: [Hardness; 4] =
    [Hardness::Hard, Hardness::Moderate, Hardness::Easy, Hardness::Trivial];

impl Summary {
    pub fn new(Findings { suite, patches, unfit }: Findings, folder: &Path) -> Self {
        let tests = suite.tests.len();
        let count = |class| {
            suite.faults.iter().filter(|fault| fault.hardness(tests) == Some(class)).count()
        };
        let patch = |(patch, outcome): (String, Outcome)| {
            let blank = Patch { patch, outcome: kind(&outcome), tests: Vec::new(), reason: None };
            match outcome {
                Outcome::Revealed(tests) => Patch { tests, ..blank },
                Outcome::DoesNotApply(reason) => Patch { reason: Some(reason), ..blank },
                _ => blank,
            }
        };
        let mut tests_set_aside: BTreeMap<Unfit, Vec<String>> = BTreeMap::new();
        unfit
            .into_iter()
            .for_each(|(test, why)| tests_set_aside.entry(why).or_default().push(test));
        Self {
            folder: folder.display().to_string(),
            tests,
            seconds: suite.costs().iter().sum(),
            versions: suite.changes.len(),
            faults: suite.faults.len(),
            hardness: CLASSES.map(|class| (class.name(), count(class))).into(),
            patches: patches.into_iter().map(patch).collect(),
            tests_set_aside,
        }
    }
}

impl Printable for Summary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (tests, time) = (counted(self.tests, "test"), duration(self.seconds));
        let (faults, versions) = (counted(self.faults, "fault"), counted(self.versions, "version"));
        writeln!(
            out,
            "Wrote {}: {tests} that take {time}, and {faults} in {versions}.",
            self.folder
        )?;
        if self.faults > 0 {
            let classes =
                CLASSES.map(|class| format!("{} {}", self.hardness[class.name()], class.name()));
            writeln!(out, "Faults: {}", classes.join(", "))?;
        }
        let mut others: BTreeMap<&str, usize> = BTreeMap::new();
        for patch in self.patches.iter().filter(|patch| patch.outcome != "revealed") {
            *others.entry(patch.outcome).or_default() += 1;
        }
        for (outcome, count) in others {
            writeln!(out, "Not a fault, {}: {count}", outcome.replace('-', " "))?;
        }
        for (why, tests) in &self.tests_set_aside {
            let why = match why {
                Unfit::Flaky => "flaky",
                Unfit::OrderDependent => "fails in reverse order",
                Unfit::Failing => "fails without a patch",
                Unfit::Unlisted => "its id changes",
                Unfit::Skipped => "skipped",
            };
            writeln!(out, "Test set aside, {why} ({}): {}", tests.len(), some_of(tests.iter()))?;
        }
        if self.faults > 0 {
            writeln!(out, "Next: firstfail study {}", self.folder)?;
        }
        Ok(())
    }
}

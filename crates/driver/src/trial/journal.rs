//! What a trial has found so far, one line a step, so that it can go on after any interruption.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::attempt::Attempt;
use super::sweep::Sweep;

#[derive(Serialize, Deserialize)]
pub enum Step {
    /// The first line: a digest of the project and the command.
    Began(i64),
    /// All tests ran without a patch.
    Swept {
        sweep: Sweep,
        is_reversed: bool,
    },
    /// Some tests ran again without a patch.
    Rechecked(Sweep),
    Recorded,
    /// The tests were seen to depend on the copy.
    SawCopy,
    /// By a digest of the patch and the options.
    Tried(i64, Attempt),
    /// Earlier times no longer count.
    Retimed,
}

pub struct Journal {
    path: PathBuf,
    pub steps: Vec<Step>,
}

impl Journal {
    /// A line that was cut short is passed over.
    pub fn read(path: PathBuf) -> Self {
        let text = fs::read(&path).unwrap_or_default();
        let lines = text.split(|&byte| byte == b'\n');
        Self { path, steps: lines.filter_map(|line| serde_json::from_slice(line).ok()).collect() }
    }

    pub fn add(&mut self, step: Step) -> Result<()> {
        let line = [b"\n", &*serde_json::to_vec(&step)?].concat();
        let file = File::options().create(true).append(true).open(&self.path);
        file.and_then(|mut file| file.write_all(&line))
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        self.steps.push(step);
        Ok(())
    }

    pub fn has(&self, is_it: impl Fn(&Step) -> bool) -> bool {
        self.steps.iter().any(is_it)
    }

    /// The steps after the last one of a kind, or all.
    pub fn since(&self, is_it: impl Fn(&Step) -> bool) -> &[Step] {
        &self.steps[self.steps.iter().rposition(is_it).map_or(0, |last| last + 1)..]
    }

    pub fn attempt(&self, key: i64) -> Option<&Attempt> {
        self.steps.iter().find_map(|step| match step {
            Step::Tried(tried, attempt) if *tried == key => Some(attempt),
            _ => None,
        })
    }
}

/// The runs of all tests among `steps`, and whether each was in reverse.
pub fn sweeps(steps: &[Step]) -> impl Iterator<Item = (&Sweep, bool)> {
    steps.iter().filter_map(|step| match step {
        Step::Swept { sweep, is_reversed } => Some((sweep, *is_reversed)),
        _ => None,
    })
}

//! A verdict for every test, in as many passes as crashes, hangs and early stops make it take.

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::pass::{Entry, Passes, Task, Verdict, Waits};

/// Each hang costs two timeouts, and a loop in common code hangs every test.
const MOST_HANGS: usize = 2;

/// Why some tests have no verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    DoesNotBuild,
    Hangs,
    FailureLimit,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sweep {
    pub entries: Vec<Entry>,
    /// The longest of the passes that ended by themselves.
    pub waits: Waits,
}

impl Sweep {
    pub fn with(&self, verdict: Verdict) -> impl Iterator<Item = &String> {
        self.entries
            .iter()
            .filter(move |entry| entry.verdict == Some(verdict))
            .map(|entry| &entry.id)
    }

    fn unfinished(&self) -> Vec<String> {
        self.entries
            .iter()
            .filter(|entry| entry.verdict.is_none())
            .map(|entry| entry.id.clone())
            .collect()
    }

    /// Takes the verdicts that were lacking. A test that is no longer listed is dropped.
    fn merge(&mut self, asked: &[String], entries: Vec<Entry>) {
        let mut news: FxHashMap<&str, Option<&Entry>> =
            asked.iter().map(|id| (id.as_str(), None)).collect();
        for entry in &entries {
            news.entry(&entry.id).and_modify(|slot| *slot = Some(entry));
        }
        self.entries.retain_mut(|entry| match news.get(entry.id.as_str()) {
            Some(Some(new)) => {
                entry.clone_from(new);
                true
            }
            Some(None) => false,
            None => true,
        });
    }
}

pub fn sweep(passes: &Passes, task: &Task) -> Result<Result<Sweep, Cut>> {
    let (mut sweep, mut next) = (Sweep::default(), task.clone());
    for round in 0.. {
        let answer = passes.run(next.clone())?;
        let Some(entries) = answer.entries else {
            return Ok(Err(if answer.is_overdue { Cut::Hangs } else { Cut::DoesNotBuild }));
        };
        if !answer.is_overdue {
            sweep.waits = sweep.waits.or_longer(answer.waits);
        }
        let asked = next.tests.take().unwrap_or_default();
        let before = sweep.unfinished().len();
        if round == 0 {
            sweep.entries = entries
        } else {
            sweep.merge(&asked, entries)
        }
        let is_stuck = round > 0 && sweep.unfinished().len() == before;
        if is_stuck && asked.len() == 1 {
            if !answer.is_overdue {
                return Ok(Err(Cut::DoesNotBuild));
            }
            let hanging = sweep.entries.iter_mut().filter(|entry| entry.id == asked[0]);
            hanging.for_each(|entry| entry.verdict = Some(Verdict::Hang));
        }
        let (hangs, failures) =
            (sweep.with(Verdict::Hang).count(), sweep.with(Verdict::Fail).count());
        if hangs > MOST_HANGS {
            return Ok(Err(Cut::Hangs));
        }
        if task.failure_limit.is_some_and(|limit| failures + hangs >= limit) {
            return Ok(Err(Cut::FailureLimit));
        }
        let mut rest = sweep.unfinished();
        if rest.is_empty() {
            break;
        }
        // Tests may run side by side, so only one that also stalls alone is to blame.
        if (answer.is_overdue || is_stuck) && asked.len() != 1 {
            rest.truncate(1);
        }
        next.tests = Some(rest);
        next.failure_limit = task.failure_limit.map(|limit| limit - failures - hangs);
    }
    Ok(Ok(sweep))
}

impl Waits {
    pub fn or_longer(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), silence: self.silence.max(other.silence) }
    }
}

//! The steps of a trial. Each is passed over if the journal has it.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use firstfail_store::fingerprint::digest;

use super::attempt::{Outcome, attempt};
use super::baseline::Baseline;
use super::journal::{Journal, Step, sweeps};
use super::pass::{Passes, Task, Verdict, Waits};
use super::sweep::{Cut, Sweep, sweep};
use super::workshop::Contents;
use super::{Candidate, Options, Progress};

const TIMINGS: usize = 3;
/// Further runs without a patch, of tests that wavered or hung with one.
const RECHECKS: usize = 5;
/// No language accepts it.
const GARBAGE: &[u8] = b")]} firstfail checks that tests see this file ([{\n";

pub struct Session<'a> {
    pub passes: Passes<'a>,
    pub options: &'a Options,
    pub journal: Journal,
    pub tell: &'a dyn Fn(Progress),
}

impl Session<'_> {
    /// Runs the tests without a patch, and records them.
    pub fn begin(&mut self) -> Result<Baseline> {
        if sweeps(&self.journal.steps).next().is_none() {
            self.sweep_all(false)?;
        }
        if !self.journal.has(|step| matches!(step, Step::Recorded)) {
            (self.tell)(Progress::Recording);
            let answer = self.passes.run(Task { records: true, ..Task::default() })?;
            answer.warnings.into_iter().for_each(|warning| (self.tell)(Progress::Warning(warning)));
            self.journal.add(Step::Recorded)?;
        }
        Ok(Baseline::of(&self.journal))
    }

    /// Tries those of `candidates` that have not been tried, and gives the outcomes of all.
    pub fn try_all(&mut self, candidates: &[Candidate]) -> Result<Vec<Outcome>> {
        self.check_that_tests_see_copy(candidates)?;
        // After that check this also shows how long a rebuild of the patched files takes.
        if sweeps(self.journal.since(|step| matches!(step, Step::SawCopy | Step::Recorded)))
            .next()
            .is_none()
        {
            self.sweep_all(true)?;
        }
        let baseline = Baseline::of(&self.journal);
        ensure!(
            !baseline.tests.is_empty(),
            "no test passes every time without a patch; {}",
            self.passes.last_words()
        );
        let slowest = baseline.waits.silence;
        if self.options.timeout.is_some_and(|timeout| timeout < 2.0 * slowest) {
            (self.tell)(Progress::Warning(format!(
                "a test took {slowest:.1} s without a patch, so this --timeout may take a slow run for a fault"
            )));
        }
        let keys: Vec<i64> = candidates.iter().map(|candidate| self.key(candidate)).collect();
        let is_new = |journal: &Journal, at: usize| {
            candidates[at].contents.is_ok() && journal.attempt(keys[at]).is_none()
        };
        let (start, mut tried, mut outcomes) = (Instant::now(), 0, Vec::new());
        let total = (0..keys.len()).filter(|&at| is_new(&self.journal, at)).count();
        for (at, candidate) in candidates.iter().enumerate() {
            let is_new = is_new(&self.journal, at);
            let outcome = match (&candidate.contents, self.journal.attempt(keys[at])) {
                (Err(reason), _) => Outcome::DoesNotApply(reason.clone()),
                (_, Some(known)) => known.outcome.clone(),
                (Ok(contents), None) => {
                    let attempt = attempt(&self.passes, self.options, &baseline, contents)?;
                    self.journal.add(Step::Tried(keys[at], attempt.clone()))?;
                    tried += 1;
                    attempt.outcome
                }
            };
            if is_new || candidate.contents.is_err() {
                let seconds_left = (is_new && tried < total)
                    .then(|| start.elapsed().as_secs_f64() / tried as f64 * (total - tried) as f64);
                let (name, total) = (&candidate.name, candidates.len());
                (self.tell)(Progress::Tried {
                    name,
                    outcome: &outcome,
                    number: at + 1,
                    total,
                    seconds_left,
                });
            }
            outcomes.push(outcome);
        }
        Ok(outcomes)
    }

    /// Runs the tests without a patch again, since one may have left something behind.
    pub fn finish(&mut self) -> Result<Baseline> {
        let is_tried = |step: &Step| matches!(step, Step::Tried(..));
        let unchecked = self.journal.since(|step| matches!(step, Step::Rechecked(_)));
        let waverers = unchecked.iter().flat_map(|step| match step {
            Step::Tried(_, attempt) => attempt.waverers.clone(),
            _ => Vec::new(),
        });
        let waverers = Vec::from_iter(BTreeSet::from_iter(waverers));
        for _ in (0..RECHECKS).filter(|_| !waverers.is_empty()) {
            let sweep =
                self.sweep_clean(Task { tests: Some(waverers.clone()), ..Task::default() })?;
            self.journal.add(Step::Rechecked(sweep))?;
        }
        if self.options.retimes {
            self.journal.add(Step::Retimed)?;
        }
        while sweeps(self.journal.since(is_tried)).next().is_none()
            || sweeps(self.journal.since(|step| matches!(step, Step::Retimed))).count() < TIMINGS
        {
            self.sweep_all(false)?;
        }
        Ok(Baseline::of(&self.journal))
    }

    /// Tests that ran an installed or prebuilt copy would find every patch harmless.
    fn check_that_tests_see_copy(&mut self, candidates: &[Candidate]) -> Result<()> {
        let paths = candidates.iter().flat_map(|candidate| candidate.contents.iter().flatten());
        let existing =
            paths.map(|(path, _)| path).filter(|path| self.passes.workshop.read(path).is_some());
        let broken: Contents =
            existing.map(|path| (path.clone(), Some(GARBAGE.to_vec()))).collect();
        if broken.is_empty() || self.journal.has(|step| matches!(step, Step::SawCopy)) {
            return Ok(());
        }
        (self.tell)(Progress::Checking);
        let baseline = Baseline::of(&self.journal);
        let task = Task {
            tests: Some(baseline.tests.iter().map(|test| test.id.clone()).collect()),
            failure_limit: Some(1),
            patience: Some(baseline.patience(self.options.timeout)),
            ..Task::default()
        };
        let swept = self.passes.workshop.with(&broken, || sweep(&self.passes, &task))?;
        if swept.is_ok_and(|sweep| sweep.with(Verdict::Pass).count() >= baseline.tests.len()) {
            bail!(
                "the tests still pass when every file that the patches touch, such as {}, is garbage; if they run a program that is built beforehand or an installed package, name the step that makes it with --build",
                broken.keys().next().expect("it is not empty")
            );
        }
        self.journal.add(Step::SawCopy)
    }

    fn sweep_all(&mut self, is_reversed: bool) -> Result<()> {
        let sweep = self.sweep_clean(Task { is_reversed, ..Task::default() })?;
        ensure!(
            is_reversed || sweep.with(Verdict::Pass).next().is_some(),
            "no test passes in a copy of the project, without any patch; {}",
            self.passes.last_words()
        );
        self.journal.add(Step::Swept { sweep, is_reversed })
    }

    fn sweep_clean(&self, task: Task) -> Result<Sweep> {
        (self.tell)(Progress::Running {
            is_reversed: task.is_reversed,
            tests: task.tests.as_ref().map(Vec::len),
        });
        let is_first = sweeps(&self.journal.steps).next().is_none();
        let silence = if is_first {
            self.options.timeout
        } else {
            Some(Baseline::of(&self.journal).patience(self.options.timeout).silence)
        };
        let patience = silence.map(|silence| Waits { start: f64::MAX, silence });
        let trouble = match sweep(&self.passes, &Task { patience, ..task })? {
            Ok(sweep) => return Ok(sweep),
            Err(Cut::Hangs) => "several tests outlast the timeout",
            Err(_) => "the tests do not build or load",
        };
        bail!("{trouble} in a copy of the project, without any patch; {}", self.passes.last_words())
    }

    /// An outcome holds for the same files under the same options, whatever the patch is called.
    fn key(&self, candidate: &Candidate) -> i64 {
        let Options { only_affected, skips_trivial, timeout, .. } = self.options;
        let files = candidate
            .contents
            .iter()
            .flatten()
            .map(|(path, bytes)| (path, bytes.as_deref().map(digest)));
        digest(
            format!("{:?}", (Vec::from_iter(files), only_affected, skips_trivial, timeout))
                .as_bytes(),
        )
    }
}

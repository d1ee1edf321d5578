//! What a project's runs teach: each test's track, and how far each sign can be trusted there.
//!
//! A test's chance of failing is a weighted sum of signs. After each run, every failure is
//! credited to the signs in proportion to their terms, and a sign's weight becomes its credit over
//! its exposure: online expectation-maximization for an additive hazard.

use super::{Outcome, Run, Status, Track};
use crate::TestIndex;

/// The starting weights count for this many failures.
const PRIOR_FAILURES: f64 = 1.0;
/// A project starts as if, in this many failing runs, fresh failures had all come back.
const PRIOR_RECURRENCES: f64 = 10.0;
/// Fresh failures that come back less often than this are noise more than breakage.
const LEAST_RECURRENCE: f64 = 2.0 / 3.0;

/// A sign in a test's past that it may fail next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// It failed in its last few runs.
    RecentFailure,
    /// Its verdict often changes.
    Flips,
    /// It has never run.
    New,
    /// The latest run left it out, so it has more changes to catch up on.
    LeftOut,
    /// None: its share of the failures that come unannounced.
    Background,
}

impl Sign {
    /// Every sign.
    pub const ALL: [Self; 5] =
        [Self::RecentFailure, Self::Flips, Self::New, Self::LeftOut, Self::Background];

    fn starting_weight(self) -> f64 {
        match self {
            Self::RecentFailure => 0.17,
            Self::Flips => 0.17,
            Self::New => 0.03,
            Self::LeftOut => 0.01,
            Self::Background => 0.05,
        }
    }
}

/// The summary of a history. It grows run by run and never looks back, so it can be cached.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Experience {
    /// The runs learned from.
    pub runs: u32,
    /// By test; tests past the end have never run.
    pub tracks: Vec<Track>,
    /// By sign, the failures that it accounted for.
    pub credit: [f64; Sign::ALL.len()],
    /// By sign, its summed strength over the tests that ran.
    pub exposure: [f64; Sign::ALL.len()],
    /// The failing runs that held tests which had just begun to fail.
    pub retrials: f64,
    /// The share of those tests that failed again, summed over those runs.
    pub recurrences: f64,
}

impl Experience {
    /// What `runs`, oldest first, teach.
    pub fn of(runs: &[Run]) -> Self {
        let mut experience = Self::default();
        runs.iter().for_each(|run| experience.learn(run));
        experience
    }

    /// Takes in the next run.
    pub fn learn(&mut self, run: &Run) {
        // A build that broke before any test ran says nothing of the tests.
        let Some(highest) = run.outcomes.iter().map(|outcome| outcome.test).max() else { return };
        self.tracks.resize(self.tracks.len().max(highest as usize + 1), Track::default());
        let weights = Sign::ALL.map(|sign| self.weight(sign));
        self.note_recurrence(run);
        for outcome in &run.outcomes {
            let track = &self.tracks[outcome.test as usize];
            if outcome.status != Status::Skip {
                let strengths =
                    Sign::ALL.map(|sign| self.strength(sign, track, run.outcomes.len()));
                for (exposure, strength) in self.exposure.iter_mut().zip(strengths) {
                    *exposure += strength;
                }
                if outcome.status == Status::Fail {
                    let terms =
                        Sign::ALL.map(|sign| weights[sign as usize] * strengths[sign as usize]);
                    let chance: f64 = terms.iter().sum();
                    self.credit.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term / chance);
                }
            }
            self.tracks[outcome.test as usize].note(self.runs + 1, outcome);
        }
        self.runs += 1;
    }

    /// Green runs are left out: the order did not matter in them.
    fn note_recurrence(&mut self, run: &Run) {
        let failed = |outcome: &&Outcome| outcome.status == Status::Fail;
        let fresh = run.outcomes.iter().filter(|it| self.track(it.test).failures_in_a_row == 1);
        let (again, all) = (fresh.clone().filter(failed).count(), fresh.count());
        if all > 0 && run.outcomes.iter().any(|outcome| failed(&outcome)) {
            self.retrials += 1.0;
            self.recurrences += again as f64 / all as f64;
        }
    }

    /// Whether the test with this track is presumed to be broken still: it failed in its latest
    /// run, and either in the one before too, or in a project whose failures tend to come back.
    pub fn is_broken(&self, track: &Track) -> bool {
        let recurrence =
            (PRIOR_RECURRENCES + self.recurrences) / (PRIOR_RECURRENCES + self.retrials);
        track.is_failing() && (track.failures_in_a_row > 1 || recurrence >= LEAST_RECURRENCE)
    }

    /// One test's track.
    pub fn track(&self, test: TestIndex) -> Track {
        self.tracks.get(test as usize).copied().unwrap_or_default()
    }

    /// Whether there were runs, and none listed the test with this track.
    pub fn is_new(&self, track: &Track) -> bool {
        self.runs > 0 && track.last_run == 0
    }

    /// The same experience for a suite of just `tests`, in that order.
    pub fn of_tests(&self, tests: &[TestIndex]) -> Self {
        Self { tracks: tests.iter().map(|&test| self.track(test)).collect(), ..*self }
    }

    /// The chance of failing that `sign` stands for at full strength.
    pub fn weight(&self, sign: Sign) -> f64 {
        (PRIOR_FAILURES + self.credit[sign as usize])
            / (PRIOR_FAILURES / sign.starting_weight() + self.exposure[sign as usize])
    }

    /// From 0 to 1, how far `sign` shows in the track of one of `tests` tests.
    pub fn strength(&self, sign: Sign, track: &Track, tests: usize) -> f64 {
        match sign {
            Sign::RecentFailure => track.failure_rate,
            Sign::Flips => track.flip_rate,
            Sign::New => f64::from(self.is_new(track)),
            Sign::LeftOut => f64::from((1..self.runs).contains(&track.last_run)),
            Sign::Background => 1.0 / tests as f64,
        }
    }
}

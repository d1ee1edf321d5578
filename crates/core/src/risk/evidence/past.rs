//! Evidence from earlier runs.

use rustc_hash::FxHashMap;

use crate::TestIndex;
use crate::history::{Experience, Sign, Track};
use crate::risk::hypothesis::{Cause, Hypothesis, Sink};
use crate::risk::kinship::Families;
use crate::risk::parameters::ANYWHERE;

/// A project's experience, as it bears on the tests of one suite.
pub(in crate::risk) struct Past<'e> {
    experience: &'e Experience,
    tests: usize,
    /// For an id never seen, the case of the same test that ran last. Ids that hold a clock or
    /// an address are new in every run.
    stand_ins: FxHashMap<TestIndex, Track>,
}

impl<'e> Past<'e> {
    pub fn new(experience: &'e Experience, tests: usize, families: &Families) -> Self {
        let mut past = Self { experience, tests, stand_ins: FxHashMap::default() };
        let cases = || (0..tests as TestIndex).filter(|&test| families.share(test) < 1.0);
        let mut latest = FxHashMap::<TestIndex, Track>::default();
        for test in cases() {
            let (track, best) = (past.track(test), latest.entry(families.first(test)).or_default());
            if (track.last_run, track.is_failing()) > (best.last_run, best.is_failing()) {
                *best = track;
            }
        }
        let new = cases().filter(|&test| past.is_new(test));
        past.stand_ins = new.map(|test| (test, latest[&families.first(test)])).collect();
        past
    }

    pub fn track(&self, test: TestIndex) -> Track {
        self.stand_ins.get(&test).copied().unwrap_or_else(|| self.experience.track(test))
    }

    pub fn has_runs(&self) -> bool {
        self.experience.runs > 0
    }

    pub fn is_new(&self, test: TestIndex) -> bool {
        self.has_runs() && self.experience.track(test).last_run == 0
    }

    /// Whether the test's past is reason enough to take it out of its native place.
    pub fn moves(&self, test: TestIndex) -> bool {
        self.is_new(test) || self.track(test).is_under_suspicion()
    }

    pub fn suspect(&self, sink: Sink) {
        if !self.has_runs() {
            return;
        }
        // Unannounced failures are the common measure of the history's terms and the change's.
        let scale = ANYWHERE / self.experience.weight(Sign::Background);
        for sign in [Sign::RecentFailure, Sign::Flips, Sign::New, Sign::LeftOut] {
            let strength = |test| {
                let track = match sign {
                    Sign::RecentFailure | Sign::Flips => self.track(test),
                    _ => self.experience.track(test),
                };
                (test, self.experience.strength(sign, &track, self.tests))
            };
            let chances = (0..self.tests as TestIndex).map(strength);
            sink(Hypothesis {
                cause: Cause::History(sign),
                weight: scale * self.experience.weight(sign),
                chances: chances.filter(|&(_, chance)| chance > 0.0).collect(),
                is_shared: false,
            });
        }
    }
}

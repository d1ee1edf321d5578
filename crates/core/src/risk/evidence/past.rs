//! Evidence from earlier runs.

use crate::TestIndex;
use crate::history::{Experience, Sign};
use crate::risk::hypothesis::{Cause, Hypothesis, Sink};
use crate::risk::parameters::ANYWHERE;

pub(super) fn suspect(experience: &Experience, tests: usize, sink: Sink) {
    if experience.runs == 0 {
        return;
    }
    // Unannounced failures are the common measure of the history's terms and the change's.
    let scale = ANYWHERE / experience.weight(Sign::Background);
    for sign in Sign::ALL.into_iter().filter(|&sign| sign != Sign::Background) {
        let strength = |test| (test, experience.strength(sign, &experience.track(test), tests));
        let chances = (0..tests as TestIndex).map(strength);
        sink(Hypothesis {
            cause: Cause::History(sign),
            weight: scale * experience.weight(sign),
            chances: chances.filter(|&(_, chance)| chance > 0.0).collect(),
            is_shared: false,
        });
    }
}

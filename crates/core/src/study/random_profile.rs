//! Operational profiles drawn at random, for subjects whose real use is unknown (Goel 2002,
//! section 4.3.4).

use super::Subject;
use crate::random::Random;
use crate::{Operation, Profile, TestIndex};

/// For a suite that names no operations.
const INVENTED_OPERATIONS: usize = 10;
const MOST_USES: usize = 3;
const USAGE_STEPS: usize = 1 << 20;

/// Keeps a suite's operations and their tests where it has them, and draws how much each is used.
/// The draw depends on the subject's name, and not on which other subjects there are.
pub(super) fn draw(Subject { name, suite }: &mut Subject, seed: u64) {
    let own_seed =
        name.bytes().fold(seed, |seed, byte| seed.wrapping_mul(257).wrapping_add(byte.into()));
    let mut random = Random::new(own_seed);
    let tests = suite.tests.len() as TestIndex;
    let profile = suite.profile.get_or_insert_with(|| invent(tests, &mut random));
    for operation in &mut profile.operations {
        operation.usage = (1 + random.below(USAGE_STEPS)) as f64;
    }
    // A stated criticality would beat the profile.
    suite.tests.iter_mut().for_each(|test| test.criticality = None);
}

fn invent(tests: TestIndex, random: &mut Random) -> Profile {
    let unused =
        |number| Operation { name: format!("random-{number}"), usage: 0.0, tests: Vec::new() };
    let mut operations: Vec<Operation> = (1..=INVENTED_OPERATIONS).map(unused).collect();
    for test in 0..tests {
        let shuffled = random.shuffled((0..INVENTED_OPERATIONS).collect());
        let used = &shuffled[..=random.below(MOST_USES)];
        used.iter().for_each(|&operation| operations[operation].tests.push(test));
    }
    Profile { operations }
}

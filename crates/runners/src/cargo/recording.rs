//! Per-test coverage: each test of an instrumented binary runs once more, alone.

use std::time::Duration;

use anyhow::Result;
use firstfail_core::TestIndex;
use firstfail_core::history::Status;

use super::coverage::{Mapped, Profiles, profile_pattern};
use super::instrumented::PROFILE_VARIABLE;
use super::survey::{Binary, Survey};
use crate::shim::alone;
use crate::{Conductor, Event, Flow};

/// `took` is the time that the binary needed as a whole.
pub fn record(
    survey: &Survey,
    binary: &Binary,
    took: Duration,
    profiles: &mut Profiles,
    conductor: &mut dyn Conductor,
) -> Result<()> {
    let is_ignored = |test: &TestIndex| {
        let libtest = binary.libtest.as_ref();
        libtest.is_some_and(|libtest| {
            libtest.ignored.contains(&libtest.names[(test - binary.tests.start) as usize])
        })
    };
    let tests: Vec<TestIndex> = binary.tests.clone().filter(|test| !is_ignored(test)).collect();
    let mapped = Mapped::new(binary.call.folder.join(&binary.call.arguments[0]));
    let cover = |test| {
        let (folder, mut command) = (tempfile::tempdir()?, survey.command_for(test));
        command.env(PROFILE_VARIABLE, profile_pattern(folder.path()));
        let solo = alone::run(&mut command, alone::deadline(took))?;
        let has_passed = solo.result.is_some_and(|result| result.status == Status::Pass);
        profiles.footprint(&mapped, folder.path(), has_passed)
    };
    let mut trouble = None;
    alone::each(survey.listing.workers.count, &tests, cover, |test, footprint| match footprint {
        Ok(footprint) => conductor.observe(Event::Covered(test, footprint)),
        Err(error) => {
            trouble = Some(error);
            Flow::Stop
        }
    });
    profiles.outline(&mapped);
    trouble.map_or(Ok(()), Err)
}

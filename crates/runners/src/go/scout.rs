//! A few tests, tried ahead of their packages.

use std::time::{Duration, Instant};

use anyhow::Result;
use firstfail_core::TestIndex;
use firstfail_core::history::Status;

use super::binary::Binary;
use super::inventory::Inventory;
use super::launch::Launch;
use crate::process::{Child, Exit, Grouping};
use crate::shim::{Answer, alone};
use crate::{Conductor, Flow, was_interrupted};

/// go keeps no test binary, so each of these is linked again for the main pass.
const MOST_PACKAGES: usize = 2;

/// Returns the exit code. `limit` leaves out the build, which the main pass is then spared.
pub fn run(
    inventory: &Inventory,
    tests: &[TestIndex],
    mut limit: Duration,
    conductor: &mut dyn Conductor,
) -> Result<i32> {
    let mut groups = inventory.by_package(tests);
    groups.truncate(MOST_PACKAGES);
    let packages: Vec<usize> = groups.iter().map(|(package, _)| *package).collect();
    if packages.is_empty() {
        return Ok(0);
    }
    let launch = Launch::aside(inventory, &packages, &["-count=1", "-vet=off"])?;
    let (mut has_failure, mut flow) = (false, Flow::Continue);
    for (call, caller) in launch.calls() {
        let called = inventory.called_among(&call, &groups);
        if let Some((package, tests)) = called.filter(|_| flow == Flow::Continue) {
            let (binary, start) = (Binary::new(inventory, *package, call), Instant::now());
            // Tests that go would run in this order anyway share a process, and its `TestMain`.
            for tests in tests.chunk_by(|earlier, later| earlier < later) {
                if flow == Flow::Continue && !was_interrupted() {
                    flow = try_tests(&binary, tests, start + limit, &mut has_failure, conductor);
                }
            }
            limit = limit.saturating_sub(start.elapsed());
            if flow == Flow::Stop {
                launch.go.interrupt();
            }
        }
        caller.answer(&Answer::End(Exit::SUCCESS));
    }
    Ok(has_failure.into())
}

fn try_tests(
    binary: &Binary,
    tests: &[TestIndex],
    deadline: Instant,
    has_failure: &mut bool,
    conductor: &mut dyn Conductor,
) -> Flow {
    let mut flow = Flow::Continue;
    let mut report = |results: Vec<(TestIndex, crate::TestResult)>| {
        for (test, result) in results {
            *has_failure |= result.status == Status::Fail;
            if alone::report(conductor, test, result) == Flow::Stop {
                flow = Flow::Stop;
            }
        }
    };
    let mut transcript = binary.transcript(tests);
    let command = binary.command(tests, vec!["-test.failfast=true".to_owned()]);
    let exit = Child::spawn_merged(command, Grouping::Own).and_then(|child| {
        child.follow(Some(deadline), |bytes| {
            report(transcript.read(bytes, Instant::now(), |_| {}));
            Flow::Continue
        })
    });
    let Some(exit) = exit.ok().flatten().filter(|_| !was_interrupted()) else { return Flow::Stop };
    report(transcript.conclude(exit, true, Instant::now()));
    flow
}

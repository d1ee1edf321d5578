//! Per-test coverage: once the verdicts are in, each test runs again, alone, in a build with
//! `-cover`. A test binary cannot reset its counters, and the project's own coverage is left as it is.

use std::process::Stdio;
use std::thread;

use anyhow::{Result, ensure};
use firstfail_core::TestIndex;
use firstfail_core::history::Status;

use super::binary::Binary;
use super::coverage::{Coverage, Scratch};
use super::inventory::Inventory;
use super::launch::Launch;
use super::whole::Outcomes;
use crate::process::Exit;
use crate::shim::{Answer, alone};
use crate::{Conductor, Event, TestResult, was_interrupted};

pub fn run(
    inventory: &Inventory,
    wanted: &[TestIndex],
    outcomes: &Outcomes,
    conductor: &mut dyn Conductor,
) -> Result<()> {
    let has_run = |test: &TestIndex| {
        outcomes.get(test).is_some_and(|(result, _)| result.status != Status::Skip)
    };
    let groups = inventory.by_package(&wanted.iter().copied().filter(has_run).collect::<Vec<_>>());
    let packages: Vec<usize> = groups.iter().map(|(package, _)| *package).collect();
    if packages.is_empty() {
        return Ok(());
    }
    let coverage = Coverage::new(inventory)?;
    let flags = ["-count=1", "-vet=off", &format!("-coverpkg={}", coverage.patterns())];
    let launch = Launch::aside(inventory, &packages, &flags)?;
    // As under go itself, packages run side by side and the tests of one package do not.
    let recorded: Vec<Result<Vec<Event>>> = thread::scope(|scope| {
        let mut threads = Vec::new();
        for (call, caller) in launch.calls() {
            let called = inventory.called_among(&call, &groups);
            let coverage = &coverage;
            threads.push(scope.spawn(move || {
                let events = called.map_or(Ok(Vec::new()), |(package, tests)| {
                    record(&Binary::new(inventory, *package, call), tests, outcomes, coverage)
                });
                caller.answer(&Answer::End(Exit::SUCCESS));
                events
            }));
        }
        threads.into_iter().map(|thread| thread.join().expect("recording does not panic")).collect()
    });
    let (built, mut trouble) = (recorded.len(), Ok(()));
    for events in recorded {
        match events {
            Ok(events) => events.into_iter().for_each(|event| _ = conductor.observe(event)),
            Err(error) => trouble = Err(error),
        }
    }
    coverage.finish(conductor);
    ensure!(
        built == packages.len() || was_interrupted(),
        "some packages do not build with `-cover`"
    );
    trouble
}

fn record(
    binary: &Binary,
    tests: &[TestIndex],
    outcomes: &Outcomes,
    coverage: &Coverage,
) -> Result<Vec<Event>> {
    let test_code = coverage.test_code(binary.package);
    let mut events = Vec::new();
    for &test in tests {
        let (scratch, (in_company, took)) = (Scratch::new()?, outcomes[&test]);
        let mut command = binary.command(&[test], scratch.flags());
        command.env("GOCOVERDIR", scratch.counters()).stdout(Stdio::null()).stderr(Stdio::null());
        let solo = alone::run(&mut command, alone::deadline(took))?;
        if was_interrupted() {
            break;
        }
        let passed = solo.result.filter(|result| result.status == Status::Pass);
        let mut footprint = coverage.footprint(&scratch, &test_code, test)?;
        footprint.opaque |= passed.is_none();
        events.push(Event::Covered(test, footprint));
        // Without `-v`, this is the only time that can be had.
        if let Some(alone) =
            passed.filter(|_| binary.package.minds_verbosity && in_company.is_estimate)
        {
            events.push(Event::Finished(test, TestResult { status: in_company.status, ..alone }));
        }
    }
    Ok(events)
}

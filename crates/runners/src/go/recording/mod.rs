//! Per-test coverage, from one run of each package. The counters of go's own `-cover` cannot be
//! read or reset between tests, so the project is built with probes of ours.

mod borrowing;
mod file;
mod fills;
mod footprints;
mod instrument;
mod items;
mod journal;
mod overlay;

use std::path::PathBuf;

use anyhow::{Result, bail};
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rustc_hash::FxHashSet;

use self::footprints::Footprints;
use self::journal::Journal;
use self::overlay::Overlay;
use super::binary::Binary;
use super::inventory::Inventory;
use super::transcript::Transcript;
use super::whole::{self, Outcomes};
use crate::{
    Conductor, Ending, Event, Flow, Footprint, Listing, Plan, RecordRequest, Setting, TestResult,
    was_interrupted,
};

/// With these, the command measures or keeps its test binaries, so they must be without probes.
const MEASURING_FLAGS: [&str; 6] =
    ["blockprofile", "cpuprofile", "memprofile", "mutexprofile", "o", "trace"];
const COVER_FLAGS: [&str; 4] = ["cover", "covermode", "coverpkg", "coverprofile"];

/// Runs the plan like [`whole::run`], and reports the coverage of its tests.
pub fn run(
    inventory: &Inventory,
    plan: &Plan,
    request: &RecordRequest,
    is_aside: bool,
    conductor: &mut dyn Conductor,
) -> Result<Ending> {
    let has = |names| inventory.flags.has_any(names);
    let broke_a_test = request.leave_alone.iter().any(|path| path.ends_with(".go"));
    let is_apart = has(&MEASURING_FLAGS) || has(&COVER_FLAGS) || broke_a_test;
    let overlay = Overlay::new(inventory);
    let mut recording = overlay.as_ref().ok().map(|it| Recording::new(inventory, it, plan));
    let probed = recording.as_mut().filter(|_| !is_apart);
    let (mut ending, outcomes) = whole::run(inventory, plan, is_aside, probed, conductor)?;
    if is_aside || was_interrupted() {
        return Ok(ending);
    }
    let recorded = recording.map_or(Ok(()), |mut recording| {
        if is_apart {
            recording.run_apart(plan, &outcomes)?;
        }
        recording.report(&outcomes, conductor)
    });
    let warning =
        overlay.and(recorded).err().map(|error| format!("cannot take coverage: {error:#}"));
    ending.warning = ending.warning.or(warning);
    Ok(ending)
}

/// Follows the test binaries of one `go test`.
pub struct Recording<'a> {
    inventory: &'a Inventory,
    /// For go.
    pub flags: Vec<String>,
    marks: usize,
    /// The tests that have yet to be recorded.
    wanted: FxHashSet<TestIndex>,
    footprints: Footprints<'a>,
    /// With the time of each test that was followed.
    found: Vec<(TestIndex, Footprint, Option<f64>)>,
}

impl<'a> Recording<'a> {
    fn new(inventory: &'a Inventory, overlay: &'a Overlay, plan: &Plan) -> Self {
        Self {
            inventory,
            flags: vec![format!("-overlay={}", overlay.path().display())],
            marks: overlay.files.iter().map(|file| file.blocks.len()).sum(),
            wanted: plan.record.iter().copied().collect(),
            footprints: Footprints::new(&inventory.command, &overlay.files),
            found: Vec::new(),
        }
    }

    /// Before a binary starts. Returns where it is to log the files that it opens.
    pub fn prepare(&self, binary: &Binary) -> Option<PathBuf> {
        journal::prepare(binary.path(), self.marks).ok()
    }

    /// Once it has ended, and before go removes it.
    pub fn read(&mut self, binary: &Binary, transcript: &Transcript) {
        let Ok(journal) = Journal::read(binary.path(), &binary.package.folder) else { return };
        let results: Vec<_> =
            transcript.results().filter(|(test, _)| self.wanted.remove(test)).collect();
        let names: Vec<&str> = results.iter().map(|&(test, _)| self.inventory.name(test)).collect();
        let footprints = self.footprints.of(binary.package, &journal, &names);
        for (((test, result), name), mut footprint) in
            results.into_iter().zip(names).zip(footprints)
        {
            footprint.opaque |= result.status != Status::Pass;
            self.found.push((test, footprint, journal.tests.get(name).map(|it| it.seconds)));
        }
    }

    /// Runs the packages that gave `outcomes` a second time, out of sight.
    fn run_apart(&mut self, plan: &Plan, outcomes: &Outcomes) -> Result<()> {
        let order: Vec<_> =
            plan.order.iter().copied().filter(|it| outcomes.contains_key(it)).collect();
        if !order.is_empty() {
            self.flags.push("-vet=off".to_owned());
            // go would build the packages that it covers from the files as they are.
            let is_covered = self.inventory.flags.has_any(&COVER_FLAGS);
            self.flags.extend(is_covered.then(|| "-coverpkg=firstfail/none".to_owned()));
            whole::run(
                self.inventory,
                &Plan { order, ..Plan::default() },
                true,
                Some(self),
                &mut Unheard,
            )?;
        }
        Ok(())
    }

    fn report(self, outcomes: &Outcomes, conductor: &mut dyn Conductor) -> Result<()> {
        for (test, footprint, seconds) in self.found {
            let Some(result) = outcomes.get(&test) else { continue };
            conductor.observe(Event::Covered(test, footprint));
            // Without `-v`, this is the only time that can be had.
            if let Some(seconds) = seconds.filter(|_| result.is_estimate) {
                conductor.observe(Event::Finished(test, TestResult::timed(result.status, seconds)));
            }
        }
        self.footprints.finish().into_iter().for_each(|event| _ = conductor.observe(event));
        let has_passed =
            |test: &&TestIndex| outcomes.get(test).is_some_and(|it| it.status == Status::Pass);
        match self.wanted.iter().filter(has_passed).min().filter(|_| !was_interrupted()) {
            Some(&test) => bail!(
                "the probes told nothing of {}",
                self.inventory.listing.tests[test as usize].id
            ),
            None => Ok(()),
        }
    }
}

/// For a run whose verdicts do not count.
struct Unheard;

impl Conductor for Unheard {
    fn begin(&mut self, _: Setting) -> Option<RecordRequest> {
        None
    }

    fn plan(&mut self, _: Listing) -> Plan {
        Plan::default()
    }

    fn observe(&mut self, _: Event) -> Flow {
        Flow::Continue
    }
}

//! Reading back all that the store knows.

use std::sync::Arc;

use firstfail_core::TestIndex;
use firstfail_core::history::{Experience, Outcome, Run};
use rusqlite::Connection;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::facts::{Entry, Facts, Hints, Ledger, LedgerRow, Listing, Sources};
use crate::index::marks;
use crate::parts::Part;
use crate::recap::Recap;
use crate::{
    Configuration, Fidelity, FileVersion, Home, LineSets, Restraint, Snapshot, Store, blob, names,
    runs,
};

/// All that the store knows, seen from one configuration. Numbers are positions in the lists here.
#[derive(Debug, Default)]
pub struct Memory {
    /// In native order.
    pub tests: Vec<KnownTest>,
    /// What the runs teach of those tests.
    pub experience: Experience,
    /// The runs themselves, oldest first; only from [`Store::recall_with_runs`].
    pub runs: Option<Vec<Run>>,
    /// The configuration asked for, or else its runner's most recent.
    pub configuration: Option<Configuration>,
    /// States of the project that tests passed on.
    pub snapshots: Vec<Snapshot>,
    /// The files of those, and the files that tests ran or read; in order of path.
    pub versions: Vec<FileVersion>,
    /// The parts that coverage is made of.
    pub line_sets: LineSets,
    /// Seconds that each shared set-up takes, by name.
    pub setups: FxHashMap<String, f64>,
    /// Source files whose instrumentation made a test fail.
    pub left_alone: Vec<String>,
}

/// A test that a runner listed or a report named.
#[derive(Debug, Clone, PartialEq)]
pub struct KnownTest {
    /// Its id.
    pub name: String,
    /// Where a runner found it, unless only reports name it.
    pub home: Option<Arc<Home>>,
    /// The median of its last three passes, or else the time of its last failure.
    pub seconds: Option<f64>,
    /// What its past order-dependent failures forbid.
    pub restraint: Restraint,
    /// Recording its coverage made it fail.
    pub unrecordable: bool,
    /// Its state in this configuration, or else in the most recent one that has it.
    pub state: Option<State>,
}

impl KnownTest {
    /// The runner that listed it.
    pub fn runner(&self) -> Option<&str> {
        Some(&self.home.as_ref()?.runner)
    }

    /// The file that defines it.
    pub fn file(&self) -> Option<&str> {
        self.home.as_ref()?.file.as_deref()
    }

    /// The module or binary that holds it.
    pub fn container(&self) -> Option<&str> {
        Some(&self.home.as_ref()?.container)
    }

    /// The line sets that it ran, ascending; none if it was never recorded.
    pub fn line_sets(&self) -> &[u32] {
        self.state.as_ref().and_then(|state| state.coverage.as_deref()).unwrap_or_default()
    }
}

/// What a test last did in a configuration.
#[derive(Debug, Clone, PartialEq)]
pub struct State {
    /// Whether it comes from the configuration asked for. Others only guide the order.
    pub is_own: bool,
    /// The snapshot that it last passed on.
    pub passed_on: Option<u32>,
    /// The line sets that it ran, ascending, if ever recorded.
    pub coverage: Option<Vec<u32>>,
    /// How far that can be relied on.
    pub fidelity: Fidelity,
}

impl Store {
    /// Reads what planning needs, as seen from the named configuration of a runner. Without a name,
    /// or without either, the most recent configuration stands in.
    pub fn recall(&self, runner: Option<&str>, name: Option<&str>) -> Result<Memory> {
        self.read(|store| recall(store, (runner, name), false))
    }

    /// The same for the most recent configuration, and every run besides.
    pub fn recall_with_runs(&self) -> Result<Memory> {
        self.read(|store| recall(store, (None, None), true))
    }
}

fn recall(
    store: &Connection,
    key: (Option<&str>, Option<&str>),
    with_runs: bool,
) -> Result<Memory> {
    let rows = Ledger::rows(store, key.0, key.1)?;
    let (fits, is_named) =
        rows.first().map_or((false, false), |first| (first.fits, first.is_named));
    let first = rows.first().map(|row| row.fetch(store)).transpose()?;
    let (listing, hints) = (Listing::fetch(store)?, Hints::read(store)?);
    let (sources, line_sets) = (Sources::fetch(store)?, LineSets::fetch(store)?);
    let (pages, recap) = (names::fetch(store)?, Recap::fetch(store)?);
    let of_tests = || first.map(|body| blob::decompress(&body)).transpose();
    let of_code = || (Sources::decode(sources), LineSets::decode(line_sets));
    let of_runs = || (names::decode(&pages), Listing::decode(listing), Recap::cached(recap));
    let (first, ((sources, line_sets), (names, listing, recap))) =
        rayon::join(of_tests, || rayon::join(of_code, of_runs));
    let (mut ledgers, listing) = (Vec::from_iter(first?), listing?);
    add_needed_ledgers(store, &rows, &listing, &mut ledgers)?;
    let facts = Facts { listing, ledgers, sources: sources?, line_sets: line_sets?, hints };
    let (mut names, timeline) = (names?, runs::timeline(store)?);
    facts.check(names.len())?;
    let recap = match recap.filter(|recap| !with_runs || recap.surplus(&timeline) == 0) {
        Some(recap) => recap,
        None => {
            let recap = Recap::rebuild(store, &timeline, names.len())?;
            // Only if that is possible at once: the store may be read-only, or in use.
            if !with_runs {
                recap.write(store).ok();
            }
            recap
        }
    };

    let Facts { listing, ledgers, sources, line_sets, hints } = facts;
    let configuration = ledgers.first().filter(|_| fits).map(|it| it.configuration.clone());
    let mut states = states(ledgers, fits && is_named, names.len());
    let is_listed = marks(names.len(), listing.0.iter().map(|(entry, _)| entry.test));
    let surplus = recap.surplus(&timeline);
    let is_reported = |&test: &u32| {
        !is_listed[test as usize] && recap.experience.track(test).last_run as usize > surplus
    };
    let reported = (0..names.len() as u32).filter(is_reported);
    let reported = reported.map(|test| (Entry { test, ..Entry::default() }, None));
    let listed = listing.0.into_iter().filter(|it| !it.0.is_retired).map(|it| (it.0, Some(it.1)));
    let known = |(Entry { test, restraint, unrecordable, .. }, home)| {
        let (name, state) =
            (std::mem::take(&mut names[test as usize]), states[test as usize].take());
        let seconds = recap.times.get(test as usize).and_then(|times| times.seconds());
        (test, KnownTest { name, home, seconds, restraint, unrecordable, state })
    };
    let (numbers, tests): (Vec<u32>, Vec<KnownTest>) = listed.chain(reported).map(known).unzip();
    Ok(Memory {
        tests,
        experience: recap.experience.of_tests(&numbers),
        runs: with_runs.then(|| read_runs(store, &timeline, &numbers, names.len())).transpose()?,
        configuration,
        snapshots: sources.snapshots,
        versions: sources.versions,
        line_sets,
        setups: hints.setups.into_iter().map(|(name, (_, seconds))| (name, seconds)).collect(),
        left_alone: hints.left_alone.into_iter().collect(),
    })
}

/// Adds those after the first for as long as some test has no state, or passed without coverage.
fn add_needed_ledgers(
    store: &Connection,
    rows: &[LedgerRow],
    listing: &Listing,
    ledgers: &mut Vec<Ledger>,
) -> Result<()> {
    let existing = listing.0.iter().filter(|(entry, _)| !entry.is_retired);
    let mut lacking: Vec<u32> = existing.map(|(entry, _)| entry.test).collect();
    for row in rows.iter().skip(1) {
        let Ledger { standings, .. } = &ledgers[ledgers.len() - 1];
        lacking.retain(|test| {
            standings.get(test).is_none_or(|it| it.passed_on.is_some() && it.coverage.is_none())
        });
        if lacking.is_empty() {
            break;
        }
        ledgers.push(blob::decompress(&row.fetch(store)?)?);
    }
    Ok(())
}

/// By test. `starts_with_own` says whether the first ledger is the one asked for.
fn states(ledgers: Vec<Ledger>, starts_with_own: bool, tests: usize) -> Vec<Option<State>> {
    let mut states: Vec<Option<State>> = vec![None; tests];
    for (place, ledger) in ledgers.into_iter().enumerate() {
        let is_own = starts_with_own && place == 0;
        for (test, standing) in ledger.standings {
            let (passed_on, fidelity) = (standing.passed_on, standing.fidelity);
            let first = State { is_own, passed_on, coverage: None, fidelity };
            let state = states[test as usize].get_or_insert(first);
            if state.coverage.is_none() {
                state.coverage = standing.coverage.map(|coverage| coverage.line_sets);
            }
        }
    }
    states
}

/// Every run, with the outcomes of the tests that have these `numbers` among `count`.
fn read_runs(
    store: &Connection,
    timeline: &runs::Timeline,
    numbers: &[u32],
    count: usize,
) -> Result<Vec<Run>> {
    let mut indexes: Vec<Option<TestIndex>> = vec![None; count];
    (0..).zip(numbers).for_each(|(index, &number)| indexes[number as usize] = Some(index));
    let known = |it: Outcome| Some(Outcome { test: indexes[it.test as usize]?, ..it });
    let read = |shards: &Vec<runs::Header>| {
        let run = runs::read(store, shards, count)?;
        Ok(Run { outcomes: run.outcomes.into_iter().filter_map(known).collect(), ..run })
    };
    timeline.builds.iter().map(read).collect()
}

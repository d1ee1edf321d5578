//! Writing down what a run taught.

mod files;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use firstfail_core::history::Status;
use firstfail_core::{IdList, TestIndex};
use rusqlite::Connection;
use rustc_hash::{FxHashMap, FxHashSet};

use self::files::Files;
use crate::account::{self, Account};
use crate::error::Result;
use crate::facts::{Coverage, Entry, Facts, Ledger, Listing, Standing, plausible};
use crate::known_files::Stamps;
use crate::parts::Part;
use crate::recap::Recap;
use crate::runs::{self, Shard};
use crate::{Fidelity, Home, Outline, Restraint, RunRecord, Store, Tree, names, prune};

/// The lines that ran, ascending, by path. A file that was read rather than run has none.
pub type Footprint = BTreeMap<String, Vec<u32>>;

/// What a run taught.
#[derive(Debug, Default)]
pub struct Lesson {
    /// The runner's name.
    pub runner: String,
    /// The name of its configuration.
    pub configuration: String,
    /// Verdicts and times.
    pub run: RunRecord,
    /// What the shards of one build have in common; they count as one run.
    pub build: Option<String>,
    /// Every listed test, in native order.
    pub tests: Vec<TestLesson>,
    /// Positions in `tests`: those that ran, as they ran, and then the rest.
    pub order: Vec<TestIndex>,
    /// Why they ran so.
    pub account: Account,
    /// Tests that no longer exist.
    pub retired: Vec<String>,
    /// The source files that ran.
    pub outlines: FxHashMap<String, Outline>,
    /// All that runs outside any test, if that was recorded.
    pub load_time: Option<Footprint>,
    /// All the lines that open the project's files; saved along with `load_time`.
    pub openings: Footprint,
    /// Source files whose instrumentation made a test fail.
    pub leave_alone: Vec<String>,
    /// Seconds that each shared set-up took.
    pub setups: Vec<(String, f64)>,
    /// The time that it takes to load the tests.
    pub loading_seconds: f64,
    /// Instrumentation breaks this project's tests.
    pub unrecordable: bool,
    /// A scout broke them.
    pub unscoutable: bool,
}

/// What a run taught of one listed test.
#[derive(Debug, Default)]
pub struct TestLesson {
    /// Its id.
    pub name: String,
    /// The runner that lists it, if that is not the lesson's.
    pub runner: Option<String>,
    /// The file that defines it.
    pub file: Option<String>,
    /// The module or binary that holds it.
    pub container: String,
    /// For a new id, the test whose coverage it starts with.
    pub model: Option<String>,
    /// Its verdict, if it ran.
    pub status: Option<Status>,
    /// It may be behind an error that no test was blamed for, so even a pass settles nothing.
    pub is_suspect: bool,
    /// What it ran, if that was recorded.
    pub footprint: Option<Footprint>,
    /// How far its coverage, new or old, can be relied on if it passed.
    pub fidelity: Fidelity,
    /// Only ever tightens.
    pub restraint: Restraint,
    /// Recording its coverage made it fail.
    pub unrecordable: bool,
}

impl Store {
    /// Records a run that started on `tree`, and keeps the newest `keep` runs.
    pub fn learn(&mut self, lesson: &Lesson, tree: &Tree, keep: NonZeroU32) -> Result<()> {
        self.write(|store| {
            let listed = lesson.tests.iter().map(|test| test.name.as_str());
            let models = lesson.tests.iter().filter_map(|test| test.model.as_deref());
            let retired = lesson.retired.iter().map(String::as_str);
            let mut all: IdList = listed.chain(retired).chain(models).map(|it| (it, ())).collect();
            lesson.run.outcomes.for_each(|test, _| all.push(test, ()));
            let numbers = names::number(store, &all)?;
            let (listed, rest) = numbers.split_at(lesson.tests.len());
            let (retired, rest) = rest.split_at(lesson.retired.len());
            let (models, ran) = rest.split_at(rest.len() - lesson.run.outcomes.len());

            let mut facts = Facts::read(store)?;
            note_listing(&mut facts.listing, lesson, listed, retired);
            note_results(&mut facts, lesson, tree, listed, models);
            let setups = lesson.setups.iter().cloned();
            let used = |(name, seconds)| (name, (lesson.run.started, plausible(seconds)));
            facts.hints.setups.extend(setups.map(used));
            facts.hints.left_alone.extend(lesson.leave_alone.iter().cloned());
            Stamps::of(tree).write(store)?;
            if !ran.is_empty() {
                account::save(store, lesson)?;
            }
            let recap = add_run(store, lesson, ran)?;
            prune::settle(store, facts, recap, keep)
        })
    }
}

impl Lesson {
    /// The id of the run that it is, or is a shard of.
    pub(crate) fn build_id(&self) -> &str {
        self.build.as_ref().unwrap_or(&self.run.id)
    }

    /// Whatever the clocks say, what it teaches is later than what was known.
    fn after(&self, known: i64) -> i64 {
        self.run.started.max(known.saturating_add(1))
    }
}

/// Gives the recap with this run in it, if that needs no fresh start.
fn add_run(store: &Connection, lesson: &Lesson, tests: &[u32]) -> Result<Option<Recap>> {
    let mut recap = Recap::cached(Recap::fetch(store)?);
    if tests.is_empty() || runs::holds(store, &lesson.run.id)? {
        return Ok(recap);
    }
    let shard = Shard::new(&lesson.run, lesson.build_id(), tests)?;
    shard.save(store)?;
    let alone = vec![shard.header];
    if runs::timeline(store)?.builds.last() != Some(&alone) {
        return Ok(None);
    }
    if let Some(recap) = &mut recap {
        recap.learn(&runs::read(store, &alone, names::count(store)?)?);
    }
    Ok(recap)
}

fn note_listing(listing: &mut Listing, lesson: &Lesson, tests: &[u32], retired: &[u32]) {
    let listed = lesson.after(listing.latest().unwrap_or_default());
    let (mut entries, mut seen) = (Vec::<(Entry, Arc<Home>)>::new(), FxHashSet::default());
    for (lesson_of, &test) in lesson.tests.iter().zip(tests).filter(|it| seen.insert(*it.1)) {
        let TestLesson { file, container, restraint, unrecordable, .. } = lesson_of;
        let last = entries.last().map(|(_, home)| home);
        let runner = lesson_of.runner.as_ref().unwrap_or(&lesson.runner);
        let own = (runner, file, container);
        let home = last.filter(|it| (&it.runner, &it.file, &it.container) == own).cloned();
        let home = home.unwrap_or_else(|| {
            let (runner, file, container) = (runner.clone(), file.clone(), container.clone());
            Arc::new(Home { runner, file, container })
        });
        let (restraint, unrecordable) = (*restraint, *unrecordable);
        entries.push((Entry { test, listed, is_retired: false, restraint, unrecordable }, home));
    }
    listing.absorb(Listing(entries));
    let retired: FxHashSet<u32> = retired.iter().copied().collect();
    for (entry, _) in listing.0.iter_mut().filter(|(entry, _)| retired.contains(&entry.test)) {
        (entry.is_retired, entry.listed) = (true, listed);
    }
}

fn note_results(facts: &mut Facts, lesson: &Lesson, tree: &Tree, tests: &[u32], models: &[u32]) {
    let place = facts.ledger_of((&lesson.runner, &lesson.configuration)).unwrap_or_else(|| {
        facts.ledgers.push(Ledger::default());
        facts.ledgers.len() - 1
    });
    let Ledger { configuration, standings } = &mut facts.ledgers[place];
    let mut files = Files::save((&mut facts.sources, &mut facts.line_sets), tree, &lesson.outlines);
    configuration.runner.clone_from(&lesson.runner);
    configuration.name.clone_from(&lesson.configuration);
    configuration.used = lesson.after(configuration.used);
    configuration.last_snapshot = Some(files.snapshot);
    configuration.loading_seconds = plausible(lesson.loading_seconds);
    configuration.unrecordable = lesson.unrecordable;
    configuration.unscoutable |= lesson.unscoutable;
    if let Some(load_time) = &lesson.load_time {
        configuration.load_time = files.line_sets(load_time);
        configuration.openings = files.line_sets(&lesson.openings);
    }
    let mut models = models.iter();
    for (test, &number) in lesson.tests.iter().zip(tests) {
        if let Some(model) = test.model.as_ref().and_then(|_| standings.get(models.next()?)) {
            let coverage = model
                .coverage
                .clone()
                .map(|coverage| Coverage { passed: -lesson.run.started, ..coverage });
            let borrowed = Standing { passed_on: model.passed_on, coverage, ..Standing::default() };
            standings.entry(number).or_insert(borrowed);
        }
        if let Some(status) = test.status {
            note_result(standings.entry(number).or_default(), (lesson, test, status), &mut files);
        }
    }
}

/// A pass settles the change for this test. A failure leaves it pending, and a skip tells nothing
/// of what the test would have done on any code.
fn note_result(
    standing: &mut Standing,
    (lesson, test, status): (&Lesson, &TestLesson, Status),
    files: &mut Files,
) {
    // Its coverage may then no longer be the one that this run judged.
    let was_overtaken = standing.ran > lesson.run.started && test.footprint.is_none();
    standing.ran = lesson.after(standing.ran);
    standing.fidelity = Fidelity::Outdated;
    let settles = status == Status::Pass && !test.is_suspect;
    // A failing test stops part of the way, so its coverage only fills a gap.
    let is_wanted = settles || standing.coverage.is_none();
    if let Some(footprint) = test.footprint.as_ref().filter(|_| is_wanted) {
        standing.coverage =
            Some(Coverage { passed: -standing.ran, line_sets: files.line_sets(footprint) });
    }
    if settles || status == Status::Skip {
        standing.passed_on = settles.then_some(files.snapshot);
    }
    if let Some(coverage) = standing.coverage.as_mut().filter(|_| settles) {
        coverage.passed = standing.ran;
        files.carry_forward(&mut coverage.line_sets);
        standing.fidelity = if was_overtaken { Fidelity::Outdated } else { test.fidelity };
    }
}

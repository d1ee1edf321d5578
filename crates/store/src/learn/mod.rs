//! Writing down what a run taught.

mod files;
mod listing;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rusqlite::{Connection, params};
use rustc_hash::FxHashMap;

use self::files::Files;
use crate::account::{self, Account};
use crate::error::Result;
use crate::{Fidelity, Outline, Restraint, RunRecord, Store, Tree, blob, prune, runs};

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
    /// The file that defines it.
    pub file: Option<String>,
    /// The module or binary that holds it.
    pub container: String,
    /// For a new id, the test whose coverage it starts with.
    pub model: Option<String>,
    /// Its verdict, if it ran.
    pub status: Option<Status>,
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
            let mut files = Files::save(store, tree, &lesson.outlines)?;
            let configuration = save_configuration(store, lesson, &mut files)?;
            let ids = listing::save(store, lesson)?;
            for (test, &id) in lesson.tests.iter().zip(&ids) {
                save_state(store, (configuration, id), test, &mut files)?;
            }
            listing::retire(store, &lesson.retired)?;
            let mut save_setup = store.prepare("INSERT OR REPLACE INTO setups VALUES (?, ?, ?)")?;
            for (name, seconds) in &lesson.setups {
                save_setup.execute(params![name, seconds, lesson.run.started])?;
            }
            for path in &lesson.leave_alone {
                store.execute("INSERT OR IGNORE INTO left_alone VALUES (?)", [path])?;
            }
            if !lesson.run.outcomes.is_empty() {
                runs::insert(store, &lesson.run)?;
                account::save(store, lesson, &ids)?;
            }
            prune::runs(store, keep)?;
            prune::unreachable(store)
        })
    }
}

fn save_configuration(store: &Connection, lesson: &Lesson, files: &mut Files) -> Result<u32> {
    let id: u32 = store.query_row(
        "INSERT INTO configurations
             (runner, name, used, last_snapshot, loading_seconds, unrecordable, unscoutable)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
         ON CONFLICT DO UPDATE SET used = ?3, last_snapshot = ?4, loading_seconds = ?5,
                                   unrecordable = ?6, unscoutable = max(unscoutable, ?7)
         RETURNING id",
        params![
            lesson.runner,
            lesson.configuration,
            lesson.run.started,
            files.snapshot,
            lesson.loading_seconds,
            lesson.unrecordable,
            lesson.unscoutable
        ],
        |row| row.get(0),
    )?;
    if let Some(load_time) = &lesson.load_time {
        let (load_time, openings) =
            (files.line_sets(load_time)?, files.line_sets(&lesson.openings)?);
        store.execute(
            "UPDATE configurations SET load_time = ?, openings = ? WHERE id = ?",
            params![blob::pack_ascending(&load_time), blob::pack_ascending(&openings), id],
        )?;
    }
    Ok(id)
}

/// A pass settles the change for this test. A failure leaves it pending, and a skip tells nothing
/// of what the test would have done on any code.
fn save_state(
    store: &Connection,
    (configuration, id): (u32, u32),
    test: &TestLesson,
    files: &mut Files,
) -> Result<()> {
    if let Some(model) = &test.model {
        let mut inherit = store.prepare_cached(
            "INSERT OR IGNORE INTO states SELECT configuration, ?1, passed_on, coverage, 0 FROM states
             WHERE configuration = ?2 AND test = (SELECT id FROM tests WHERE name = ?3)",
        )?;
        inherit.execute(params![id, configuration, model])?;
    }
    let Some(status) = test.status else { return Ok(()) };
    let passed_on = (status == Status::Pass).then_some(files.snapshot);
    let fidelity = passed_on.map_or(Fidelity::Outdated, |_| test.fidelity);
    let sets = test.footprint.as_ref().map(|footprint| files.line_sets(footprint)).transpose()?;
    // A failing test stops part of the way, so its coverage only fills a gap.
    let mut save = store.prepare_cached(
        "INSERT INTO states VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET
             passed_on = iif(?6, NULL, coalesce(?3, passed_on)),
             coverage = iif(?3 IS NULL, coalesce(coverage, ?4), coalesce(?4, coverage)),
             fidelity = ?5",
    )?;
    let coverage = sets.map(|sets| blob::pack_ascending(&sets));
    save.execute(params![
        configuration,
        id,
        passed_on,
        coverage,
        fidelity as u8,
        status == Status::Skip
    ])?;
    Ok(())
}

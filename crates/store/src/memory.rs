//! Reading back all that the store knows.

use std::collections::BTreeMap;

use firstfail_core::TestIndex;
use firstfail_core::history::Run;
use rusqlite::{Connection, params};
use rustc_hash::FxHashMap;

use crate::database::select;
use crate::error::{Result, StoreError};
use crate::fingerprint::Digest;
use crate::{Store, blob, runs};

/// A file's functions, each with its executable lines; top-level code has an empty name.
pub type Outline = Vec<(String, Vec<u32>)>;
/// The digest of every file of the project, by path.
pub type Snapshot = BTreeMap<String, Digest>;

/// All that the store knows, seen from one configuration. Numbers are keys of the maps here.
#[derive(Debug, Default)]
pub struct Memory {
    /// In native order.
    pub tests: Vec<KnownTest>,
    /// Oldest first.
    pub runs: Vec<Run>,
    /// The configuration asked for, or else its runner's most recent.
    pub configuration: Option<Configuration>,
    /// States of the project that tests passed on.
    pub snapshots: FxHashMap<u32, Snapshot>,
    /// Contents of the files that tests ran or read.
    pub versions: FxHashMap<u32, FileVersion>,
    /// The parts that coverage is made of.
    pub line_sets: FxHashMap<u32, LineSet>,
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
    /// The runner that listed it.
    pub runner: Option<String>,
    /// The file that defines it.
    pub file: Option<String>,
    /// The module or binary that holds it.
    pub container: Option<String>,
    /// What its past order-dependent failures forbid.
    pub restraint: Restraint,
    /// Recording its coverage made it fail.
    pub unrecordable: bool,
    /// Its state in this configuration, or else in the most recent one that has it.
    pub state: Option<State>,
}

/// What a test's dependence on order forbids.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Restraint {
    /// Nothing.
    #[default]
    Free,
    /// It needs earlier tests, so it never moves ahead.
    Unmoved,
    /// Other tests can break it, so all up to it run in native order.
    Barrier,
}

/// What a test last did in a configuration.
#[derive(Debug, Clone, PartialEq)]
pub struct State {
    /// Whether it comes from the configuration asked for. Others only guide the order.
    pub is_own: bool,
    /// The snapshot that it last passed on.
    pub passed_on: Option<u32>,
    /// The line sets that it ran, if ever recorded.
    pub coverage: Option<Vec<u32>>,
    /// How far that can be relied on.
    pub fidelity: Fidelity,
}

/// How far a test's coverage can be relied on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Fidelity {
    /// It is missing, or the test has since failed, been skipped or passed on other code.
    #[default]
    Outdated,
    /// It is all that the test ran when it last passed.
    Complete,
    /// It is current, but the test also does what cannot be followed.
    Opaque,
}

/// A runner with one toolchain and set of features.
#[derive(Debug, Clone, PartialEq)]
pub struct Configuration {
    /// Its runner.
    pub runner: String,
    /// Its name.
    pub name: String,
    /// The project as its last run saw it.
    pub last_snapshot: Option<u32>,
    /// How long that run took to load its tests.
    pub loading_seconds: f64,
    /// Instrumentation broke this project's tests.
    pub unrecordable: bool,
    /// So did a scout.
    pub unscoutable: bool,
    /// The line sets that run outside any test.
    pub load_time: Vec<u32>,
    /// The line sets that open the project's files.
    pub openings: Vec<u32>,
}

impl Configuration {
    /// All the line sets that it refers to.
    pub fn line_sets(&self) -> impl Iterator<Item = &u32> {
        self.load_time.iter().chain(&self.openings)
    }
}

/// The contents of a file, as far as hashes tell.
#[derive(Debug, Clone, PartialEq)]
pub struct FileVersion {
    /// Relative to the project's root.
    pub path: String,
    /// Of the whole file.
    pub digest: Digest,
    /// Source files only.
    pub line_hashes: Option<Vec<u32>>,
    /// Empty unless coverage was recorded on this version.
    pub outline: Outline,
}

/// Lines of one version of one file.
#[derive(Debug, Clone, PartialEq)]
pub struct LineSet {
    /// The version.
    pub version: u32,
    /// Ascending; empty for a file that was read rather than run.
    pub lines: Vec<u32>,
}

impl Store {
    /// Reads everything, as seen from the named configuration of a runner. Without a name, or
    /// without either, the most recent configuration stands in.
    pub fn recall(&self, runner: Option<&str>, name: Option<&str>) -> Result<Memory> {
        let store = &self.connection.unchecked_transaction()?;
        let (own, configuration) = read_configuration(store, runner, name)?.unzip();
        let mut states = read_states(store, own.flatten())?;
        let sql = "SELECT id, name, runner, file, container, restraint, unrecordable FROM tests
                   WHERE NOT retired ORDER BY position NULLS LAST, id";
        let (ids, tests): (Vec<u32>, Vec<KnownTest>) = select(store, sql, [], |row| {
            let (id, name, runner, file, container, restraint, unrecordable): (
                u32,
                _,
                _,
                _,
                _,
                u8,
                _,
            ) = row.try_into()?;
            let restraint =
                [Restraint::Free, Restraint::Unmoved].get(usize::from(restraint)).copied();
            let restraint = restraint.unwrap_or(Restraint::Barrier);
            Ok((
                id,
                KnownTest {
                    name,
                    runner,
                    file,
                    container,
                    restraint,
                    unrecordable,
                    state: states.remove(&id),
                },
            ))
        })?;
        let memory = Memory {
            runs: runs::read(store, &ids.into_iter().zip(0 as TestIndex..).collect())?,
            tests,
            configuration,
            snapshots: read_snapshots(store)?,
            versions: read_versions(store)?,
            line_sets: select(store, "SELECT id, version, lines FROM line_sets", [], |row| {
                let (id, version, lines): (_, _, Vec<u8>) = row.try_into()?;
                Ok((id, LineSet { version, lines: blob::unpack_ascending(&lines)? }))
            })?,
            left_alone: select(store, "SELECT path FROM left_alone", [], |row| Ok(row.get(0)?))?,
            setups: select(store, "SELECT name, seconds FROM setups", [], |row| {
                Ok(row.try_into()?)
            })?,
        };
        memory
            .is_whole()
            .then_some(memory)
            .ok_or_else(|| StoreError::Damaged("rows are missing".into()))
    }
}

impl Memory {
    /// Whether every key leads somewhere, so that readers can index the maps.
    fn is_whole(&self) -> bool {
        let states = || self.tests.iter().filter_map(|test| test.state.as_ref());
        let load_time = self.configuration.iter().flat_map(Configuration::line_sets);
        let last =
            self.configuration.iter().filter_map(|configuration| configuration.last_snapshot);
        let mut sets = states().flat_map(|state| state.coverage.iter().flatten()).chain(load_time);
        sets.all(|set| self.line_sets.contains_key(set))
            && states()
                .filter_map(|state| state.passed_on)
                .chain(last)
                .all(|id| self.snapshots.contains_key(&id))
            && self.line_sets.values().all(|set| self.versions.contains_key(&set.version))
    }
}

/// Also gives the configuration's id, if it is the one asked for.
fn read_configuration(
    store: &Connection,
    runner: Option<&str>,
    name: Option<&str>,
) -> Result<Option<(Option<u32>, Configuration)>> {
    let sql = "SELECT id, ?2 IS NULL OR name = ?2 AS own, name, last_snapshot, loading_seconds,
                      unrecordable, load_time, runner, openings, unscoutable
               FROM configurations WHERE ?1 IS NULL OR runner = ?1
               ORDER BY own DESC, used DESC LIMIT 1";
    let mut found: Vec<_> = select(store, sql, params![runner, name], |row| {
        let configuration = Configuration {
            runner: row.get(7)?,
            unscoutable: row.get(9)?,
            openings: blob::unpack_ascending(&row.get::<_, Vec<u8>>(8)?)?,
            name: row.get(2)?,
            last_snapshot: row.get(3)?,
            loading_seconds: row.get(4)?,
            unrecordable: row.get(5)?,
            load_time: blob::unpack_ascending(&row.get::<_, Vec<u8>>(6)?)?,
        };
        Ok((row.get::<_, bool>(1)?.then_some(row.get(0)?), configuration))
    })?;
    Ok(found.pop())
}

fn read_states(store: &Connection, own: Option<u32>) -> Result<FxHashMap<u32, State>> {
    let sql = "SELECT id FROM configurations ORDER BY id IS ? DESC, used DESC";
    let configurations: Vec<u32> = select(store, sql, [own], |row| Ok(row.get(0)?))?;
    let mut states: FxHashMap<u32, State> = FxHashMap::default();
    let mut query = store.prepare(
        "SELECT test, passed_on, fidelity, coverage FROM states WHERE configuration = ?",
    )?;
    for configuration in configurations {
        let mut rows = query.query([configuration])?;
        while let Some(row) = rows.next()? {
            let is_own = own == Some(configuration);
            let fidelity = match row.get::<_, u8>(2)? {
                1 => Fidelity::Complete,
                2 => Fidelity::Opaque,
                _ => Fidelity::Outdated,
            };
            let first = State { is_own, passed_on: row.get(1)?, coverage: None, fidelity };
            let state = states.entry(row.get(0)?).or_insert(first);
            if state.coverage.is_none() {
                let coverage: Option<Vec<u8>> = row.get(3)?;
                state.coverage =
                    coverage.map(|bytes| blob::unpack_ascending(&bytes)).transpose()?;
            }
        }
    }
    Ok(states)
}

fn read_snapshots(store: &Connection) -> Result<FxHashMap<u32, Snapshot>> {
    let paths: FxHashMap<u32, String> =
        select(store, "SELECT id, path FROM paths", [], |row| Ok(row.try_into()?))?;
    let named = |(path, digest): (u32, Digest)| Some((paths.get(&path)?.clone(), digest));
    Ok(snapshot_files(store)?
        .into_iter()
        .map(|(id, files)| (id, files.into_iter().filter_map(named).collect()))
        .collect())
}

/// Each snapshot's path ids and digests.
pub(crate) fn snapshot_files(store: &Connection) -> Result<FxHashMap<u32, Vec<(u32, Digest)>>> {
    select(store, "SELECT id, files FROM snapshots", [], |row| {
        let (gaps, digests): (Vec<u32>, Vec<Digest>) = blob::unpack(&row.get::<_, Vec<u8>>(1)?)?;
        Ok((row.get(0)?, blob::from_gaps(gaps).into_iter().zip(digests).collect()))
    })
}

fn read_versions(store: &Connection) -> Result<FxHashMap<u32, FileVersion>> {
    let sql = "SELECT versions.id, paths.path, versions.digest, line_hashes, outline
               FROM versions JOIN paths ON paths.id = versions.path";
    select(store, sql, [], |row| {
        let (id, path, digest, hashes, outline): (_, _, _, Option<Vec<u8>>, Option<Vec<u8>>) =
            row.try_into()?;
        let line_hashes = hashes
            .map(|bytes| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect());
        let outline: Outline =
            outline.map(|bytes| blob::unpack(&bytes)).transpose()?.unwrap_or_default();
        let outline =
            outline.into_iter().map(|(name, gaps)| (name, blob::from_gaps(gaps))).collect();
        Ok((id, FileVersion { path, digest, line_hashes, outline }))
    })
}

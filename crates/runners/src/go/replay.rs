//! go's cache of passed packages, which a plain `-exec` turns off.
//!
//! go keeps a result only if the binary left a log of the files and variables that it used, and
//! asks for no log under `-exec`. So we ask for it, and put it where go looks. go then replays no
//! more than "ok", so what each test did is kept in our own cache folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use xxhash_rust::xxh3::xxh3_64;

use super::binary::Binary;
use super::inventory::{Inventory, Package};
use super::transcript::LEAST_SECONDS;
use crate::{TestResult, cache};

/// By test, its time; none if it was skipped.
type Notes = BTreeMap<String, Option<f64>>;

/// Where a binary is to write its log, if the bare command could cache its result. go must not
/// find it there, as it would take a run that we cut short for a whole one.
pub fn draft_log(inventory: &Inventory, binary: &Binary) -> Option<PathBuf> {
    let work_folder = binary.path().parent()?.parent()?.file_name()?.to_str()?;
    let may_cache = !inventory.command.is_trial
        && inventory.own_exec.is_empty()
        && inventory.flags.value("count").is_empty();
    (may_cache && work_folder.starts_with("go-build"))
        .then(|| binary.path().with_file_name("firstfail-testlog.txt"))
}

/// Lets go cache a package that has passed as a whole. At worst, it runs again next time.
pub fn keep(
    inventory: &Inventory,
    binary: &Binary,
    results: impl Iterator<Item = (TestIndex, TestResult)>,
) -> Option<()> {
    let log = draft_log(inventory, binary)?;
    let note = |(test, result): (TestIndex, TestResult)| {
        (inventory.name(test).to_owned(), (result.status != Status::Skip).then_some(result.seconds))
    };
    let notes = serde_json::to_vec(&results.map(note).collect::<Notes>()).ok()?;
    fs::write(notes_path(inventory, binary.package)?, notes).ok()?;
    fs::rename(&log, log.with_file_name("testlog.txt")).ok()
}

/// The package that a line of go's output, plain or JSON, says it has replayed.
pub fn replayed(inventory: &Inventory, line: &str) -> Option<usize> {
    let head = line.split_once("(cached)")?.0.replace("\\t", "\t");
    let (_, name) = head.strip_suffix('\t')?.rsplit_once("ok  \t")?;
    inventory.packages.iter().position(|package| package.import_path == name)
}

/// The results of `tests` in a package that go has replayed.
pub fn results(
    inventory: &Inventory,
    package: &Package,
    tests: &[TestIndex],
) -> Vec<(TestIndex, TestResult)> {
    let read = || serde_json::from_slice(&fs::read(notes_path(inventory, package)?).ok()?).ok();
    let notes: Notes = read().unwrap_or_default();
    let result = |&test: &TestIndex| {
        let note = notes.get(inventory.name(test)).copied().unwrap_or(Some(LEAST_SECONDS));
        let status = note.map_or(Status::Skip, |_| Status::Pass);
        (test, TestResult { status, seconds: note.unwrap_or_default(), is_estimate: true })
    };
    tests.iter().map(result).collect()
}

fn notes_path(inventory: &Inventory, package: &Package) -> Option<PathBuf> {
    let Inventory { command, flags, description, .. } = inventory;
    let key = format!("go {} {description}", command.root.display());
    let folder = cache::lasting(&[], key.as_bytes())?;
    let name = [&package.import_path, flags.value("run"), flags.value("skip")].join("\n");
    Some(folder.join(format!("{:016x}.json", xxh3_64(name.as_bytes()))))
}

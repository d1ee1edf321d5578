//! The tests that the command `list` prints.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, is_separator};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use firstfail_formats::settings::Template;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Custom;
use crate::{ListedTest, Listing, Workers};

/// What the command prints.
pub fn printed(runner: &Custom) -> Result<String> {
    let mut list = runner.prepare(&runner.settings.list);
    let output =
        list.stdin(Stdio::null()).stderr(Stdio::inherit()).output().with_context(|| {
            format!("cannot start `{}` to list the tests", list.get_program().display())
        })?;
    ensure!(output.status.success(), "`list` under [runner] failed ({})", output.status);
    let text = String::from_utf8(output.stdout).context("the list of tests is not UTF-8")?;
    ensure!(!text.trim().is_empty(), "`list` under [runner] printed no test");
    Ok(text)
}

/// One for each line, without repeats.
pub fn ids(printed: &str) -> Vec<&str> {
    let mut ids: Vec<&str> = printed.lines().map(str::trim).filter(|id| !id.is_empty()).collect();
    let mut seen = FxHashSet::with_capacity_and_hasher(ids.len(), FxBuildHasher);
    ids.retain(|&id| seen.insert(id));
    ids
}

pub fn listing(Custom { command, settings, .. }: &Custom, ids: &[&str]) -> Listing {
    let words: Vec<_> = settings.run.words().iter().filter(|it| it.contains("{test}")).collect();
    let describe = |folders: &mut Folders, id: &str| {
        // A test's own file is the one that a word with its id names.
        let file = words.iter().map(|word| Template::fill(word, id, "")).find_map(|path| {
            let path = folders.has(&command.root, &path).then(|| command.root.join(path))?;
            command.relative(&path).filter(|_| path.is_file())
        });
        ListedTest {
            id: id.to_owned(),
            container: id.to_owned(),
            origin: file.is_none().then(String::new),
            file,
            is_isolated: true,
            ..ListedTest::default()
        }
    };
    let share = ids.len().div_ceil(rayon::current_num_threads());
    let tests: Vec<ListedTest> =
        ids.par_iter().copied().with_min_len(share).map_init(Folders::default, describe).collect();
    Listing {
        // A list may be filtered, and tests with files are known to be gone when those are.
        is_complete: tests.iter().all(|test| test.file.is_none()),
        tests,
        has_whole_containers: true,
        workers: Workers { count: settings.jobs.map_or(1, usize::from), first_share: 0 },
        ..Listing::default()
    }
}

/// The names in each folder. Listing one costs far less than asking after every test.
#[derive(Default)]
struct Folders(FxHashMap<String, FxHashSet<OsString>>);

impl Folders {
    fn has(&mut self, root: &Path, path: &str) -> bool {
        let (folder, name) = path.split_at(path.rfind(is_separator).map_or(0, |at| at + 1));
        if !self.0.contains_key(folder) {
            let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
            self.0.insert(folder.to_owned(), entries.map(|entry| entry.file_name()).collect());
        }
        self.0[folder].contains(OsStr::new(name))
    }
}

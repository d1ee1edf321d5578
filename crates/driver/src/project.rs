//! A project on disk: its root, its settings and its store.

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use firstfail_core::Suite;
use firstfail_formats::settings::{self, Settings};
use firstfail_runners::TestCommand;
use firstfail_store::{DEFAULT_KEPT_RUNS, Memory, Store, StoreError};

use crate::knowledge::Knowledge;
use crate::profile;

const STORE_FOLDER: &str = ".firstfail";
/// The nearest folder with one of these is the root.
const ROOT_MARKERS: [&str; 3] = [settings::FILE_NAME, STORE_FOLDER, ".git"];
/// Without any of those, the outermost folder with one of these.
const PACKAGE_MARKERS: [&str; 12] = [
    "CMakeLists.txt",
    "Cargo.toml",
    "go.mod",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "pytest.ini",
    "settings.gradle",
    "settings.gradle.kts",
    "setup.cfg",
    "setup.py",
    "tox.ini",
];

/// The project that a folder belongs to.
#[derive(Debug, Clone)]
pub struct Project {
    /// Where the user is.
    pub(crate) folder: PathBuf,
    root: PathBuf,
    pub(crate) store_folder: PathBuf,
    settings: Settings,
    /// It is a trial's copy.
    pub(crate) is_trial: bool,
}

impl Project {
    /// The project of the current folder, with its store in `store` if that is given.
    pub fn find(store: Option<&Path>) -> Result<Self> {
        Self::find_from(&std::env::current_dir().context("cannot tell the current folder")?, store)
    }

    /// The project of `folder`.
    pub fn find_from(folder: &Path, store: Option<&Path>) -> Result<Self> {
        let folder =
            folder.canonicalize().with_context(|| format!("cannot enter {}", folder.display()))?;
        let root = root_of(&folder).to_owned();
        let store_folder =
            store.map_or_else(|| root.join(STORE_FOLDER), |store| folder.join(store));
        Ok(Self { settings: Settings::read(&root)?, folder, root, store_folder, is_trial: false })
    }

    /// The test command `words`, or without any, the one that the settings give. That one runs in
    /// the root, wherever in the project the user is.
    pub fn command(&self, words: &[OsString]) -> Result<TestCommand> {
        let Settings { command, runner, .. } = &self.settings;
        let usual: Vec<OsString> = command.iter().map(OsString::from).collect();
        let is_usual = words.is_empty() || (words == usual && self.folder == self.root);
        let mut command = match runner {
            Some(runner) if is_usual => TestCommand::custom(runner, &usual, &self.root),
            _ if is_usual => TestCommand::new(&usual, &self.root, &self.root),
            _ => TestCommand::new(words, &self.folder, &self.root),
        }?;
        command.is_trial = self.is_trial;
        Ok(command)
    }

    /// Where ids and paths start.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The contents of its `firstfail.toml`.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// How many runs its store keeps.
    pub fn kept_runs(&self) -> NonZeroU32 {
        self.settings.keep_runs.unwrap_or(DEFAULT_KEPT_RUNS)
    }

    /// Opens its store, making one if there is none.
    pub fn open_store(&self) -> Result<Store> {
        Store::open(&self.store_folder).with_context(|| self.store_trouble())
    }

    pub(crate) fn store_trouble(&self) -> String {
        format!("cannot use the store in {}", self.store_folder.display())
    }

    pub(crate) fn describe(&self, error: &StoreError) -> String {
        match error {
            StoreError::TooManyFiles { .. } => error.to_string(),
            _ => format!("{}: {error}", self.store_trouble()),
        }
    }

    /// All that the store knows, with one change: what the tests have yet to pass on. The strings
    /// are warnings for the user.
    pub fn suite(&self) -> Result<(Suite, Vec<String>)> {
        self.suite_of(&self.knowledge_from(Store::recall_with_runs)?)
    }

    /// The same with [`Suite::experience`] in place of the runs, however many there are. That is
    /// all that ranking needs.
    pub fn suite_to_rank(&self) -> Result<(Suite, Vec<String>)> {
        self.suite_of(&self.knowledge()?)
    }

    fn suite_of(&self, knowledge: &Knowledge) -> Result<(Suite, Vec<String>)> {
        let mut suite = knowledge.view(&knowledge.existing_tests()).suite;
        let warnings = profile::apply(&self.root, &self.settings, &mut suite)?;
        Ok((suite, warnings))
    }

    /// The store set against the working tree; an error if it knows no test that still exists.
    pub(crate) fn knowledge(&self) -> Result<Knowledge> {
        self.knowledge_from(|store| store.recall(None, None))
    }

    fn knowledge_from(
        &self,
        recall: impl FnOnce(&Store) -> Result<Memory, StoreError>,
    ) -> Result<Knowledge> {
        let nothing_known = || {
            format!(
                "nothing is known of the project in the store {} yet; run `firstfail run -- <your test command>` or import reports first",
                self.store_folder.display()
            )
        };
        ensure!(Store::exists(&self.store_folder), nothing_known());
        let read = self.open_store()?.scan_beside(&self.root, recall);
        let (tree, memory) = read.map_err(|error| anyhow!(self.describe(&error)))?;
        let knowledge = Knowledge::new(self, memory, &tree, None);
        ensure!(knowledge.gone_tests().count() < knowledge.memory.tests.len(), nothing_known());
        Ok(knowledge)
    }
}

/// A home folder that is kept in git is not the project of everything in it.
fn root_of(folder: &Path) -> &Path {
    let home = std::env::home_dir();
    let candidates = || {
        folder.ancestors().take_while(|&above| {
            above == folder || (Some(above) != home.as_deref() && above.parent().is_some())
        })
    };
    let has =
        |above: &Path, markers: &[&str]| markers.iter().any(|marker| above.join(marker).exists());
    let marked = candidates().find(|above| has(above, &ROOT_MARKERS));
    marked
        .or_else(|| candidates().filter(|above| has(above, &PACKAGE_MARKERS)).last())
        .unwrap_or(folder)
}

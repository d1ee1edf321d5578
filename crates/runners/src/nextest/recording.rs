//! Per-test coverage. Each test has its own process anyway, so a shim only has to give it a folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rayon::prelude::*;
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_128;

use super::inventory::Inventory;
use crate::cargo::coverage::{self, Mapped, Profiles, Strays, profile_pattern};
use crate::cargo::instrumented::PROFILE_VARIABLE;
use crate::cargo::launch::Launch;
use crate::cargo::shim::Shims;
use crate::shim::Answer;
use crate::{Conductor, Event, identity};

/// Profiles are read and removed in batches of this many for each core, as they can fill a disk.
const BATCH: usize = 8;

pub struct Recorder<'a> {
    pub shims: Shims,
    inventory: &'a Inventory,
    profiles: Profiles<'a>,
    /// By binary.
    mapped: Vec<Mapped>,
    folder: TempDir,
    unread: Vec<(TestIndex, Status)>,
    trouble: Option<String>,
    _strays: Vec<Strays<'a>>,
}

impl<'a> Recorder<'a> {
    pub fn start(launch: &'a Arc<Launch>, inventory: &'a Inventory) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let (parent, shared) = (folder.path().to_owned(), Arc::clone(launch));
        let shims = Shims::start(move |call, mut caller| {
            let text = |name| call.variable(name).map(|value| value.to_string_lossy());
            if let Some((binary, name)) = text("NEXTEST_BINARY_ID").zip(text("NEXTEST_TEST_NAME")) {
                let pattern =
                    profile_pattern(&folder_of(&parent, &identity::nextest(&binary, &name)));
                caller.set(PROFILE_VARIABLE, Some(pattern.as_os_str()));
            }
            for (name, value) in shared.restored_variables() {
                caller.set(name, value.as_deref());
            }
            caller.answer(&Answer::Become(shared.words(&call)));
        })?;
        let binaries = || inventory.binaries.iter();
        Ok(Self {
            shims,
            inventory,
            profiles: Profiles::new(launch, &inventory.programs),
            mapped: binaries().map(|binary| Mapped::new(binary.binary_path.clone())).collect(),
            folder,
            unread: Vec::new(),
            trouble: None,
            _strays: binaries().map(|binary| Strays::watch(&binary.cwd)).collect(),
        })
    }

    /// Takes a test that has ended.
    pub fn add(&mut self, test: TestIndex, status: Status, conductor: &mut dyn Conductor) {
        self.unread.push((test, status));
        if self.unread.len() >= BATCH * rayon::current_num_threads() {
            self.read(conductor);
        }
    }

    fn read(&mut self, conductor: &mut dyn Conductor) {
        let (inventory, parent) = (self.inventory, self.folder.path());
        let (profiles, mapped) = (&self.profiles, &self.mapped);
        let read = |(test, status): (TestIndex, Status)| {
            let folder = folder_of(parent, &inventory.listing.tests[test as usize].id);
            let binary = &mapped[inventory.tests[test as usize].binary];
            let footprint = profiles.footprint(binary, &folder, status != Status::Fail);
            fs::remove_dir_all(folder).ok();
            (test, footprint)
        };
        for (test, footprint) in self.unread.par_drain(..).map(read).collect::<Vec<_>>() {
            match footprint {
                Ok(footprint) => _ = conductor.observe(Event::Covered(test, footprint)),
                Err(error) => self.trouble = Some(coverage::warning(error)),
            }
        }
    }

    /// Returns what went wrong.
    pub fn finish(mut self, conductor: &mut dyn Conductor) -> Option<String> {
        self.read(conductor);
        self.mapped.iter().for_each(|binary| self.profiles.outline(binary));
        self.profiles.finish(conductor);
        self.trouble
    }
}

fn folder_of(parent: &Path, id: &str) -> PathBuf {
    parent.join(format!("{:032x}", xxh3_128(id.as_bytes())))
}

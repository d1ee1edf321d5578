//! From the profiles that a test leaves in a folder of its own to its footprint.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use super::launch::Launch;
use super::mapping::{Mapping, Owners};
use crate::shim::ProgramStarts;
use crate::{Conductor, Event, Footprint};

const STARTS_PROGRAM: &[&str] = &["Command::", "cargo_bin", "trybuild::", "trycmd::"];

/// Gives each process, and each program, its own profile in `folder`.
pub fn profile_pattern(folder: &Path) -> PathBuf {
    folder.join("%p-%m.profraw")
}

pub fn warning(error: anyhow::Error) -> String {
    format!("cannot read coverage: {error:#}")
}

/// A test binary, whose mapping is read with its first profile.
pub struct Mapped(PathBuf, OnceLock<Result<Mapping>>);

impl Mapped {
    pub fn new(binary: PathBuf) -> Self {
        Self(binary, OnceLock::new())
    }
}

/// Reads the profiles of one instrumented build.
pub struct Profiles<'a> {
    launch: &'a Launch,
    /// The workspace's programs, which tests may start.
    programs: &'a [PathBuf],
    owners: Owners,
    starts: ProgramStarts<'a>,
}

impl<'a> Profiles<'a> {
    pub fn new(launch: &'a Launch, programs: &'a [PathBuf]) -> Self {
        let starts = ProgramStarts::new(&launch.command.root, STARTS_PROGRAM);
        Self { launch, programs, owners: Owners::default(), starts }
    }

    /// What a test of `binary` ran, by the profiles in `folder`.
    pub fn footprint(&self, binary: &Mapped, folder: &Path, has_passed: bool) -> Result<Footprint> {
        let mut footprint = Footprint { opaque: !has_passed, ..Footprint::default() };
        let mut processes = 0;
        for entry in fs::read_dir(folder).into_iter().flatten() {
            // A process that aborts or is killed leaves an empty profile.
            let bytes = fs::read(entry?.path())?;
            if bytes.is_empty() {
                footprint.opaque = true;
                continue;
            }
            let profile = llvm_profparser::parse_bytes(&bytes).context("unknown profile format")?;
            let version = profile.version().unwrap_or_default();
            (binary.1.get_or_init(|| self.read_mapping(&binary.0, version)).as_ref())
                .map_err(|error| anyhow::anyhow!("{error:#}"))?
                .add_lines(&profile, &mut footprint.lines);
            processes += 1;
        }
        footprint.opaque |=
            processes == 0 || (processes == 1 && !self.starts.lines_in(&footprint).is_empty());
        Ok(footprint)
    }

    fn read_mapping(&self, binary: &Path, version: u64) -> Result<Mapping> {
        let locate = |path: &PathBuf| self.launch.command.relative(path).filter(|_| path.is_file());
        let mut mapping = Mapping::default();
        mapping.add(binary, version, locate)?;
        for program in self.programs {
            mapping.add(program, version, locate)?;
        }
        Ok(mapping)
    }

    /// Notes the functions of a binary whose tests have been read.
    pub fn outline(&mut self, binary: &Mapped) {
        if let Some(Ok(mapping)) = binary.1.get() {
            mapping.add_owners(&mut self.owners);
        }
    }

    /// Reports the source files. Only now are they whole, as binaries hold different parts.
    pub fn finish(self, conductor: &mut dyn Conductor) {
        let launch = self.launch;
        let mut load_time = Footprint::default();
        for outline in self.owners.outlines() {
            if launch.instrumented.as_ref().is_some_and(|build| {
                build.runs_at_build_time(&launch.command.root.join(&outline.path))
            }) {
                load_time.reads.push(outline.path.clone());
            }
            conductor.observe(Event::Outlined(outline));
        }
        conductor.observe(Event::Loaded(load_time));
    }
}

/// Removes the profiles that appear in a package's folder while it lasts. A program that is started
/// with a cleared environment leaves one there.
pub struct Strays<'a> {
    folder: &'a Path,
    before: FxHashSet<PathBuf>,
}

impl<'a> Strays<'a> {
    pub fn watch(folder: &'a Path) -> Self {
        Self { folder, before: default_profiles(folder) }
    }
}

impl Drop for Strays<'_> {
    fn drop(&mut self) {
        for path in default_profiles(self.folder).difference(&self.before) {
            fs::remove_file(path).ok();
        }
    }
}

fn default_profiles(folder: &Path) -> FxHashSet<PathBuf> {
    let is_default = |name: &str| name.starts_with("default_") && name.ends_with(".profraw");
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| is_default(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .collect()
}

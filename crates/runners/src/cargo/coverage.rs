//! Per-test coverage: each test of an instrumented binary runs once more, alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alone;
use super::instrumented::PROFILE_VARIABLE;
use super::mapping::{Mapping, Owners};
use super::survey::{Binary, Survey};
use crate::{Conductor, Event, Flow, Footprint};

/// A test that hangs without its neighbours is given up after this, and thrice its binary's time.
const PATIENCE: Duration = Duration::from_secs(10);
/// A line with one of these starts another program, which may use the project unseen.
const STARTS_PROGRAM: [&str; 4] = ["Command::", "cargo_bin", "trybuild::", "trycmd::"];

/// Takes the coverage of one binary after another.
pub struct Recorder<'a> {
    survey: &'a Survey,
    owners: Owners,
    /// By file, the lines that start programs.
    starts: Mutex<FxHashMap<String, FxHashSet<u32>>>,
}

impl<'a> Recorder<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        Self { survey, owners: Owners::default(), starts: Mutex::default() }
    }

    /// `took` is the time that the binary needed as a whole.
    pub fn record(
        &mut self,
        binary: &Binary,
        took: Duration,
        conductor: &mut dyn Conductor,
    ) -> Result<()> {
        let is_ignored = |test: &TestIndex| {
            let libtest = binary.libtest.as_ref();
            libtest.is_some_and(|libtest| {
                libtest.ignored.contains(&libtest.names[(test - binary.tests.start) as usize])
            })
        };
        let tests: Vec<TestIndex> = binary.tests.clone().filter(|test| !is_ignored(test)).collect();
        let mapping = OnceLock::new();
        let mut trouble = None;
        let cover = |test| self.cover(test, binary, &mapping, PATIENCE + 3 * took);
        alone::each(self.survey, &tests, cover, |test, footprint| match footprint {
            Ok(footprint) => conductor.observe(Event::Covered(test, footprint)),
            Err(error) => {
                trouble = Some(error);
                Flow::Stop
            }
        });
        if let Some(Ok(mapping)) = mapping.get() {
            mapping.add_owners(&mut self.owners);
        }
        trouble.map_or(Ok(()), Err)
    }

    fn cover(
        &self,
        test: TestIndex,
        binary: &Binary,
        mapping: &OnceLock<Result<Mapping>>,
        patience: Duration,
    ) -> Result<Footprint> {
        let profiles = tempfile::tempdir()?;
        let mut command = alone::command(self.survey, test);
        let solo = alone::run(
            command.env(PROFILE_VARIABLE, profiles.path().join("%p-%m.profraw")),
            Instant::now() + patience,
        )?;
        let mut footprint = Footprint {
            opaque: solo.result.is_none_or(|result| result.status != Status::Pass),
            ..Footprint::default()
        };
        let mut processes = 0;
        for entry in fs::read_dir(profiles.path())? {
            // A process that aborts or is killed leaves an empty profile.
            let bytes = fs::read(entry?.path())?;
            if bytes.is_empty() {
                footprint.opaque = true;
                continue;
            }
            let profile = llvm_profparser::parse_bytes(&bytes).context("unknown profile format")?;
            let mapping = mapping
                .get_or_init(|| self.read_mapping(binary, profile.version().unwrap_or_default()));
            mapping
                .as_ref()
                .map_err(|error| anyhow::anyhow!("{error:#}"))?
                .add_lines(&profile, &mut footprint.lines);
            processes += 1;
        }
        footprint.opaque |= processes == 0 || (processes == 1 && self.starts_program(&footprint));
        Ok(footprint)
    }

    fn read_mapping(&self, binary: &Binary, version: u64) -> Result<Mapping> {
        let locate =
            |path: &PathBuf| self.survey.launch.command.relative(path).filter(|_| path.is_file());
        let mut mapping = Mapping::default();
        mapping.add(&binary.call.folder.join(&binary.call.arguments[0]), version, locate)?;
        for program in &self.survey.programs {
            mapping.add(program, version, locate)?;
        }
        Ok(mapping)
    }

    fn starts_program(&self, footprint: &Footprint) -> bool {
        let mut starts = self.starts.lock().expect("no holder panics");
        footprint.lines.iter().any(|(path, lines)| {
            let starts = starts.entry(path.clone()).or_insert_with(|| {
                let text = fs::read_to_string(self.survey.launch.command.root.join(path))
                    .unwrap_or_default();
                let starting = text
                    .lines()
                    .zip(1..)
                    .filter(|(line, _)| STARTS_PROGRAM.iter().any(|sign| line.contains(sign)));
                starting.map(|(_, number)| number).collect()
            });
            lines.iter().any(|line| starts.contains(line))
        })
    }

    /// Reports the source files. Only now are they whole, as binaries hold different parts.
    pub fn finish(self, conductor: &mut dyn Conductor) {
        let launch = &self.survey.launch;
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

/// The profiles in a folder. A program that is started with a cleared environment leaves one in
/// the package's folder.
pub fn stray_profiles(folder: &Path) -> FxHashSet<PathBuf> {
    let is_stray = |name: &str| name.starts_with("default_") && name.ends_with(".profraw");
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| is_stray(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .collect()
}

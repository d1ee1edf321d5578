//! A scratch folder that CTest takes for the build folder: it includes the real one's tests, and
//! gives them the costs that order them.

use std::ffi::OsString;
use std::fmt::Write;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use firstfail_core::TestIndex;
use rustc_hash::FxHashSet;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::build::{Build, COSTS_FILE, CUSTOM_FILES};
use super::catalog::Catalog;
use crate::{Plan, gcov};

const TEST_FILE: &str = "CTestTestfile.cmake";
const SETTINGS_FILES: [&str; 2] = ["DartConfiguration.tcl", "CTestConfiguration.ini"];
/// Above the seconds that CTest has measured for any test, which it also takes for costs.
const LEAST_COST: f64 = 1e6;

pub struct Shadow {
    scratch: TempDir,
    folder: PathBuf,
    build: PathBuf,
}

impl Shadow {
    pub fn new(build: &Build, catalog: &Catalog, plan: &Plan) -> io::Result<Self> {
        let scratch = tempfile::Builder::new().prefix("firstfail-").tempdir()?;
        let folder = scratch.path().canonicalize()?.join("build");
        let shadow = Self { scratch, folder, build: build.folder.clone() };
        fs::create_dir_all(shadow.folder.join("Testing/Temporary"))?;
        fs::write(shadow.folder.join(TEST_FILE), shadow.test_file(catalog, plan))?;
        for name in CUSTOM_FILES {
            let included = quoted(&shadow.build.join(name).to_string_lossy());
            shadow.mirror(name, |_| format!("include({included})\n"))?;
        }
        for name in SETTINGS_FILES {
            // It would lead CTest back to the real folder.
            let is_kept = |line: &&str| !line.starts_with("BuildDirectory:");
            shadow.mirror(name, |text| text.split_inclusive('\n').filter(is_kept).collect())?;
        }
        // The tests that failed last time are named after this line, and would jump the queue.
        shadow.mirror(COSTS_FILE, |text| text.split("---\n").next().unwrap_or_default().into())?;
        Ok(shadow)
    }

    fn mirror(&self, name: &str, alter: impl Fn(&str) -> String) -> io::Result<()> {
        let Ok(bytes) = fs::read(self.build.join(name)) else { return Ok(()) };
        fs::write(self.folder.join(name), alter(&String::from_utf8_lossy(&bytes)))
    }

    /// The highest cost starts first. Setting one takes a walk through all tests, so those at the
    /// end that are in their own order get none.
    fn test_file(&self, catalog: &Catalog, plan: &Plan) -> String {
        let mut script = format!("subdirs({})\n", quoted(&self.build.to_string_lossy()));
        let mut set = |test: TestIndex, property: &str, value: &str| {
            let (name, value) = (quoted(catalog.name(test)), quoted(value));
            writeln!(script, "set_tests_properties({name} PROPERTIES {property} {value})").ok();
        };
        let last_fall = plan.order.windows(2).rposition(|pair| pair[0] > pair[1]);
        let moved = last_fall.map_or(0, |position| position + 1);
        let moved = if catalog.has_dependencies() { plan.order.len() } else { moved };
        let step = catalog.tests.iter().map(|test| test.cost).fold(LEAST_COST, f64::max);
        for (&test, steps) in plan.order[..moved].iter().rev().zip(2u32..) {
            set(test, "COST", &(step * f64::from(steps)).to_string());
        }
        for &test in &plan.record {
            let counts = self.counts(test);
            let changes = gcov::variables(&counts)
                .map(|(name, value)| format!("{name}=set:{}", value.display()));
            set(test, "ENVIRONMENT_MODIFICATION", &changes.join(";"));
        }
        script
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where a recorded test writes gcov's counts.
    pub fn counts(&self, test: TestIndex) -> PathBuf {
        self.scratch.path().join(test.to_string())
    }

    /// The arguments that pick the tests of these `names`.
    pub fn choose(
        &self,
        numbered: &[String],
        names: &FxHashSet<&str>,
    ) -> io::Result<[OsString; 2]> {
        let chosen = (1..).zip(numbered).filter(|(_, name)| names.contains(name.as_str()));
        let numbers: String = chosen.map(|(number, _): (u32, _)| format!(",{number}")).collect();
        // A file, as a command line could not hold them all. No start, end or stride comes first.
        let path = self.scratch.path().join("numbers");
        fs::write(&path, format!("0,0,0{numbers}\n"))?;
        Ok(["-I".into(), path.into()])
    }

    /// Our folder as it appears in CTest's output, and the one to show instead.
    pub fn disguise(&self) -> [String; 2] {
        [&self.folder, &self.build].map(|path| path.components().as_path().display().to_string())
    }

    /// Puts CTest's logs and reports where the bare command leaves them. A recording leaves no
    /// times, which would tell of a run that wrote counts to the build folder.
    pub fn hand_back(&self, is_recording: bool) -> io::Result<()> {
        let times = is_recording.then_some(COSTS_FILE);
        let ours =
            || [TEST_FILE].into_iter().chain(SETTINGS_FILES).chain(CUSTOM_FILES).chain(times);
        for entry in WalkDir::new(&self.folder).into_iter().flatten() {
            let name = entry.path().strip_prefix(&self.folder).map_err(io::Error::other)?;
            if entry.file_type().is_dir() {
                fs::create_dir_all(self.build.join(name))?;
            } else if !ours().any(|own| name == Path::new(own)) {
                fs::copy(entry.path(), self.build.join(name))?;
            }
        }
        Ok(())
    }
}

/// As a bracket argument of CMake, in which nothing has a meaning.
fn quoted(text: &str) -> String {
    let fence = "=".repeat(text.matches('=').count() + 1);
    format!("[{fence}[{text}]{fence}]")
}

//! From what one test leaves in its scratch folder to its footprint.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::Result;
use firstfail_core::TestIndex;
use firstfail_formats::coverage::{self, SourceCoverage};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use tempfile::TempDir;

use super::inventory::{self, Inventory, Package};
use super::source::Source;
use super::test_code::TestCode;
use crate::shim::ProgramStarts;
use crate::{Conductor, Event, Footprint, Outline};

const STARTS_PROGRAM: &[&str] =
    &["exec.Command", "exec.Cmd{", "StartProcess(", "ForkExec(", "testscript.", "icmd."];
const FIELDS: &str = "-json=ImportPath,Dir,Module,GoFiles,CgoFiles";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Listed {
    import_path: String,
    dir: PathBuf,
    module: Option<Module>,
    go_files: Vec<String>,
    cgo_files: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Module {
    path: String,
    /// Empty for a module in a folder of the user's.
    version: String,
    replace: Option<Box<Module>>,
}

/// A Go file of the project that is no test file.
struct File {
    path: String,
    source: Source,
    executable: OnceLock<Vec<u32>>,
}

/// Reads the profiles of one recording.
pub struct Coverage<'a> {
    inventory: &'a Inventory,
    patterns: BTreeSet<String>,
    /// By the names that profiles give them.
    files: FxHashMap<String, File>,
    /// What any test read may also be embedded, or read in `TestMain`, which go does not log.
    all_reads: Mutex<BTreeSet<String>>,
    test_outlines: Mutex<Vec<Outline>>,
    starts: ProgramStarts<'a>,
}

/// Where one test leaves its traces.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Self> {
        let scratch = Self(tempfile::tempdir()?);
        fs::create_dir(scratch.counters())?;
        Ok(scratch)
    }

    /// Each process leaves a file here, and the test's own merges those of its binary.
    pub fn counters(&self) -> PathBuf {
        self.0.path().join("counters")
    }

    fn profile(&self) -> PathBuf {
        self.0.path().join("profile")
    }

    fn log(&self) -> PathBuf {
        self.0.path().join("log")
    }

    pub fn flags(&self) -> Vec<String> {
        let paths = [
            ("gocoverdir", self.counters()),
            ("coverprofile", self.profile()),
            ("testlogfile", self.log()),
        ];
        paths.iter().map(|(name, path)| format!("-test.{name}={}", path.display())).collect()
    }

    /// How many processes left counters, and of how many programs. A name gives the program's hash.
    fn processes(&self) -> (usize, usize) {
        let entries = fs::read_dir(self.counters()).into_iter().flatten().flatten();
        let program = |entry: fs::DirEntry| {
            Some(
                entry
                    .file_name()
                    .to_str()?
                    .strip_prefix("covcounters.")?
                    .split('.')
                    .next()?
                    .to_owned(),
            )
        };
        let programs: Vec<String> = entries.filter_map(program).collect();
        (programs.len(), programs.iter().collect::<FxHashSet<_>>().len())
    }
}

impl<'a> Coverage<'a> {
    pub fn new(inventory: &'a Inventory) -> Result<Self> {
        let Inventory { command, flags, .. } = inventory;
        let (mut patterns, mut paths) = (BTreeSet::new(), FxHashMap::default());
        for listed in inventory::list::<Listed>(command, flags, &["-deps", "-test", FIELDS])? {
            let module = listed.module.as_ref();
            let is_fetched =
                module.is_some_and(|it| !it.replace.as_deref().unwrap_or(it).version.is_empty());
            if is_fetched || command.relative(&listed.dir).is_none() {
                continue;
            }
            // One that is built anew for a test is named `package [package.test]`.
            let name = listed.import_path.split(' ').next().unwrap_or_default();
            patterns
                .insert(module.map_or(name.to_owned(), |module| format!("{}/...", module.path)));
            for file in listed
                .go_files
                .iter()
                .chain(&listed.cgo_files)
                .filter(|file| !file.ends_with("_test.go"))
            {
                let path = command.relative(&listed.dir.join(file));
                paths.extend(path.map(|path| (format!("{name}/{file}"), path)));
            }
        }
        let read = |(name, path): (String, String)| {
            let source = Source::read(&command.root.join(&path));
            (name, File { path, source, executable: OnceLock::new() })
        };
        Ok(Self {
            inventory,
            patterns,
            files: paths.into_par_iter().map(read).collect(),
            all_reads: Mutex::default(),
            test_outlines: Mutex::default(),
            starts: ProgramStarts::new(&command.root, STARTS_PROGRAM),
        })
    }

    /// The project's packages, for `-coverpkg`.
    pub fn patterns(&self) -> String {
        self.patterns.iter().map(String::as_str).collect::<Vec<_>>().join(",")
    }

    /// A package's test files, and its folder.
    pub fn test_code<'p>(&self, package: &'p Package) -> (TestCode, &'p Path) {
        let read =
            |path: &PathBuf| Some((self.inventory.command.relative(path)?, Source::read(path)));
        let code = TestCode::new(package.test_files.iter().filter_map(read).collect());
        self.test_outlines.lock().expect("no holder panics").extend(code.outlines());
        (code, &package.folder)
    }

    pub fn footprint(
        &self,
        scratch: &Scratch,
        (code, folder): &(TestCode, &Path),
        test: TestIndex,
    ) -> Result<Footprint> {
        let lines = code.lines(self.inventory.name(test));
        let mut footprint = Footprint { lines, reads: self.reads(scratch, folder), opaque: false };
        // A panic leaves no profile.
        let has_profile = scratch.profile().exists();
        let sections = if has_profile { coverage::read(&scratch.profile())? } else { Vec::new() };
        for SourceCoverage { path, functions, mut covered } in
            sections.into_iter().flat_map(|it| it.files)
        {
            let Some(file) = self.files.get(&path) else { continue };
            file.executable
                .get_or_init(|| functions.into_iter().flat_map(|(_, lines)| lines).collect());
            covered.extend(file.source.first_lines(&covered));
            footprint.lines.insert(file.path.clone(), covered);
        }
        let (processes, programs) = scratch.processes();
        footprint.opaque =
            !has_profile || programs > 1 || (processes < 2 && self.starts.are_in(&footprint));
        Ok(footprint)
    }

    /// The project's files that the test opened or looked at.
    fn reads(&self, scratch: &Scratch, folder: &Path) -> Vec<String> {
        let log = fs::read(scratch.log()).unwrap_or_default();
        let (mut folder, mut paths) = (folder.to_owned(), BTreeSet::new());
        for (operation, name) in
            String::from_utf8_lossy(&log).lines().filter_map(|it| it.split_once(' '))
        {
            match operation {
                "chdir" => folder.push(name),
                "open" | "stat" => drop(paths.insert(folder.join(name))),
                _ => {}
            }
        }
        let files = paths.iter().filter(|path| path.is_file());
        let reads: Vec<String> =
            files.filter_map(|path| self.inventory.command.relative(path)).collect();
        // Go files are read by tests that lint them, and their lines are known better.
        let data = reads.iter().filter(|path| !path.ends_with(".go")).cloned();
        self.all_reads.lock().expect("no holder panics").extend(data);
        reads
    }

    /// Reports the source files. Constants, types and variables count as run at load time.
    pub fn finish(self, conductor: &mut dyn Conductor) {
        let reads = self.all_reads.into_inner().expect("no holder panics").into_iter().collect();
        let mut load_time = Footprint { reads, ..Footprint::default() };
        let mut outlines = self.test_outlines.into_inner().expect("no holder panics");
        for File { path, source, executable } in self.files.into_values() {
            let executable = executable.into_inner().unwrap_or_default();
            let first_lines = source.first_lines(&executable);
            outlines.push(source.outline(&path, executable.into_iter().chain(first_lines)));
            load_time.lines.insert(path, source.top_level().map(|(line, _)| line).collect());
        }
        for outline in outlines {
            conductor.observe(Event::Outlined(outline));
        }
        conductor.observe(Event::Loaded(load_time));
    }
}

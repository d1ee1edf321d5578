//! The build folder: where it is, how it was configured, and whether it is up to date.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use super::SOURCE_SUFFIXES;
use super::arguments::Arguments;
use crate::words::Words;
use crate::{Setting, gcov};

/// The first with `ENVIRONMENT_MODIFICATION`.
const OLDEST: [u32; 2] = [3, 22];
/// A build that differs only by these runs the same code.
const COVERAGE_FLAGS: [&str; 4] = ["--coverage", "-coverage", "-fprofile-arcs", "-ftest-coverage"];
pub const CUSTOM_FILES: [&str; 2] = ["CTestCustom.cmake", "CTestCustom.ctest"];
pub const COSTS_FILE: &str = "Testing/Temporary/CTestCostData.txt";
/// With the compiler's own lists, these name every file that the build reads.
const INPUT_LISTS: [&str; 4] = [".ninja_deps", "build.ninja", "build.make", "Makefile.cmake"];
/// Make keeps its progress in the first, and Ninja its work in the second.
const BUILD_STAMPS: [&str; 2] = ["CMakeFiles", ".ninja_log"];

pub struct Build {
    pub folder: PathBuf,
    pub setting: Setting,
}

impl Build {
    pub fn find(arguments: &Arguments) -> Result<Self> {
        let answer = |words: Words| -> Result<String> {
            let output =
                arguments.command.build_with(words.0).output().context("cannot start ctest")?;
            Ok(String::from_utf8_lossy(&output.stdout).into_owned())
        };
        let version = answer(Words::default().with(["--version"]))?;
        let version = version.split_whitespace().nth(2).unwrap_or_default();
        let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
        ensure!(numbers[..] >= OLDEST[..], "CTest {version} is older than 3.22");

        let folder = if arguments.has_preset() {
            let listing = answer(arguments.unreported().with(["-N"]))?;
            let folder = listing.lines().find_map(|line| line.strip_prefix("Test project "));
            folder.context("CTest does not tell the preset's build folder")?.into()
        } else {
            arguments.folder()
        };
        let folder = std::path::absolute(folder)?;
        let text = |name| fs::read_to_string(folder.join(name)).unwrap_or_default();
        let custom = CUSTOM_FILES.map(text).concat();
        let is_hook = |line: &str| {
            let line = line.split('#').next().unwrap_or_default();
            line.contains("CTEST_CUSTOM_PRE_TEST") || line.contains("CTEST_CUSTOM_POST_TEST")
        };
        ensure!(!custom.lines().any(is_hook), "CTestCustom.cmake runs commands around the tests");
        let options = options(&text("CMakeCache.txt"));
        let description = format!(
            "{version} {:?} {options:?} {:?}",
            arguments.configuration(),
            compilers(&folder)
        );
        Ok(Self { folder, setting: Setting { description, alters_code: false } })
    }

    /// A source that is newer than its object file, a header that is newer than every one, or
    /// another input that is newer than the last call of the build.
    pub fn unbuilt<'a>(&self, root: &Path, paths: &[&'a str]) -> Option<&'a str> {
        let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        // CMake names an object file after its source, as in `shop.c.o`.
        let mut compiled: FxHashMap<PathBuf, Option<SystemTime>> = FxHashMap::default();
        let mut lists = Vec::new();
        for entry in WalkDir::new(&self.folder).into_iter().flatten() {
            let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
            if let Some(source) = name.strip_suffix(".o") {
                let newest = compiled.entry(source.into()).or_default();
                *newest = modified(path).max(*newest);
            } else if name.ends_with(".o.d") || INPUT_LISTS.contains(&&*name) {
                lists.push(path.to_owned());
            }
        }
        let last_compiled = compiled.values().copied().max().flatten();
        let called = BUILD_STAMPS.map(|name| modified(&self.folder.join(name)));
        let last_called = called.into_iter().chain([last_compiled]).max().flatten()?;
        let is_newer = |path: &&str| {
            let own = compiled.get(Path::new(path.rsplit('/').next().unwrap_or(path)));
            let is_code = SOURCE_SUFFIXES.iter().any(|suffix| path.ends_with(suffix));
            let built = own.copied().flatten().or(last_compiled.filter(|_| is_code));
            modified(&root.join(path)) > Some(built.unwrap_or(last_called))
        };
        let newer: Vec<&str> = paths.iter().copied().filter(is_newer).collect();
        lists.iter().take_while(|_| !newer.is_empty()).flat_map(fs::read).find_map(|list| {
            let list = String::from_utf8_lossy(&list).replace("\\ ", " ").replace("$ ", " ");
            newer.iter().copied().find(|path| list.contains(&format!("/{path}")))
        })
    }

    /// The counts that programs left in the build folder while it was built, such as generators of
    /// code. `is_tested` tells the counts that tests write too: after a run of CTest, those alone
    /// are no sign of such a program.
    pub fn own_counts(&self, is_tested: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let counts: Vec<PathBuf> = gcov::files_under(&self.folder, "gcda").collect();
        let is_from_tests =
            self.folder.join(COSTS_FILE).exists() && counts.iter().all(|path| is_tested(path));
        if is_from_tests { Vec::new() } else { counts }
    }
}

/// The kinds and versions of the compilers, which the cache names only by their paths.
fn compilers(build: &Path) -> BTreeSet<String> {
    let files = WalkDir::new(build.join("CMakeFiles")).max_depth(2).into_iter().flatten();
    let files = files.filter(|file| file.file_name().to_string_lossy().ends_with("Compiler.cmake"));
    let text: String = files.flat_map(|file| fs::read_to_string(file.path())).collect();
    let is_telling =
        |line: &&str| line.contains("_COMPILER_ID \"") || line.contains("_COMPILER_VERSION \"");
    text.lines().filter(is_telling).map(str::to_owned).collect()
}

/// The choices in a `CMakeCache.txt`, without the paths that differ between machines.
fn options(cache: &str) -> Vec<String> {
    let option = |line: &str| {
        let (key, value) = line.split_once('=').filter(|_| !line.starts_with(['#', '/']))?;
        let (name, kind) = key.rsplit_once(':')?;
        let words: Vec<&str> =
            value.split_whitespace().filter(|word| !COVERAGE_FLAGS.contains(word)).collect();
        (["BOOL", "STRING", "UNINITIALIZED"].contains(&kind) && !words.is_empty())
            .then(|| format!("{name}={}", words.join(" ")))
    };
    cache.lines().filter_map(option).collect()
}

//! The build folder: where it is, how it was configured, and whether it is up to date.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use super::arguments::Arguments;
use crate::words::Words;
use crate::{Setting, gcov};

/// The first with `ENVIRONMENT_MODIFICATION`.
const OLDEST: [u32; 2] = [3, 22];
/// A build that differs only by these runs the same code.
const COVERAGE_FLAGS: [&str; 4] = ["--coverage", "-coverage", "-fprofile-arcs", "-ftest-coverage"];
pub const CUSTOM_FILES: [&str; 2] = ["CTestCustom.cmake", "CTestCustom.ctest"];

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
        let description = format!("{version} {:?} {options:?}", arguments.configuration());
        Ok(Self { folder, setting: Setting { description, alters_code: false } })
    }

    /// A source that is newer than its object file, or a header that is newer than every one.
    pub fn unbuilt<'a>(&self, root: &Path, sources: &[&'a str]) -> Option<&'a str> {
        let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        // CMake names an object file after its source, as in `shop.c.o`.
        let mut compiled: FxHashMap<PathBuf, Option<SystemTime>> = FxHashMap::default();
        for object in gcov::files_under(&self.folder, "o") {
            let newest = compiled.entry(object.file_stem().unwrap_or_default().into()).or_default();
            *newest = modified(&object).max(*newest);
        }
        let last = compiled.values().copied().max()??;
        let name = |source: &'a str| source.rsplit('/').next().unwrap_or(source);
        let is_newer = |source: &&'a str| {
            let built = compiled.get(Path::new(name(source))).copied().flatten();
            modified(&root.join(source)) > Some(built.unwrap_or(last))
        };
        let newer: Vec<&str> = sources.iter().copied().filter(is_newer).collect();
        // Only the compiler's lists of what it read tell whether the build uses a file at all.
        let lists = gcov::files_under(&self.folder, "d").chain([self.folder.join(".ninja_deps")]);
        lists.take_while(|_| !newer.is_empty()).flat_map(fs::read).find_map(|list| {
            let list = String::from_utf8_lossy(&list).replace("\\ ", " ");
            newer.iter().copied().find(|source| list.contains(&format!("/{source}")))
        })
    }
}

/// The choices in a `CMakeCache.txt`, without the paths that differ between machines.
fn options(cache: &str) -> Vec<String> {
    let option = |line: &str| {
        let (key, value) = line.split_once('=').filter(|_| !line.starts_with(['#', '/']))?;
        let (name, kind) = key.rsplit_once(':')?;
        let words: Vec<&str> = if name.ends_with("_COMPILER") {
            Path::new(value).file_name().and_then(OsStr::to_str).into_iter().collect()
        } else if ["BOOL", "STRING", "UNINITIALIZED"].contains(&kind) {
            value.split_whitespace().filter(|word| !COVERAGE_FLAGS.contains(word)).collect()
        } else {
            return None;
        };
        (!words.is_empty()).then(|| format!("{name}={}", words.join(" ")))
    };
    cache.lines().filter_map(option).collect()
}

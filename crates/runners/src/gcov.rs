//! Per-test coverage from a build with `--coverage`: each test writes its counts to its own folder.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use firstfail_formats::coverage::{self, SourceCoverage};

use crate::TestCommand;
use crate::process::link_program;

/// Keeps a command line well within what systems allow.
const MOST_ARGUMENTS: usize = 400;

/// The variables that send a program's counts to `folder`.
pub fn variables(folder: &Path) -> [(&'static str, &OsStr); 2] {
    [("GCOV_PREFIX", folder.as_os_str()), ("GCOV_PREFIX_STRIP", OsStr::new("0"))]
}

/// Where the `counts` of an object file go, once they are sent to `folder`.
pub fn redirected(folder: &Path, counts: &Path) -> PathBuf {
    folder.join(counts.strip_prefix("/").unwrap_or(counts))
}

/// The files under `folder` with this extension.
pub fn files_under(folder: &Path, extension: &str) -> impl Iterator<Item = PathBuf> {
    let paths = walkdir::WalkDir::new(folder).into_iter().flatten().map(|entry| entry.into_path());
    paths.filter(move |path| path.extension().is_some_and(|own| own == extension))
}

/// What the counts in `folder` say. Each lies there under the absolute path of its object file.
pub fn read(command: &TestCommand, folder: &Path) -> Result<Vec<SourceCoverage>> {
    let mut counts = Vec::new();
    for path in files_under(folder, "gcda") {
        let notes = Path::new("/").join(path.strip_prefix(folder)?).with_extension("gcno");
        // A test may build a program of its own, and remove it again.
        if notes.exists() {
            link_program(notes, path.with_extension("gcno"))?;
            counts.push(path);
        }
    }
    let files = read_files(command, &counts);
    fs::remove_dir_all(folder).ok();
    files
}

/// What these files of counts say, each of which lies beside its compiler's notes.
pub fn read_files(command: &TestCommand, counts: &[PathBuf]) -> Result<Vec<SourceCoverage>> {
    let program = command.variable("GCOV").unwrap_or_else(|| "gcov".into());
    let mut files = Vec::new();
    for counts in counts.chunks(MOST_ARGUMENTS) {
        let mut gcov = command.sibling(&program);
        let output =
            gcov.args(["--json-format", "--stdout", "--demangled-names"]).args(counts).output();
        let output = output.with_context(|| format!("cannot start `{}`", program.display()))?;
        let complaints = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success() && !complaints.contains("prefer"),
            "`{}` cannot read the counts ({}); set GCOV to the gcov of the GCC, 9 or later, that built the tests",
            program.display(),
            complaints.lines().next().unwrap_or_default()
        );
        let sections = coverage::parse(&output.stdout, Path::new(&program))?;
        files.extend(sections.into_iter().flat_map(|section| section.files));
    }
    Ok(files)
}

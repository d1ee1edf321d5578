//! Faults from a folder of unified diffs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Candidate;
use super::workshop::{Contents, Workshop, write_in};
use crate::git::git_elsewhere;

const SUFFIXES: [&str; 2] = ["diff", "patch"];
const LARGEST: u64 = 64 << 20;

/// A patch file, its name and its version: the subfolder that it is in, or else itself.
pub struct Found {
    path: PathBuf,
    name: String,
    version: String,
}

/// The patches under `folder`, by name.
pub fn find(folder: &Path) -> Result<Vec<Found>> {
    let (mut found, mut waiting, mut has_other_files) =
        (Vec::new(), vec![folder.to_owned()], false);
    while let Some(next) = waiting.pop() {
        for entry in
            fs::read_dir(&next).with_context(|| format!("cannot read {}", next.display()))?
        {
            let entry = entry?;
            let path = entry.path();
            if entry.file_type()?.is_dir() {
                waiting.push(path);
            } else if SUFFIXES
                .iter()
                .any(|&suffix| path.extension().is_some_and(|its| its == suffix))
            {
                let metadata = fs::metadata(&path)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                ensure!(
                    metadata.is_file() && metadata.len() <= LARGEST,
                    "{} is not a file of at most 64 MiB",
                    path.display()
                );
                let name =
                    path.strip_prefix(folder)?.with_extension("").to_string_lossy().into_owned();
                let version =
                    name.rsplit_once('/').map_or(&*name, |(version, _)| version).to_owned();
                found.push(Found { path, name, version });
            } else {
                has_other_files = true;
            }
        }
    }
    ensure!(
        !found.is_empty() || !has_other_files,
        "no file in {} ends in .patch or .diff",
        folder.display()
    );
    found.sort_by(|a, b| a.name.cmp(&b.name));
    if let Some([a, b]) = found.array_windows().find(|[a, b]| a.name == b.name) {
        anyhow::bail!(
            "{} and {} would give two faults one name",
            a.path.display(),
            b.path.display()
        );
    }
    Ok(found)
}

impl Found {
    pub fn read(&self, workshop: &Workshop) -> Result<Candidate> {
        let patch =
            fs::read(&self.path).with_context(|| format!("cannot read {}", self.path.display()))?;
        let patch = with_usual_headers(&patch, |path| workshop.read(path).is_some());
        let contents = applied(&patch, workshop).map_err(|error| format!("{error:#}"));
        Ok(Candidate::new(self.name.clone(), self.version.clone(), contents, workshop))
    }
}

/// Applies it in a scratch folder, to just the files that it names.
fn applied(patch: &[u8], workshop: &Workshop) -> Result<Contents> {
    let scratch = tempfile::tempdir_in(&workshop.folder)?;
    // Within another repository, git would pass over the files in silence.
    let git = |options: &[&str]| {
        let arguments =
            [&["--git-dir=none", "apply", "--unidiff-zero", "--whitespace=nowarn"], options]
                .concat();
        git_elsewhere(scratch.path(), &arguments, patch)
    };
    let mut contents = Contents::new();
    // A renamed file is listed by its new name, and so in reverse by its old one.
    let listed = [git(&["--numstat", "-z"])?, git(&["--numstat", "-z", "--reverse"])?].concat();
    for path in String::from_utf8(listed)?.split('\0').filter_map(|row| row.splitn(3, '\t').nth(2))
    {
        let is_plain = Path::new(path).is_relative() && !path.split('/').any(|part| part == "..");
        ensure!(is_plain && workshop.holds(path), "{path} lies outside the project");
        if let Some(bytes) = workshop.read(path) {
            write_in(&scratch.path().join(path), &bytes)?;
        }
        contents.insert(path.to_owned(), None);
    }
    git(&[])?;
    contents.iter_mut().for_each(|(path, bytes)| *bytes = fs::read(scratch.path().join(path)).ok());
    Ok(contents)
}

/// Names the file in both header lines as git would. `diff` and mutmut write no `a/`, and
/// cargo-mutants describes the mutant in place of the new name.
fn with_usual_headers(patch: &[u8], exists: impl Fn(&str) -> bool) -> Vec<u8> {
    let mut lines: Vec<Vec<u8>> =
        patch.split_inclusive(|&byte| byte == b'\n').map(Vec::from).collect();
    let name = |line: &[u8], mark: &str| {
        Some(
            str::from_utf8(line)
                .ok()?
                .strip_prefix(mark)?
                .split('\t')
                .next()?
                .trim_end()
                .to_owned(),
        )
    };
    let is_from_git = lines.iter().any(|line| line.starts_with(b"diff --git a/"));
    for at in (2..lines.len()).filter(|_| !is_from_git) {
        let names = name(&lines[at - 2], "--- ").zip(name(&lines[at - 1], "+++ "));
        let Some((old, new)) = names.filter(|_| lines[at].starts_with(b"@@ ")) else { continue };
        let spellings = [&new, &old]
            .into_iter()
            .flat_map(|name| [name.as_str(), name.split_once('/').map_or("", |(_, rest)| rest)]);
        let path = { spellings }.find(|path| Path::new(path).is_relative() && exists(path));
        if let Some(path) = path.filter(|_| old != "/dev/null" && new != "/dev/null") {
            let path = path.trim_start_matches("./");
            lines[at - 2] = format!("--- a/{path}\t\n").into();
            lines[at - 1] = format!("+++ b/{path}\t\n").into();
        }
    }
    lines.concat()
}

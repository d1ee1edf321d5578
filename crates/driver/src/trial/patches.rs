//! Faults from a folder of unified diffs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use firstfail_formats::has_extension;
use firstfail_formats::patch_file::with_usual_headers;

use super::Candidate;
use super::workshop::{Contents, Workshop, write_in};
use crate::git::git_elsewhere;

const EXTENSIONS: [&str; 2] = ["diff", "patch"];
const LARGEST: u64 = 64 << 20;

/// A patch file, its name and its version: the subfolder that it is in, or else itself.
pub struct Found {
    path: PathBuf,
    name: String,
    version: String,
}

/// The patches under `folder`, by name.
pub fn find(folder: &Path) -> Result<Vec<Found>> {
    let (mut found, mut has_other_files) = (Vec::new(), false);
    let mut waiting = vec![folder.to_owned()];
    while let Some(next) = waiting.pop() {
        for entry in fs::read_dir(&next).with_context(|| unreadable(&next))? {
            let entry = entry?;
            let path = entry.path();
            if entry.file_type()?.is_dir() {
                waiting.push(path);
            } else if has_extension(&path, &EXTENSIONS) {
                found.push(Found::at(path, folder)?);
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
        bail!("{} and {} would give two faults one name", a.path.display(), b.path.display());
    }
    Ok(found)
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

impl Found {
    fn at(path: PathBuf, folder: &Path) -> Result<Self> {
        let metadata = fs::metadata(&path).with_context(|| unreadable(&path))?;
        ensure!(
            metadata.is_file() && metadata.len() <= LARGEST,
            "{} is not a file of at most 64 MiB",
            path.display()
        );
        let name = path.strip_prefix(folder)?.with_extension("").to_string_lossy().into_owned();
        let version = name.rsplit_once('/').map_or(&*name, |(version, _)| version).to_owned();
        Ok(Self { path, name, version })
    }

    pub fn read(&self, workshop: &Workshop) -> Result<Candidate> {
        let patch = fs::read(&self.path).with_context(|| unreadable(&self.path))?;
        let patch = with_usual_headers(&patch, |path| workshop.relocation.copy.join(path).exists());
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

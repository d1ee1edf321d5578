//! Replaces an earlier export, and nothing else. A manifest of digests tells our files from those
//! that the user wrote or has edited since.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use crate::FileError;
use crate::folder::{ALL_FILES, Folder};

const MANIFEST: &str = ".firstfail-export";
/// Without it, an export within a project would be taken for a change to that project.
const IGNORE: &str = ".gitignore";

/// Lets `write` fill a scratch folder, then moves its files to `path` and gives their names.
pub(super) fn replace(
    path: &Path,
    write: impl FnOnce(&Path) -> Result<(), FileError>,
) -> Result<Vec<String>, FileError> {
    let failed = |error: io::Error| FileError::new(path, error);
    let old = prepare(path)?;
    let scratch = tempfile::Builder::new().prefix(MANIFEST).tempdir_in(path).map_err(failed)?;
    write(scratch.path())?;
    let names: Vec<&str> =
        ALL_FILES.into_iter().filter(|name| scratch.path().join(name).exists()).collect();
    install(scratch.path(), path, &old, names.clone()).map_err(failed)?;
    Ok(names.into_iter().map(String::from).collect())
}

/// Makes the folder, and lists the files that an export there would replace.
pub(super) fn prepare(path: &Path) -> Result<Vec<PathBuf>, FileError> {
    if !path.exists() {
        fs::create_dir_all(path).map_err(|error| FileError::new(path, error))?;
    }
    earlier_export(&Folder::open(path)?)
}

/// The files of the last export, provided that no suite file in the folder is the user's.
fn earlier_export(folder: &Folder) -> Result<Vec<PathBuf>, FileError> {
    // Without a readable manifest no file is known to be ours, which is the safe side.
    let manifest = fs::read_to_string(folder.path.join(MANIFEST)).unwrap_or_default();
    let is_ours = |file: &PathBuf| entry(file).is_ok_and(|entry| manifest.contains(&entry));
    let mut files: Vec<PathBuf> = ALL_FILES.iter().filter_map(|name| folder.find(name)).collect();
    if let Some(file) = files.iter().find(|file| !is_ours(file)) {
        let message = "this file is not from an earlier export, or has been edited; move it away, \
                       or export to another folder";
        return Err(FileError::new(file, message));
    }
    files.extend(folder.find(IGNORE).filter(is_ours));
    Ok(files)
}

/// `tests.csv` goes first and comes last, so that half an export cannot pass for a suite.
fn install(scratch: &Path, path: &Path, old: &[PathBuf], mut names: Vec<&str>) -> io::Result<()> {
    old.iter().try_for_each(fs::remove_file)?;
    if !path.join(IGNORE).exists() {
        names.push(IGNORE);
        let ignored = names.iter().chain([&MANIFEST]).map(|name| format!("/{name}\n"));
        fs::write(scratch.join(IGNORE), ignored.collect::<String>())?;
    }
    let entries = names.iter().map(|name| entry(&scratch.join(name)));
    fs::write(path.join(MANIFEST), entries.collect::<io::Result<String>>()?)?;
    names.iter().rev().try_for_each(|name| fs::rename(scratch.join(name), path.join(name)))
}

/// A file's line in the manifest.
fn entry(file: &Path) -> io::Result<String> {
    let mut digest = Xxh3::new();
    io::copy(&mut BufReader::with_capacity(1 << 16, File::open(file)?), &mut digest)?;
    Ok(format!("{:032x} {}\n", digest.digest128(), file.file_name().unwrap_or_default().display()))
}

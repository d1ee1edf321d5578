//! Replaces an earlier export, and nothing else. A manifest of digests tells our files from those
//! that the user wrote or has edited since.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

use crate::FileError;
use crate::folder::{ALL_FILES, Folder};

const MANIFEST: &str = ".firstfail-export";

/// Lets `write` fill a scratch folder, then moves its files to `path` and gives their names.
pub(super) fn replace(
    path: &Path,
    write: impl FnOnce(&Path) -> Result<(), FileError>,
) -> Result<Vec<String>, FileError> {
    let failed = |error: io::Error| FileError::new(path, error);
    if !path.exists() {
        fs::create_dir_all(path).map_err(failed)?;
    }
    let manifest = path.join(MANIFEST);
    let known = if manifest.exists() {
        fs::read_to_string(&manifest).map_err(failed)?
    } else {
        String::new()
    };
    let folder = Folder::open(path)?;
    let old: Vec<_> = ALL_FILES.iter().filter_map(|name| folder.find(name)).collect();
    for file in &old {
        let entry = entry(file).map_err(|error| FileError::new(file, error))?;
        if !known.contains(&entry) {
            let message = "this file is not from an earlier export, or has been edited; move it away, or export to another folder";
            return Err(FileError::new(file, message));
        }
    }
    let scratch = tempfile::Builder::new().prefix(MANIFEST).tempdir_in(path).map_err(failed)?;
    write(scratch.path())?;
    let names: Vec<&str> =
        ALL_FILES.into_iter().filter(|name| scratch.path().join(name).exists()).collect();
    let install = || -> io::Result<()> {
        let entries: String =
            names.iter().map(|name| entry(&scratch.path().join(name))).collect::<Result<_, _>>()?;
        // `tests.csv` goes first and comes last, so that half an export cannot pass for a suite.
        old.iter().try_for_each(fs::remove_file)?;
        fs::write(&manifest, entries)?;
        names
            .iter()
            .rev()
            .try_for_each(|name| fs::rename(scratch.path().join(name), path.join(name)))
    };
    install().map_err(failed)?;
    Ok(names.into_iter().map(String::from).collect())
}

/// A file's line in the manifest.
fn entry(file: &Path) -> io::Result<String> {
    let (mut bytes, mut digest) =
        (BufReader::with_capacity(1 << 16, File::open(file)?), Xxh3::new());
    while let read @ [_, ..] = bytes.fill_buf()? {
        digest.update(read);
        let length = read.len();
        bytes.consume(length);
    }
    Ok(format!("{:032x} {}\n", digest.digest128(), file.file_name().unwrap_or_default().display()))
}

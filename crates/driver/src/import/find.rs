//! The files that the user's paths stand for.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use firstfail_formats::junit::{self, Case};
use firstfail_formats::{coverage, has_extension};
use rayon::prelude::*;

/// How the names of reports end. JUnit reports end in the first.
pub const EXTENSIONS: [&str; 11] =
    ["xml", "info", "lcov", "json", "gz", "gcov", "out", "cov", "coverprofile", "dat", "txt"];

/// A file that may be a report.
pub struct Candidate {
    pub path: PathBuf,
    /// The user named it, so it has to be one.
    pub is_named: bool,
    /// The subfolder of a named folder that it lies in, or else its own folder.
    pub folder: PathBuf,
    /// Whether that is a subfolder.
    pub is_in_subfolder: bool,
    /// Its path below the named folder, or else as it was named.
    pub name: PathBuf,
}

/// The named files, and those with one of the [`EXTENSIONS`] at any depth of the named folders.
pub fn candidates(paths: &[PathBuf]) -> Result<Vec<Candidate>> {
    let mut found = Vec::new();
    for path in paths {
        if !fs::metadata(path).with_context(|| unreadable(path))?.is_dir() {
            let folder = path.parent().unwrap_or(path).to_owned();
            found.push(Candidate {
                path: path.clone(),
                is_named: true,
                folder,
                is_in_subfolder: false,
                name: path.clone(),
            });
            continue;
        }
        for entry in entries(path)? {
            let is_in_subfolder = entry.is_dir();
            let folder = if is_in_subfolder { &entry } else { path };
            for file in files(&entry)? {
                found.push(Candidate {
                    name: file.strip_prefix(path).unwrap_or(&file).to_owned(),
                    path: file,
                    is_named: false,
                    folder: folder.clone(),
                    is_in_subfolder,
                });
            }
        }
    }
    Ok(found)
}

/// Those that may be JUnit reports, and those that are or should be coverage reports.
pub fn sort_out(candidates: Vec<Candidate>) -> (Vec<Candidate>, Vec<Candidate>) {
    let has_coverage_name = |it: &Candidate| has_extension(&it.path, &EXTENSIONS[1..]);
    // A pipe can be read only once, so its name has to tell.
    let is_coverage = |it: &Candidate| match it.path.is_file() {
        true if coverage::is_report(&it.path) => true,
        true => it.is_named && has_coverage_name(it) && junit::read(&it.path, Case::id).is_err(),
        false => has_coverage_name(it),
    };
    let (coverage, mut junit): (_, Vec<_>) = candidates.into_par_iter().partition(is_coverage);
    junit.retain(|it| it.is_named || !has_coverage_name(it));
    (junit, coverage)
}

fn files(start: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut waiting) = (Vec::new(), vec![start.to_owned()]);
    while let Some(path) = waiting.pop() {
        if path.is_file() && has_extension(&path, &EXTENSIONS) {
            files.push(path);
        // A link further down could lead in a circle.
        } else if path.is_dir() && (path == start || !path.is_symlink()) {
            waiting.extend(entries(&path)?.into_iter().rev());
        }
    }
    Ok(files)
}

/// Sorted, and without hidden entries, such as the `._` files that macOS adds to an archive.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| unreadable(folder))? {
        let entry = entry.with_context(|| unreadable(folder))?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

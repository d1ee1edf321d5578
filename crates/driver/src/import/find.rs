//! The files that the user's paths stand for.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A file that may be a report.
pub struct Candidate {
    pub path: PathBuf,
    /// The user named it, so it has to be one.
    pub is_named: bool,
    /// The subfolder of a named folder that it lies in, or else its own folder.
    pub folder: PathBuf,
    /// Whether that is a subfolder.
    pub is_in_subfolder: bool,
}

/// The named files, and the `.xml` files at any depth of the named folders.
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
            });
            continue;
        }
        for entry in entries(path)? {
            let is_in_subfolder = entry.is_dir();
            let folder = if is_in_subfolder { &entry } else { path };
            for path in xml_files(&entry)? {
                found.push(Candidate {
                    path,
                    is_named: false,
                    folder: folder.clone(),
                    is_in_subfolder,
                });
            }
        }
    }
    Ok(found)
}

fn xml_files(start: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut waiting) = (Vec::new(), vec![start.to_owned()]);
    while let Some(path) = waiting.pop() {
        if path.is_file() && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("xml")) {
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

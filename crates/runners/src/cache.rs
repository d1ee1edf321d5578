//! The user's cache folder: unpacked plugins and instrumented code.
//!
//! These hold source text, which the store must not, and can be deleted at any time.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::Xxh3;

const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A file's path within a plugin, and its text.
pub type Embedded = (&'static str, &'static str);

/// The folder for `files` and `key`, made and filled on first use. Without a usable cache it is
/// made in `scratch`.
pub fn folder(files: &[Embedded], key: &[u8], scratch: &Path) -> io::Result<PathBuf> {
    let mut hasher = Xxh3::new();
    files.iter().for_each(|(_, text)| hasher.update(text.as_bytes()));
    hasher.update(key);
    let name = format!("{:016x}", hasher.digest());
    let cached =
        dirs::cache_dir().and_then(|cache| unpack(files, &cache.join("firstfail"), &name).ok());
    cached.map_or_else(|| unpack(files, scratch, &name), Ok)
}

fn unpack(files: &[Embedded], parent: &Path, name: &str) -> io::Result<PathBuf> {
    let folder = parent.join(name);
    if !folder.exists() {
        fs::create_dir_all(parent)?;
        remove_unused(parent);
        let draft = tempfile::tempdir_in(parent)?;
        for (path, text) in files {
            let path = draft.path().join(path);
            fs::create_dir_all(path.parent().unwrap_or(parent))?;
            fs::write(path, text)?;
        }
        // Another process may win the race, with the same files.
        fs::rename(draft.path(), &folder).ok();
    }
    fs::File::open(&folder)?.set_modified(SystemTime::now())?;
    Ok(folder)
}

fn remove_unused(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > LIFETIME) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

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

/// The [`Embedded`] files with these paths, from a folder beside the calling module.
macro_rules! embed {
    ($folder:literal: $($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!($folder, $path)))),*]
    };
}
pub(crate) use embed;

/// The folder for `files` and `key`, made and filled on first use. Without a usable cache it is
/// made in `scratch`.
pub fn folder(files: &[Embedded], key: &[u8], scratch: &Path) -> io::Result<PathBuf> {
    lasting(files, key).map_or_else(|| unpack(files, key, scratch), Ok)
}

/// The folder for `files` and `key` in the cache, unless that cannot be used.
pub fn lasting(files: &[Embedded], key: &[u8]) -> Option<PathBuf> {
    unpack_and_tidy(files, key, &dirs::cache_dir()?.join("firstfail")).ok()
}

/// For a `parent` that holds nothing but ours.
fn unpack_and_tidy(files: &[Embedded], key: &[u8], parent: &Path) -> io::Result<PathBuf> {
    if !parent.join(name(files, key)).exists() {
        remove_unused(parent);
    }
    unpack(files, key, parent)
}

fn name(files: &[Embedded], key: &[u8]) -> String {
    let mut hasher = Xxh3::new();
    files.iter().for_each(|(_, text)| hasher.update(text.as_bytes()));
    hasher.update(key);
    format!("{:016x}", hasher.digest())
}

fn unpack(files: &[Embedded], key: &[u8], parent: &Path) -> io::Result<PathBuf> {
    let folder = parent.join(name(files, key));
    make(&folder, |draft| {
        files.iter().try_for_each(|(path, text)| {
            let path = draft.join(path);
            fs::create_dir_all(path.parent().unwrap_or(draft))?;
            fs::write(path, text)
        })
    })?;
    fs::File::open(&folder)?.set_modified(SystemTime::now())?;
    Ok(folder)
}

/// Unless `folder` exists, has `fill` make its contents in a draft, so that it appears whole.
pub fn make<E: From<io::Error>>(
    folder: &Path,
    fill: impl FnOnce(&Path) -> Result<(), E>,
) -> Result<(), E> {
    if let Some(parent) = folder.parent().filter(|_| !folder.exists()) {
        fs::create_dir_all(parent)?;
        let draft = tempfile::tempdir_in(parent)?;
        fill(draft.path())?;
        // Another process may win the race, with the same files.
        fs::rename(draft.path(), folder).ok();
    }
    Ok(())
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

#[test]
fn old_folders_are_removed_from_the_cache_and_never_from_its_stand_in() {
    let parent = tempfile::tempdir().unwrap();
    let old = parent.path().join("old");
    fs::create_dir(&old).unwrap();
    fs::File::open(&old).unwrap().set_modified(SystemTime::now() - 2 * LIFETIME).unwrap();
    let recent = unpack(&[("a/b", "text")], b"", parent.path()).unwrap();
    assert!(old.exists());
    unpack_and_tidy(&[], b"key", parent.path()).unwrap();
    assert!(!old.exists() && recent.join("a/b").exists());
}

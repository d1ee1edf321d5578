//! The project's files at one moment, found with or without git.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::database::FILE_NAME;
use crate::error::{Result, StoreError};
use crate::fingerprint::{Digest, digest};
use crate::known_files::{KnownFile, KnownFiles};
use crate::sync::OBJECT_SUFFIX;
use crate::{Store, blob};

const MAX_FILES: usize = 500_000;
/// File times are coarse: a file this fresh could change again and keep its stamp.
const SETTLING_TIME: Duration = Duration::from_secs(2);
const SKIPPED_NAMES: [&str; 8] =
    [".coverage", ".firstfail", ".git", ".hg", ".hypothesis", ".jj", "__pycache__", "node_modules"];
/// A folder with one of these holds a cache or an environment, not the project.
const SKIPPED_FOLDER_MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];

/// A digest of each file of a project.
#[derive(Debug)]
pub struct Tree {
    root: PathBuf,
    taken: SystemTime,
    pub(crate) files: BTreeMap<String, TreeFile>,
}

#[derive(Debug)]
pub(crate) struct TreeFile {
    pub digest: Digest,
    pub stamp: Option<Digest>,
    pub rewritten: bool,
    /// It counts only because tests may depend on it.
    pub is_ignored: bool,
    /// Kept for source files that the scan had to read, in case they are edited again meanwhile.
    pub text: Option<Arc<[u8]>>,
}

impl Store {
    /// Fingerprints the project at `root`, and reads the store meanwhile.
    pub fn scan_beside<T>(
        &self,
        root: &Path,
        read: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<(Tree, T)> {
        let known = self.known_files()?;
        thread::scope(|scope| {
            let scanning = scope.spawn(|| Tree::scan(root, &known));
            let read = read(self)?;
            Ok((scanning.join().unwrap_or_else(|panic| resume_unwind(panic))?, read))
        })
    }
}

impl Tree {
    /// Fingerprints the files under `root` that git would not ignore, and those that tests use.
    pub fn scan(root: &Path, known: &KnownFiles) -> Result<Self> {
        let mut paths = list(root)?;
        let used = known.0.iter().filter(|(_, file)| file.used);
        paths.extend(used.map(|(path, _)| Found { path: path.clone(), is_ignored: true }));
        paths.sort_unstable();
        paths.dedup_by(|a, b| a.path == b.path);
        let mut tree =
            Self { root: root.to_owned(), taken: SystemTime::now(), files: BTreeMap::new() };
        let read = |Found { path, is_ignored }| {
            let file = tree.fingerprint(&path, known.0.get(&path))?;
            Some((path, TreeFile { is_ignored, ..file }))
        };
        tree.files = paths.into_par_iter().filter_map(read).collect();
        Ok(tree)
    }

    /// `None` for what is not a readable, regular file: tests cannot depend on its contents.
    fn fingerprint(&self, path: &str, known: Option<&KnownFile>) -> Option<TreeFile> {
        let path = self.root.join(path);
        let metadata = fs::metadata(&path).ok().filter(Metadata::is_file)?;
        let settled = metadata.modified().is_ok_and(|time| time + SETTLING_TIME < self.taken);
        let stamp = settled.then(|| stamp(&metadata));
        let remembered = known
            .filter(|known| stamp.is_some() && known.stamp == stamp)
            .and_then(|known| known.digest);
        let (digest, text) = match remembered {
            Some(digest) => (digest, None),
            None if known.is_some_and(|known| known.source) => {
                fs::read(&path).map(|text| (digest(&text), Some(text.into()))).ok()?
            }
            None => (stream_digest(&path).ok()?, None),
        };
        Some(TreeFile {
            digest,
            stamp,
            text,
            is_ignored: true,
            rewritten: known.is_some_and(|known| known.rewritten),
        })
    }

    /// A file's digest.
    pub fn digest(&self, path: &str) -> Option<Digest> {
        self.files.get(path).map(|file| file.digest)
    }

    /// Every path and its digest, in order.
    pub fn digests(&self) -> impl ExactSizeIterator<Item = (&str, Digest)> {
        self.files.iter().map(|(path, file)| (path.as_str(), file.digest))
    }

    /// A file as it was when scanned; `None` if it has changed since.
    pub fn text(&self, path: &str) -> Option<Vec<u8>> {
        self.reader(path)()
    }

    /// The same, put off until it is needed.
    pub fn reader(&self, path: &str) -> impl FnOnce() -> Option<Vec<u8>> + Send + use<> {
        let file = self.files.get(path).map(|file| (file.digest, file.text.clone()));
        let path = self.root.join(path);
        move || {
            let (scanned, kept) = file?;
            let read = || fs::read(path).ok().filter(|text| digest(text) == scanned);
            kept.map(|text| text.to_vec()).or_else(read)
        }
    }

    /// Whether a file is still as it was when scanned.
    pub(crate) fn is_unedited(&self, path: &str) -> bool {
        stream_digest(&self.root.join(path)).ok() == self.digest(path)
    }

    /// Takes in a file that a test used and the scan passed over, such as generated code.
    /// One that appeared during the run is the run's own, and stays out.
    pub fn include(&mut self, path: &str) {
        if self.files.contains_key(path) {
            return;
        }
        let modified = fs::metadata(self.root.join(path)).and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|time| time <= self.taken) {
            self.files.extend(self.fingerprint(path, None).map(|file| (path.to_owned(), file)));
        }
    }

    /// After a run, takes in its by-products, such as reports and logs, so that they do not count
    /// as edits next time. A by-product is a file that the run made, or that two runs in a row
    /// rewrote, and for which `is_input` is false. Other edits made meanwhile stay pending.
    pub fn absorb_by_products(&mut self, is_input: impl Fn(&str) -> bool) -> Result<()> {
        for Found { path, is_ignored } in list(&self.root)? {
            let metadata = fs::metadata(self.root.join(&path));
            let was_written =
                metadata.and_then(|file| file.modified()).is_ok_and(|time| time > self.taken);
            let is_suspect = was_written && !is_input(&path);
            match self.files.get_mut(&path) {
                Some(file) if !is_suspect || !file.rewritten => file.rewritten = is_suspect,
                _ if is_suspect => {
                    let file = self.fingerprint(&path, None).map(|file| TreeFile {
                        rewritten: true,
                        is_ignored,
                        ..file
                    });
                    self.files.extend(file.map(|file| (path, file)));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Found {
    path: String,
    is_ignored: bool,
}

/// May name a file twice.
fn list(root: &Path) -> Result<Vec<Found>> {
    let is_project = |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let has = |marker| entry.path().join(marker).exists();
        let is_foreign_folder = || {
            entry.file_type().is_some_and(|kind| kind.is_dir())
                && (SKIPPED_FOLDER_MARKERS.into_iter().any(has)
                    || (has("CMakeCache.txt") && !has("CMakeLists.txt")))
        };
        let is_ours = name.starts_with(FILE_NAME) || name.contains(OBJECT_SUFFIX);
        !SKIPPED_NAMES.contains(&&*name) && !is_ours && !is_foreign_folder()
    };
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).ignore(false).parents(false).require_git(false).filter_entry(is_project);
    let files =
        walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let relative = |entry: ignore::DirEntry| {
        Some(
            entry.path().strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"),
        )
    };
    let found = |is_ignored| move |path| Found { path, is_ignored };
    let mut paths: Vec<Found> =
        files.filter_map(relative).take(MAX_FILES + 1).map(found(false)).collect();
    // Git ignores these, yet tests depend on them, even by their absence.
    let names =
        fs::read_dir(root)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    paths.extend(names.filter(|name| name == ".env" || name.starts_with(".env.")).map(found(true)));
    if paths.len() > MAX_FILES {
        return Err(StoreError::TooManyFiles { root: root.to_owned(), limit: MAX_FILES });
    }
    Ok(paths)
}

/// The time of last status change is what gives away an edit that restores the file's date.
#[cfg(unix)]
fn stamp(metadata: &Metadata) -> Digest {
    use std::os::unix::fs::MetadataExt;
    let times = (metadata.mtime(), metadata.mtime_nsec(), metadata.ctime(), metadata.ctime_nsec());
    digest(&blob::pack(&(metadata.len(), metadata.ino(), times)))
}

#[cfg(not(unix))]
fn stamp(metadata: &Metadata) -> Digest {
    digest(&blob::pack(&(metadata.len(), metadata.created().ok(), metadata.modified().ok())))
}

fn stream_digest(path: &Path) -> io::Result<Digest> {
    let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hasher = Xxh3::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hasher.digest() as Digest)
}

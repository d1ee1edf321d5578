//! The folder that a trial works in: the project's copy, a store for its coverage, and the journal.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};

use super::copy;
use super::relocation::Relocation;
use crate::Project;

/// Also marks the folder as ours.
const LOCK: &str = "firstfail-trial.lock";
/// Exists while the copy is whole and unpatched.
const CLEAN: &str = "clean";
const TREE: &str = "tree";
const STORE: &str = "store";
pub const JOURNAL: &str = "journal.jsonl";
pub const REQUEST: &str = "request.json";

/// New contents by path; `None` removes a file.
pub type Contents = BTreeMap<String, Option<Vec<u8>>>;

pub struct Workshop {
    pub folder: PathBuf,
    pub relocation: Relocation,
    last_write: Cell<SystemTime>,
    _lock: File,
}

impl Workshop {
    /// Takes `folder`, which must be new, empty or an earlier trial's.
    pub fn open(folder: &Path, root: &Path) -> Result<Self> {
        let trouble = || format!("cannot work in {}", folder.display());
        let absolute = std::path::absolute(folder)?;
        let existing = absolute.ancestors().find_map(|above| above.canonicalize().ok());
        ensure!(
            !existing.is_some_and(|existing| existing.starts_with(root)),
            "{}: it lies inside the project; name another folder with --work",
            trouble()
        );
        fs::create_dir_all(folder).with_context(trouble)?;
        let folder = folder.canonicalize()?;
        let is_ours = folder.join(LOCK).exists() || fs::read_dir(&folder)?.next().is_none();
        ensure!(is_ours && !root.starts_with(&folder), "{}: it holds other files", trouble());
        let lock = File::create(folder.join(LOCK)).with_context(trouble)?;
        ensure!(lock.try_lock().is_ok(), "{}: another trial is using it", trouble());
        // The last pass of a trial that was killed may still be running.
        File::open(folder.join(REQUEST)).and_then(|request| request.lock()).ok();
        // Some builds go by the name of the project's folder.
        let copy = folder.join(TREE).join(root.file_name().unwrap_or_default());
        let relocation = Relocation::new(root, &copy)?;
        Ok(Self { folder, relocation, last_write: Cell::new(UNIX_EPOCH), _lock: lock })
    }

    pub fn has_copy(&self) -> bool {
        self.folder.join(CLEAN).exists()
    }

    pub fn make_copy(&self, left_out: &[&Path]) -> Result<()> {
        self.remove_copy()?;
        copy::make(&self.relocation, left_out)?;
        Ok(fs::write(self.folder.join(CLEAN), "")?)
    }

    pub fn remove_copy(&self) -> io::Result<()> {
        [CLEAN, TREE].into_iter().try_for_each(|name| remove(&self.folder.join(name)))
    }

    /// Forgets an earlier trial.
    pub fn clear(&self) -> io::Result<()> {
        self.remove_copy()?;
        [STORE, JOURNAL].into_iter().try_for_each(|name| remove(&self.folder.join(name)))
    }

    /// The copy of `original`, entered where that is.
    pub fn project(&self, original: &Project) -> Result<Project> {
        let folder = self
            .relocation
            .path(&original.folder)
            .context("the command lies outside the project")?;
        Project::find_from(&folder, Some(&self.folder.join(STORE)))
    }

    /// A file of the copy; `None` if there is none.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        fs::read(self.relocation.copy.join(path)).ok()
    }

    /// Calls `work` while the copy has `contents`.
    pub fn with<T>(&self, contents: &Contents, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let before = contents.keys().map(|path| (path.clone(), self.read(path))).collect();
        // A script that a patch removes has to come back executable.
        let paths = contents.keys().map(|path| self.relocation.copy.join(path));
        let modes: Vec<_> =
            paths.filter_map(|path| Some((path.metadata().ok()?.permissions(), path))).collect();
        fs::remove_file(self.folder.join(CLEAN))?;
        self.write(contents)?;
        let result = work();
        self.write(&before)?;
        modes.into_iter().try_for_each(|(mode, path)| fs::set_permissions(path, mode))?;
        fs::write(self.folder.join(CLEAN), "")?;
        result
    }

    /// Python trusts its bytecode while the source keeps its size and its second, so the second of
    /// a write that a pass has seen must be over before the next write.
    pub fn let_clock_move(&self) {
        let written = self.last_write.get().duration_since(UNIX_EPOCH).unwrap_or_default();
        let next = UNIX_EPOCH + Duration::from_secs(written.as_secs() + 1);
        std::thread::sleep(
            next.duration_since(SystemTime::now()).unwrap_or_default().min(Duration::from_secs(1)),
        );
    }

    /// Whether a path of the copy stays in it, once links are followed.
    pub fn holds(&self, path: &str) -> bool {
        let path = self.relocation.copy.join(path);
        let place =
            path.ancestors().find(|above| above.symlink_metadata().is_ok()).map(Path::canonicalize);
        place.is_some_and(|place| place.is_ok_and(|place| place.starts_with(&self.relocation.copy)))
    }

    fn write(&self, contents: &Contents) -> Result<()> {
        self.last_write.set(SystemTime::now());
        for (path, bytes) in contents {
            ensure!(self.holds(path), "{path} is a link that leads out of the project");
            let path = self.relocation.copy.join(path);
            let written = match bytes {
                Some(bytes) => write_in(&path, bytes)
                    .and_then(|()| File::open(&path)?.set_modified(self.last_write.get())),
                None => remove(&path),
            };
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

/// Writes a file, and makes the folders that it needs.
pub fn write_in(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    fs::write(path, bytes)
}

pub fn remove(path: &Path) -> io::Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

//! A copy of the project, built or not, that neither reads nor writes the original.

use std::collections::HashSet;
use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use firstfail_runners::{symlink, was_interrupted};
use rayon::prelude::*;

use super::relocation::{Relocation, place_of};
use crate::git::{self, git_elsewhere};

const LEFT_OUT: [&str; 3] = [".firstfail", ".git", "__pycache__"];
/// A larger file is not searched for the original's path, and is taken to hold it.
const LARGEST_SEARCHED: u64 = 64 << 20;
/// Ninja takes a time of 0 for a missing file.
const LONG_AGO: Duration = Duration::from_secs(24 * 60 * 60);

/// Copies everything but caches and the folders in `left_out`.
pub fn make(relocation: &Relocation, left_out: &[&Path]) -> Result<()> {
    let Relocation { original, copy, .. } = relocation;
    if original.join(".git").exists() {
        // A repository of its own, since the `.git` of a worktree leads back to the user's index.
        let [from, to] = [original, copy].map(|path| path.to_string_lossy());
        let clone =
            git_elsewhere(original, &["clone", "--shared", "--no-checkout", "--", &from, &to], b"");
        // Few tests need one, and those then fail without a patch and are set aside.
        clone.and_then(|_| git_elsewhere(copy, &["read-tree", "HEAD"], b"")).ok();
    }
    Copier { relocation, left_out, tracked: git::tracked(original) }.folder(original, copy)?;
    // Marks the root.
    Ok(fs::create_dir(copy.join(".firstfail"))?)
}

struct Copier<'a> {
    relocation: &'a Relocation,
    left_out: &'a [&'a Path],
    tracked: HashSet<String>,
}

impl Copier<'_> {
    fn folder(&self, from: &Path, to: &Path) -> Result<()> {
        anyhow::ensure!(!was_interrupted(), super::Interrupted);
        let entries = fs::create_dir_all(to).and_then(|()| fs::read_dir(from)?.collect());
        let entries: Vec<DirEntry> = entries.with_context(|| trouble(from))?;
        entries.par_iter().try_for_each(|entry| {
            let (from, name, kind) = (entry.path(), entry.file_name(), entry.file_type()?);
            let to = to.join(&name);
            if LEFT_OUT.iter().any(|left_out| name == *left_out) || self.left_out.contains(&&*from)
            {
                Ok(())
            } else if kind.is_symlink() {
                self.target(&from)
                    .and_then(|target| symlink(target, to))
                    .with_context(|| trouble(&from))
            } else if kind.is_file() {
                self.file(&from, &to).with_context(|| trouble(&from))
            } else if kind.is_dir() && !is_cache(&from) {
                self.folder(&from, &to)
            } else {
                Ok(())
            }
        })
    }

    /// Where the copy of a link must lead.
    fn target(&self, link: &Path) -> io::Result<PathBuf> {
        let target = fs::read_link(link)?;
        let place = place_of(&link.with_file_name("").join(&target));
        Ok(match self.relocation.path(&place) {
            Some(_) if target.is_relative() => target,
            Some(moved) => moved,
            None => place,
        })
    }

    /// Times are kept, so that builds go on where they were. Generated text is rewritten to name
    /// the copy; a binary cannot be, and is made to look outdated instead.
    fn file(&self, from: &Path, to: &Path) -> io::Result<()> {
        let metadata = fs::metadata(from)?;
        let (mut modified, mut rewritten) = (metadata.modified()?, None);
        if self.may_be_generated(from) {
            let bytes = (metadata.len() <= LARGEST_SEARCHED).then(|| fs::read(from)).transpose()?;
            match bytes.map(|bytes| self.relocation.bytes(&bytes)) {
                Some(None) => {}
                Some(Some(text)) if !text.contains(&0) => rewritten = Some(text),
                _ => modified = UNIX_EPOCH + LONG_AGO,
            }
        }
        match rewritten {
            Some(text) => fs::write(to, text)
                .and_then(|()| fs::set_permissions(to, metadata.permissions()))?,
            None => drop(fs::copy(from, to)?),
        }
        File::open(to)?.set_modified(modified)
    }

    /// In the project's source or a dependency's, `/app` is text and not the project's folder.
    fn may_be_generated(&self, file: &Path) -> bool {
        let path = file.strip_prefix(&self.relocation.original).unwrap_or(file).to_string_lossy();
        let mut in_packages = ["site-packages/", "node_modules/"]
            .into_iter()
            .filter_map(|folder| path.rsplit_once(folder));
        let is_dependency = in_packages.any(|(_, rest)| {
            rest.contains('/') && !rest.starts_with(".bin/") && !rest.ends_with("/direct_url.json")
        });
        !is_dependency && !self.tracked.contains(&*path)
    }
}

/// uv tags its environments as caches.
fn is_cache(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists() && !folder.join("pyvenv.cfg").exists()
}

fn trouble(path: &Path) -> String {
    format!("cannot copy {}", path.display())
}

//! Faults from the project's past: a commit's source changes, undone under today's tests.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use firstfail_core::Suite;
use rustc_hash::FxHashSet;

use super::Candidate;
use super::workshop::{Contents, Workshop};
use crate::git::{git, git_elsewhere};

/// The latest `count` commits that changed code which the tests run. `suffixes` are those of
/// source files, and stand in where there is no coverage.
pub fn latest(
    workshop: &Workshop,
    suite: &Suite,
    suffixes: &[&str],
    count: usize,
) -> Result<Vec<Candidate>> {
    let covered: FxHashSet<&str> =
        suite.source.iter().flat_map(|source| &source.files).map(String::as_str).collect();
    let is_source = |path: &&str| {
        let has_suffix = suffixes.iter().any(|suffix| path.ends_with(suffix));
        let is_code =
            has_suffix || covered.contains(path) || (suffixes.is_empty() && covered.is_empty());
        is_code && !Suite::looks_like_test_code(path)
    };
    let log = log(&workshop.relocation.original)?;
    let commits = log.split('\x01').filter_map(|commit| {
        let (title, paths) = commit.split_once('\0')?;
        let paths: Vec<&str> =
            paths.trim_start_matches('\n').split_terminator('\0').filter(is_source).collect();
        let is_run = paths.iter().any(|path| covered.is_empty() || covered.contains(path));
        is_run.then_some((title.split_once(' ')?, paths))
    });
    let candidates: Vec<Candidate> = commits
        .take(count)
        .map(|((commit, subject), paths)| {
            let contents: Result<Contents> = paths
                .iter()
                .map(|&path| Ok((path.to_owned(), reverted(workshop, commit, path)?)))
                .collect();
            let contents = contents.map_err(|error| format!("{error:#}"));
            Candidate::new(
                format!("{commit} {subject}").trim_end().to_owned(),
                commit.to_owned(),
                contents,
                workshop,
            )
        })
        .collect();
    ensure!(
        !candidates.is_empty(),
        "no commit changes source code that the tests run; is the clone shallow?"
    );
    Ok(candidates)
}

/// Each commit with one parent: `\x01`, its name and subject, and its paths, all ended by `\0`.
pub fn log(root: &Path) -> Result<String> {
    let arguments = "log --min-parents=1 --max-parents=1 --max-count=20000 --no-show-signature --no-renames --relative --name-only -z --abbrev=10 --format=%x01%h%x20%s -- .";
    let log = git(root, &Vec::from_iter(arguments.split(' ')), b"")
        .context("--revert needs the project's git history")?;
    Ok(String::from_utf8_lossy(&log).into_owned())
}

fn reverted(workshop: &Workshop, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
    let root = &workshop.relocation.original;
    let at = |parent| {
        git(root, &["cat-file", "--filters", &format!("{commit}{parent}:./{path}")], b"").ok()
    };
    let (now, after, before) = (workshop.read(path), at(""), at("^"));
    let conflict = || format!("{path} has changed again since");
    let (Some(now), Some(after), Some(before)) = (&now, &after, &before) else {
        if now != after {
            bail!(conflict());
        }
        return Ok(before);
    };
    let scratch = tempfile::tempdir_in(&workshop.folder)?;
    for (name, text) in [("now", now), ("after", after), ("before", before)] {
        fs::write(scratch.path().join(name), without_tests(path, text))?;
    }
    let merged =
        git_elsewhere(scratch.path(), &["merge-file", "--stdout", "now", "after", "before"], b"");
    let tests = &now[without_tests(path, now).len()..];
    Ok(Some([&merged.ok().with_context(conflict)?, tests].concat()))
}

/// Rust keeps tests at the end of a source file, and they must stay as they are.
fn without_tests<'a>(path: &str, text: &'a [u8]) -> &'a [u8] {
    let opens_module = |start: &usize| {
        let mut lines = text[start + 1..].split(|&byte| byte == b'\n');
        let item = lines.find(|line| !line.starts_with(b"#[")).unwrap_or_default().trim_ascii_end();
        item.starts_with(b"mod ") && item.ends_with(b"{")
    };
    let start = memchr::memmem::find_iter(text, "\n#[cfg(test)]").find(opens_module);
    &text[..start.filter(|_| path.ends_with(".rs")).map_or(text.len(), |start| start + 1)]
}

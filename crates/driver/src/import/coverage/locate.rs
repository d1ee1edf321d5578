//! Which file of the project a path in a report stands for.
//!
//! A report may come from another machine, or name files by import path or package. Where a path
//! and a file end alike, their different starts suggest a [`Move`], such as `/ci/shop/` to `api/`.
//! The move that explains most of a report's paths is the likeliest.

use std::fs;
use std::path::Path;

use firstfail_formats::coverage::{Section, paths};
use rustc_hash::{FxHashMap, FxHashSet};

const LONGEST_PATH: usize = 4096;

/// What a path stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Location<'a> {
    File(&'a str),
    /// A system header, a dependency, or generated code that git ignores.
    Outside,
    Ambiguous,
}

/// A start of paths in the report, and the folder of the project that it stands for.
type Move<'a> = (&'a str, &'a str);

/// A file that a path may stand for.
#[derive(Clone, Copy)]
struct Match<'a> {
    file: &'a str,
    /// The length of the end that they share.
    shared: usize,
    is_certain: bool,
}

pub struct Locator<'a> {
    root: &'a Path,
    by_name: FxHashMap<&'a str, Vec<&'a str>>,
    /// Each Go module's import path and folder, innermost first.
    modules: Vec<(String, &'a str)>,
    matches: FxHashMap<String, Vec<Match<'a>>>,
}

impl<'a> Locator<'a> {
    pub fn new(root: &'a Path, files: impl Iterator<Item = &'a str>) -> Self {
        let mut by_name: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for file in files {
            by_name.entry(file_name(file)).or_default().push(file);
        }
        let module = |&file: &&'a str| {
            let text = fs::read_to_string(root.join(file)).ok()?;
            let rest = text.lines().find_map(|line| line.trim().strip_prefix("module"))?;
            let name = rest.split_whitespace().next()?.trim_matches('"');
            Some((format!("{name}/"), file.strip_suffix("go.mod")?))
        };
        let mut modules: Vec<_> =
            by_name.get("go.mod").into_iter().flatten().filter_map(module).collect();
        modules.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        Self { root, by_name, modules, matches: FxHashMap::default() }
    }

    /// For each file of `section`. `near` is a path in the project close to where its tool ran.
    pub fn locate(&mut self, section: &Section, near: &str) -> Vec<Location<'a>> {
        // Browsers name a script that has no file by all of its text.
        let tidy = |path: &str| paths::join("", if path.len() > LONGEST_PATH { "" } else { path });
        let paths: Vec<String> = section.files.iter().map(|it| tidy(&it.path)).collect();
        for path in &paths {
            if !self.matches.contains_key(path) {
                self.matches.insert(path.clone(), self.find(path));
            }
        }
        let mut votes: FxHashMap<Move, usize> = FxHashMap::default();
        let mut below: FxHashMap<&str, usize> = FxHashMap::default();
        for path in &paths {
            self.matches[path].iter().for_each(|it| *votes.entry(it.moves(path)).or_default() += 1);
            path.match_indices('/')
                .for_each(|(at, _)| *below.entry(&path[..=at]).or_default() += 1);
        }
        let most = votes.values().copied().max().unwrap_or(0);
        let bases: Vec<String> = section.bases.iter().map(|it| paths::join(it, "") + "/").collect();
        let rank = |path: &str, found: &Match| {
            let (from, to) = found.moves(path);
            let votes = votes[&(from, to)];
            // A dependency's `utils.py` is not the project's, so one sign is not enough.
            let signs = [votes > 1, votes == most, 2 * votes >= *below.get(from).unwrap_or(&0)];
            let is_credible = found.is_certain
                || from.trim_start_matches("../").is_empty()
                || signs.into_iter().filter(|&sign| sign).count() > 1;
            let is_base =
                !to.is_empty() && bases.iter().any(|base| shared_end(base, to) == to.len());
            let closeness = near.split('/').zip(to.split('/')).take_while(|(a, b)| a == b).count();
            is_credible.then(|| (is_base, votes, found.shared, closeness, near.starts_with(to)))
        };
        let best = |path: &String| {
            let ranked = || self.matches[path].iter().filter_map(|it| Some((rank(path, it)?, it)));
            let Some(top) = ranked().map(|(rank, _)| rank).max() else { return Location::Outside };
            let mut best = ranked().filter(|&(rank, _)| rank == top);
            match (best.next(), best.next()) {
                (Some((_, only)), None) => Location::File(only.file),
                _ => Location::Ambiguous,
            }
        };
        paths.iter().map(best).collect()
    }

    fn find(&self, path: &str) -> Vec<Match<'a>> {
        let namesakes = self.by_name.get(file_name(path)).into_iter().flatten();
        let as_match = |&file| Match { file, shared: shared_end(path, file), is_certain: false };
        let mut found: Vec<Match> = namesakes.map(as_match).collect();
        let in_module = |(name, folder): &(String, &str)| {
            Some([*folder, path.strip_prefix(name.as_str())?].concat())
        };
        let here = Some(Path::new(path)).filter(|path| path.is_absolute() && path.is_file());
        let here = here.and_then(|path| path.canonicalize().ok());
        let in_root = here.as_ref().and_then(|path| path.strip_prefix(self.root).ok()?.to_str());
        let exact: FxHashSet<String> =
            self.modules.iter().filter_map(in_module).chain(in_root.map(str::to_owned)).collect();
        if found.iter().any(|it| exact.contains(it.file)) {
            found.retain(|it| exact.contains(it.file));
            found.iter_mut().for_each(|it| it.is_certain = true);
        } else if let Some(here) = here {
            // Another file on this machine counts only as an installed or built copy.
            found.retain(|it| is_copy(&here, &self.root.join(it.file)));
        }
        // A project may have thousands of files called `__init__.py`.
        let longest = found.iter().map(|it| it.shared).max().unwrap_or(0);
        let next = found.iter().map(|it| it.shared).filter(|&shared| shared < longest).max();
        found.retain(|it| {
            it.shared == longest || Some(it.shared) == next && it.shared == it.file.len()
        });
        found
    }
}

impl<'a> Match<'a> {
    fn moves<'p>(&self, path: &'p str) -> Move<'p>
    where
        'a: 'p,
    {
        (&path[..path.len() - self.shared], &self.file[..self.file.len() - self.shared])
    }
}

fn is_copy(one: &Path, other: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|metadata| metadata.len());
    size(one) == size(other) && fs::read(one).ok() == fs::read(other).ok()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The length of the whole parts that both paths end in.
fn shared_end(one: &str, other: &str) -> usize {
    let parts = one.rsplit('/').zip(other.rsplit('/')).take_while(|(a, b)| a == b);
    parts.map(|(part, _)| part.len() + 1).sum::<usize>().saturating_sub(1)
}

//! Guesses at what is broken.

use crate::TestIndex;
use crate::history::Sign;

/// A function of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place<'a> {
    /// A path relative to the repository's root.
    pub file: &'a str,
    /// Empty for top-level code.
    pub function: &'a str,
}

/// What may be broken, and so why a test may fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause<'a> {
    /// The test runs this many changed lines there.
    ChangedLines(Place<'a>, usize),
    /// It runs this many lines there that use a changed name.
    DependentLines(Place<'a>, usize),
    /// It enters a changed function.
    ChangedFunction(Place<'a>),
    /// It enters a function whose signature uses a changed name.
    DependentFunction(Place<'a>),
    /// It runs code of this file, whose load-time code changed.
    LoadTimeCode(&'a str),
    /// This file changed, and runs only at load time: any test may depend on it.
    LoadedFile(&'a str),
    /// It may use a constant of this file without running any of it.
    Imports(&'a str),
    /// It runs code of this file, where a changed function may fill a cache.
    SameFile(&'a str),
    /// It resembles the few tests that run changed code, and may share a cached result with them.
    Resemblance,
    /// It reads this changed file.
    Reads(&'a str),
    /// Its own code changed.
    Edited,
    /// It is defined in this changed file.
    OwnFile(&'a str),
    /// Its id shares rare words with this file's path or with the names changed in it.
    Words(&'a str),
    /// It has no recorded coverage, so it stands where its relatives do.
    Unrecorded,
    /// Its past.
    History(Sign),
}

impl Cause<'_> {
    /// How many of its tests it ties to the change closely enough to move them. A guess at a cache
    /// would otherwise reorder every user of a large file, for any small edit.
    pub(super) fn most_moved(self) -> usize {
        match self {
            Self::History(_) | Self::Imports(_) => 0,
            Self::SameFile(_) | Self::Resemblance => 16,
            _ => usize::MAX,
        }
    }
}

/// A cause, and the tests that can expose it.
pub(super) struct Hypothesis<'a> {
    pub cause: Cause<'a>,
    pub weight: f64,
    /// Each test's chance of exposing it; a test comes at most once.
    pub chances: Vec<(TestIndex, f64)>,
    /// Whether it is one fault that a test's pass makes less likely for the others.
    pub is_shared: bool,
}

/// Takes hypotheses one at a time, since those of a large change need not fit in memory.
pub(super) type Sink<'s, 'a> = &'s mut dyn FnMut(Hypothesis<'a>);

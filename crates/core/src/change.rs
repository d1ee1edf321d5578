//! What differs between two versions of the code.

use std::collections::BTreeSet;

use crate::TestIndex;

/// A set of edits, tested together.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Change {
    /// Its name in a suite folder.
    pub id: String,
    /// A file has several edits, with different lines, when they are pending for different tests.
    pub edits: Vec<Edit>,
}

impl Change {
    /// The paths of the files that differ, sorted.
    pub fn altered_files(&self) -> Vec<&str> {
        let altered = self.edits.iter().filter(|edit| edit.alters_file());
        BTreeSet::from_iter(altered.map(|edit| edit.file.as_str())).into_iter().collect()
    }
}

/// Changed lines of one file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Edit {
    /// A path relative to the repository's root.
    pub file: String,
    /// Numbered as the suite's units are. Empty when only the file as a whole is known to differ.
    pub lines: Vec<ChangedLine>,
    /// Names that the lines define or lie within, read from the source text where that is at hand.
    pub names: Vec<String>,
    /// The tests that have yet to pass on this edit, ascending; `None` for all.
    pub pending: Option<Vec<TestIndex>>,
}

impl Edit {
    /// Whether `test` has yet to pass on this edit.
    pub fn is_pending_for(&self, test: TestIndex) -> bool {
        self.pending.as_ref().is_none_or(|tests| tests.binary_search(&test).is_ok())
    }

    /// Whether the file itself differs, as opposed to depending on one that does.
    pub fn alters_file(&self) -> bool {
        self.lines.is_empty() || self.lines.iter().any(|line| line.kind != LineKind::Dependent)
    }
}

/// One changed line. It need not be a unit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChangedLine {
    /// From 1; 0 for an insertion at the top of the file.
    pub line: u32,
    /// What happened there.
    pub kind: LineKind,
}

/// What happened at a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LineKind {
    /// It was rewritten.
    Modified,
    /// It was removed.
    Deleted,
    /// New lines follow it.
    InsertedAfter,
    /// It is unchanged, but uses a name that changed top-level code defines, such as a constant.
    /// The thesis's techniques ignore such lines.
    Dependent,
}

//! Which tests a section of a report is of.

use std::path::Path;

use firstfail_formats::has_extension;

use super::gather::Part;
use super::spelling::{Found, Spellings};
use crate::import::find::{Candidate, EXTENSIONS};

/// What tools and people call a report of a whole run, or its folder, in lower case.
const GENERIC_WORDS: [&str; 31] = [
    "all",
    "app",
    "base",
    "baseline",
    "build",
    "cleaned",
    "cobertura",
    "combined",
    "cov",
    "cover",
    "coverage",
    "coverprofile",
    "filtered",
    "final",
    "gcov",
    "istanbul",
    "jacoco",
    "jacocotestreport",
    "lcov",
    "merged",
    "out",
    "output",
    "profile",
    "report",
    "reports",
    "results",
    "shard",
    "site",
    "target",
    "test",
    "total",
];

/// Whose coverage a section is.
#[derive(Debug, PartialEq, Eq)]
pub enum Owner {
    Known(Vec<usize>),
    /// A name that fits several tests.
    Ambiguous(String),
    /// A name that fits none.
    New(String),
    /// Nothing names a test, so the section is of all of them together.
    Everyone,
}

/// For each part. Where a name is the only one, it is that of the whole suite unless a test has it.
pub fn of_each(parts: &[Part], known: &Spellings) -> Vec<Owner> {
    let is_label = parts.iter().all(|part| part.test == parts[0].test)
        && parts.first().and_then(|part| known.find(part.test.as_ref()?)).is_none();
    let owner = |part: &Part| of(part.test.as_deref().filter(|_| !is_label), part.report, known);
    let mut owners: Vec<Owner> = parts.iter().map(owner).collect();
    let mut named = owners.iter().filter(|owner| **owner != Owner::Everyone);
    if named
        .next()
        .is_some_and(|first| matches!(first, Owner::New(_)) && named.all(|it| it == first))
    {
        owners.fill_with(|| Owner::Everyone);
    }
    owners
}

/// By the name in the report, or else by the name of its file or of a folder that holds it.
fn of(test: Option<&str>, report: &Candidate, known: &Spellings) -> Owner {
    let mut stem = report.name.clone();
    while has_extension(&stem, &EXTENSIONS) {
        stem.set_extension("");
    }
    let text = |path: &Path| path.to_string_lossy().replace('\\', "/");
    let last = |path: &Path| text(Path::new(path.file_name().unwrap_or_default()));
    let folder = stem.parent().unwrap_or(Path::new(""));
    // gcov names its reports after the source files.
    let is_gcovs = last(&report.name).contains(".gcov.") && folder.file_name().is_some();
    let own = if is_gcovs || is_generic(&last(&stem)) { folder } else { &stem };
    // A test's own name may end like a report's, or be a generic word.
    let mut names = vec![text(&report.name.with_extension(""))];
    names.retain(|name| !is_gcovs && known.has(name));
    if own == stem {
        names.extend([text(own), last(own)]);
        // A file that the user names can have any extension.
        names.extend((stem == report.name).then(|| last(&stem.with_extension(""))));
    } else {
        let folders = own.ancestors().flat_map(|folder| [text(folder), last(folder)]);
        names.extend(folders.filter(|name| !is_generic(name)));
    }
    // A name in the report overrules that of its file.
    if let Some(test) = test.filter(|test| known.has(test) || !is_generic(test)) {
        names = vec![test.to_owned()];
    }
    let mut ambiguous = None;
    for name in names {
        match known.find(&name) {
            Some(Found::Tests(tests)) => return Owner::Known(tests.to_vec()),
            Some(Found::Ambiguous) => ambiguous = ambiguous.or(Some(name)),
            None => {}
        }
    }
    match (ambiguous, test) {
        (Some(name), _) => Owner::Ambiguous(name),
        (None, Some(test)) if !is_generic(test) => Owner::New(test.to_owned()),
        _ if is_generic(&last(own)) => Owner::Everyone,
        _ => Owner::New(if report.is_named { last(own) } else { text(own) }),
    }
}

/// `coverage-2` is a shard's report, while `test-2` and `2` are tests.
fn is_generic(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_of_coverage = name.contains("cov") || name.contains("jacoco");
    let mut words =
        name.split(|it: char| "-_./".contains(it) || is_of_coverage && it.is_ascii_digit());
    words.all(|word| word.is_empty() || GENERIC_WORDS.contains(&word))
}

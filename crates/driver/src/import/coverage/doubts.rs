//! Signs that reports do not describe the project as it is, or do not tell its tests apart.

use std::collections::BTreeMap;
use std::path::Path;

use firstfail_formats::excerpt;
use firstfail_store::{Footprint, Outline, Tree};
use rustc_hash::FxHashMap;

use super::gather::Gathered;

/// Adds a warning that counts `cases` and names the first.
pub fn note(
    warnings: &mut Vec<String>,
    what: &str,
    cases: impl IntoIterator<Item = impl AsRef<str>>,
) {
    let mut cases = cases.into_iter();
    if let Some(first) = cases.next() {
        let first = excerpt(first.as_ref());
        warnings.push(format!("{what}: {}, first {first}", cases.count() + 1));
    }
}

/// Drops the outlines that run past the end of their files. The store then takes any change to
/// such a file to reach every test that ran it.
pub fn drop_misfits(
    outlines: &mut FxHashMap<String, Outline>,
    tree: &Tree,
    warnings: &mut Vec<String>,
) {
    let is_misfit = |path: &String, outline: &mut Outline| {
        let length = tree.text(path).map_or(0, |text| text.split(|&byte| byte == b'\n').count());
        outline.iter().any(|(_, lines)| lines.last().is_some_and(|&last| last as usize > length))
    };
    let misfits: BTreeMap<String, Outline> = outlines.extract_if(is_misfit).collect();
    let what = "files that count only as a whole, as the reports are of a longer version";
    note(warnings, what, misfits.keys());
}

/// In a fresh checkout every file is newer than the reports, which then shows nothing.
pub fn note_later_edits(root: &Path, gathered: &Gathered, warnings: &mut Vec<String>) {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let written = gathered.parts.iter().filter_map(|part| modified(&part.report.path)).max();
    let files = gathered.outlines.keys();
    let later: Vec<_> = files.filter(|file| modified(&root.join(file)) > written).collect();
    if later.len() < gathered.outlines.len() {
        let what = "files saved after the reports were written, whose edits will not count as \
                    changes; import before you edit";
        note(warnings, what, later);
    }
}

pub fn note_sameness(footprints: &BTreeMap<usize, Footprint>, warnings: &mut Vec<String>) {
    let first = footprints.values().next();
    if footprints.len() > 1 && footprints.values().all(|footprint| Some(footprint) == first) {
        warnings.push(format!(
            "all {} tests cover the same lines, as if each report merged them all; reset the counters before each test",
            footprints.len()
        ));
    }
}

//! Which reports make one run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use firstfail_core::IdList;
use firstfail_formats::junit::{self, TestResult};
use xxhash_rust::xxh3::xxh3_128;

use super::reading::ReportFile;

/// What counts as a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    /// All the reports together.
    One,
    /// The reports of each subfolder.
    PerFolder,
    /// Each report.
    PerFile,
}

/// A run without its place in time.
pub struct Undated {
    /// The folder or file that it came from.
    pub path: PathBuf,
    pub digest: u128,
    pub timestamp: Option<i64>,
    pub modified: SystemTime,
    pub results: IdList<TestResult>,
}

/// The runs that hold any test.
pub fn runs(
    mut files: Vec<ReportFile>,
    asked: Option<Grouping>,
    warnings: &mut Vec<String>,
) -> Vec<Undated> {
    files.retain(|file| !file.report.results.is_empty());
    let grouping = asked.unwrap_or_else(|| guess(&files, warnings));
    let mut groups = BTreeMap::<PathBuf, Vec<ReportFile>>::new();
    for file in files {
        groups.entry(group(&file, grouping).to_owned()).or_default().push(file);
    }
    groups.into_iter().map(|(path, files)| merge(path, files)).collect()
}

fn group(file: &ReportFile, grouping: Grouping) -> &Path {
    match grouping {
        Grouping::One => Path::new(""),
        Grouping::PerFolder => &file.source.folder,
        Grouping::PerFile => &file.source.path,
    }
}

/// Subfolders that repeat each other's tests are runs. Those that do not are modules or shards.
fn guess(files: &[ReportFile], warnings: &mut Vec<String>) -> Grouping {
    if files.iter().any(|file| file.source.is_in_subfolder) && repeats(files, Grouping::PerFolder) {
        return Grouping::PerFolder;
    }
    if repeats(files, Grouping::PerFile) {
        warnings.push(
            "several reports hold the same tests, and were merged into one run; if they are different runs, pass `--runs per-file` or `--runs per-folder`".to_owned(),
        );
    }
    Grouping::One
}

/// Whether half the results of some group are of tests that an earlier group has.
fn repeats(files: &[ReportFile], grouping: Grouping) -> bool {
    let mut groups = BTreeMap::<&Path, Vec<&ReportFile>>::new();
    files.iter().for_each(|file| groups.entry(group(file, grouping)).or_default().push(file));
    if groups.len() < 2 {
        return false;
    }
    let (mut all, mut spans) = (IdList::default(), Vec::new());
    for files in groups.into_values() {
        let start = all.len();
        files.iter().for_each(|file| file.report.results.for_each(|id, _| all.push(id, ())));
        spans.push(start..all.len());
    }
    let firsts = all.index().firsts;
    spans.into_iter().any(|span| {
        let is_earlier = |&&first: &&u32| (first as usize) < span.start;
        2 * firsts[span.clone()].iter().filter(is_earlier).count() >= span.len()
    })
}

fn merge(path: PathBuf, files: Vec<ReportFile>) -> Undated {
    let mut digests: Vec<[u8; 16]> = files.iter().map(|file| file.digest.to_le_bytes()).collect();
    digests.sort_unstable();
    digests.dedup();
    let timestamp = files.iter().filter_map(|file| file.report.started).min();
    let modified = files.iter().map(|file| file.modified).fold(SystemTime::UNIX_EPOCH, Ord::max);
    let mut reports = files.into_iter().map(|file| file.report.results);
    let mut results = reports.next().unwrap_or_default();
    if reports.len() > 0 {
        results.extend(reports.flat_map(|mut more| more.drain()));
        junit::combine(&mut results);
    }
    Undated { path, digest: xxh3_128(digests.as_flattened()), timestamp, modified, results }
}

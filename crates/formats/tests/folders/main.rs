//! Suite folders, history folders, orders and settings: tidy, untidy and wrong.

mod bad_input;
mod coverage_reports;
mod export;
mod history;
#[cfg(target_os = "linux")]
mod limits;
mod matrices;
mod orders;
mod settings;
mod untidy;
mod workbooks;
mod xlsx;

use firstfail_core::Suite;
use firstfail_formats::suite_folder;
use tempfile::TempDir;

fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn read(files: &[(&str, impl AsRef<[u8]>)]) -> Suite {
    suite_folder::read(folder(files).path()).unwrap()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[track_caller]
fn assert_mentions(error: impl ToString, expected: &str) {
    let message = error.to_string();
    assert!(message.contains(expected), "`{message}` lacks `{expected}`");
}

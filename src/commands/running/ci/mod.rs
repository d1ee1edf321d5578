//! A run's result on the pages of GitHub Actions.

mod annotations;
mod job_summary;

use std::env;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use firstfail_driver::{Options, Summary};

use super::lines;
use crate::output;

/// Does nothing outside GitHub Actions. Trouble here must not change the verdict.
pub fn report(summary: &Summary, options: &Options, root: &Path) {
    if summary.listed == 0 || env::var_os("GITHUB_ACTIONS").is_none_or(|value| value != "true") {
        return;
    }
    let workspace =
        env::var_os("GITHUB_WORKSPACE").and_then(|path| Path::new(&path).canonicalize().ok());
    let repository = workspace.as_deref().filter(|workspace| root.starts_with(workspace));
    // Standard output is the runner's alone, and may be another program's input.
    lines::write(&annotations::of(summary, root, repository.unwrap_or(root)));
    if let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
        let file = OpenOptions::new().append(true).create(true).open(&path);
        let text = job_summary::of(summary, options);
        if let Err(error) = file.and_then(|mut file| file.write_all(text.as_bytes())) {
            output::warn(format!("cannot write the job summary to {}: {error}", path.display()));
        }
    }
}

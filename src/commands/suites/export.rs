//! `firstfail export`.

use std::io::{self, Write};
use std::path::PathBuf;

use firstfail_formats::suite_folder;
use serde::Serialize;

use super::load;
use crate::commands::Common;
use crate::output::{Printable, counted};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write. An earlier export there is replaced; no other file is touched
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

#[derive(Serialize)]
struct Exported {
    folder: String,
    tests: usize,
    runs: usize,
    files: Vec<String>,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let suite = load::suite(None, common)?;
        Ok(common.format.print(&Exported {
            files: suite_folder::write(&suite, &self.folder)?,
            folder: self.folder.display().to_string(),
            tests: suite.tests.len(),
            runs: suite.history.len(),
        })?)
    }
}

impl Printable for Exported {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (tests, runs) = (counted(self.tests, "test"), counted(self.runs, "run"));
        writeln!(out, "Wrote {tests} and {runs} to {}: {}", self.folder, self.files.join(", "))
    }
}

//! `firstfail demo`: the main job, measured on a bundled project.

mod wait;

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use self::wait::Wait;
use crate::commands::Common;
use crate::document::Table;
use crate::output::{self, Printable};

/// The manifest has another name here, so that cargo packages the folder as plain files.
const PROJECT: [(&str, &str); 6] = [
    ("Cargo.toml", include_str!("project/Cargo.toml.in")),
    ("src/lib.rs", include_str!("project/src/lib.rs")),
    ("src/collatz.rs", include_str!("project/src/collatz.rs")),
    ("src/primes.rs", include_str!("project/src/primes.rs")),
    ("src/queens.rs", include_str!("project/src/queens.rs")),
    ("src/roman.rs", include_str!("project/src/roman.rs")),
];
const EDITED_FILE: &str = "src/roman.rs";
const GOOD_LINE: &str = "while number >= value {";
const BAD_LINE: &str = "while number > value {";

#[derive(clap::Args)]
pub struct Arguments {}

#[derive(Serialize)]
struct Comparison {
    bare: Wait,
    firstfail: Wait,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> Result<ExitCode> {
        let folder = tempfile::Builder::new().prefix("firstfail-demo-").tempdir()?;
        let root = folder.path();
        fs::create_dir(root.join("src"))?;
        PROJECT.iter().try_for_each(|(path, text)| fs::write(root.join(path), text))?;
        fs::write(root.join(firstfail_formats::settings::FILE_NAME), "")?;
        let firstfail = std::env::current_exe()?;

        output::note("recording a small Rust project, once: firstfail record -- cargo test");
        quietly(&mut command(root, &firstfail, &["record", "--", "cargo", "test"]))?;
        output::note(format_args!("breaking {EDITED_FILE}: `{GOOD_LINE}` becomes `{BAD_LINE}`"));
        let edited = root.join(EDITED_FILE);
        fs::write(&edited, fs::read_to_string(&edited)?.replace(GOOD_LINE, BAD_LINE))?;
        // Otherwise whichever came first would pay for the build.
        quietly(&mut command(root, "cargo".as_ref(), &["test", "--no-run"]))?;

        output::note("running: cargo test");
        let bare = Wait::measure(command(root, "cargo".as_ref(), &["test"]))?;
        output::note("running: firstfail run -x -- cargo test");
        let firstfail =
            Wait::measure(command(root, &firstfail, &["run", "-x", "--", "cargo", "test"]))?;
        common.format.print(&Comparison { bare, firstfail })?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The demo keeps to its own folder, whatever the user has set.
fn command(root: &Path, program: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(root).stdin(Stdio::null());
    command
        .env("CARGO_TARGET_DIR", root.join("target"))
        .env("CARGO_TERM_QUIET", "false")
        .env_remove("FIRSTFAIL_STORE")
        .env_remove("GITHUB_ACTIONS");
    command
}

fn quietly(command: &mut Command) -> Result<()> {
    let output = command.output().context("cannot start a step of the demo")?;
    ensure!(
        output.status.success(),
        "a step of the demo failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

impl Printable for Comparison {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let row = |wait: &Wait, command: &str| {
            [command.to_owned(), format!("{:.2} s", wait.seconds), wait.test.clone()]
        };
        let rows =
            [row(&self.bare, "cargo test"), row(&self.firstfail, "firstfail run -x -- cargo test")];
        writeln!(out)?;
        Table::new("", ["command", "wait", "first failure"], rows).write_text(out)?;
        writeln!(
            out,
            "\nThe bare command's wait was {:.1} times firstfail's.",
            self.bare.seconds / self.firstfail.seconds
        )
    }
}

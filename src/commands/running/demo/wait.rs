//! The time until a command first names a failing test.

use std::io::{self, BufRead, BufReader};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::commands::running::lines;

#[derive(Serialize)]
pub struct Wait {
    pub seconds: f64,
    pub test: String,
}

impl Wait {
    /// Runs `command` to its end, and passes on firstfail's own lines.
    pub fn measure(mut command: Command) -> Result<Self> {
        let (reader, writer) = io::pipe()?;
        let start = Instant::now();
        let mut child = command.stdout(writer.try_clone()?).stderr(writer).spawn()?;
        // It holds the pipe's writing ends.
        drop(command);
        let mut first = None;
        for line in BufReader::new(reader).lines() {
            let line = line?;
            let ours = line.strip_prefix("FAILED ").and_then(|id| id.rsplit(' ').next());
            let libtests =
                line.strip_prefix("test ").and_then(|line| line.strip_suffix(" ... FAILED"));
            if let (Some(test), None) = (ours.or(libtests), &first) {
                first =
                    Some(Self { seconds: start.elapsed().as_secs_f64(), test: test.to_owned() });
            }
            if ours.is_some() || line.starts_with("firstfail: ") {
                lines::write(&format!("    {line}\n"));
            }
        }
        child.wait()?;
        first.context("no test failed, though the demo broke one")
    }
}

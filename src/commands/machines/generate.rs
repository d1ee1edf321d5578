//! `firstfail generate`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::commands::{self, Common};
use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Print a shell's completion script
    Completions {
        /// The shell to complete in
        shell: Shell,
    },
    /// Print the man page
    Man {
        /// Write it to this folder instead, with a page for each command
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

impl Arguments {
    pub fn execute(self, _common: &Common) -> anyhow::Result<()> {
        let (mut command, mut text) = (commands::Arguments::command(), Vec::new());
        match self.what {
            What::Completions { shell } => {
                clap_complete::generate(shell, &mut command, env!("CARGO_BIN_NAME"), &mut text)
            }
            What::Man { out: None } => {
                clap_mangen::Man::new(command.disable_help_subcommand(true)).render(&mut text)?
            }
            What::Man { out: Some(folder) } => fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(command, &folder))
                .with_context(|| format!("cannot write to {}", folder.display()))?,
        }
        Ok(output::to_stdout(|out| out.write_all(&text))?)
    }
}

//! Results on standard output, for people or for programs.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

/// How a result is printed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// A command's result.
pub trait Printable: Serialize {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()>;
}

impl Format {
    pub fn print(self, result: &impl Printable) -> io::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        match self {
            Self::Text => result.write_text(&mut out)?,
            Self::Json => {
                serde_json::to_writer_pretty(&mut out, result)?;
                writeln!(out)?;
            }
        }
        out.flush()
    }
}

/// The first few of `names`, and how many more there are.
pub fn some_of(names: impl ExactSizeIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 5;
    let more = names.len().saturating_sub(SHOWN);
    let shown: Vec<String> = names.take(SHOWN).map(|name| format!("`{}`", name.as_ref())).collect();
    let shown = shown.join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

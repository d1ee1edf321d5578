//! A document for the terminal.

use std::io::{self, Write};

use super::{Block, Document, Table};
use crate::output;

impl Document {
    /// Without its plots, and without its details unless `in_full`.
    pub fn write_text(&self, out: &mut dyn Write, in_full: bool) -> io::Result<()> {
        writeln!(out, "{}", self.title)?;
        for block in &self.blocks {
            match block {
                Block::Heading(text) => {
                    writeln!(out, "\n{text}\n{}", "=".repeat(text.chars().count()))?
                }
                Block::Subheading(text) | Block::Paragraph(text) => writeln!(out, "\n{text}")?,
                Block::List(items) => {
                    writeln!(out)?;
                    items.iter().try_for_each(|item| writeln!(out, "- {item}"))?
                }
                Block::Table(table) => {
                    writeln!(out)?;
                    table.write_text(out)?
                }
                Block::Details(part) if in_full => {
                    writeln!(out)?;
                    part.write_text(out, in_full)?
                }
                Block::Details(_) | Block::Highlights(_) | Block::Plots(_) => {}
            }
        }
        Ok(())
    }
}

impl Table {
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if !self.caption.is_empty() {
            writeln!(out, "{}:", self.caption)?;
        }
        let header: Vec<&str> = self.header.iter().map(String::as_str).collect();
        let (rows, more) = self.abridged();
        output::write_table(out, &header, rows)?;
        more.iter().try_for_each(|more| writeln!(out, "{more}"))
    }
}

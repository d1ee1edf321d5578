//! A document for the terminal.

use std::io::{self, Write};

use super::{Block, Document, Table};

/// A longer cell pushes the rest of its own row aside, and no other.
const WIDEST: usize = 80;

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
    /// In aligned columns. The last is not padded, which makes it the place for long ids.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if !self.caption.is_empty() {
            writeln!(out, "{}:", self.caption)?;
        }
        let (rows, more) = self.abridged();
        let lines = || std::iter::once(&self.header).chain(rows);
        let width = |at: usize| lines().map(|row| row[at].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.header.len() - 1).map(|at| width(at).min(WIDEST)).collect();
        for row in lines() {
            let padded = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
            let line = padded.collect::<String>() + &row[widths.len()];
            writeln!(out, "{}", line.trim_end())?;
        }
        more.iter().try_for_each(|more| writeln!(out, "{more}"))
    }
}

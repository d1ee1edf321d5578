//! Results of several parts, written once and shown as text, Markdown or one HTML file.

mod html;
mod markdown;
mod saving;
mod text;

pub use saving::Destinations;

use crate::output::visible;
use crate::plots::Plot;

/// Headings, paragraphs, tables and plots. All its strings are plain text, never markup.
#[derive(Default)]
pub struct Document {
    title: String,
    blocks: Vec<Block>,
}

enum Block {
    Heading(String),
    Subheading(String),
    Paragraph(String),
    List(Vec<String>),
    /// Headline values with their labels. They repeat what the text says, so only pages have them.
    Highlights(Vec<[String; 2]>),
    Table(Table),
    Plots(Vec<Plot>),
    /// Folded away on a page, and printed only on request.
    Details(Document),
}

pub struct Table {
    caption: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    /// How many rows text and Markdown show, if not all. A page has them all.
    shown: Option<usize>,
}

impl Document {
    pub fn new(title: impl AsRef<str>) -> Self {
        Self { title: visible(title), blocks: Vec::new() }
    }

    pub fn heading(&mut self, text: impl AsRef<str>) {
        self.blocks.push(Block::Heading(visible(text)));
    }

    pub fn subheading(&mut self, text: impl AsRef<str>) {
        self.blocks.push(Block::Subheading(visible(text)));
    }

    pub fn paragraph(&mut self, text: impl AsRef<str>) {
        self.blocks.push(Block::Paragraph(visible(text)));
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = String>) {
        self.blocks.push(Block::List(items.into_iter().map(visible).collect()));
    }

    pub fn highlights<'a>(&mut self, items: impl IntoIterator<Item = (String, &'a str)>) {
        let items = items.into_iter().map(|(value, label)| [visible(value), visible(label)]);
        self.blocks.push(Block::Highlights(items.collect()));
    }

    /// Adds a table, unless it has no row.
    pub fn table(&mut self, table: Table) {
        self.blocks.extend((!table.rows.is_empty()).then_some(Block::Table(table)));
    }

    pub fn plots(&mut self, plots: impl IntoIterator<Item = Plot>) {
        let plots: Vec<Plot> = plots.into_iter().collect();
        self.blocks.extend((!plots.is_empty()).then_some(Block::Plots(plots)));
    }

    /// Adds a part that few will read, unless it is empty.
    pub fn details(&mut self, part: Self) {
        self.blocks.extend((!part.blocks.is_empty()).then_some(Block::Details(part)));
    }
}

impl Table {
    pub fn new(
        caption: impl AsRef<str>,
        header: impl IntoIterator<Item = impl AsRef<str>>,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
    ) -> Self {
        let rows = rows.into_iter().map(|row| row.into_iter().map(visible).collect());
        let header = header.into_iter().map(visible).collect();
        Self { caption: visible(caption), header, rows: rows.collect(), shown: None }
    }

    pub fn showing(self, shown: usize) -> Self {
        Self { shown: Some(shown), ..self }
    }

    /// The rows for text and Markdown, and a line on those left out.
    fn abridged(&self) -> (&[Vec<String>], Option<String>) {
        let (shown, rest) =
            self.rows.split_at(self.shown.unwrap_or(usize::MAX).min(self.rows.len()));
        (shown, (!rest.is_empty()).then(|| format!("… and {} more.", rest.len())))
    }

    /// By column, whether it holds quantities, which are set to the right.
    fn numeric_columns(&self) -> Vec<bool> {
        let is_quantity = |cell: &str| {
            let cell = cell.trim_start_matches("under ").trim_start_matches(['+', '-', '<']);
            let number = cell.split([' ', '%', '/', ',', '*']).next().unwrap_or_default();
            number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        };
        let is_numeric = |column: usize| self.rows.iter().all(|row| is_quantity(&row[column]));
        (0..self.header.len()).map(is_numeric).collect()
    }
}

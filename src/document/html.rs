//! A document as one HTML file that loads nothing.

use askama::Template;

use super::{Block, Document, Table};

/// A longer table is shown a page at a time: a browser takes many seconds to lay out 100,000 rows.
const PAGE_ROWS: usize = 100;
/// For a list of which the first few rows matter most.
const BRIEF_PAGE_ROWS: usize = 15;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    document: &'a Document,
}

#[derive(Template)]
#[template(path = "blocks.html")]
struct Blocks<'a> {
    blocks: &'a [Block],
}

impl Document {
    pub(super) fn html(&self) -> askama::Result<String> {
        Page { document: self }.render()
    }

    fn body(&self) -> askama::Result<String> {
        Blocks { blocks: &self.blocks }.render()
    }

    fn headings(&self) -> impl Iterator<Item = &str> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Heading(text) => Some(text.as_str()),
            _ => None,
        })
    }
}

impl Table {
    fn first_page(&self) -> &[Vec<String>] {
        let size = if self.shown.is_some() { BRIEF_PAGE_ROWS } else { PAGE_ROWS };
        &self.rows[..self.rows.len().min(size)]
    }

    /// The rows after the first page, for its script. No cell holds a tab or a line break.
    fn later_rows(&self) -> String {
        let later = self.rows[self.first_page().len()..].iter();
        later.map(|row| row.join("\t")).collect::<Vec<_>>().join("\n")
    }
}

fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "-")
}

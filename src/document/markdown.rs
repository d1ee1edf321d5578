//! A document as GitHub-flavoured Markdown.

use super::{Block, Document, Table};

impl Document {
    /// `plots` is the folder of its SVG files, as a link from the Markdown file.
    pub(super) fn markdown(&self, plots: Option<&str>) -> String {
        format!("# {}\n\n{}\n", literal(&self.title), self.markdown_blocks(plots))
    }

    fn markdown_blocks(&self, plots: Option<&str>) -> String {
        let render = |block: &Block| match block {
            Block::Heading(text) => Some(format!("## {}", literal(text))),
            Block::Subheading(text) => Some(format!("### {}", literal(text))),
            Block::Paragraph(text) => Some(literal(text)),
            Block::List(items) => Some(lines(items.iter().map(|it| format!("- {}", literal(it))))),
            Block::Table(table) => Some(table.markdown()),
            Block::Plots(all) => {
                plots.map(|folder| {
                    lines(all.iter().map(|it| {
                        format!("![{}](<{folder}/{}>)", literal(&it.title), it.file_name())
                    }))
                })
            }
            Block::Details(part) => {
                Some(format!("### {}\n\n{}", literal(&part.title), part.markdown_blocks(plots)))
            }
            Block::Highlights(_) => None,
        };
        self.blocks.iter().filter_map(render).collect::<Vec<_>>().join("\n\n")
    }
}

impl Table {
    fn markdown(&self) -> String {
        let row = |cells: &Vec<String>| {
            format!("| {} |", cells.iter().map(|it| literal(it)).collect::<Vec<_>>().join(" | "))
        };
        let rules = self.numeric_columns().into_iter().map(|is| if is { "--:|" } else { "---|" });
        let (rows, more) = self.abridged();
        let head = [row(&self.header), format!("|{}", rules.collect::<String>())];
        let caption = (!self.caption.is_empty()).then(|| format!("{}:\n", literal(&self.caption)));
        let more = more.map(|more| format!("\n{more}"));
        lines(caption.into_iter().chain(head).chain(rows.iter().map(row)).chain(more))
    }
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

/// Escapes whatever could start markup, a link or a mention within a line.
fn literal(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if "\\`*_[]<>|&~$#@!".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

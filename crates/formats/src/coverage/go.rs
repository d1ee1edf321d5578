//! Go cover profiles. They list blocks of statements, and name no functions.

use std::collections::BTreeMap;
use std::path::Path;

use super::Section;
use super::sources::{Source, Sources, has_run, line_number};
use crate::error::excerpt;
use crate::{FileError, text};

/// A short row can span any number of lines, each of which takes memory.
const MOST_LINES: u64 = 20_000_000;

/// A block's first and last line, and whether it ran.
type Block = (u32, u32, bool);

pub(super) fn parse(report: &[u8], name: &Path) -> Result<Section, FileError> {
    let mut files: BTreeMap<String, Vec<Block>> = BTreeMap::new();
    text::for_each_line(text::decode(report), name, |row| {
        let row = row.trim_ascii();
        // Joined profiles repeat their first row.
        if !row.is_empty() && !row.starts_with("mode:") && !row.starts_with('#') {
            let (path, block) = block(row)?;
            match files.get_mut(path) {
                Some(blocks) => blocks.push(block),
                None => drop(files.insert(path.to_owned(), vec![block])),
            }
        }
        Ok(())
    })?;
    // Under -coverpkg, every package's tests list every block.
    for blocks in files.values_mut() {
        blocks.sort_unstable();
        blocks.dedup();
    }
    let lengths = files.values().flatten().map(|&(first, last, _)| u64::from(last - first) + 1);
    if lengths.sum::<u64>() > MOST_LINES {
        return Err(FileError::new(
            name,
            "its blocks span more than the limit of 20 million lines",
        ));
    }
    let mut sources = Sources::default();
    for (path, blocks) in files {
        let mut source = Source::default();
        for (first, last, ran) in blocks {
            (first..=last).for_each(|line| source.line(line, ran));
        }
        sources.add(&path, source);
    }
    Ok(sources.finish())
}

fn block(row: &str) -> Result<(&str, Block), String> {
    let fields = || {
        let (path, rest) = row.rsplit_once(':')?;
        let mut fields = rest.split_ascii_whitespace();
        let (start, end) = fields.next()?.split_once(',')?;
        Some((path, start.split_once('.')?.0, end.split_once('.')?.0, fields.nth(1)?))
    };
    let (path, first, last, count) = fields().ok_or_else(|| {
        format!("`{}` is not of the form FILE:LINE.COL,LINE.COL STATEMENTS COUNT", excerpt(row))
    })?;
    let (first, last) = (line_number(first)?, line_number(last)?);
    // A `//line` directive inside a block can put its end before its start.
    Ok((path, (first, last.max(first), has_run(count)?)))
}

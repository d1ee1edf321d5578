//! Text files, read as a stream.

pub(crate) mod xml;

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use crate::{FileError, excerpt};

/// The longest line or CSV row, in bytes. It keeps a file of another kind from filling memory.
pub(crate) const LONGEST_LINE: usize = 64 << 20;
const LONGEST_PREFIX: usize = 4096;
/// Enough lines to be worth waking the other cores for.
const BATCH_BYTES: usize = 512 << 10;
pub(crate) const TOO_LONG: &str = "the line is longer than the limit of 64 MiB";
pub(crate) const NOT_UTF8: &str = "the text is not UTF-8; save the file as UTF-8";

pub(crate) type Text<'a> = BufReader<Box<dyn Read + 'a>>;

/// Opens UTF-8 text, or UTF-16 with a byte-order mark.
pub(crate) fn open(path: &Path) -> Result<Text<'static>, FileError> {
    File::open(path).map(decode).map_err(|error| FileError::new(path, error))
}

pub(crate) fn decode<'a>(bytes: impl Read + 'a) -> Text<'a> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    BufReader::with_capacity(1 << 16, Box::new(text))
}

/// Gives `visit` each line without its end. A message from `visit` is placed at that line.
pub(crate) fn for_each_line(
    text: Text,
    path: &Path,
    mut visit: impl FnMut(&str) -> Result<(), String>,
) -> Result<(), FileError> {
    numbered_lines(text, path, |number, line| {
        visit(line).map_err(|message| FileError::at(path, number, message))
    })
}

/// The same, with what `prepare` makes of each line. That is done on all cores.
pub(crate) fn for_each_line_with<T: Send>(
    text: Text,
    path: &Path,
    prepare: impl Fn(&str) -> T + Sync,
    mut visit: impl FnMut(&str, T) -> Result<(), String>,
) -> Result<(), FileError> {
    let mut visit_all = |lines: &mut Vec<(u64, String)>| {
        let prepared: Vec<T> = lines.par_iter().map(|(_, line)| prepare(line)).collect();
        lines.drain(..).zip(prepared).try_for_each(|((number, line), prepared)| {
            visit(&line, prepared).map_err(|message| FileError::at(path, number, message))
        })
    };
    let (mut waiting, mut bytes) = (Vec::new(), 0);
    let read = numbered_lines(text, path, |number, line| {
        waiting.push((number, line.to_owned()));
        bytes = if waiting.len() == 1 { 0 } else { bytes } + line.len() + 1;
        if bytes > BATCH_BYTES { visit_all(&mut waiting) } else { Ok(()) }
    });
    visit_all(&mut waiting).and(read)
}

fn numbered_lines(
    mut text: Text,
    path: &Path,
    mut visit: impl FnMut(u64, &str) -> Result<(), FileError>,
) -> Result<(), FileError> {
    let mut bytes = Vec::new();
    let mut number = 0;
    loop {
        bytes.clear();
        let read = text.by_ref().take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut bytes);
        match read.map_err(|error| FileError::new(path, error))? {
            0 => return Ok(()),
            1..=LONGEST_LINE => {}
            _ => return Err(FileError::at(path, number + 1, TOO_LONG)),
        }
        let line = str::from_utf8(&bytes).map_err(|_| FileError::at(path, number + 1, NOT_UTF8))?;
        let line = line.strip_suffix('\n').unwrap_or(line);
        // A lone carriage return ends a line too.
        for line in line.strip_suffix('\r').unwrap_or(line).split('\r') {
            number += 1;
            visit(number, line)?;
        }
    }
}

/// Refuses a long `name` of a kind that is copied into many others, such as a folder or a class.
pub(crate) fn check_prefix(name: &str) -> Result<&str, String> {
    match name.len() {
        ..=LONGEST_PREFIX => Ok(name),
        _ => Err(format!("`{}` is longer than the limit of 4,096 bytes", excerpt(name))),
    }
}

/// Whether a line is Markdown's mark around a block, copied along with the block.
pub(crate) fn is_code_fence(line: &str) -> bool {
    line.strip_prefix("```").is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_lowercase()))
}

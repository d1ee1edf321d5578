//! The elements of an XML file, as a stream. Text is passed over unless it is asked for.
//!
//! A DOCTYPE is passed over too: nothing is fetched, and no entity that it declares is expanded.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use quick_xml::encoding::DecodingReader;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::FileError;

const LONGEST_TAG: u64 = 64 << 20;
const DEEPEST: usize = 1000;

/// The start or the end of an element.
pub(crate) enum Element<'a> {
    Start(&'a BytesStart<'a>),
    /// What follows a start, after [`Flow::ReadText`].
    Text(&'a str),
    End,
}

/// How to go on.
#[derive(PartialEq, Eq)]
pub(crate) enum Flow {
    Continue,
    ReadText,
    Stop,
}

/// Gives `visit` each element's start and end. A message from `visit` is placed at that line.
pub(crate) fn for_each(
    bytes: impl Read,
    path: &Path,
    mut visit: impl FnMut(Element) -> Result<Flow, String>,
) -> Result<(), FileError> {
    let text = DecodingReader::new(BufReader::with_capacity(1 << 16, bytes));
    let mut reader = Reader::from_reader(text.take(LONGEST_TAG));
    reader.config_mut().expand_empty_elements = true;
    let (mut markup, mut line, mut depth) = (Vec::new(), 1, 0);
    loop {
        markup.clear();
        let is_first = reader.buffer_position() == 0;
        let event = reader.read_event_into(&mut markup);
        let at_line = |message| FileError::at(path, line, message);
        if reader.get_ref().limit() == 0 {
            return Err(at_line("a tag or comment is longer than the limit of 64 MiB".into()));
        }
        let flow = match event.map_err(|error| at_line(format!("this is not XML: {error}")))? {
            Event::Start(_) if depth == DEEPEST => {
                Err(format!("elements nest deeper than the limit of {DEEPEST}"))
            }
            Event::Start(tag) => {
                depth += 1;
                visit(Element::Start(&tag))
            }
            Event::End(_) => {
                depth -= 1;
                visit(Element::End)
            }
            Event::Decl(declaration) if is_first => {
                // The decoder panics if it is switched once it has passed a `>`, or left UTF-8.
                let can_switch = !declaration.contains('>')
                    && reader.get_ref().get_ref().encoding().name() == "UTF-8";
                if let Some(encoding) = declaration.encoder().filter(|_| can_switch) {
                    reader.get_mut().get_mut().set_encoding(encoding);
                }
                Ok(Flow::Continue)
            }
            Event::Eof if depth > 0 => Err("the file ends inside an element: it is cut off".into()),
            Event::Eof => Ok(Flow::Stop),
            _ => Ok(Flow::Continue),
        };
        let flow = flow.map_err(at_line)?;
        if flow == Flow::Stop {
            return Ok(());
        }
        line += line_ends(&markup);
        if flow == Flow::ReadText {
            let at_line = |message| FileError::at(path, line, message);
            let text = read_text(reader.get_mut()).map_err(at_line)?;
            visit(Element::Text(&text)).map_err(at_line)?;
            line += line_ends(text.as_bytes());
        }
        if depth > 0 {
            skip_text(reader.get_mut().get_mut(), &mut line)
                .map_err(|error| FileError::at(path, line, error))?;
        }
        reader.get_mut().set_limit(LONGEST_TAG);
    }
}

/// The values of the attributes called `names`; a missing one is empty.
pub(crate) fn attributes<'a, const N: usize>(
    tag: &'a BytesStart,
    names: [&str; N],
) -> Result<[Cow<'a, str>; N], String> {
    let mut values = [const { Cow::Borrowed("") }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| format!("this is not XML: {error}"))?;
        let key = attribute.key.into_inner();
        if let Some(index) = names.iter().position(|&name| name == key) {
            values[index] = attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .map_err(|error| format!("the value of `{key}` is not XML: {error}"))?;
        }
    }
    Ok(values)
}

fn read_text(text: &mut impl BufRead) -> Result<String, String> {
    let mut found = Vec::new();
    loop {
        let bytes = text.fill_buf().map_err(|error| error.to_string())?;
        let length = memchr::memchr(b'<', bytes).unwrap_or(bytes.len());
        if length == 0 {
            let found = String::from_utf8_lossy(&found);
            let text = quick_xml::escape::unescape(&found);
            return text.map(Cow::into_owned).map_err(|error| format!("this is not XML: {error}"));
        }
        found.extend_from_slice(&bytes[..length]);
        text.consume(length);
    }
}

/// Moves on to the next tag. Captured output, most of a large report, is text or CDATA.
fn skip_text(text: &mut impl BufRead, line: &mut u64) -> io::Result<()> {
    loop {
        let bytes = text.fill_buf()?;
        let length = memchr::memchr(b'<', bytes).unwrap_or(bytes.len());
        if length > 0 {
            *line += line_ends(&bytes[..length]);
            text.consume(length);
        } else if bytes.starts_with(b"<![CDATA[") {
            skip_cdata(text, line)?;
        } else {
            return Ok(());
        }
    }
}

fn skip_cdata(text: &mut impl BufRead, line: &mut u64) -> io::Result<()> {
    // The closing `]]>` can straddle two buffers.
    let mut tail = [0; 2];
    let shifted = |tail: [u8; 2], bytes: &[u8]| match bytes {
        [] => tail,
        [only] => [tail[1], *only],
        [.., before, last] => [*before, *last],
    };
    loop {
        let bytes = text.fill_buf()?;
        let end =
            memchr::memchr_iter(b'>', bytes).find(|&at| shifted(tail, &bytes[..at]) == *b"]]");
        let length = end.map_or(bytes.len(), |at| at + 1);
        tail = shifted(tail, bytes);
        *line += line_ends(&bytes[..length]);
        text.consume(length);
        if end.is_some() || length == 0 {
            return Ok(());
        }
    }
}

fn line_ends(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

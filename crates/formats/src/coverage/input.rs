//! A report's bytes: their size, compression, encoding and format.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::text::xml::{self, Element, Flow};
use crate::{FileError, text};

const LARGEST: u64 = 1 << 30;
const TOO_LARGE: &str = "the report is larger than the limit of 1 GiB; write one file a test";
/// Gzip data may always unpack to this size, and beyond it to [`LARGEST_RATIO`] times its own.
const ALWAYS_UNPACKED: u64 = 32 << 20;
const LARGEST_RATIO: u64 = 200;
const GZIP: [u8; 2] = [0x1f, 0x8b];
/// How much of a report it takes to tell its format.
const HEAD: u64 = 1 << 14;

pub(super) enum Format {
    Empty,
    Lcov,
    Cobertura,
    Jacoco,
    Go,
    Istanbul,
    Gcov,
}

impl Format {
    pub fn of(report: &[u8], name: &Path) -> Result<Option<Self>, FileError> {
        let mut head = Vec::new();
        let read = text::decode(report).take(HEAD).read_to_end(&mut head);
        let is_whole = read.map_err(|error| FileError::new(name, error))? < HEAD as usize;
        let head = String::from_utf8_lossy(&head);
        let head = head.trim_start();
        let is_remark = |line: &&str| line.is_empty() || line.starts_with('#');
        let first_line = head.split(['\n', '\r']).map(str::trim).find(|line| !is_remark(line));
        Ok(match first_line.unwrap_or_default().split_once(':') {
            _ if head.is_empty() && is_whole => Some(Self::Empty),
            _ if head.starts_with('<') => Self::of_xml(report, name)?,
            _ if head.starts_with('{') => Self::of_json(head),
            Some(("TN" | "SF" | "KF", _)) => Some(Self::Lcov),
            Some(("mode", " set" | " count" | " atomic")) => Some(Self::Go),
            _ => None,
        })
    }

    fn of_xml(report: &[u8], name: &Path) -> Result<Option<Self>, FileError> {
        let mut format = None;
        xml::for_each(report, name, |element| {
            if let Element::Start(root) = element {
                // Clover's root has the same name as Cobertura's.
                let [generated] = xml::attributes(root, ["generated"])?;
                format = match root.local_name().into_inner() {
                    "coverage" if generated.is_empty() => Some(Self::Cobertura),
                    "report" => Some(Self::Jacoco),
                    _ => None,
                };
            }
            Ok(Flow::Stop)
        })?;
        Ok(format)
    }

    fn of_json(head: &str) -> Option<Self> {
        let has = |key| head.contains(key);
        match head.split('"').nth(1) {
            Some("gcc_version" | "format_version" | "current_working_directory" | "data_file") => {
                Some(Self::Gcov)
            }
            Some("files") if has("\"line_number\"") || has("\"gcc_version\"") => Some(Self::Gcov),
            Some(_) if has("\"statementMap\"") || has("\"branchMap\"") => Some(Self::Istanbul),
            // Before version 1, istanbul wrote the counts first.
            Some(_) if has("\"path\"") && has("\"s\":{\"1\"") => Some(Self::Istanbul),
            Some(_) => None,
            None => head[1..].trim().eq("}").then_some(Self::Empty),
        }
    }
}

/// The start of a file, unpacked.
pub(super) fn head(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut head) = (BufReader::new(File::open(path)?), Vec::new());
    if file.fill_buf()?.starts_with(&GZIP) {
        MultiGzDecoder::new(file).take(HEAD).read_to_end(&mut head)?;
    } else {
        file.take(HEAD).read_to_end(&mut head)?;
    }
    Ok(head)
}

pub(super) fn load(path: &Path) -> Result<Vec<u8>, FileError> {
    let load = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size > LARGEST {
            return Err(io::Error::other(TOO_LARGE));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size as usize)?;
        // A pipe does not know its size.
        if file.take(LARGEST + 1).read_to_end(&mut bytes)? as u64 > LARGEST {
            return Err(io::Error::other(TOO_LARGE));
        }
        Ok(bytes)
    };
    load().map_err(|error| FileError::new(path, error))
}

pub(super) fn unzip(report: &[u8]) -> Result<Cow<'_, [u8]>, String> {
    if !report.starts_with(&GZIP) {
        return Ok(Cow::Borrowed(report));
    }
    let damaged = |error| format!("the gzip data cannot be unpacked: {error}");
    let (mut unpacked, mut bytes) = (MultiGzDecoder::new(report), Vec::new());
    let mut start = unpacked.by_ref().take(ALWAYS_UNPACKED);
    if start.read_to_end(&mut bytes).map_err(damaged)? as u64 == ALWAYS_UNPACKED {
        // The rest is measured before any of it is kept.
        let limit = (LARGEST_RATIO * report.len() as u64).clamp(ALWAYS_UNPACKED, LARGEST);
        let mut rest = unpacked.take(limit - ALWAYS_UNPACKED + 1);
        if ALWAYS_UNPACKED + io::copy(&mut rest, &mut io::sink()).map_err(damaged)? > limit {
            return Err("it unpacks past the limit of 200 times its size, or of 1 GiB".into());
        }
        bytes.clear();
        MultiGzDecoder::new(report).read_to_end(&mut bytes).map_err(damaged)?;
    }
    Ok(Cow::Owned(bytes))
}

/// The report as UTF-8 without a byte-order mark. Most are that already, and are not copied.
pub(super) fn utf8<'a>(report: &'a [u8], name: &Path) -> Result<Cow<'a, str>, FileError> {
    if let Ok(text) = str::from_utf8(report) {
        return Ok(Cow::Borrowed(text.trim_start_matches('\u{feff}')));
    }
    let text = io::read_to_string(text::decode(report));
    text.map(Cow::Owned).map_err(|_| FileError::new(name, text::NOT_UTF8))
}

pub(super) fn json_error(name: &Path, format: &str, error: &serde_json::Error) -> FileError {
    let message = match error.is_eof() {
        true => "the file ends inside a value: it is cut off".to_owned(),
        false => {
            format!("this is not {format} JSON: {}", crate::error::excerpt(&error.to_string()))
        }
    };
    FileError::at(name, error.line().max(1) as u64, message)
}

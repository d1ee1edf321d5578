//! What a test binary would have printed without the `-v` that we gave it.

use firstfail_core::history::Status;
use rustc_hash::FxHashMap;

use super::mark::{INDENT, Mark};

/// Drops the marks, and holds each test's log until it is known to have failed.
#[derive(Default)]
pub struct Terse {
    logs: FxHashMap<String, Vec<u8>>,
    speaker: String,
    is_in_log: bool,
}

impl Terse {
    /// Adds to `shown` what comes of one more line.
    pub fn read(&mut self, line: &[u8], shown: &mut Vec<u8>) {
        let text = String::from_utf8_lossy(line);
        let goes_on = self.is_in_log && text.starts_with(&INDENT.repeat(2));
        self.is_in_log = goes_on || starts_log(&text);
        if self.is_in_log {
            return self.logs.entry(self.speaker.clone()).or_default().extend(line);
        }
        let Some((start, mark)) = Mark::find(&text) else { return shown.extend(line) };
        shown.extend(text[..start].bytes());
        match mark {
            Mark::Runs(name) | Mark::Pauses(name) | Mark::Speaks(name) => {
                name.clone_into(&mut self.speaker)
            }
            Mark::Ends(name, Status::Fail, _) => {
                let heading = &text[start..];
                let indent = &heading[..heading.len() - heading.trim_start().len()];
                shown.extend(heading.bytes());
                let log = self.logs.remove(name).unwrap_or_default();
                for line in log.split_inclusive(|&byte| byte == b'\n') {
                    shown.extend([indent.as_bytes(), line].concat());
                }
            }
            Mark::Ends(name, ..) => drop(self.logs.remove(name)),
        }
    }
}

/// Such as `    cart_test.go:12: message`.
fn starts_log(line: &str) -> bool {
    let place = line.strip_prefix(INDENT).and_then(|rest| rest.split_once(": "));
    place.and_then(|(place, _)| place.rsplit_once(':')).is_some_and(|(file, number)| {
        !file.starts_with(' ') && file.contains(['.', '?']) && number.parse::<u32>().is_ok()
    })
}

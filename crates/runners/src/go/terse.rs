//! What a test binary would have printed without the `-v` that we gave it.

use firstfail_core::history::Status;
use rustc_hash::FxHashMap;

use super::mark::{Mark, may_continue_log, starts_log};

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
        self.is_in_log = starts_log(&text) || (self.is_in_log && may_continue_log(&text));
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;
    use crate::go::mark::SAMPLE;
    use crate::output::Lines;

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn after_any_output_only_a_failures_log_is_shown(noise in fuzz::bytes(SAMPLE)) {
            let mut terse = Terse::default();
            let mut show = |output: &[u8]| {
                let mut shown = Vec::new();
                Lines::default().add(output).iter().for_each(|line| terse.read(line, &mut shown));
                shown
            };
            show(&noise);
            let output = "=== RUN   Y\n    y_test.go:1: no\n--- PASS: Y (0.00s)\n\
                === RUN   Z\n    z_test.go:1: why\n    .--- FAIL: Z (0.00s)\n";
            prop_assert_eq!(
                show(output.as_bytes()),
                b"    .--- FAIL: Z (0.00s)\n    z_test.go:1: why\n"
            );
        }
    }
}

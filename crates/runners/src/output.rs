//! What the readers of runners' output share.

/// No test takes a year. A test can print anything, and a larger number could overflow a clock.
const MOST_SECONDS: f64 = 3e7;

/// Joins pieces of output into lines.
#[derive(Default)]
pub struct Lines {
    pub unfinished: Vec<u8>,
}

impl Lines {
    /// The lines that `bytes` complete, with their ends.
    pub fn add(&mut self, bytes: &[u8]) -> Vec<Vec<u8>> {
        let complete = |piece: &[u8]| {
            self.unfinished.extend_from_slice(piece);
            piece.ends_with(b"\n").then(|| std::mem::take(&mut self.unfinished))
        };
        bytes.split_inclusive(|&byte| byte == b'\n').filter_map(complete).collect()
    }
}

/// A test's time.
pub fn seconds(text: &str) -> Option<f64> {
    text.parse().ok().filter(|seconds| (0.0..MOST_SECONDS).contains(seconds))
}

//! Files in which a runner remembers one run for its next, such as a list of failures.

use std::fs;
use std::sync::Mutex;

use crate::Pass;
use crate::plugin::StateFile;

/// Those files, as they were before the main pass.
#[derive(Default)]
pub struct State(Mutex<Vec<StateFile>>);

impl State {
    pub fn remember(&self, files: Vec<StateFile>) {
        *self.0.lock().expect("no holder panics") = files;
    }

    /// Puts them back as they were, and returns them as they are.
    pub fn restore(&self) -> Vec<StateFile> {
        let before = self.0.lock().expect("no holder panics");
        let current = before.iter().map(|(path, _)| (path.clone(), fs::read(path).ok())).collect();
        write(&before);
        current
    }

    /// A check starts from what the main pass started from, and leaves what that left.
    pub fn around<T>(&self, pass: &Pass, execute: impl FnOnce() -> T) -> T {
        let current = matches!(pass, Pass::Check { .. }).then(|| self.restore());
        let outcome = execute();
        current.iter().for_each(|files| write(files));
        outcome
    }
}

/// At worst, the runner's next run starts with another test.
fn write(files: &[StateFile]) {
    for (path, contents) in files {
        contents
            .as_ref()
            .map_or_else(|| fs::remove_file(path), |contents| fs::write(path, contents))
            .ok();
    }
}

//! What a runner needs to join the suite: a way to write its projects and to read its output.

mod c;
pub mod cargo;
mod ctest;
mod custom;
mod go;
mod javascript;
mod jvm;
mod nextest;
pub mod pytest;
pub mod python;
mod skip;

use std::collections::BTreeMap;

pub use self::pytest::Pytest;
pub use self::skip::skip;
use crate::project::Project;

/// What a test does. The code under test is the same in every language:
///
/// - `shop`: `price()` is 101; `tax()` is the constant `RATE`, 303; `cached()` keeps the result of
///   `compute()`, 404;
/// - `depot`: `stock()` is 202; `label()` is the number in `label.txt`, 505.
#[derive(Debug, Clone, Copy)]
pub enum Step {
    /// Asserts that a function has its value.
    Check(&'static str),
    CheckInThread(&'static str),
    /// Checks `stock()` in a child process.
    CheckStockInChild,
    /// Milliseconds.
    Sleep(u32),
    /// Sets a flag that lasts as long as the process.
    SetFlag,
    NeedFlag,
    ForbidFlag,
    FailOnce,
    Abort,
    ExitWithSuccess,
    /// Replaces text in a project's file.
    Edit(&'static str, &'static str, &'static str),
    /// Makes the runner skip the test.
    Skip,
}

/// A test's name and steps. Each test also logs its name as it starts.
pub type Test = (&'static str, &'static [Step]);

pub trait Kit: Sync {
    /// The files of a project without tests.
    fn project(&self) -> Vec<(String, String)>;
    /// The files for a group of tests: a module or a binary, or one file a test.
    fn group(&self, name: &str, tests: &[Test]) -> Vec<(String, String)>;
    /// What a user does between an edit and the test command, if that command does not build.
    fn build(&self, _project: &Project) {}
    fn source(&self, module: &str) -> String;
    /// The command, with one line of output for each test.
    fn command(&self) -> Vec<String>;
    fn filter(&self, word: &str) -> Vec<String> {
        vec![word.into()]
    }
    /// Makes the command run only the tests with `word` in their names.
    fn narrow(&self, project: &mut Project, word: &str) {
        project.command.extend(self.filter(word));
    }
    fn environment(&self) -> Vec<(&'static str, &'static str)>;
    fn id(&self, group: &str, name: &str) -> String;
    /// Each test's name, and `pass`, `fail` or `skip`, by the runner's own output.
    fn verdicts(&self, stdout: &str) -> BTreeMap<String, &'static str>;
    fn records_as_it_runs(&self) -> bool;
}

fn value(function: &str) -> (&'static str, u32) {
    match function {
        "price" => ("shop", 101),
        "stock" => ("depot", 202),
        "tax" => ("shop", 303),
        "cached" => ("shop", 404),
        "label" => ("depot", 505),
        _ => panic!("there is no function {function}"),
    }
}

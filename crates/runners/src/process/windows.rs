//! Processes on Windows: enough to run a command unchanged. The console gives Ctrl-C to the command
//! and to us alike, so there is no signal to pass on.

use std::ffi::{OsStr, OsString};
use std::io;
pub use std::os::windows::fs::symlink_file as link_program;
use std::path::Path;
use std::process::{self, Command, ExitStatus};

use super::Grouping;

/// Why no runner can be controlled on this system, if none can.
pub const UNSUPPORTED: Option<&str> = Some("firstfail cannot order tests on Windows");

#[derive(Clone, Copy)]
pub struct Pid(u32);

impl Pid {
    pub fn from_child(child: &process::Child) -> Self {
        Self(child.id())
    }
}

pub fn own_pid() -> Pid {
    Pid(process::id())
}

/// Every signal ends a process at once.
pub struct Signal;

impl Signal {
    pub const INT: Self = Self;
    pub const KILL: Self = Self;
    pub const TERM: Self = Self;
}

/// Never, since Ctrl-C ends us.
pub fn was_interrupted() -> bool {
    false
}

pub fn heed_ctrl_c() {}

/// The name to start a program by, for one that a shell would find as `name`: `npm` is `npm.cmd`.
pub fn find_program(name: &OsStr) -> OsString {
    which::which(name).map_or_else(|_| name.to_owned(), OsString::from)
}

pub fn check_runnable(program: &Path) -> io::Result<()> {
    program.metadata().map(drop)
}

/// Runs `command` and ends as it does; returns only if it cannot start.
pub fn replace_process(command: &mut Command) -> io::Error {
    command.status().map_or_else(|error| error, |status| process::exit(status.code().unwrap_or(1)))
}

/// Ends the process with all that it started, which needs no group.
pub(super) fn deliver(_: Signal, Pid(pid): Pid, _: Grouping) {
    Command::new("taskkill").args(["/F", "/T", "/PID", &pid.to_string()]).output().ok();
}

pub(super) fn send(_: Signal, _: Grouping) {}

pub(super) fn lead_group(_: &mut Command) {}

pub(super) fn watch(_: Pid, _: Grouping) {}

pub(super) fn forget(_: Pid) {}

pub(super) fn fatal_signal(_: ExitStatus) -> Option<i32> {
    None
}

pub(super) fn die_of(_: i32) {}

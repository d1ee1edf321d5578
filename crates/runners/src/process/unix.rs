//! Processes on Linux and macOS.

use std::ffi::{OsStr, OsString};
use std::io;
pub use std::os::unix::fs::symlink as link_program;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};

pub use rustix::process::{Pid, Signal, getpid as own_pid};

pub(super) use super::signals::{deliver, forget, send, watch};
pub use super::signals::{heed_ctrl_c, was_interrupted};

/// Why no runner can be controlled on this system, if none can.
pub const UNSUPPORTED: Option<&str> = None;

/// The name to start a program by, for one that a shell would find as `name`.
pub fn find_program(name: &OsStr) -> OsString {
    name.to_owned()
}

/// Fails on a file system that forbids running programs.
pub fn check_runnable(program: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(program, rustix::fs::Access::EXEC_OK)?)
}

/// Becomes `command`; returns only if that fails.
pub fn replace_process(command: &mut Command) -> io::Error {
    command.exec()
}

pub(super) fn lead_group(command: &mut Command) {
    command.process_group(0);
}

pub(super) fn fatal_signal(status: ExitStatus) -> Option<i32> {
    status.signal()
}

pub(super) fn die_of(signal: i32) {
    // Rust's own handler of segmentation faults would swallow a plain `raise`.
    signal_hook::low_level::emulate_default_handler(signal).ok();
}

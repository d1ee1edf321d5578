//! Child processes, signals and local sockets: all that is particular to an operating system.

mod child;
mod signals;
mod socket;

pub use child::{Child, Exit, Grouping, Handle};
pub use signals::was_interrupted;
pub use socket::{Listener, Stream};

pub use std::os::unix::fs::symlink as link_program;

/// Becomes `command`; returns only if that fails.
pub fn replace_process(command: &mut std::process::Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

//! A process of ours that leads its own group, and can end all that it started.

use std::io;
use std::process::Command;

use super::platform::{Signal, deliver, own_pid, send, was_interrupted};
use super::{Child, Grouping};

/// Runs `command` as the head of a family, to which our interrupts are passed on.
pub fn run(command: &mut Command) -> io::Result<()> {
    Child::spawn(command, Grouping::Own)?.wait().map(drop)
}

/// In the head of a family: asks all its members to end. The head counts as interrupted.
pub fn terminate() {
    was_interrupted();
    deliver(Signal::TERM, own_pid(), Grouping::Own);
}

/// In the head of a family: kills all its members, and itself.
pub fn kill() {
    send(Signal::KILL, Grouping::Own);
    deliver(Signal::KILL, own_pid(), Grouping::Own);
}

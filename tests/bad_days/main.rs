//! Kills, crowds, full disks, damaged and newer stores, and closed pipes.

mod commands;
mod kills;
#[path = "../sync/machine.rs"]
mod machine;
mod pipes;
mod stores;

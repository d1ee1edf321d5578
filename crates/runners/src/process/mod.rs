//! Child processes, signals and local sockets: all that is particular to an operating system.

mod child;
pub mod family;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
#[cfg(unix)]
mod signals;
mod socket;

pub use child::{Child, Exit, Grouping, Handle};
pub use platform::{
    UNSUPPORTED, check_runnable, find_program, heed_ctrl_c, link_program, replace_process,
    was_interrupted,
};
pub use socket::{Listener, Stream};

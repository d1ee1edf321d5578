//! CTest.

use crate::{Recognition, TestCommand};

/// C, C++ and their headers.
pub const SOURCE_SUFFIXES: &[&str] =
    &[".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp"];

pub fn recognize(_command: &TestCommand) -> Option<Recognition> {
    None
}

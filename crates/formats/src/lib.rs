//! Readers and writers for the files that firstfail exchanges.

pub mod junit;
pub mod settings;

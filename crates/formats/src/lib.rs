//! Readers and writers for the files that firstfail exchanges.

pub mod coverage;
mod error;
mod folder;
pub mod history_folder;
pub mod junit;
mod names;
pub mod order_file;
pub mod patch_file;
pub mod plan_file;
pub mod settings;
pub mod suite_folder;
pub mod table;
mod text;

pub use error::{FileError, excerpt};
pub use folder::has_extension;

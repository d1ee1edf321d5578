//! The `risk` technique, its explanations and its replay.

mod changes;
mod history;
mod properties;
mod shop;

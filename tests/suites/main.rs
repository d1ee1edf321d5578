//! `order`, `score`, `show`, `minimize` and `export`, run as a user runs them.

mod commands;
mod harness;
mod shared_data;
mod store;
mod worked_examples;

//! `order`, `score`, `show` and `minimize`, run as a user runs them.

mod commands;
mod harness;
mod shared_data;
mod worked_examples;

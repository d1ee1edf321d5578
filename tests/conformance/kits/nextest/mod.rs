//! cargo-nextest.

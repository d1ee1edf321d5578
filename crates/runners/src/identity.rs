//! The ids of tests that reports name.

//! `firstfail trial`, on small projects whose fault matrices are known by construction.

mod matrix;
mod project;
#[path = "../conformance/kits/python.rs"]
mod python;
mod resuming;
mod runners;
#[path = "../conformance/kits/skip.rs"]
mod skip;

use self::skip::skip;

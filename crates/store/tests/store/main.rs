//! The store through its own interface: what it keeps, how it merges, and its format.

mod growth;
mod merging;
mod runs;
mod sample;
mod site;

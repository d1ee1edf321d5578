//! The techniques and metrics, against answers reached in other ways.

mod engine;
mod metrics;
mod minimize;
mod naive;
mod searches;
mod suites;
mod techniques;

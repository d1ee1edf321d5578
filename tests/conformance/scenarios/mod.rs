//! What must hold for every runner.

mod changes;
mod order;
mod selection;
mod trouble;
mod verdicts;

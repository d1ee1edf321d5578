//! The `firstfail` command line.

mod commands;
mod document;
mod output;
mod plots;

use std::process::ExitCode;

use clap::Parser;

/// Our own errors; `run` otherwise exits as the test command does.
const OWN_ERROR: u8 = 2;

/// A large suite is many small values and a few vast lists. This allocator gives those huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    firstfail_runners::act_as_shim();
    let served = commands::act_as_worker().map(|outcome| outcome.map(|()| ExitCode::SUCCESS));
    match served.unwrap_or_else(|| commands::Arguments::parse().execute()) {
        Ok(code) => code,
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::from(OWN_ERROR)
        }
    }
}

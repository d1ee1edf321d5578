//! Control of test runners for firstfail.

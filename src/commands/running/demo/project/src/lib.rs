//! Number puzzles, with tests that check them against published values.

pub mod collatz;
pub mod primes;
pub mod queens;
pub mod roman;

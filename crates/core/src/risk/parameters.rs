//! The model's fitted numbers. `docs/risk.md` says how they were chosen and what each is worth.

// Weights of hypotheses. A function's only changed block has weight 1.

/// A block reached only through a line that is not executable: a comment, or a continuation.
pub(super) const INEXACT_BLOCK: f64 = 0.2;
/// A changed function, whichever way a test goes through it.
pub(super) const FUNCTION: f64 = 0.1;
/// Code that runs when its file is loaded.
pub(super) const LOAD_TIME: f64 = 0.1;
/// A result that few tests compute and others may take from a cache.
pub(super) const CACHED: f64 = 0.03;
/// A file of which only the name is known.
pub(super) const NAMED: f64 = 0.05;
/// The file that defines a test.
pub(super) const OWN_FILE: f64 = 0.1;
/// A failure that nothing points to.
pub(super) const ANYWHERE: f64 = 0.05;
/// A file with n changed functions, or a function with n changed blocks, weighs each by n to
/// minus this: a wide edit is not n times as risky as a narrow one.
pub(super) const SPREAD: f64 = 0.3;
/// At most this many tests entering a function suggests that its result is cached.
pub(super) const FEW_TESTS: usize = 8;

// Which of the tests that reach a fault expose it: the logarithm of a test's affinity is a sum of
// these times its traits.

/// The root of the share of its rare lines that lie in the changed function.
pub(super) const FUNCTION_FOCUS: f64 = 4.0;
/// The same for the changed file.
pub(super) const FILE_FOCUS: f64 = 2.0;
/// The rarity of the words that its id shares with the changed code, where coverage is known.
pub(super) const NAME_WITH_COVERAGE: f64 = 1.5;
/// The same where names are all there is.
pub(super) const NAME_ALONE: f64 = 4.0;
/// The logarithm of its rare lines: a test with lines of its own was probably written for those.
pub(super) const OTHER_PURPOSE: f64 = -0.5;
/// The logarithm of the number of tests with the same coverage.
pub(super) const TWINS: f64 = -0.3;
/// The logarithm of its place, by cost, among the cases of one parametrized test.
pub(super) const LATER_CASE: f64 = -0.7;

/// A test that takes this many times the mean has its affinity doubled. Tests of speed and scale
/// are slow, and would otherwise always come last.
pub(super) const SLOW: f64 = 10.0;

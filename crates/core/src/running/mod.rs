//! From a ranking to what a runner is told to do: which tests, in what order.

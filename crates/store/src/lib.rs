//! What firstfail has learned of a project, and fingerprints of its files.

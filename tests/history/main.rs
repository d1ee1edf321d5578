//! `import`, `replay` and `why`, run as a user runs them.

mod commands;
mod coverage_import;
mod import;
mod project;
mod shared_data;

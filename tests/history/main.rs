//! `import`, `replay` and `why`, run as a user runs them.

mod commands;
mod import;
mod project;
mod shared_data;

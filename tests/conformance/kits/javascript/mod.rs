//! Jest and Vitest.

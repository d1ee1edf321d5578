//! Brings reports of past runs into the store.

//! CTest.

//! CTest.

use crate::{Recognition, TestCommand};

pub fn recognize(_command: &TestCommand) -> Option<Recognition> {
    None
}

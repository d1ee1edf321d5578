//! Small things learned of the project as a whole.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::parts::Part;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Hints {
    /// Set-up that tests share, such as a module's fixture: when it last ran, and its seconds.
    pub setups: BTreeMap<String, (i64, f64)>,
    /// Source files whose instrumentation made a test fail.
    pub left_alone: BTreeSet<String>,
}

impl Part for Hints {
    const NAME: &str = "hints";
}

impl Hints {
    pub fn absorb(&mut self, other: Self) {
        for (name, theirs) in other.setups {
            let mine = self.setups.entry(name).or_insert(theirs);
            if theirs.0 > mine.0 {
                *mine = theirs;
            }
        }
        self.left_alone.extend(other.left_alone);
    }
}

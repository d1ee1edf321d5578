//! What plugins say.

use std::collections::BTreeMap;
use std::path::PathBuf;

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use serde::Deserialize;

use crate::{Footprint, Listing, Outline, Setting};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    Hello(Setting),
    Unsupported(String),
    Listing(Listing),
    /// Some of the tests. A process counts on through its own batches; their plans do not.
    Batch {
        task: String,
        listing: Listing,
    },
    Withdrawn(TestIndex),
    Covered(TestIndex, Footprint),
    Started(TestIndex),
    Failed(TestIndex),
    Overflowed(TestIndex),
    TearingDown(TestIndex),
    Finished {
        test: TestIndex,
        #[serde(with = "StatusName")]
        status: Status,
        seconds: f64,
        footprint: Option<Footprint>,
    },
    /// A started test will get no verdict, though its process lives.
    Abandoned(TestIndex),
    Setup {
        name: String,
        seconds: f64,
    },
    Outline(Outline),
    LoadTime(Footprint),
    Openings(BTreeMap<String, Vec<u32>>),
    /// A file in which the runner remembers this run for its next.
    StateFile(PathBuf),
}

#[derive(Deserialize)]
#[serde(remote = "Status", rename_all = "snake_case")]
enum StatusName {
    Pass,
    Fail,
    Flaky,
    Skip,
}

//! The plan that all shards of a run are given, as JSON.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;

use firstfail_core::running::Shard;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::error::excerpt;
use crate::{FileError, text};

const LARGEST: u64 = 256 << 20;

/// Which shard runs what. A test goes where its id is listed, or else its function, or else its group.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlanFile {
    /// The first is shard 1.
    pub shards: Vec<PlannedShard>,
}

/// One shard's part of a plan.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlannedShard {
    /// The recorded time of its tests and their shared set-up.
    pub seconds: f64,
    /// The time of each of those set-ups. Like `seconds`, it is only there to be read.
    pub setups: BTreeMap<String, f64>,
    /// Its test most at risk, for a shard that knows nothing itself.
    pub first: Option<String>,
    /// Files, modules and `keep-order` patterns.
    pub groups: Vec<String>,
    /// Test functions, with all their cases, whose group is elsewhere.
    pub functions: Vec<String>,
    /// Cases whose function is elsewhere.
    pub tests: Vec<String>,
}

impl PlannedShard {
    /// Its lists of names, broadest first.
    pub fn levels(&self) -> [&Vec<String>; 3] {
        [&self.groups, &self.functions, &self.tests]
    }

    /// The same, to be filled.
    pub fn levels_mut(&mut self) -> [&mut Vec<String>; 3] {
        [&mut self.groups, &mut self.functions, &mut self.tests]
    }
}

impl PlanFile {
    /// Reads the plan of `shard`'s run.
    pub fn read(path: &Path, shard: Shard) -> Result<Self, FileError> {
        let error = |message| FileError::new(path, message);
        let mut json = Vec::new();
        let read = text::open(path)?.take(LARGEST + 1).read_to_end(&mut json);
        if read.map_err(|cause| error(cause.to_string()))? as u64 > LARGEST {
            return Err(error("the plan is longer than the limit of 256 MiB".into()));
        }
        let plan: Self = serde_json::from_slice(&json).map_err(|cause| {
            let message =
                format!("not a plan from `firstfail plan`: {}", excerpt(&cause.to_string()));
            FileError::at(path, cause.line() as u64, message)
        })?;
        if plan.shards.len() != shard.count() {
            let count = plan.shards.len();
            return Err(error(format!("the plan is for --shard I/{count}, and this is {shard}")));
        }
        let mut seen = FxHashSet::default();
        for (level, names) in plan.shards.iter().flat_map(|shard| (0..).zip(shard.levels())) {
            if let Some(name) = names.iter().find(|&name| !seen.insert((level, name))) {
                return Err(error(format!("`{}` is listed twice", excerpt(name))));
            }
        }
        Ok(plan)
    }

    /// Writes it with one name a line, so that a committed plan has readable diffs.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }
}

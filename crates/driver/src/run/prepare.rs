//! Reading the store and fingerprinting the project, before any of its code is loaded.

use std::env::consts::{ARCH, OS};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use firstfail_runners::{RecordRequest, Setting};
use firstfail_store::fingerprint::digest;
use firstfail_store::{Memory, Store, StoreError, Tree};

use super::stage::Stage;
use crate::git::{self, Comparison};
use crate::knowledge::Knowledge;

/// All that a run starts from.
#[derive(Default)]
pub struct Prepared {
    pub knowledge: Arc<Knowledge>,
    /// `None` after trouble with the store: the tests then run natively, and nothing is learned.
    pub ledger: Option<Ledger>,
    base: Option<Comparison>,
}

/// Where to record a run, and the files that it ran on.
pub struct Ledger {
    pub store: Store,
    pub tree: Tree,
}

/// The runner has yet to tell its configuration, so this bets on the one that it had last time.
pub fn prepare(stage: &Stage) -> Prepared {
    let compare = |base: &String| {
        let warn = |error| {
            stage.warn(format!(
                "cannot compare with `{base}`: {error:#}; going by the tests' last passes alone"
            ))
        };
        git::since(stage.project.root(), base).map_err(warn).ok()
    };
    let base = stage.options.base.as_ref().and_then(compare);
    load(stage, base, || {
        let mut store = Store::open(&stage.project.store_folder)?;
        store.check_writable()?;
        let recall = |store: &Store| store.recall(Some(stage.runner.name()), None);
        let (tree, memory) = store.scan_beside(stage.project.root(), recall)?;
        Ok((memory, Ledger { store, tree }))
    })
}

/// The name that a configuration is stored under. Its description may hold paths. A store
/// travels between machines, and a pass on one kind says nothing of another.
pub fn configuration_name(setting: &Setting) -> String {
    format!("{:016x}", digest(format!("{OS} {ARCH} {}", setting.description).as_bytes()))
}

impl Prepared {
    /// Reads the store again if the bet was wrong.
    pub fn settle(self, stage: &Stage, setting: &Setting) -> Self {
        let name = configuration_name(setting);
        let is_right = self
            .knowledge
            .memory
            .configuration
            .as_ref()
            .is_none_or(|configuration| configuration.name == name);
        match self.ledger {
            Some(ledger) if !is_right => load(stage, self.base, || {
                Ok((ledger.store.recall(Some(stage.runner.name()), Some(&name))?, ledger))
            }),
            _ => self,
        }
    }

    /// How the runner should get ready to record, if any test may need that.
    pub fn record_request(&self, stage: &Stage) -> Option<RecordRequest> {
        let (knowledge, tree) = (&self.knowledge, &self.ledger.as_ref()?.tree);
        let is_wanted = stage.options.records_all
            || (stage.runner.capabilities().records_as_it_runs
                && knowledge.may_need_recording()
                && !knowledge.is_unrecordable());
        is_wanted.then(|| RecordRequest {
            starts_late: !stage.options.records_all && knowledge.knows_load_time(),
            leave_alone: knowledge.memory.left_alone.clone(),
            outlined: knowledge.outlines(tree).map(|(path, _)| path.to_owned()).collect(),
        })
    }
}

fn load(
    stage: &Stage,
    base: Option<Comparison>,
    read: impl FnOnce() -> Result<(Memory, Ledger), StoreError>,
) -> Prepared {
    let attempt = || {
        let (memory, ledger) = read()?;
        Ok((Knowledge::new(stage.project, memory, &ledger.tree, base.as_ref()), ledger))
    };
    let cause = match catch_unwind(AssertUnwindSafe(attempt)) {
        Ok(Ok((knowledge, ledger))) => {
            return Prepared { knowledge: Arc::new(knowledge), ledger: Some(ledger), base };
        }
        Ok(Err(error)) => stage.project.describe(&error),
        Err(_) => "firstfail failed to work out the change".to_owned(),
    };
    stage.warn(format!("{cause}; the tests run in their own order"));
    Prepared::default()
}

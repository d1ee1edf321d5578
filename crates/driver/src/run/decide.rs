//! Which of the listed tests run, in what order, and which are recorded.

use std::panic::resume_unwind;
use std::thread;
use std::time::Duration;

use firstfail_core::running::{Budget, Claims, Workload};
use firstfail_core::{LineKind, RankError, Ranked, Technique, TestIndex};
use firstfail_runners::{ListedTest, Listing};
use rustc_hash::FxHashMap;

use super::aside::positions;
use super::stage::Stage;
use super::{Opening, Options, workload};
use crate::knowledge::{Knowledge, Standings, View};
use crate::patterns::Patterns;
use crate::profile;

pub struct Ranks {
    /// Best first if there is a budget, which alone needs that; else in native order.
    pub all: Vec<TestIndex>,
    /// Those that there is a reason to move, best first.
    pub at_risk: Vec<TestIndex>,
}

impl Ranks {
    fn native(view: &View) -> Self {
        Self { all: (0..view.known.len() as TestIndex).collect(), at_risk: Vec::new() }
    }
}

/// What is known of `tests`, with their criticalities; the strings are warnings.
pub fn view(stage: &Stage, knowledge: &Knowledge, tests: &[ListedTest]) -> (View, Vec<String>) {
    let mut view = knowledge.view(tests);
    let applied = profile::apply(stage.project.root(), stage.project.settings(), &mut view.suite);
    let mut warnings = applied.unwrap_or_else(|error| vec![format!("{error:#}")]);
    // Patterns match nothing before the first run, and little under a filter.
    if !warnings.is_empty()
        && (knowledge.runners_tests().count() > tests.len()
            || view.known.iter().all(Option::is_none))
    {
        warnings.clear();
    }
    (view, warnings)
}

pub fn rank(options: &Options, view: &View) -> Result<Ranks, RankError> {
    let mut ranks = Ranks::native(view);
    if options.technique == Technique::Native {
        return Ok(ranks);
    }
    let ranking = options.technique.rank(&view.suite, Some(view.change()), options.seed)?;
    if options.budget.is_some() {
        let ranking: Vec<Ranked> = ranking.collect();
        ranks.all = ranking.iter().map(|ranked| ranked.test).collect();
        ranks.at_risk = ranking.iter().filter(|it| it.moves).map(|it| it.test).collect();
    } else {
        ranks.at_risk = ranking.moving();
    }
    Ok(ranks)
}

pub fn opening(knowledge: &Knowledge, view: &View, first: Option<&str>) -> Opening {
    let edits = || view.change().edits.iter().filter(|edit| edit.alters_file());
    let mut changed_files: Vec<String> = edits().map(|edit| edit.file.clone()).collect();
    changed_files.dedup();
    Opening {
        is_learning: view.known.iter().all(Option::is_none),
        changed_files,
        changed_lines: edits()
            .flat_map(|edit| &edit.lines)
            .filter(|line| line.kind != LineKind::Dependent)
            .count(),
        against: knowledge.against.clone().filter(|_| view.uses_git()),
        first: first.map(str::to_owned),
        unbounded: None,
    }
}

/// The choice of tests for the main pass.
pub struct Decision {
    pub view: View,
    pub standings: Standings,
    pub workload: Workload,
    /// The tests to bring forward, most urgent first.
    pub first: Vec<TestIndex>,
    /// The tests of this shard. Nothing that the store knows can select another.
    pub members: Vec<bool>,
    pub selected: Vec<bool>,
    /// Tests that no budget stops short of.
    pub always: Vec<TestIndex>,
    pub time_limit: Option<Duration>,
}

impl Decision {
    /// Without a store, nothing is moved, and only other shards' tests are left out.
    pub fn new(stage: &Stage, knowledge: &Knowledge, listing: &Listing, has_store: bool) -> Self {
        let (options, settings, tests) = (stage.options, stage.project.settings(), &listing.tests);
        let (view, warnings) = view(stage, knowledge, tests);
        warnings.into_iter().filter(|_| has_store).for_each(|warning| stage.warn(warning));
        let (always, keep_order) =
            (Patterns::new(&settings.always), Patterns::new(&settings.keep_order));
        let (ranks, (standings, workload)) = thread::scope(|scope| {
            let rest = scope.spawn(|| {
                let standings = knowledge.standings(&view, options.only_affected);
                (standings, workload::workload(knowledge, &view, tests, &keep_order))
            });
            let ranks = has_store.then(|| rank(options, &view));
            (ranks, rest.join().unwrap_or_else(|panic| resume_unwind(panic)))
        });
        let warn = |error| stage.warn(format!("{error}; the tests run in their own order"));
        let ranks =
            ranks.and_then(|it| it.map_err(warn).ok()).unwrap_or_else(|| Ranks::native(&view));
        if has_store
            && listing.has_whole_containers
            && !listing.is_batch
            && listing.filtered_out.is_empty()
            && knowledge.memory.tests.len() <= tests.len()
        {
            for (key, patterns) in [("always", &always), ("keep-order", &keep_order)] {
                let unmatched = patterns.unmatched(tests.iter().map(|test| test.id.as_str()));
                unmatched.for_each(|pattern| {
                    stage.warn(format!("firstfail.toml: `{pattern}` under `{key}` matches no test"))
                });
            }
        }
        let mut decision = Self {
            standings,
            workload,
            first: ranks.at_risk,
            members: stage.members(tests),
            selected: vec![true; tests.len()],
            always: (0..)
                .zip(tests)
                .filter(|(_, test)| always.matches(&test.id))
                .map(|(index, _)| index)
                .collect(),
            time_limit: None,
            view,
        };
        if let Some(sharding) = &options.sharding {
            let is_learning = has_store && decision.view.known.iter().all(Option::is_none);
            let first =
                sharding.first().filter(|_| is_learning && options.technique == Technique::Risk);
            decision.confine(positions(listing, first.as_slice()));
        }
        if has_store && options.only_affected {
            let affected = ranks
                .all
                .iter()
                .copied()
                .filter(|&test| decision.members[test as usize])
                .filter(|&test| decision.standings.tests[test as usize].is_affected);
            decision.select(affected.chain(decision.always.clone()).collect());
        }
        if let Some(budget) = options.budget.filter(|_| has_store) {
            decision.apply_budget(budget, knowledge, &ranks.all, listing.workers.count);
        }
        decision
    }

    /// Keeps to this shard's tests, with `first` in front.
    fn confine(&mut self, first: Vec<TestIndex>) {
        self.workload.confine(&self.members);
        self.selected.clone_from(&self.members);
        self.first.splice(..0, first);
        self.first.retain(|&test| self.members[test as usize]);
        self.always.retain(|&test| self.members[test as usize]);
    }

    /// Marks `tests` and all that they need, as far as those are this shard's.
    fn with_needs(&self, tests: impl IntoIterator<Item = TestIndex>) -> Vec<bool> {
        let needed = self.workload.select(tests).into_iter().zip(&self.members);
        needed.map(|(is_needed, &is_member)| is_needed && is_member).collect()
    }

    fn select(&mut self, tests: Vec<TestIndex>) {
        self.selected = self.with_needs(tests);
        self.first.retain(|&test| self.selected[test as usize]);
    }

    /// Puts `tests` before all others, and makes sure that the last of them runs.
    pub fn lead_with(&mut self, tests: Vec<TestIndex>) {
        let needed = self.with_needs(tests.last().copied());
        self.selected.iter_mut().zip(needed).for_each(|(selected, needed)| *selected |= needed);
        self.first.splice(..0, tests);
    }

    /// The clock can cut the run short, so all chosen tests go in order of urgency.
    fn apply_budget(
        &mut self,
        budget: Budget,
        knowledge: &Knowledge,
        ranked: &[TestIndex],
        workers: usize,
    ) {
        let work = match budget {
            Budget::Share(share) => share * self.workload.total(),
            Budget::Seconds(seconds) => {
                self.time_limit = Duration::try_from_secs_f64(seconds).ok();
                seconds * workers as f64
            }
        };
        let candidates: Vec<TestIndex> =
            ranked.iter().copied().filter(|&test| self.selected[test as usize]).collect();
        let idle = |&known| knowledge.idle_runs(known);
        let idle_runs: Vec<usize> = self.view.known.iter().map(idle).collect();
        let claims = Claims {
            always: &self.always,
            at_risk: &self.first,
            candidates: &candidates,
            idle_runs: &idle_runs,
        };
        self.first = self.workload.fit(work, claims);
        self.select(self.first.clone());
    }

    /// The order in which the runner is to start the selected tests.
    pub fn order(&self, stage: &Stage, listing: &Listing) -> Vec<TestIndex> {
        if !stage.runner.capabilities().reorders_tests {
            return self.by_container(listing);
        }
        let workers = listing.workers;
        let is_native = stage.options.technique == Technique::Native;
        let stragglers = if is_native {
            Vec::new()
        } else {
            self.workload.stragglers(&self.selected, workers.count)
        };
        // A straggler that waited behind thousands of moved tests would be as late as ever.
        let (head, tail) = self.first.split_at(self.first.len().min(workers.count));
        let first = [head, &stragglers, tail].concat();
        if listing.nests {
            return self.workload.schedule_nested(&first, &self.selected);
        }
        let mut order = self.workload.schedule(&first, &self.selected);
        self.workload.spread(&mut order, first.len(), workers.count, workers.first_share);
        order
    }

    /// Whole containers, each where its most urgent test would be.
    fn by_container(&self, listing: &Listing) -> Vec<TestIndex> {
        let mut order = self.workload.schedule(&self.first, &self.selected);
        let container = |test: TestIndex| listing.tests[test as usize].container.as_str();
        let mut places: FxHashMap<&str, usize> = FxHashMap::default();
        for (place, &test) in order.iter().enumerate() {
            places.entry(container(test)).or_insert(place);
        }
        order.sort_by_key(|&test| (places[container(test)], test));
        order
    }
}

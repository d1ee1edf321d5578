//! What a run teaches the store. Only tests that ran teach anything.

use std::cell::LazyCell;
use std::time::UNIX_EPOCH;

use firstfail_core::IdList;
use firstfail_core::history::Status;
use firstfail_runners::was_interrupted;
use firstfail_store::{
    self as store, Lesson, Restraint, RunRecord, StoreError, TestLesson, TestOutcome, Tree,
};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_128;

use super::exposure::Cause;
use super::prepare::{Ledger, configuration_name};
use super::record::{Planned, Record};
use super::stage::Stage;
use super::verdict::Verdict;
use super::workload::restraint;
use super::{account, footprints};
use crate::git;
use crate::knowledge::{Knowledge, View};

pub fn save(stage: &Stage, record: Record, verdict: &Verdict) {
    let saw_loading = record.saw_loading();
    let Record { prepared, setting, planned, .. } = record;
    let (Some(Ledger { mut store, mut tree }), knowledge) = (prepared.ledger, &*prepared.knowledge)
    else {
        return;
    };
    let planned = planned.filter(|planned| !planned.seen.finished.is_empty());
    if planned.is_none() && !verdict.is_unrecordable {
        return;
    }
    // The jobs of a matrix are runs of their own: a test may fail in one alone.
    let configuration = configuration_name(&setting);
    let build = |build: &String| {
        let key = [build, stage.runner.name(), &configuration].join("\0");
        format!("{:032x}", xxh3_128(key.as_bytes()))
    };
    let mut lesson = Lesson {
        build: stage.options.build.as_ref().map(build),
        runner: stage.runner.name().to_owned(),
        configuration,
        run: RunRecord {
            id: uuid::Uuid::new_v4().simple().to_string(),
            started: stage
                .start_time
                .duration_since(UNIX_EPOCH)
                .map_or(0, |time| time.as_micros() as i64),
            outcomes: IdList::default(),
            changed_files: knowledge.changed_since_last_run(),
        },
        unrecordable: verdict.is_unrecordable
            || (knowledge.is_unrecordable() && !stage.options.records_all),
        unscoutable: verdict.is_unscoutable(),
        ..Lesson::default()
    };
    if let Some(mut planned) = planned {
        add_listing(&mut lesson, knowledge, &planned);
        add_results(&mut lesson, &planned, verdict);
        account::add(&mut lesson, (stage, knowledge, &tree), &planned, verdict);
        add_restraints(&mut lesson, knowledge, &mut planned, verdict, setting.alters_code);
        let paths: Vec<&str> = tree.digests().map(|(path, _)| path).collect();
        if let Some(path) = stage.runner.unbuilt(&paths) {
            stage.warn(format!("{path} is newer than the build, so its change is still untested"));
            lesson.tests.iter_mut().for_each(|test| test.status = None);
        } else {
            footprints::add(&mut lesson, knowledge, planned, &mut tree, saw_loading);
        }
    }
    let saved = absorb_by_products(stage, &lesson, knowledge, &mut tree)
        .and_then(|()| store.learn(&lesson, &tree, stage.project.kept_runs()));
    drop(store);
    if let Err(error) = saved {
        stage.warn(format!("{}; this run was not recorded", stage.project.describe(&error)));
    }
}

fn add_listing(lesson: &mut Lesson, knowledge: &Knowledge, planned: &Planned) {
    let listing = &planned.listing;
    let test = |test: &firstfail_runners::ListedTest| TestLesson {
        name: test.id.clone(),
        file: test.file.clone(),
        container: test.container.clone(),
        ..TestLesson::default()
    };
    lesson.tests = listing.tests.iter().map(test).collect();
    let View { known, models, .. } = &planned.decision.view;
    for ((test, known), model) in lesson.tests.iter_mut().zip(known).zip(models) {
        test.model = model
            .filter(|_| known.is_none())
            .map(|model| knowledge.memory.tests[model].name.clone());
    }
    lesson.retired = knowledge.gone_tests().map(str::to_owned).collect();
    if listing.has_whole_containers {
        let containers: FxHashSet<&str> =
            listing.tests.iter().map(|test| test.container.as_str()).collect();
        let existing: FxHashSet<&String> =
            listing.tests.iter().map(|test| &test.id).chain(&listing.filtered_out).collect();
        let is_removed = |test: &&store::KnownTest| {
            let is_listed = test.container().is_some_and(|name| containers.contains(name));
            let is_ours = test.runner() == Some(&lesson.runner);
            (is_listed || (listing.is_complete && is_ours)) && !existing.contains(&test.name)
        };
        let removed = knowledge.memory.tests.iter().filter(is_removed);
        lesson.retired.extend(removed.map(|test| test.name.clone()));
    }
    // A run of a few files says little of the next full one.
    let known =
        knowledge.memory.configuration.as_ref().map(|configuration| configuration.loading_seconds);
    let is_partial =
        listing.tests.len() + listing.filtered_out.len() < knowledge.runners_tests().count() / 2;
    lesson.loading_seconds = known.filter(|_| is_partial).unwrap_or(listing.loading_seconds);
    lesson.setups = planned.seen.setups.clone().into_iter().collect();
}

fn add_results(lesson: &mut Lesson, planned: &Planned, verdict: &Verdict) {
    let view = &planned.decision.view;
    // Any test may be behind a crash at exit, say, so none has settled the change.
    let is_unexplained = verdict.code != 0
        && planned.failed().is_empty()
        && !was_interrupted()
        && !planned.listing.has_errors;
    for &test in &planned.seen.finished {
        let result = planned.seen.results[test as usize].expect("it finished");
        let is_forgiven = verdict.forgiven.contains_key(&test);
        let status = match result.status {
            _ if verdict.flaky.contains(&test) => Status::Flaky,
            _ if is_forgiven => Status::Pass,
            status => status,
        };
        let is_part = planned.listing.runs_parts;
        if is_part && status != Status::Fail {
            continue;
        }
        let is_time_doubtful = (result.is_estimate || is_part || result.status != status)
            && view.known[test as usize].is_some();
        let seconds = match status {
            Status::Skip => 0.0,
            _ if is_time_doubtful => view.suite.tests[test as usize].cost,
            _ => result.seconds,
        };
        lesson.run.outcomes.push(planned.id(test), TestOutcome { status, seconds });
        let entry = &mut lesson.tests[test as usize];
        (entry.status, entry.is_suspect) = (Some(status), is_unexplained);
        entry.fidelity = planned.decision.standings.tests[test as usize].fidelity;
    }
}

/// Each offence tightens the rule by one step, as the loosest rule that works costs least.
fn add_restraints(
    lesson: &mut Lesson,
    knowledge: &Knowledge,
    planned: &mut Planned,
    verdict: &Verdict,
    alters_code: bool,
) {
    for (&test, &cause) in &verdict.forgiven {
        let view = &planned.decision.view;
        let was_free = restraint(knowledge, view, test) == Restraint::Free;
        let entry = &mut lesson.tests[test as usize];
        // It stopped part of the way.
        let footprint = planned.seen.footprints[test as usize].take_if(|_| {
            planned.seen.results[test as usize].is_some_and(|result| result.status == Status::Fail)
        });
        match cause {
            Cause::MovedAhead if was_free => entry.restraint = Restraint::Unmoved,
            Cause::MovedAhead | Cause::Overtaken => entry.restraint = Restraint::Barrier,
            Cause::Scout => {}
            Cause::Instrumentation if !alters_code => entry.unrecordable = true,
            Cause::Instrumentation => {
                let files = footprint
                    .into_iter()
                    .flat_map(|footprint| footprint.lines.into_keys())
                    .chain(entry.file.clone());
                let new: Vec<String> =
                    files.filter(|file| !knowledge.memory.left_alone.contains(file)).collect();
                entry.unrecordable = new.is_empty();
                lesson.unrecordable |= new.is_empty()
                    && view.known[test as usize]
                        .is_some_and(|known| knowledge.memory.tests[known].unrecordable);
                lesson.leave_alone.extend(new);
            }
        }
    }
}

/// What the user may be editing during a run is never a by-product.
fn absorb_by_products(
    stage: &Stage,
    lesson: &Lesson,
    knowledge: &Knowledge,
    tree: &mut Tree,
) -> Result<(), StoreError> {
    let footprints =
        lesson.tests.iter().filter_map(|test| test.footprint.as_ref()).chain(&lesson.load_time);
    let known = knowledge.memory.versions.iter().filter(|it| it.is_used).map(|it| &it.path);
    let used: FxHashSet<&str> = footprints
        .flat_map(|footprint| footprint.keys())
        .chain(known)
        .map(String::as_str)
        .collect();
    let tracked = LazyCell::new(|| git::tracked(stage.project.root()));
    tree.absorb_by_products(|path| {
        used.contains(path) || is_source(stage, path) || tracked.contains(path)
    })
}

fn is_source(stage: &Stage, path: &str) -> bool {
    stage.runner.capabilities().source_suffixes.iter().any(|suffix| path.ends_with(suffix))
}

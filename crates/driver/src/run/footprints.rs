//! A run's coverage, in the form that the store keeps.

use firstfail_core::history::Status;
use firstfail_core::{TestIndex, make_set};
use firstfail_runners::Footprint;
use firstfail_store::{self as store, Fidelity, Lesson, Outline, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

use super::record::{Observations, Planned};
use crate::knowledge::Knowledge;

/// What is known of load time is replaced only by a run that saw all of it.
pub fn add(
    lesson: &mut Lesson,
    knowledge: &Knowledge,
    planned: Planned,
    tree: &mut Tree,
    saw_loading: bool,
) {
    let Planned { seen, plan, .. } = planned;
    let Observations { footprints, mut load_time, mut openings, outlines, .. } = seen;
    if footprints.iter().all(Option::is_none) {
        return;
    }
    let is_covered = |&test: &TestIndex| footprints[test as usize].is_some();
    let is_everything = plan.order.len() + lesson.retired.len()
        >= knowledge.runners_tests().count()
        && plan.order.iter().all(|test| {
            is_covered(test) || lesson.tests[*test as usize].status == Some(Status::Skip)
        });
    if !(is_everything && saw_loading) {
        load_time.push(knowledge.load_time());
        openings.push(knowledge.openings());
    }
    lesson.openings = stored(openings).0;
    lesson.load_time = Some(stored(load_time).0);
    for (test, footprint) in lesson
        .tests
        .iter_mut()
        .zip(footprints)
        .filter(|(test, _)| test.status != Some(Status::Skip))
    {
        if let Some((footprint, is_opaque)) = footprint.map(|footprint| stored([footprint])) {
            test.footprint = Some(footprint);
            test.fidelity = if is_opaque { Fidelity::Opaque } else { Fidelity::Complete };
        }
    }
    let footprints =
        lesson.tests.iter().filter_map(|test| test.footprint.as_ref()).chain(&lesson.load_time);
    let used: FxHashSet<&str> = footprints
        .chain([&lesson.openings])
        .flat_map(|footprint| footprint.keys())
        .map(String::as_str)
        .collect();
    used.iter().for_each(|path| tree.include(path));
    let known = knowledge.outlines(tree).filter(|(path, _)| used.contains(path));
    lesson.outlines = merge_outlines(
        known.chain(outlines.iter().map(|outline| (outline.path.as_str(), &outline.functions))),
    );
}

/// The union of some footprints, and whether it is opaque. A file that was both run and read can
/// matter in any of its lines.
fn stored(footprints: impl IntoIterator<Item = Footprint>) -> (store::Footprint, bool) {
    let (mut all, mut reads, mut is_opaque) = (store::Footprint::new(), Vec::new(), false);
    for footprint in footprints {
        footprint
            .lines
            .into_iter()
            .for_each(|(path, lines)| all.entry(path).or_default().extend(lines));
        reads.extend(footprint.reads);
        is_opaque |= footprint.opaque;
    }
    all.retain(|_, lines| !lines.is_empty());
    all.values_mut().for_each(make_set);
    all.extend(reads.into_iter().map(|path| (path, Vec::new())));
    (all, is_opaque)
}

pub fn merge_outlines<'a>(
    outlines: impl Iterator<Item = (&'a str, &'a Outline)>,
) -> FxHashMap<String, Outline> {
    let mut files: FxHashMap<&str, Vec<&Outline>> = FxHashMap::default();
    outlines.for_each(|(path, outline)| files.entry(path).or_default().push(outline));
    files.into_iter().map(|(path, all)| (path.to_owned(), store::merge_outlines(all))).collect()
}

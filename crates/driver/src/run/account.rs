//! The order of a run and its reasons, kept for `report`.

use firstfail_core::{Technique, TestIndex, risk, wording};
use firstfail_store::{Account, Lesson, Tree};

use super::record::Planned;
use super::stage::Stage;
use super::verdict::Verdict;
use crate::knowledge::Knowledge;

/// Explaining takes time at the end of every run, and room in the store.
const MOST_EXPLAINED: usize = 250;

pub fn add(
    lesson: &mut Lesson,
    (stage, knowledge, tree): (&Stage, &Knowledge, &Tree),
    planned: &Planned,
    verdict: &Verdict,
) {
    let count = planned.listing.tests.len();
    let mut is_placed = vec![false; count];
    let tests = planned.seen.finished.iter().chain(&planned.plan.order).copied();
    lesson.order = (tests.chain(0..count as TestIndex))
        .filter(|&test| !std::mem::replace(&mut is_placed[test as usize], true))
        .collect();
    let mut is_moved = vec![false; count];
    planned.decision.first.iter().for_each(|&test| is_moved[test as usize] = true);
    let moved: Vec<bool> = lesson.order.iter().map(|&test| is_moved[test as usize]).collect();
    let mut failed = planned.failed();
    failed.extend(planned.scouts_failures().iter().filter(|&&it| planned.status(it).is_none()));
    failed.retain(|test| verdict.code != 0 && !verdict.forgiven.contains_key(test));
    let announced = failed.iter().filter_map(|&test| stage.failed_at(planned.id(test)));
    let is_risk = stage.options.technique == Technique::Risk;
    lesson.account = Account {
        technique: stage.options.technique.name().to_owned(),
        exit_code: verdict.code,
        seconds: stage.start.elapsed().as_secs_f64(),
        first_failure: announced.reduce(f64::min),
        reasons: if is_risk { reasons(planned, &lesson.order, &moved) } else { Vec::new() },
        moved,
        changes: knowledge.changed_files(&planned.decision.view, tree),
    };
}

fn reasons(planned: &Planned, order: &[TestIndex], moved: &[bool]) -> Vec<(u32, Vec<String>)> {
    let places = (0..).zip(order.iter().copied()).filter(|&(place, _)| moved[place as usize]);
    let (places, tests): (Vec<u32>, Vec<TestIndex>) = places.take(MOST_EXPLAINED).unzip();
    if tests.is_empty() {
        return Vec::new();
    }
    let view = &planned.decision.view;
    let experience = view.suite.experience();
    let explanations = risk::explain(&view.suite, Some(view.change()), &experience, &tests);
    places
        .into_iter()
        .zip(explanations.iter().map(|it| wording::brief(it, experience.runs)))
        .collect()
}

//! The default technique: the chance of failing, per second.

use crate::engine::{Feedback, Greedy, Stake};
use crate::history::Status;
use crate::{Change, Ranked, Ranking, Rows, Suite};

/// Orders `suite` by the evidence of changed lines, last failures and new tests.
pub fn rank<'a>(
    suite: &'a Suite,
    change: Option<&'a Change>,
    criticalities: &[f64],
) -> Ranking<'a> {
    let mut weights = Vec::new();
    let mut rows: Vec<Vec<(u32, f32)>> = vec![Vec::new(); suite.tests.len()];
    let mut suspect = |weight: f64, tests: &[usize]| {
        let chance = 0.7 / (tests.len() as f32).sqrt();
        tests.iter().for_each(|&test| rows[test].push((weights.len() as u32, chance)));
        weights.push(weight);
    };
    if let (Some(change), Some(source), Some(coverage)) = (change, &suite.source, &suite.coverage) {
        for edit in &change.edits {
            for (unit, place) in source.units.iter().enumerate() {
                let file = &source.files[source.functions[place.function as usize].file as usize];
                if *file == edit.file && edit.lines.iter().any(|changed| changed.line == place.line)
                {
                    let covers = |&test: &usize| {
                        coverage.row(test).binary_search(&(unit as u32)).is_ok()
                            && edit.is_pending_for(test as u32)
                    };
                    suspect(1.0, &(0..coverage.len()).filter(covers).collect::<Vec<_>>());
                }
            }
        }
    }
    let mut last = vec![None; suite.tests.len()];
    for outcome in suite.history.iter().flat_map(|run| &run.outcomes) {
        last[outcome.test as usize] = Some(outcome.status);
    }
    for (test, status) in last.into_iter().enumerate() {
        match status {
            Some(Status::Fail) => suspect(1000.0, &[test]),
            None if !suite.history.is_empty() => suspect(0.3, &[test]),
            _ => {}
        }
    }
    let moves: Vec<bool> = rows.iter().map(|row| !row.is_empty()).collect();
    let stakes = suite
        .tests
        .iter()
        .zip(criticalities)
        .map(|(test, &criticality)| Stake { criticality, cost: test.cost });
    let greedy =
        Greedy::new(Rows::from_iter(rows), weights, stakes.collect(), Feedback::Additional);
    Box::new(greedy.map(move |test| Ranked { test, moves: moves[test as usize] }))
}

/// Orders `suite` by each test's decayed failure rate per second.
pub fn rank_by_recent_failure(suite: &Suite) -> Ranking<'_> {
    let mut rates = vec![0.0; suite.tests.len()];
    for outcome in suite.history.iter().flat_map(|run| &run.outcomes) {
        let rate = &mut rates[outcome.test as usize];
        *rate = (*rate + f64::from(outcome.status == Status::Fail)) / 2.0;
    }
    let own: Rows = (0..rates.len() as u32).map(|test| [test]).collect();
    let stakes =
        suite.tests.iter().map(|test| Stake { criticality: 1.0, cost: test.cost }).collect();
    Box::new(
        Greedy::new(own, rates, stakes, Feedback::Total).map(|test| Ranked { test, moves: true }),
    )
}

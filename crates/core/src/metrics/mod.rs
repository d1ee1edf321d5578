//! How soon an order reveals faults (Goel 2002, section 2.2) and covers code (Kapfhammer 2007).
//!
//! ```
//! use firstfail_core::metrics::{Absent, Timeline};
//! use firstfail_core::{Fault, Suite, Test};
//!
//! let suite = Suite {
//!     tests: vec![Test::new("slow", 3.0), Test::new("quick", 1.0)],
//!     faults: vec![Fault { id: "f1".into(), tests: vec![1], ..Fault::default() }],
//!     ..Suite::default()
//! };
//! let faults = suite.revealed_faults(None, None)?;
//! let scores = Timeline::complete(&suite, &[1, 0])?.fault_scores(&faults);
//! assert_eq!((scores.apfdc, scores.apfd, scores.ttf), (Ok(0.875), Ok(0.75), Ok(1.0)));
//!
//! let scores = Timeline::partial(&suite, &[0])?.fault_scores(&faults);
//! assert_eq!(scores.ttf, Err(Absent::NoneRevealed));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod curves;
mod timeline;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

pub use curves::Curve;
use rayon::prelude::*;
use timeline::Clock;
pub use timeline::{OrderError, Timeline};

use crate::rows::ROWS_AT_ONCE;
use crate::{Missing, Rows, WeighedFault};

/// A value, or why there is none: a metric with nothing to measure is never 0 or NaN.
pub type Metric = Result<f64, Absent>;

/// Why a metric has no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Absent {
    /// The suite lacks the data.
    #[error("needs {0}")]
    Needs(Missing),
    /// The coverage is known, and empty.
    #[error("no test covers anything")]
    NothingCovered,
    /// There is no time to measure along.
    #[error("the tests' total cost is zero")]
    NoTestCost,
    /// There is no severity to measure.
    #[error("the faults' total cost is zero")]
    NoFaultCost,
    /// A partial order omits every revealing test.
    #[error("the order reveals no fault")]
    NoneRevealed,
    /// A partial order omits all tests that reveal some fault.
    #[error("the order does not reveal every fault")]
    SomeUnrevealed,
}

/// How soon an order reveals faults.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FaultScores {
    /// `apfdc` with all test costs equal and all fault costs equal.
    pub apfd: Metric,
    /// The area under "fault cost revealed" over "test cost spent", as a fraction (equation 2.1).
    pub apfdc: Metric,
    /// The cost spent until the first failing test has finished.
    pub ttf: Metric,
    /// The cost spent until every fault is revealed.
    pub ttaf: Metric,
}

/// How soon an order covers code.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CoverageScores {
    /// `apfd` with covered units in place of faults.
    pub apbc: Metric,
    /// The area under "units covered" over time, as a fraction. A unit counts once a test that
    /// covers it has finished.
    pub ce: Metric,
    /// `ce` with every cost 1.
    pub ceu: Metric,
}

impl CoverageScores {
    /// All absent, for one reason.
    pub fn absent(reason: Absent) -> Self {
        Self { apbc: Err(reason), ce: Err(reason), ceu: Err(reason) }
    }
}

impl Timeline<'_> {
    /// Scores the order against `faults`, from [`Suite::revealed_faults`](crate::Suite::revealed_faults)
    /// or any part of them.
    pub fn fault_scores(&self, faults: &[WeighedFault]) -> FaultScores {
        if faults.is_empty() {
            let absent = Err(Absent::Needs(Missing::Faults));
            return FaultScores { apfd: absent, apfdc: absent, ttf: absent, ttaf: absent };
        }
        let finds = self.fault_finds(faults);
        let alike: Vec<Find> = finds.iter().map(|&find| Find { weight: 1.0, ..find }).collect();
        let places = || finds.iter().map(|find| find.place);
        let last = places().try_fold(0, |last, place| Some(place?.max(last)));
        let time = |place| has_length(&self.by_cost).map(|clock| clock.end(place));
        FaultScores {
            apfd: area(&alike, &self.by_count, Clock::middle),
            apfdc: area(&finds, &self.by_cost, Clock::middle),
            ttf: places().flatten().min().ok_or(Absent::NoneRevealed).and_then(time),
            ttaf: last.ok_or(Absent::SomeUnrevealed).and_then(time),
        }
    }

    /// Scores the order against `coverage`, from [`Suite::coverage_at`](crate::Suite::coverage_at).
    pub fn coverage_scores(&self, coverage: &Rows) -> CoverageScores {
        if coverage.items().is_empty() {
            return CoverageScores::absent(Absent::NothingCovered);
        }
        let finds = self.coverage_finds(coverage);
        CoverageScores {
            apbc: area(&finds, &self.by_count, Clock::middle),
            ce: area(&finds, &self.by_cost, Clock::end),
            ceu: area(&finds, &self.by_count, Clock::end),
        }
    }

    fn fault_finds(&self, faults: &[WeighedFault]) -> Vec<Find> {
        faults
            .iter()
            .map(|&WeighedFault { fault, cost }| {
                let place = fault.tests.iter().filter_map(|&test| self.places[test as usize]).min();
                Find { place: place.map(|place| place as usize), weight: cost }
            })
            .collect()
    }

    /// Goes through the rows as they lie, since fetching them in the order's order is far slower.
    fn coverage_finds(&self, coverage: &Rows) -> Vec<Find> {
        let omitted = self.order.len();
        let firsts: Vec<AtomicU32> = (0..coverage.columns()).map(|_| u32::MAX.into()).collect();
        self.places.par_iter().enumerate().with_min_len(ROWS_AT_ONCE).for_each(|(test, place)| {
            let place = place.unwrap_or(omitted as u32);
            for first in coverage.row(test).iter().map(|&unit| &firsts[unit as usize]) {
                if place < first.load(Relaxed) {
                    first.fetch_min(place, Relaxed);
                }
            }
        });
        let mut counts = vec![0_u32; omitted + 1];
        for first in firsts.into_iter().map(AtomicU32::into_inner).filter(|&it| it != u32::MAX) {
            counts[first as usize] += 1;
        }
        let find = |(place, count): (usize, u32)| Find {
            place: (place < omitted).then_some(place),
            weight: count.into(),
        };
        counts.into_iter().enumerate().filter(|&(_, count)| count > 0).map(find).collect()
    }
}

/// Faults or units, and the place of the test that first finds them, if it is in the order.
#[derive(Clone, Copy)]
struct Find {
    place: Option<usize>,
    weight: f64,
}

/// The area under "weight found so far", as a fraction. `moment` says when a test's finds count.
fn area(finds: &[Find], clock: &Clock, moment: fn(&Clock, usize) -> f64) -> Metric {
    let total = has_length(clock)?.total;
    let weight: f64 = finds.iter().map(|find| find.weight).sum();
    let after = |find: &Find| find.place.map_or(0.0, |place| total - moment(clock, place));
    let area: f64 = finds.iter().map(|find| find.weight * after(find)).sum();
    if weight > 0.0 { Ok(area / (total * weight)) } else { Err(Absent::NoFaultCost) }
}

fn has_length(clock: &Clock) -> Result<&Clock, Absent> {
    if clock.total > 0.0 { Ok(clock) } else { Err(Absent::NoTestCost) }
}

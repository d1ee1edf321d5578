//! An order laid out in time.

use crate::{Suite, TestIndex};

/// When each test of an order ends. Every metric is computed from this.
#[derive(Debug, Clone)]
pub struct Timeline<'a> {
    pub(super) order: &'a [TestIndex],
    /// For each test of the suite, its place in the order.
    pub(super) places: Vec<Option<u32>>,
    pub(super) by_cost: Clock,
    /// With every cost 1.
    pub(super) by_count: Clock,
}

/// Why a list of tests is not an order of a suite.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum OrderError {
    /// An index is past the suite's last test.
    #[error("the suite has no test number {0}")]
    Unknown(TestIndex),
    /// A test is listed twice.
    #[error("the order lists `{0}` twice")]
    Repeated(String),
    /// Tests are left out of an order that must be complete.
    #[error("the order omits {count} of the suite's tests, starting with `{first}`")]
    Incomplete {
        /// How many.
        count: usize,
        /// The first in native order.
        first: String,
    },
}

impl<'a> Timeline<'a> {
    /// Lays out an order that holds every test once.
    pub fn complete(suite: &Suite, order: &'a [TestIndex]) -> Result<Self, OrderError> {
        let timeline = Self::partial(suite, order)?;
        match timeline.places.iter().position(Option::is_none) {
            None => Ok(timeline),
            Some(first) => Err(OrderError::Incomplete {
                count: suite.tests.len() - order.len(),
                first: suite.tests[first].id.clone(),
            }),
        }
    }

    /// Lays out an order that may omit tests. Their cost is trailing time that finds nothing.
    pub fn partial(suite: &Suite, order: &'a [TestIndex]) -> Result<Self, OrderError> {
        let mut places = vec![None; suite.tests.len()];
        for (place, &test) in (0..).zip(order) {
            if places
                .get_mut(test as usize)
                .ok_or(OrderError::Unknown(test))?
                .replace(place)
                .is_some()
            {
                return Err(OrderError::Repeated(suite.tests[test as usize].id.clone()));
            }
        }
        let omitted = suite.tests.iter().zip(&places).filter(|(_, place)| place.is_none());
        let by_cost = Clock::new(
            order.iter().map(|&test| suite.tests[test as usize].cost),
            omitted.map(|(test, _)| test.cost).sum(),
        );
        let by_count = Clock::new(order.iter().map(|_| 1.0), (places.len() - order.len()) as f64);
        Ok(Self { order, places, by_cost, by_count })
    }
}

/// The times of an order, under one measure of cost.
#[derive(Debug, Clone)]
pub(super) struct Clock {
    /// The test in place i runs from `marks[i]` to `marks[i + 1]`.
    marks: Vec<f64>,
    pub total: f64,
}

impl Clock {
    fn new(costs: impl Iterator<Item = f64>, trailing: f64) -> Self {
        let (mut marks, mut now) = (vec![0.0], 0.0);
        for cost in costs {
            now += cost;
            marks.push(now);
        }
        Self { marks, total: now + trailing }
    }

    pub fn start(&self, place: usize) -> f64 {
        self.marks[place]
    }

    pub fn end(&self, place: usize) -> f64 {
        self.marks[place + 1]
    }

    pub fn middle(&self, place: usize) -> f64 {
        self.marks[place].midpoint(self.marks[place + 1])
    }
}

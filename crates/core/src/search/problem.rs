//! The problem that `best-ce` and `oracle` share: min-sum set cover with costs and weights.

use crate::engine::{Feedback, Greedy, Stake};
use crate::{Rows, TestIndex};

/// Differences of less than this share of the loss are rounding.
pub(super) const TOLERANCE: f64 = 1e-11;

/// Tests find targets (units or faults). An order's loss is the sum over targets of weight × the
/// time until it is found; the lower the loss, the higher the metric.
pub(super) struct Problem {
    pub rows: Rows,
    /// All positive.
    pub weights: Vec<f64>,
    pub costs: Vec<f64>,
    /// The share of a test's own cost that its finds wait: 1 for CE, ½ for APFDc.
    pub delay: f64,
}

impl Problem {
    /// Targets that the same tests find become one, and those of no weight are dropped.
    pub fn new(rows: &Rows, weight: impl Fn(usize) -> f64, costs: Vec<f64>, delay: f64) -> Self {
        let classes = equal_columns(rows);
        let mut numbers = vec![None; classes.len() + 1];
        let mut weights: Vec<f64> = Vec::new();
        let mut renumbered = vec![None; classes.len()];
        for (column, &class) in classes.iter().enumerate() {
            if class != 0 && weight(column) > 0.0 {
                let number = *numbers[class as usize].get_or_insert_with(|| {
                    renumbered[column] = Some(weights.len() as u32);
                    weights.push(0.0);
                    weights.len() - 1
                });
                weights[number] += weight(column);
            }
        }
        let rows = rows.map_columns(|column| renumbered[column as usize]);
        Self { rows, weights, costs, delay }
    }

    pub fn targets(&self, test: TestIndex) -> impl Iterator<Item = usize> + Clone {
        self.rows.row(test as usize).iter().map(|&target| target as usize)
    }

    /// What a test adds to the loss by finding `gain` of the weight `left`.
    pub fn step_loss(&self, test: TestIndex, gain: f64, left: f64) -> f64 {
        self.costs[test as usize] * (left - gain + self.delay * gain)
    }

    /// The order of most new weight per cost.
    pub fn greedy(&self, criticalities: &[f64]) -> Vec<TestIndex> {
        let stakes = Stake::all(criticalities, &self.costs);
        Greedy::<u32, _>::new(&self.rows, self.weights.clone(), stakes, Feedback::Additional)
            .collect()
    }
}

/// A number for each column, shared by those in exactly the same rows; 0 for those in none.
/// Each row splits every class that it holds only a part of.
fn equal_columns(rows: &Rows) -> Vec<u32> {
    #[derive(Clone, Copy, Default)]
    struct Class {
        size: u32,
        in_row: u32,
        moves_to: u32,
    }
    let mut class_of = vec![0_u32; rows.columns()];
    // Class 0 is never held whole, so columns always leave it.
    let mut classes = vec![Class { size: u32::MAX, ..Class::default() }];
    for row in rows.iter() {
        row.iter().for_each(|&column| classes[class_of[column as usize] as usize].in_row += 1);
        for &column in row {
            let (old, fresh) = (class_of[column as usize], classes.len() as u32);
            let class = &mut classes[old as usize];
            let held = std::mem::take(&mut class.in_row);
            if held == class.size {
                class.moves_to = old;
            } else if held > 0 {
                (class.size, class.moves_to) = (class.size - held, fresh);
                classes.push(Class { size: held, ..Class::default() });
            }
            class_of[column as usize] = classes[old as usize].moves_to;
        }
    }
    class_of
}

//! The curves whose areas the metrics are.

use super::{Absent, Find, Timeline, has_length};
use crate::{Missing, Rows, WeighedFault};

/// Corners from left to right, each a share of the cost spent and a share found; or why there are
/// none.
pub type Curve = Result<Vec<[f64; 2]>, Absent>;

impl Timeline<'_> {
    /// Fault cost revealed, which rises evenly while a test runs. The area under it is APFDc.
    pub fn fault_curve(&self, faults: &[WeighedFault]) -> Curve {
        if faults.is_empty() {
            return Err(Absent::Needs(Missing::Faults));
        }
        self.curve(self.fault_finds(faults), true)
    }

    /// Units covered, which rises as a test ends. The area under it is CE.
    pub fn coverage_curve(&self, coverage: &Rows) -> Curve {
        if coverage.items().is_empty() {
            return Err(Absent::NothingCovered);
        }
        self.curve(self.coverage_finds(coverage), false)
    }

    fn curve(&self, finds: Vec<Find>, rises_evenly: bool) -> Curve {
        let clock = has_length(&self.by_cost)?;
        let total: f64 = finds.iter().map(|find| find.weight).sum();
        let mut gains = vec![0.0; self.order.len()];
        for find in finds {
            find.place.iter().for_each(|&place| gains[place] += find.weight);
        }
        let (mut corners, mut found) = (vec![[0.0, 0.0]], 0.0);
        for (place, gain) in gains.into_iter().enumerate().filter(|&(_, gain)| gain > 0.0) {
            let start = if rises_evenly { clock.start(place) } else { clock.end(place) };
            corners.push([start / clock.total, found]);
            found += gain / total;
            corners.push([clock.end(place) / clock.total, found]);
        }
        corners.push([1.0, found]);
        if total > 0.0 { Ok(corners) } else { Err(Absent::NoFaultCost) }
    }
}

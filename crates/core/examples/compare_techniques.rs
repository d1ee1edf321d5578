//! Compares techniques on the thesis's five tests and ten faults, with test C ten times as dear.
//!
//! Run it with `cargo run -p firstfail-core --example compare_techniques`.

use firstfail_core::metrics::Timeline;
use firstfail_core::{Fault, Suite, Technique, Test};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let costs = [("A", 1.0), ("B", 1.0), ("C", 10.0), ("D", 1.0), ("E", 1.0)];
    let revealers: [&[u32]; 10] =
        [&[0, 2], &[2], &[2], &[2], &[0, 2, 3], &[1, 2], &[1, 2], &[4], &[4], &[4]];
    let fault = |(number, tests): (u32, &[u32])| Fault {
        id: format!("f{number}"),
        tests: tests.to_vec(),
        ..Fault::default()
    };
    let suite = Suite {
        tests: costs.map(|(id, cost)| Test::new(id, cost)).into(),
        faults: (1..).zip(revealers).map(fault).collect(),
        ..Suite::default()
    };
    let faults = suite.revealed_faults(None, None)?;
    for technique in [Technique::Native, Technique::Random, Technique::Fastest, Technique::Oracle] {
        let order = technique.order(&suite, None, 0)?.tests;
        let apfdc = Timeline::complete(&suite, &order)?.fault_scores(&faults).apfdc?;
        println!("{technique:8} {}  APFDc {apfdc:.4}", suite.ids(&order).join(" "));
    }
    Ok(())
}

//! Prints the coverage effectiveness of each technique that a suite folder has the data for.
//!
//! Run it with `cargo run -p firstfail-formats --example score_folder -- FOLDER`.

use std::path::PathBuf;

use firstfail_core::Technique;
use firstfail_core::metrics::Timeline;
use firstfail_formats::suite_folder;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder: PathBuf = std::env::args_os().nth(1).ok_or("name a suite folder")?.into();
    let suite = suite_folder::read(&folder)?;
    let coverage = suite.coverage_at(suite.finest_level())?;
    for technique in Technique::all() {
        if let Ok(order) = technique.order(&suite, suite.change(None)?, 0) {
            let ce = Timeline::complete(&suite, &order.tests)?.coverage_scores(&coverage).ce?;
            println!("{technique:18} CE {ce:.6}");
        }
    }
    Ok(())
}

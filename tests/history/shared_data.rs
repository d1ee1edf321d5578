//! `risk` against stored baselines on real regressions and histories. The data is not in the
//! repository; it is looked for in `../shared/data`.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use firstfail_core::Technique;
use firstfail_core::history::replay::Replay;
use firstfail_formats::{history_folder, suite_folder};

type Row = HashMap<String, String>;

/// The folder `name`, and the rows of its `table`.
fn baselines(name: &str, table: &str) -> Option<(PathBuf, Vec<Row>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(name);
    let Ok(mut rows) = csv::Reader::from_path(folder.join(table)) else {
        let test = std::thread::current().name().unwrap_or(name).to_owned();
        writeln!(std::io::stderr(), "skipped {test}: there is no ../shared").ok();
        return None;
    };
    Some((folder, rows.deserialize().map(Result::unwrap).collect()))
}

#[test]
fn on_real_regressions_risk_waits_under_half_as_long_as_the_thesiss_best() {
    let Some((folder, cases)) = baselines("regressions", "cases.csv") else { return };
    for project in ["boltons", "click", "sqlparse"] {
        let suite = suite_folder::read(&folder.join(project)).unwrap();
        let total: f64 = suite.costs().iter().sum();
        let (mut ours, mut theirs) = (0.0, 0.0);
        for case in
            cases.iter().filter(|it| it["project"] == project && it["bundled_with"].is_empty())
        {
            let change = suite.change(Some(&case["change"])).unwrap();
            let fault = suite.faults.iter().find(|fault| fault.id == case["change"]).unwrap();
            let order = Technique::Risk.order(&suite, change, 0).unwrap().tests;
            let first = order.iter().position(|test| fault.tests.contains(test)).unwrap();
            ours += order[..=first]
                .iter()
                .map(|&it| suite.tests[it as usize].cost / total)
                .sum::<f64>();
            theirs += case["fi-acov-stat-bdiff"].parse::<f64>().unwrap();
        }
        assert!(ours < theirs / 2.0, "{project}: {ours} against {theirs}");
    }
}

#[test]
fn replay_agrees_with_stored_waits_and_risk_beats_the_one_line_rule() {
    let Some((folder, rows)) = baselines("history", "baselines.csv") else { return };
    for project in ["deeplearning4j", "paintcontrol"] {
        let suite = history_folder::read(&folder.join(project)).unwrap();
        let row =
            rows.iter().find(|it| it["project"] == project && it["runs_scored"] == "all").unwrap();
        let stored = |column: &str| row[column].parse::<f64>().unwrap();
        let loss = |technique| {
            let scored =
                Replay::new(&suite).filter(|it| it.has_failure() && it.run.outcomes.len() >= 6);
            let waits = scored.map(|it| it.wait(&it.order(technique, 0).unwrap()).unwrap());
            waits.map(|wait| 1.0 - wait.apfdc).sum::<f64>() / stored("count")
        };
        assert!((loss(Technique::Native) - stored("native")).abs() < 1e-5, "{project}");
        assert!((loss(Technique::Oracle) - stored("oracle")).abs() < 1e-5, "{project}");
        assert!(loss(Technique::Risk) < stored("decayed-failures-per-second"), "{project}");
    }
}

//! A trial repeats no work that still holds.

use std::process::Stdio;
use std::time::Duration;

use crate::project::{Project, outcomes};

fn times_tried(project: &Project, patch: &str) -> usize {
    project.read("../log").lines().filter(|line| *line == patch).count()
}

/// Each patch logs its name whenever the test `stock` runs with it.
fn project() -> Project {
    let project = Project::shell(&[("stock", "unused; test $(stock) = 202")]);
    project.patch("first", "shop.sh", "echo 0", "echo first >> $LOG");
    project
}

#[test]
fn an_interrupted_or_killed_trial_goes_on_where_it_was() {
    for signal in ["TERM", "KILL"] {
        let project = project();
        let waits = "echo second >> $LOG; until test -e $LOG.go; do sleep 0.1; done; false; exit";
        project.patch("second", "shop.sh", "echo 0", waits);
        let mut trial = project.trial_command(&[]).stderr(Stdio::null()).spawn().unwrap();
        while times_tried(&project, "second") == 0 {
            assert!(trial.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(50));
        }
        assert!(project.complaint(&[]).contains("another trial"));
        project.shell_out(&format!("kill -{signal} {}", trial.id()));
        assert!(!trial.wait().unwrap().success());
        project.write("../log.go", "");
        assert_eq!(outcomes(&project.trial(&[])), ["first harmless", "second revealed"]);
        assert_eq!(times_tried(&project, "first"), 1);
        assert_eq!(project.rows("tests.csv", 1), ["price", "stock", "total"]);
    }
}

#[test]
fn findings_are_kept_until_the_project_changes() {
    let project = project();
    project.trial(&[]);
    project.patch("second", "shop.sh", "101", "0");
    assert_eq!(outcomes(&project.trial(&[])), ["first harmless", "second revealed"]);
    let (log, costs) = (project.read("../log"), project.rows("tests.csv", 2));
    project.trial(&[]);
    assert_eq!((project.read("../log"), project.rows("tests.csv", 2)), (log, costs.clone()));
    project.trial(&["--retime"]);
    assert_ne!(project.rows("tests.csv", 2), costs);
    assert_eq!(times_tried(&project, "first"), 1);
    project.trial(&["--restart"]);
    project.write("tests/new", "true");
    project.trial(&[]);
    assert_eq!(times_tried(&project, "first"), 3);
}

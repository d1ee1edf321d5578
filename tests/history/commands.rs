//! `replay` and `why` on folders.

use std::fs;

use crate::project::Project;

fn with_history(rows: &str) -> Project {
    let project = Project::new();
    project.write("past/history.csv", &format!("run,test,status,duration\n{rows}"));
    project
}

#[test]
fn replay_writes_each_runs_order_and_compares_the_waits() {
    let project = with_history("1,a,pass,9\n1,b,fail,1\n2,a,pass,9\n2,b,fail,1\n");
    let expected = "\
2 of 2 runs failed. Each was ranked from earlier runs only.

Wait for the first failure:
technique  mean   median  of the run  APFDc  on first-ever failures
risk       5.5 s  5.5 s   55.0%       0.500  0.050
native     10 s   10 s    100.0%      0.050  0.050

Failing runs caught within a share of their time:
technique  1%  5%  10%  25%  50%
risk       0%  0%  50%  50%  50%
native     0%  0%  0%   0%   0%
";
    assert_eq!(project.text("replay past -t risk,native --orders o.csv"), expected);
    let orders = fs::read_to_string(project.0.path().join("o.csv")).unwrap();
    assert_eq!(orders.lines().collect::<Vec<_>>(), ["run,test", "1,a", "1,b", "2,b", "2,a"]);
}

#[test]
fn replay_says_when_it_has_nothing_to_measure() {
    assert!(
        with_history("1,a,pass,1\n").text("replay past").starts_with("No test failed in 1 run")
    );
    let refusal = with_history("1,a,fail,1\n").complaint("replay past -t acov-stat", 2);
    assert!(refusal.contains("changed paths; choose from risk, "), "{refusal}");
}

fn with_suite() -> Project {
    let project = Project::new();
    project.write("s/tests.csv", "test,cost\nt.py::mail,1\nt.py::sum,2\n");
    project.write("s/coverage.txt", "3\n0 1\n");
    let units = "0,cart.py,2,total\n1,cart.py,3,total\n2,cart.py,4,total\n3,post.py,2,send\n";
    project.write("s/units.csv", &format!("unit,file,line,function\n{units}"));
    let lines = "c,cart.py,2,modified\nc,cart.py,3,modified\nc,cart.py,4,modified\n";
    project.write("s/changes.csv", &format!("change,file,line,kind\n{lines}"));
    project
}

#[test]
fn why_gives_each_top_tests_reasons_and_the_uncovered_lines() {
    let expected = "\
Changed: `cart.py`.
There is a reason to move 1 of 2 tests.

1  t.py::sum
     runs 2 changed lines of cart.py:total; cost 2
2  t.py::mail
     nothing points to it; cost 1

Changed lines that no test covers:
  cart.py:total, line 4
";
    assert_eq!(with_suite().text("why --suite s"), expected);
}

#[test]
fn why_finds_one_test_by_part_of_its_id() {
    let project = with_suite();
    assert!(project.text("why mail --suite s").starts_with("t.py::mail\nRank 2 of 2; cost 1;"));
    assert!(project.complaint("why nobody --suite s", 2).contains("no test's id holds `nobody`"));
}

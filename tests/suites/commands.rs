//! What the commands print, and how they refuse.

use serde_json::json;

use crate::harness::{Folder, assert_six_places};
use crate::worked_examples::{five_tests, text_editor, three_tests};

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, lines: &[&str], reason: &str) {
    let output = folder.run(arguments, lines);
    assert_eq!((output.code, output.stdout.as_str()), (Some(2), ""));
    assert!(output.stderr.contains(reason), "{}", output.stderr);
}

fn two_changes() -> Folder {
    Folder::with(&[
        ("tests.csv", "test\nA\nB\n"),
        ("coverage.txt", "1 2 3\n4\n"),
        ("units.csv", "unit,file,line,function\n1,x,1,f\n2,x,2,f\n3,x,3,f\n4,x,4,g\n"),
        ("changes.csv", "change,file,line,kind\nv1,x,2,modified\nv2,x,4,deleted\n"),
        ("faults.csv", "fault,test,change\nf1,A,v1\nf2,B,v2\n"),
    ])
}

#[test]
fn a_technique_without_its_data_names_the_file_that_supplies_it() {
    assert_refused(&text_editor(), "order --technique T4", &[], "coverage.txt");
    assert_refused(&three_tests(), "order --technique T5", &[], "coverage-function.txt");
    assert_refused(&three_tests(), "order --technique T9", &[], "units.csv");
    assert_refused(&three_tests(), "order --technique oracle", &[], "faults.csv");
    assert_refused(&two_changes(), "order --technique T9", &[], "--change");
    assert_refused(&two_changes(), "order --change v3", &[], "it has `v1`, `v2`");
    assert_refused(&three_tests(), "order --technique T10", &[], "acov-stat (T4)");
}

#[test]
fn the_help_of_order_names_every_technique() {
    let help = three_tests().run("order --help", &[]).stdout;
    assert!(firstfail_core::Technique::all().all(|technique| help.contains(technique.name())));
}

#[test]
fn no_name_can_steer_the_terminal() {
    let folder = Folder::with(&[
        ("tests.csv", "test\nA\x1b\nB\x1b\n"),
        ("coverage.txt", "1\n\n"),
        ("units.csv", "unit,file,line\n1,x\x1b,1\n2,x\x1b,2\n"),
        ("changes.csv", "change,file,line,kind\nv,x\x1b,1,modified\nv,x\x1b,2,modified\n"),
    ]);
    let said = ["show", "why --suite", "why A --suite"].map(|it| folder.run(it, &[]).stdout);
    for text in said.into_iter().chain([folder.run("minimize", &[]).stderr]) {
        assert!(text.contains(r"\u{1b}") && !text.contains('\x1b'), "{text}");
    }
}

#[test]
fn markdown_finds_its_plots_from_any_folder() {
    let folder = three_tests();
    folder.run("score --order - --markdown a/../b/s.md --svg c#1", &["T1", "T2", "T3"]);
    let markdown = std::fs::read_to_string(folder.path.join("b/s.md")).unwrap();
    assert!(markdown.contains("(<../c%231/coverage.svg>)"), "{markdown}");
    assert!(folder.path.join("c#1/coverage.svg").exists());
}

#[test]
fn a_search_says_whether_its_order_is_optimal() {
    let folder = three_tests();
    assert_eq!(folder.json("order --technique best-ce", &[])["proven_optimal"], true);
    let output = folder.run("order --technique best-ce", &[]);
    assert_eq!(output.stdout, "T3\nT1\nT2\n");
    assert_eq!(output.stderr, "firstfail: this order is proven optimal\n");
}

#[test]
fn a_change_limits_the_faults_of_score_and_oracle() {
    let folder = two_changes();
    assert_eq!(folder.score("A B")["apfd"], 0.5);
    assert_eq!(folder.json("score --order - --change v2", &["A", "B"])["apfd"], 0.25);
    assert_eq!(folder.order("--technique oracle --change v2"), "B A");
}

#[test]
fn coverage_is_scored_at_either_level() {
    assert_eq!(two_changes().score("A B")["ce"], 0.375);
    assert_eq!(two_changes().json("score --order - --level function", &["A", "B"])["ce"], 0.25);
}

#[test]
fn the_fault_cost_algorithm_changes_apfdc() {
    let order = ["Test1", "Test2", "Test3", "Test4", "Test5", "Test6", "Test7", "Test8"];
    let apfdc = |options| {
        text_editor().json(&format!("score --order - {options}"), &order)["apfdc"].clone()
    };
    assert_six_places(&apfdc(""), (1.6 * 7.5 + 0.2 * 4.5) / (8.0 * 1.8));
    assert_six_places(&apfdc("--fault-cost 2"), (2.6 * 7.5 + 0.2 * 4.5) / (8.0 * 2.8));
    assert_refused(&three_tests(), "score --order - --fault-cost 1", &["T1"], "operations.csv");
}

#[test]
fn an_order_that_omits_tests_needs_the_partial_flag() {
    let folder = five_tests([1; 5], &[]);
    assert_refused(&folder, "score --order -", &["C"], "omits 4 of the suite's tests");
    let scores = folder.json("score --order - --partial", &["C"]);
    assert_six_places(&scores["apfd"], 0.63);
    assert_eq!(scores["ttaf"], json!(null));
    assert_eq!(scores["absent"]["ttaf"], "the order does not reveal every fault");
}

#[test]
fn several_orders_are_scored_side_by_side() {
    let folder = three_tests();
    std::fs::write(folder.path.join("other.txt"), "T3\nT1\nT2\n").unwrap();
    let (arguments, first) = ("score --order - --order other.txt", ["T1", "T2", "T3"]);
    let text = folder.run(arguments, &first).stdout;
    assert!(text.starts_with("metric  stdin     other.txt\n"), "{text}");
    assert!(text.contains("\nCE      0.378947  0.578947 "), "{text}");
    assert!(text.contains("No APFD, APFDc, TTF, TTAF: needs a fault"), "{text}");
    assert_six_places(&folder.json(arguments, &first)[1]["ce"], 0.578947);
}

#[test]
fn minimize_lists_the_subset_and_reports_the_saving_and_the_lost_faults() {
    let folder = three_tests();
    std::fs::write(folder.path.join("faults.csv"), "fault,test\nf1,T1\nf2,T2\n").unwrap();
    let output = folder.run("minimize", &[]);
    assert_eq!(output.stdout, "T2\nT3\n");
    assert!(output.stderr.contains("cost 14 of 19, saving 26.3%"), "{}", output.stderr);
    assert!(output.stderr.contains("1 fault lost: `f1`"), "{}", output.stderr);
    assert_eq!(folder.json("minimize", &[])["faults_lost"], json!(["f1"]));
}

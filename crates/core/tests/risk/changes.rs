//! What a change says.

use firstfail_core::history::Experience;
use firstfail_core::risk::{self, Cause, Gap, Place};
use firstfail_core::{Edit, LineKind, Readers, Suite, Technique, Test};

use crate::shop::{change, cold_shop, edit, modified, moved, order, run, shop};

fn with_test(mut suite: Suite, id: &str, units: &[u32]) -> Suite {
    suite.tests.push(Test::new(id, 1.0));
    let mut rows = suite.coverage.take().unwrap().rows().into_owned();
    rows.push(units.iter().copied());
    suite.coverage = Some(rows.into());
    suite
}

#[test]
fn the_changed_line_comes_before_its_function_and_its_file() {
    assert_eq!(moved(&shop(), &[modified("cart.py", &[5])]), ["discount", "empty", "size"]);
}

#[test]
fn of_two_tests_of_a_line_the_cheaper_or_more_critical_goes_first() {
    let (mut suite, edits) = (shop(), [modified("mail.py", &[5])]);
    suite.tests[5].cost = 20.0;
    assert_eq!(order(&suite, &edits)[0], "local");
    suite.tests[5].criticality = Some(100.0);
    assert_eq!(order(&suite, &edits)[0], "abroad");
}

#[test]
fn a_slow_test_of_the_changed_line_precedes_the_quick_tests_that_it_cannot_affect() {
    let mut suite = shop();
    suite.tests[3].cost = 1000.0;
    assert!(order(&suite, &[modified("cart.py", &[5])])[..3].contains(&"discount".to_owned()));
}

#[test]
fn a_time_rounded_to_zero_is_no_reason_to_go_first() {
    let mut suite = shop();
    suite.tests[0].cost = 0.0;
    suite.tests.iter_mut().skip(1).for_each(|test| test.cost = 0.001);
    assert_eq!(order(&suite, &[modified("cart.py", &[5])])[0], "discount");
}

#[test]
fn a_test_of_no_criticality_still_answers_to_evidence() {
    let mut suite = shop();
    suite.tests[3].criticality = Some(0.0);
    assert_eq!(order(&suite, &[modified("cart.py", &[5])])[0], "discount");
}

#[test]
fn an_edit_is_no_reason_for_a_test_that_has_passed_on_it() {
    let pending = Edit { pending: Some(vec![0, 2]), ..modified("cart.py", &[4]) };
    assert_eq!(moved(&shop(), &[pending]), ["empty"]);
}

#[test]
fn load_time_code_puts_the_users_of_its_file_first() {
    let mut users = moved(&shop(), &[modified("cart.py", &[1])]);
    assert_eq!(users, order(&shop(), &[modified("cart.py", &[1])])[..3]);
    users.sort();
    assert_eq!(users, ["discount", "empty", "size"]);
    assert_eq!(order(&shop(), &[modified("cart.py", &[10])])[0], "size", "its decorator");
}

#[test]
fn a_file_of_constants_concerns_every_test_until_its_users_are_known() {
    let constant = modified("limits.py", &[1]);
    assert_eq!(moved(&shop(), std::slice::from_ref(&constant)).len(), 6);
    assert_eq!(moved(&shop(), &[constant, edit("mail.py", &[2], LineKind::Dependent)]), ["send"]);
}

#[test]
fn a_cached_result_counts_for_the_other_tests_of_its_caller() {
    assert_eq!(moved(&shop(), &[modified("tax.py", &[2])]), ["local", "abroad"]);
}

#[test]
fn a_data_file_puts_its_readers_first() {
    let reads = vec![Readers { path: "zones.csv".into(), tests: vec![5] }];
    assert_eq!(moved(&Suite { reads, ..shop() }, &[modified("zones.csv", &[])]), ["abroad"]);
}

#[test]
fn many_cases_of_one_test_do_not_crowd_out_another() {
    let mut suite = shop();
    let units = Vec::from_iter(suite.coverage.as_ref().unwrap().units(2));
    for case in 0..20 {
        suite = with_test(suite, &format!("test_cart.py::table[{case}]"), &units);
    }
    suite.tests[2].cost = 1.2;
    assert!(order(&suite, &[modified("cart.py", &[7])])[..2].contains(&"empty".to_owned()));
}

#[test]
fn a_test_without_coverage_stands_with_its_relatives_and_a_new_one_goes_early() {
    let mut suite = with_test(with_test(shop(), "test_cart.py::child", &[]), "other.py::new", &[]);
    suite.history = vec![run("ppppppp-")];
    let edits = [modified("cart.py", &[5])];
    let order = order(&suite, &edits);
    assert!(order[..3].contains(&"new".to_owned()) && order[..3].contains(&"child".to_owned()));
    suite.history = vec![run("ppppppps")];
    assert!(!moved(&suite, &edits).contains(&"new".to_owned()), "it is always skipped");
}

#[test]
fn a_cold_start_goes_by_paths_and_names() {
    let named = |file, name: &str| Edit { names: vec![name.into()], ..modified(file, &[]) };
    let suite = cold_shop();
    assert_eq!(
        moved(&suite, &[named("src/cart.py", "apply_discounts")]),
        ["discount", "size", "empty"]
    );
    assert_eq!(moved(&suite, &[named("test_mail.py", "abroad")]), ["abroad", "send", "local"]);
    assert!(moved(&suite, &[modified("README.md", &[])]).is_empty());
}

#[test]
fn with_nothing_known_nothing_moves_and_coverage_alone_gives_additional_coverage() {
    assert_eq!(order(&cold_shop(), &[]), ["send", "size", "empty", "discount", "local", "abroad"]);
    assert!(moved(&cold_shop(), &[]).is_empty() && moved(&shop(), &[]).is_empty());
    let order = |technique: Technique| technique.order(&shop(), None, 0).unwrap();
    assert_eq!(order(Technique::Risk), order(Technique::AcovStat));
}

#[test]
fn the_reasons_count_a_functions_changed_lines_once() {
    let (suite, change) = (shop(), change(&[modified("cart.py", &[4, 5, 7])]));
    let explanations = risk::explain(&suite, Some(&change), &Experience::default(), &[3, 0]);
    let telling = |at: usize| -> Vec<Cause> {
        explanations[at].reasons.iter().filter(|it| it.is_telling).map(|it| it.cause).collect()
    };
    assert_eq!(telling(0), [Cause::ChangedLines(Place { file: "cart.py", function: "total" }, 2)]);
    assert_eq!(telling(1), []);
    assert!((explanations[0].reasons.iter().map(|it| it.share).sum::<f64>() - 1.0).abs() < 1e-9);
}

#[test]
fn gaps_are_the_changed_lines_and_files_that_nothing_runs() {
    let (suite, change) =
        (shop(), change(&[modified("cart.py", &[1, 5, 8]), modified("new.py", &[])]));
    let expected = vec![
        Gap { place: Place { file: "cart.py", function: "total" }, lines: vec![8] },
        Gap { place: Place { file: "new.py", function: "" }, lines: vec![] },
    ];
    assert_eq!(risk::gaps(&suite, &change), Some(expected));
    assert_eq!(risk::gaps(&cold_shop(), &change), None);
    let whole = Suite { history: vec![run("pppppp")], ..shop() };
    assert!(risk::gaps(&whole, &change).is_some());
    assert_eq!(risk::gaps(&with_test(whole, "unrun", &[]), &change), None);
}

//! What past runs say.

use firstfail_core::history::replay;
use firstfail_core::{Suite, Technique, Test};

use crate::shop::{cold_shop, modified, moved, order, run, shop};

fn after<'a>(suite: Suite, runs: impl IntoIterator<Item = &'a str>) -> Suite {
    Suite { history: runs.into_iter().map(run).collect(), ..suite }
}

#[test]
fn an_unfixed_failure_goes_first_whatever_it_costs_and_whatever_changed() {
    let mut suite = after(shop(), ["pppppp", "pppppF", "pp----"]);
    suite.tests[5].cost = 1e6;
    assert_eq!(order(&suite, &[modified("cart.py", &[5])])[..2], ["abroad", "discount"]);
}

#[test]
fn trouble_is_a_reason_until_ten_passes_follow() {
    for trouble in ["pppppF", "pppppK"] {
        let after_passes =
            |count| after(shop(), [trouble].into_iter().chain(vec!["pppppp"; count]));
        assert_eq!(moved(&after_passes(9), &[]), ["abroad"]);
        assert_eq!(order(&after_passes(9), &[])[0], "abroad");
        assert!(moved(&after_passes(10), &[]).is_empty());
    }
}

#[test]
fn only_a_test_that_no_run_has_listed_is_new() {
    assert_eq!(moved(&after(cold_shop(), ["ppps-p", "pp----"]), &[]), ["local"]);
}

#[test]
fn cases_that_never_ran_follow_the_case_that_failed() {
    let mut suite = cold_shop();
    suite.tests.extend([Test::new("t.py::at[1]", 0.1), Test::new("t.py::at[2]", 9.0)]);
    assert_eq!(order(&after(suite, ["pppppp-F"]), &[])[..2], ["at[2]", "at[1]"]);
}

#[test]
fn where_failures_seldom_come_back_a_slow_one_waits_its_turn() {
    let mut suite = after(cold_shop(), ["Fppppp", "pFpppp"].repeat(10));
    suite.tests[1].cost = 100.0;
    assert_eq!(order(&suite, &[])[0], "send");
}

#[test]
fn recent_failure_divides_a_decayed_rate_by_the_cost() {
    // The rates are 1/8, 1/4 and 1/2, and the rest are 0.
    let mut suite = after(cold_shop(), ["Fppppp", "pFpppp", "ppFppp"]);
    for (test, cost) in suite.tests.iter_mut().zip([1.0, 1.0, 3.0, 5.0, 2.0, 4.0]) {
        test.cost = cost;
    }
    assert_eq!(Technique::RecentFailure.order(&suite, None, 0).unwrap().tests, [1, 2, 0, 4, 5, 3]);
}

#[test]
fn replay_measures_the_waits_that_a_hand_calculation_gives() {
    let suite = after(cold_shop(), ["pppppp", "pppFpF", "pppppF"]);
    let savings = replay::compare(&suite, &[Technique::Native, Technique::Risk], 0).unwrap();
    let [native, risk] = savings.as_slice() else { panic!("two techniques were asked for") };
    assert_eq!((native.runs(), native.mean(|wait| wait.seconds)), (2, (4.0 + 6.0) / 2.0));
    assert_eq!(risk.mean(|wait| wait.seconds), (4.0 + 2.0) / 2.0);
    assert_eq!(native.first_failures_apfdc(), Some(1.0 - (3.5 + 5.5) / 2.0 / 6.0));
    assert_eq!((native.caught_within(0.5), risk.caught_within(0.5)), (0.0, 0.5));
}

use firstfail_core::{
    Change, Edit, LineKind, Missing, Operation, Profile, RankError, Suite, Technique,
};
use proptest::prelude::*;

use crate::suites::{any_suite, covering, edit, fault, seeded, source};

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_technique_streams_each_test_once(mut suite in any_suite(12)) {
        suite.faults.push(fault(&[0]));
        for technique in Technique::all() {
            let ranking = technique.rank(&suite, suite.changes.first(), 7).unwrap();
            let mut tests: Vec<u32> = ranking.map(|ranked| ranked.test).collect();
            prop_assert_eq!(&tests, &technique.order(&suite, suite.changes.first(), 7).unwrap().tests);
            tests.sort_unstable();
            prop_assert!(tests.into_iter().eq(0..suite.tests.len() as u32), "{}", technique);
        }
    }
}

#[test]
fn labels_and_names_agree_with_the_thesis() {
    let names = "random tcov-stat tcov-func acov-stat acov-func fi-tcov-func-bdiff \
                 fi-tcov-stat-bdiff fi-acov-func-bdiff fi-acov-stat-bdiff";
    for (number, name) in (1..).zip(names.split(' ')) {
        assert_eq!(format!("t{number}").parse::<Technique>().unwrap().name(), name);
    }
    assert!(Technique::all().all(|technique| technique.name().parse() == Ok(technique)));
}

/// The expected orders come from a separate implementation of ChaCha8 and the shuffle.
#[test]
fn random_orders_never_change() {
    let suite = covering(&[(1.0, &[][..]); 10]);
    assert_eq!(
        Technique::Random.order(&suite, None, 0).unwrap().tests,
        [9, 2, 3, 4, 6, 7, 0, 1, 5, 8]
    );
    assert_eq!(
        Technique::Random.order(&suite, None, 1).unwrap().tests,
        [1, 4, 9, 8, 0, 5, 7, 6, 2, 3]
    );
}

#[test]
fn fastest_keeps_ties_in_native_order() {
    let suite = covering(&[(2.0, &[]), (1.0, &[]), (2.0, &[]), (0.0, &[])]);
    assert_eq!(Technique::Fastest.order(&suite, None, 0).unwrap().tests, [3, 1, 0, 2]);
}

/// Test 0 covers nothing; tests 1 to 3 cover `g` at line 30, `f` at 20 and the top level at 10.
fn one_test_a_function() -> Suite {
    let tests = covering(&[(1.0, &[]), (1.0, &[0]), (1.0, &[1]), (1.0, &[2])]);
    Suite { source: Some(source(&[(2, 30), (1, 20), (0, 10)])), ..tests }
}

fn first_for(edit: Edit) -> u32 {
    let change = Change { id: "c".into(), edits: vec![edit] };
    Technique::FiTcovFuncBdiff.order(&one_test_a_function(), Some(&change), 0).unwrap().tests[0]
}

#[test]
fn a_changed_line_belongs_to_the_nearest_unit_before_it_or_the_top_level() {
    let firsts =
        [0, 19, 20, 29, 30, 99].map(|line| first_for(edit("a", &[(line, LineKind::Deleted)])));
    assert_eq!(firsts, [3, 3, 2, 2, 1, 1]);
}

#[test]
fn dependent_lines_and_edits_already_passed_are_not_changes() {
    assert_eq!(first_for(edit("a", &[(20, LineKind::Dependent)])), 0);
    assert_eq!(first_for(edit("a", &[])), 1);
    assert_eq!(first_for(Edit { pending: Some(vec![2]), ..edit("a", &[]) }), 2);
}

#[test]
fn a_technique_names_the_data_that_it_lacks() {
    let lacks = |technique: Technique, suite: &Suite, missing| {
        assert_eq!(technique.order(suite, None, 0), Err(RankError::Needs(technique, missing)));
    };
    let mut suite = one_test_a_function();
    lacks(Technique::Oracle, &suite, Missing::Faults);
    lacks(Technique::FiAcovStatBdiff, &suite, Missing::Change);
    suite.changes = vec![Change::default(); 2];
    lacks(Technique::FiAcovStatBdiff, &suite, Missing::ChoiceOfChange(2));
    suite.functions_unknown = true;
    lacks(Technique::FiAcovStatBdiff, &suite, Missing::Functions);
    lacks(Technique::AcovFunc, &suite, Missing::FunctionCoverage);
    suite.coverage = None;
    lacks(Technique::BestCe, &suite, Missing::Coverage);
}

#[test]
fn under_risk_a_test_of_no_operation_is_late_but_its_evidence_counts() {
    let operations = vec![Operation { name: "save".into(), usage: 1.0, tests: vec![0, 2] }];
    let tests = covering(&[(1.0, &[1]), (1.0, &[0]), (1.0, &[0])]);
    let suite = Suite {
        profile: Some(Profile { operations }),
        source: Some(source(&[(1, 20), (4, 20)])),
        ..tests
    };
    let change = Change { id: "c".into(), edits: vec![edit("a", &[(20, LineKind::Modified)])] };
    assert_eq!(Technique::Risk.order(&suite, Some(&change), 0).unwrap().tests, [2, 1, 0]);
}

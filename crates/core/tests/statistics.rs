//! Samples that leave a formula with nothing to divide by. `tests/study` at the workspace's root
//! checks ordinary ones against SciPy and statsmodels.

use firstfail_core::statistics::{Correlation, Friedman, Paired, Summary, repeated_measures};

#[test]
fn rounding_error_is_no_difference() {
    let paired = Paired::of(&[[0.1 + 0.2, 0.3]; 9]).unwrap();
    assert_eq!((paired.wins, paired.p, paired.p_wilcoxon, paired.a12), (0, 1.0, 1.0, 0.5));
    assert_eq!(paired.interval, Some([0.0, 0.0]));
}

#[test]
fn a_lead_that_never_varies_is_certain_only_to_the_t_test() {
    let paired = Paired::of(&[[0.75, 0.5]; 4]).unwrap();
    assert_eq!((paired.p, paired.p_wilcoxon), (0.0, 2.0 / 16.0));
    assert!(!paired.ranks_agree(0.05));
}

#[test]
fn one_block_has_a_mean_and_no_test() {
    let paired = Paired::of(&[[0.75, 0.5]]).unwrap();
    assert_eq!((paired.difference, paired.interval, paired.p), (0.25, None, 1.0));
    assert_eq!(Summary::of(vec![0.5]).unwrap().deviation, None);
    assert_eq!(repeated_measures(&[("a", 2)], &[vec![0.1, 0.9]]), []);
    assert_eq!(Friedman::of(&[vec![0.1, 0.9]]), None);
}

#[test]
fn no_block_has_nothing() {
    assert_eq!((Paired::of(&[]), Summary::of(Vec::new())), (None, None));
    assert_eq!(repeated_measures(&[("a", 2)], &[]), []);
    assert_eq!((Friedman::of(&[]), Correlation::within(&[])), (None, None));
}

#[test]
fn a_factor_that_changes_nothing_has_no_test() {
    let blocks = [vec![0.1, 0.1, 0.7, 0.7], vec![0.3, 0.3, 0.4, 0.4], vec![0.2, 0.2, 0.9, 0.9]];
    let effects = repeated_measures(&[("a", 2), ("b", 2), ("c", 1)], &blocks);
    assert_eq!(effects.iter().map(|effect| &effect.name).collect::<Vec<_>>(), ["a"]);
    assert_eq!(Friedman::of(&[vec![0.5, 0.5], vec![0.2, 0.2]]), None);
}

#[test]
fn a_difference_between_groups_is_no_correlation() {
    let rising = |x: f64, y: f64| vec![[x, y], [x + 0.1, y + 0.1], [x + 0.2, y + 0.2]];
    let found = Correlation::within(&[rising(0.0, 0.7), rising(0.7, 0.0)]).unwrap();
    assert_eq!((found.rho, found.p), (1.0, 0.0));
    assert_eq!(Correlation::within(&[vec![[0.1, 0.2], [0.1, 0.3]], vec![[0.5, 0.9]]]), None);
}

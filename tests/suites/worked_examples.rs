//! The examples of Goel (2002) and Kapfhammer (2007).

use crate::harness::{Folder, assert_six_places};

/// The thesis's five tests and ten faults. Faults in `severe` have the given cost, others 1.
pub fn five_tests(costs: [u32; 5], severe: &[(usize, u32)]) -> Folder {
    let revealers = ["AC", "C", "C", "C", "ACD", "BC", "BC", "E", "E", "E"];
    let mut faults = String::from("fault,test,cost\n");
    for (number, tests) in (1..).zip(revealers) {
        let cost = severe.iter().find(|fault| fault.0 == number).map_or(1, |fault| fault.1);
        faults.extend(tests.chars().map(|test| format!("f{number},{test},{cost}\n")));
    }
    let tests: String = ('A'..).zip(costs).map(|(test, cost)| format!("{test},{cost}\n")).collect();
    Folder::with(&[("tests.csv", &format!("test,cost\n{tests}")), ("faults.csv", &faults)])
}

pub fn text_editor() -> Folder {
    let (mut tests, mut uses) = (String::from("test\n"), String::from("test,operation\n"));
    let mut faults = String::from("fault,test\n");
    for number in 1..=8 {
        let (operations, revealed): (&[&str], &[u32]) = match number {
            1 => (&["Change Font", "Cut", "Text Insertion"], &[1, 2]),
            2 | 3 => (&["Change Font", "Cut", "Text Insertion"], &[1]),
            _ => (&["Copy", "Paste"], &[3]),
        };
        tests += &format!("Test{number}\n");
        uses.extend(operations.iter().map(|operation| format!("Test{number},{operation}\n")));
        faults.extend(revealed.iter().map(|fault| format!("Fault {fault},Test{number}\n")));
    }
    let operations = "operation,probability\nChange Font,.20\nCut,.10\nText Insertion,.50\nCopy,.10\nPaste,.10\n";
    Folder::with(&[
        ("tests.csv", &tests),
        ("uses.csv", &uses),
        ("faults.csv", &faults),
        ("operations.csv", operations),
    ])
}

pub fn three_tests() -> Folder {
    Folder::with(&[
        ("tests.csv", "test,cost\nT1,5\nT2,10\nT3,4\n"),
        ("coverage.txt", "R1 R2\nR1 R2 R3 R5\nR1 R4 R5\n"),
    ])
}

#[test]
fn with_uniform_costs_apfd_and_apfdc_are_the_thesis_values() {
    let folder = five_tests([1; 5], &[]);
    for (order, value) in
        [("A B C D E", 0.50), ("E D C B A", 0.64), ("C E B A D", 0.84), ("E C B A D", 0.76)]
    {
        let scores = folder.score(order);
        assert_six_places(&scores["apfd"], value);
        assert_six_places(&scores["apfdc"], value);
    }
    assert_six_places(&folder.score(&folder.order("--technique oracle"))["apfdc"], 0.84);
}

#[test]
fn apfdc_tells_apart_the_orders_of_the_four_examples() {
    let (first, second) = ("A B C D E", "B A C D E");
    for (folder, expected) in [
        (five_tests([1, 2, 1, 1, 1], &[]), [(first, 0.466667), (second, 0.433333)]),
        (five_tests([1; 5], &[(1, 2)]), [(first, 0.536364), (second, 0.518182)]),
        (five_tests([1, 1, 10, 1, 1], &[]), [("C E B A D", 0.525), ("E C B A D", 0.689286)]),
        (five_tests([1, 2, 1, 1, 1], &[(6, 3), (7, 3)]), [(first, 0.523810), (second, 0.547619)]),
    ] {
        for (order, apfdc) in expected {
            assert_six_places(&folder.score(order)["apfdc"], apfdc);
        }
    }
}

#[test]
fn the_text_editor_has_the_thesis_criticalities_and_fault_costs() {
    let shown = text_editor().json("show", &[]);
    for test in 0..8 {
        assert_six_places(&shown["tests"][test]["criticality"], if test < 3 { 0.8 } else { 0.2 });
    }
    for (fault, (first, second)) in [(0.8, 1.8), (0.8, 0.8), (0.2, 0.2)].into_iter().enumerate() {
        assert_six_places(&shown["faults"][fault]["cost_1"], first);
        assert_six_places(&shown["faults"][fault]["cost_2"], second);
    }
    assert_eq!(
        [&shown["faults"][0]["hardness"], &shown["faults"][1]["hardness"]],
        ["trivial", "easy"]
    );
}

#[test]
fn fault_proneness_reorders_the_three_tests() {
    let units: String = (1..=10).map(|at| format!("{at},program.c,{at}0,fn{at}\n")).collect();
    let changes: String = (1..=6).map(|at| format!("v2,program.c,{at}0,modified\n")).collect();
    let folder = Folder::with(&[
        ("tests.csv", "test\nt1\nt2\nt3\n"),
        ("coverage.txt", "1 2 3\n4 5\n6 7 8 9 10\n"),
        ("units.csv", &format!("unit,file,line,function\n{units}")),
        ("changes.csv", &format!("change,file,line,kind\n{changes}")),
    ]);
    assert_eq!(folder.order("--technique acov-func --change v2"), "t3 t1 t2");
    assert_eq!(folder.order("--technique fi-acov-func-bdiff --change v2"), "t1 t2 t3");
    assert_eq!(folder.order("--technique T8"), "t1 t2 t3");
}

#[test]
fn all_six_orders_have_the_expected_coverage_effectiveness() {
    let folder = three_tests();
    for (order, ce, ceu) in [
        ("T1 T2 T3", 0.378947, 0.4),
        ("T1 T3 T2", 0.505263, 0.4),
        ("T2 T1 T3", 0.378947, 0.533333),
        ("T2 T3 T1", 0.431579, 0.6),
        ("T3 T1 T2", 0.578947, 0.466667),
        ("T3 T2 T1", 0.578947, 0.533333),
    ] {
        let scores = folder.score(order);
        assert_six_places(&scores["ce"], ce);
        assert_six_places(&scores["ceu"], ceu);
    }
}

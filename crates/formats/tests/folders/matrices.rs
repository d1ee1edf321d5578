//! 0/1 matrices, as in the thesis's Tables 3.2 and 3.3.

use firstfail_core::{Rows, Suite};
use firstfail_formats::suite_folder;

use crate::{assert_mentions, folder, read};

const TESTS: (&str, &str) = ("tests.csv", "test\nA\nB\nC\n");

pub fn faults(suite: &Suite) -> Vec<(&str, &[u32])> {
    suite.faults.iter().map(|fault| (fault.id.as_str(), &fault.tests[..])).collect()
}

#[test]
fn the_thesiss_tables_read_as_they_are_printed() {
    let tests = "\tTest1\tTest2\tTest3\tTest4\tTest5\tTest6\tTest7\tTest8\n";
    let (first, last) = ("\t1\t1\t1\t0\t0\t0\t0\t0\n", "\t0\t0\t0\t1\t1\t1\t1\t1\n");
    let only = "\t1\t0\t0\t0\t0\t0\t0\t0\n";
    let profile = "Operation\tOccurence Probability\nChange Font\t.20\nCut\t.10\n\
        Text Insertion\t.50\nCopy\t.10\nPaste\t.10\n";
    let uses = format!(
        "Operation{tests}Change Font{first}Cut{first}Text Insertion{first}Copy{last}Paste{last}"
    );
    let suite = read(&[
        ("tests.csv", format!("test{}", tests.replace('\t', "\n"))),
        ("operations.tsv", profile.into()),
        ("uses.tsv", uses),
        ("faults.tsv", format!("Fault{tests}Fault 1{first}Fault 2{only}Fault 3{last}")),
    ]);
    let percent: Vec<f64> = suite.criticalities().iter().map(|it| (it * 100.0).round()).collect();
    assert_eq!(percent, [80.0, 80.0, 80.0, 20.0, 20.0, 20.0, 20.0, 20.0]);
    let expected = [("Fault 1", &[0, 1, 2][..]), ("Fault 2", &[0]), ("Fault 3", &[3, 4, 5, 6, 7])];
    assert_eq!(faults(&suite), expected);
}

#[test]
fn a_matrix_reads_the_same_either_way_round_and_however_it_is_marked() {
    for text in [
        "fault,A,B,C\nf,1,0,1\ng,0,0,0\nh,0,1,0\n",
        "Faults found\n\nFault \\ Test;C;A;B\nf;x;X\ng\nh;-;;✓\n",
        ",A,B,C\nf,1.0,0.0,1.0\ng,0.0,0.0,0.0\nh,0.0,1.0,0.0\n",
        "B,Notes,Fault,C,A\n0,flaky?,f,1,1\n0,,g,0,0\n1,,h,0,0\n",
        "f,g,h,Test,Remarks\n1,0,0,A,slow\n0,0,1,B\n1,0,0,C\n",
        "Mutant,A,B,C\nf,TRUE,FALSE,TRUE\ng,no,no,no\nh,,yes,\n",
        "Test case,f,g,h\nC,1,0,0\nB,0,0,1\nA,1,0,0\n",
        ",,,\n,,f,g,,h\n,A,1\n,B,,,,1\n,C,1\n",
        ",test,f,g,h\n0,A,1,0,0\n1,B,0,0,1\n2,C,1,0,0\n",
    ] {
        let suite = read(&[TESTS, ("faults.csv", text)]);
        assert_eq!(faults(&suite), [("f", &[0, 2][..]), ("g", &[]), ("h", &[1])], "{text}");
    }
}

#[test]
fn an_id_in_the_folder_tests_is_not_taken_for_the_heading() {
    let tests = ("tests.csv", "test\n\"tests/a.py::t[1,2]\"\n");
    let suite = read(&[tests, ("faults.csv", "test;f;g\ntests/a.py::t[1,2];0;1\n")]);
    assert_eq!(faults(&suite), [("f", &[][..]), ("g", &[0])]);
}

#[test]
fn a_fault_matrix_may_have_costs_and_changes() {
    let matrix =
        read(&[TESTS, ("faults.csv", "fault,Cost (h),A,B,change\nf,2.5,1,1,v1\ng,1,0,0,\n")]);
    let pairs = "fault,test,cost,change\nf,A,2.5,v1\nf,B,2.5,v1\ng,,1,\n";
    assert_eq!(matrix, read(&[TESTS, ("faults.csv", pairs)]));
}

#[test]
fn coverage_may_be_a_matrix_with_or_without_names() {
    let units = ("units.csv", "unit,file,line\nu,a.c,1\nv,a.c,2\nw,a.c,3\n");
    let expected: Rows = [vec![0, 2], vec![], vec![1, 2]].into_iter().collect();
    for file in [
        ("coverage.csv", "test,w,v,u\nA,1,0,1\nB,0,0,0\nC,1,1,0\n"),
        ("coverage.csv", "Statement,A,C\nu,1,0\nv,0,1\nw,1,1\n"),
        ("coverage.txt", "1 0 1\n0 0 0\n0 1 1\n"),
        ("coverage.txt", "1,0,1\n\n0,1,1\n"),
    ] {
        assert_eq!(
            read(&[TESTS, units, file]).coverage,
            Some(expected.clone().into()),
            "{}",
            file.1
        );
    }
    assert_eq!(
        read(&[TESTS, ("coverage.txt", "1 0 1\n0 0 0\n0 1 1\n")]).coverage,
        Some(expected.into())
    );
}

#[test]
fn a_wrong_matrix_is_refused_with_its_line_and_remedy() {
    for (name, text, expected) in [
        ("faults.csv", "fault,A,Z\nf,1,0\n", ":1: test `Z` is not in tests.csv"),
        ("faults.csv", "test,f,g\nA,1,0\nZ,0,0\n", ":3: test `Z` is not in tests.csv"),
        ("faults.csv", "fault,A,A\nf,1,0\n", ":1: test `A` is listed twice; keep one column"),
        ("faults.csv", "fault,A,B\nf,1,0\nf,0,1\n", ":3: fault `f` is listed twice; keep one row"),
        ("faults.csv", "fault,A,B\nf,1,2\n", ":2: `2` under `B` is neither 0 nor 1"),
        (
            "faults.csv",
            "fault,A,B,Total\nf,1,0,1\n",
            ":1: test `Total` is a sum; rename or remove this column",
        ),
        ("faults.csv", "fault,A,B\nf,1,0\ng,0,1\nTotal,1,1\n", ":4: fault `Total` is a sum"),
        ("faults.csv", "fault,A,,B\nf,0,1,0\n", ":2: a 1 stands in a column without a heading"),
        ("faults.csv", ",A,B\nC,1,0\n", ":2: both rows and columns could be tests"),
        ("faults.csv", "fault,tset\nf,A\n", "columns: test, fault; or for a 0/1 matrix"),
        ("coverage.txt", "1 0 1\n1 0\n", ":2: the first line is 3 0s and 1s"),
    ] {
        let folder = folder(&[TESTS, (name, text)]);
        assert_mentions(suite_folder::read(folder.path()).unwrap_err(), expected);
    }
}

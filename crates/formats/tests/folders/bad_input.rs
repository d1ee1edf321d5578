use firstfail_formats::suite_folder;

use crate::{assert_mentions, folder};

/// Expects the message when `name` holds `text` in an otherwise good folder.
#[track_caller]
fn refuses(name: &str, text: impl AsRef<[u8]>, expected: &str) {
    let folder = folder(&[
        ("tests.csv", "test\nA\nB\n"),
        ("units.csv", "unit,file,line\n1,a.py,1\n2,a.py,2\n"),
        ("coverage.txt", "1\n2\n"),
        ("changes.csv", "change,file,line,kind\nc,a.py,1,modified\n"),
        ("operations.csv", "operation,probability\nopen,1\n"),
        ("uses.csv", "test,operation\nA,open\n"),
    ]);
    std::fs::write(folder.path().join(name), text).unwrap();
    assert_mentions(suite_folder::read(folder.path()).unwrap_err(), expected);
}

#[test]
fn a_cost_must_be_a_finite_number_of_at_least_zero() {
    for cost in ["-1", "NaN", "inf", "1e999", "n/a", "2 s", "1.2.3", "1 23"] {
        refuses(
            "tests.csv",
            format!("test,cost\r\nA,1\r\n\r\nB,{cost}\r\n"),
            &format!("tests.csv:4: cost `{cost}`"),
        );
    }
}

#[test]
fn an_ambiguous_number_is_not_guessed() {
    refuses("tests.csv", "test,cost\nA,\"1,234\"\nB,1\n", "thousands separator");
    refuses("units.csv", "unit,file,line\n1,a.py,1.000\n", "line `1.000` is not a whole number");
    refuses("tests.csv", "test;cost\nA;1.234\nB;1\n", "thousands separator");
    refuses("tests.csv", "test;cost\nA;0,5\nB;1.234\n", "another decimal mark");
    refuses("tests.csv", "test,cost\nA,0,5\nB,1\n", "tests.csv:2: the row has more cells");
}

#[test]
fn partly_blank_costs_are_refused() {
    refuses("tests.csv", "test,cost\nA,\nB,1\n", "tests.csv:2: the cost is blank");
    refuses("faults.csv", "fault,test,cost\nf,A,1\ng,B,\n", "faults.csv:3: the cost is blank");
}

#[test]
fn a_broken_table_is_refused_with_its_cause() {
    refuses("tests.csv", "", "the file is empty");
    refuses("tests.csv", "A,1\nB,2\n", "must name these columns: test");
    refuses("tests.csv", "test\n", "no test below the header");
    refuses("tests.csv", "test,cost,Cost\nA,1,2\n", "two columns are named `cost`");
    refuses("tests.csv", "test\n\"A\nB\n", "tests.csv:2: a quote is never closed");
    refuses("tests.csv", b"test\nA\ncaf\xe9\n", "tests.csv:3: the text is not UTF-8");
    refuses("tests.csv", "test,cost\nA,1\nB,2\nTotal,3\n", "tests.csv:4: test `Total` is the sum");
}

#[test]
fn unknown_and_repeated_names_are_refused() {
    refuses("tests.csv", "test\nA\nA\n", "tests.csv:3: test `A` is listed twice");
    refuses("coverage.txt", "1\n3\n", "coverage.txt:2: unit `3` is not in units.csv");
    refuses("faults.csv", "fault,test\nf,Z\n", "faults.csv:2: test `Z` is not in tests.csv");
    refuses("faults.csv", "fault,test,change\nf,A,z\n", "change `z` is not in changes.csv");
    refuses("uses.csv", "test,operation\nA,shut\n", "operation `shut` is not in operations.csv");
    refuses("pending.csv", "change,file,test\nc,b.py,A\n", "pending.csv:2: file `b.py` has no row");
    refuses("changes.csv", "change,file,line,kind\nc,a.py,1,added\n", "is not one of modified,");
}

#[test]
fn rows_of_one_fault_must_agree() {
    refuses(
        "faults.csv",
        "fault,test,cost\nf,A,1\nf,B,2\n",
        "faults.csv:3: fault `f` has another cost",
    );
    refuses("faults.csv", "fault,test,change\nf,A,c\nf,B,\n", "another change");
}

#[test]
fn coverage_must_have_one_line_of_units_for_each_test() {
    refuses("coverage.txt", "1\n", "txt:1: the file ends here, but tests.csv has 2 tests");
    refuses("coverage.txt", "", "coverage.txt: the file is empty, but tests.csv has 2 tests");
    refuses("coverage.txt", "1\n2\n1\n", "coverage.txt:3: there are too many lines");
    refuses("coverage.txt", "1,2\n2\n", "separate units by plain spaces");
    refuses("coverage.csv", "test,unit\nA,1\n", "both coverage.txt and coverage.csv");
}

#[test]
fn a_message_passes_no_control_character_to_the_terminal() {
    refuses("uses.csv", "test,operation\n\"\x1b[2J\nZ\",open\n", r"test `\u{1b}[2J\nZ` is not");
}

#[test]
fn two_kinds_of_one_table_are_refused() {
    refuses("tests.tsv", "test\nA\nB\n", "both tests.tsv and tests.csv");
}

use firstfail_core::{Rows, Test};

use crate::{read, utf16};

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let expected = [Test::new("é,1", 0.5), Test::new("b", 1200.0)];
    let clean = "test,cost\n\"é,1\",0.5\nb,1200\n";
    let texts = [
        clean,
        "\u{feff}test,cost\r\n\"é,1\",0.5\r\nb,1200",
        "test,cost\r\"é,1\",0.5\rb,1.2E3\r",
        "sep=;\ntest;cost\né,1;0,5\nb;1200\n;\n",
        "test\tcost\né,1\t0,500\nb\t1200\n",
        "Timings, March\n\n Cost (s) , TEST ,note,\n0.5, \"é,1\",x,\n,,,\n  \n1200, b ,,\n",
        "```csv\ntest,cost\n\"é,1\",\"0,5\"\nb,1200\n```\n",
    ];
    for bytes in texts.map(Vec::from).into_iter().chain([utf16(clean)]) {
        assert_eq!(
            read(&[("Tests.CSV", &bytes)]).tests,
            expected,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn spaces_within_quotes_and_apostrophes_belong_to_an_id() {
    let suite = read(&[("tests.csv", "test\n\"a \"\na\n'b'\n=c\n'=d\n")]);
    assert_eq!(suite.ids(&[0, 1, 2, 3, 4]), ["a ", "a", "'b'", "=c", "=d"]);
}

#[test]
fn coverage_reads_the_same_in_every_form() {
    let expected: Rows = [vec![0, 1], vec![], vec![1, 2, 3]].into_iter().collect();
    for (name, text) in [
        ("coverage.txt", "7 9\n\n9 07 1234567890123456789012\n"),
        ("coverage.txt", "\u{feff}a  b a \r\n\r\nf(x,y)\tb d\r\n\r\n \r\n"),
        ("coverage.txt", "1 2\r\r4 3 2"),
        ("coverage.csv", "test,unit\nA,x\nC,y\nA,y\nB,\nC,z\nC,w\nA,x\n"),
    ] {
        let suite = read(&[("tests.csv", "test\nA\nB\nC\n"), (name, text)]);
        assert_eq!(suite.coverage, Some(expected.clone().into()), "{text}");
    }
}

#[test]
fn a_column_of_blank_costs_is_no_costs() {
    assert_eq!(read(&[("tests.csv", "test,cost\nA,\nB\n")]).costs(), [1.0, 1.0]);
}

#[test]
fn usage_counts_are_normalised() {
    let suite = read(&[
        ("tests.csv", "test\nA\nB\nC\n"),
        ("operations.csv", "operation,count\nopen,30\nsave,10\n"),
        ("uses.csv", "test,operation\nA,open\nA,open\nB,save\n"),
    ]);
    assert_eq!(suite.criticalities(), [0.75, 0.25, 0.0]);
}

#[test]
fn names_that_look_alike_are_one_unless_both_are_declared() {
    let suite = read(&[
        ("tests.csv", "test\ncaf\u{e9}\n\u{f1}\nn\u{303}\n"),
        ("faults.csv", "fault,test\nf 1,cafe\u{301}\nf\u{a0}1,n\u{303}\n"),
    ]);
    assert_eq!((suite.faults.len(), &suite.faults[0].tests[..]), (1, &[0, 2][..]));
}

#[test]
fn a_changed_line_is_found_however_its_path_and_number_are_written() {
    let suite = read(&[
        ("tests.csv", "test\nA\n"),
        ("units.csv", "unit,file,line\n1,src\\a.py,12.0\n"),
        ("changes.csv", "change,file,line,kind\nc,./src/a.py,1.2E+01,Modified\n"),
    ]);
    let (source, edit) = (suite.source.unwrap(), &suite.changes[0].edits[0]);
    assert_eq!((&edit.file, edit.lines[0].line, source.units[0].line), (&source.files[0], 12, 12));
}

#[test]
fn every_table_agrees_on_paths_changes_and_runs_that_look_alike() {
    let with = |[name, path, label]: [&str; 3]| {
        read(&[
            ("tests.csv", format!("test,file\nA,{path}\nB,\n")),
            ("units.csv", format!("unit,file,line\n1,{path},1\n")),
            ("reads.csv", format!("test,path\nA,x/é\nB,{path}\n")),
            (
                "changes.csv",
                format!(
                    "change,file,line,kind,edit\né 1,x/é,1,deleted,1\n{name},{path},2,deleted,1\n"
                ),
            ),
            ("pending.csv", format!("change,file,test,edit\n{name},{path},B,{label}\n")),
            ("faults.csv", format!("fault,test,change\nf,A,{name}\n")),
            ("history.csv", format!("run,test,status,duration\né 1,A,pass,1\n{name},B,pass,1\n")),
            ("changed-files.csv", format!("run,path\n{name},{path}\n")),
        ])
    };
    assert_eq!(with(["e\u{301}\u{a0}1", ".\\x\\e\u{301}", "1.0"]), with(["é 1", "x/é", "1"]));
}

#[test]
fn a_number_that_can_mean_only_one_thing_is_read() {
    for (cell, cost) in [
        ("1,200.75", 1200.75),
        ("1.200,75", 1200.75),
        ("1\u{a0}200,75", 1200.75),
        ("1'200.750", 1200.75),
        ("1,200,000", 1.2e6),
        ("1 200", 1200.0),
        ("１２．５", 12.5),
        ("12.5 %", 0.125),
    ] {
        assert_eq!(read(&[("tests.csv", format!("test,cost\nA,\"{cell}\"\n"))]).costs(), [cost]);
    }
    let units = ("units.csv", "unit,file,line\n1,a.c,\"1,300\"\n");
    assert_eq!(read(&[("tests.csv", "test\nA\n"), units]).source.unwrap().units[0].line, 1300);
}

#[test]
fn a_numbered_name_is_found_after_a_spreadsheet_has_respelt_it() {
    let suite = read(&[
        ("tests.csv", "test\n1\n2.0\n"),
        ("units.csv", "unit,file,line\n1E+01,a.c,1\n"),
        ("coverage.txt", "\n10\n"),
        ("faults.csv", "fault,test\nf,1.0\nf,2\n"),
    ]);
    assert_eq!(suite.faults[0].tests, [0, 1]);
    assert_eq!(suite.coverage.unwrap().rows().row(1), [0]);
}

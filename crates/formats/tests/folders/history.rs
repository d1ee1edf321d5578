use firstfail_core::Test;
use firstfail_core::history::Status;
use firstfail_formats::history_folder;

use crate::{assert_mentions, folder};

const HEADER: &str = "run,test,status,duration\n";

#[test]
fn runs_and_tests_keep_the_order_of_their_first_rows() {
    let rows = format!("{HEADER}9,b,pass,1\n2,a,skip,\n9,a,FAIL,4\n2,b,flaky,2\n");
    let folder =
        folder(&[("history.csv", rows.as_str()), ("changed-files.csv", "run,path\n2,x.py\n")]);
    let suite = history_folder::read(folder.path()).unwrap();
    assert_eq!(suite.tests, [Test::new("b", 1.5), Test::new("a", 4.0)]);
    let [first, second] = &suite.history[..] else { panic!("{:?}", suite.history) };
    assert_eq!((first.id.as_str(), first.outcomes[1].status), ("9", Status::Fail));
    assert_eq!(second.changed_files, ["x.py"]);
}

#[test]
fn a_test_has_one_row_in_a_run() {
    let folder =
        folder(&[("history.csv", format!("{HEADER}1,a,pass,1\n2,a,pass,1\n1,a,fail,1\n"))]);
    assert_mentions(
        history_folder::read(folder.path()).unwrap_err(),
        "history.csv:4: the run already",
    );
}

#[test]
fn a_history_without_a_test_is_no_suite() {
    for rows in ["", "1,,,\n"] {
        let folder = folder(&[("history.csv", format!("{HEADER}{rows}"))]);
        let error = history_folder::read(folder.path()).unwrap_err();
        assert_mentions(error, "history.csv: there is no test below the header");
    }
}

//! xlsx workbooks.

use firstfail_core::Test;
use firstfail_formats::order_file::OrderReader;
use firstfail_formats::suite_folder;

use crate::matrices::faults;
use crate::xlsx::workbook;
use crate::{assert_mentions, folder, read};

/// Rows from lines of cells between bars. A cell may be its own XML.
fn rows(text: &str) -> String {
    let cell = |cell: &str| match cell {
        _ if cell.starts_with('<') => cell.to_owned(),
        _ if cell.parse::<f64>().is_ok() => format!("<c><v>{cell}</v></c>"),
        _ => format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    let row = |line: &str| format!("<row>{}</row>", String::from_iter(line.split('|').map(cell)));
    text.lines().map(row).collect()
}

#[test]
fn a_table_may_be_the_first_sheet_that_has_its_header() {
    let tests = rows(
        "Timings\n\n|Test|Cost (s)\n|<c t=\"s\"><v>0</v></c>|1.234\n|7|<c><f>2*2</f><v>4</v></c>",
    );
    let book = workbook(&[("Notes", &rows("March")), ("Sheet2", &tests)], " a,\"b\" ");
    let expected = [Test::new("a,\"b\"", 1.234), Test::new("7", 4.0)];
    assert_eq!(read(&[("Tests.XLSX", book)]).tests, expected);
}

#[test]
fn a_workbook_of_named_sheets_is_a_suite_or_an_order() {
    let matrix = rows("Fault|A|B\nf|<c t=\"b\"><v>1</v></c>|0\ng||1");
    let sheets =
        [("Faults", &*matrix), ("order", &rows("test\nB\nA")), ("tests", &rows("test\nA\nB"))];
    let folder = folder(&[("order.xlsx", workbook(&sheets, ""))]);
    let path = folder.path().join("order.xlsx");
    let suite = suite_folder::read(&path).unwrap();
    assert_eq!(faults(&suite), [("f", &[0][..]), ("g", &[1])]);
    assert_eq!(OrderReader::new(&suite.tests).read(&path).unwrap(), [1, 0]);
}

#[test]
fn a_cell_that_only_looks_like_a_cost_is_refused_with_its_row() {
    for (cell, expected) in [
        (r#"<c s="1"><v>0.0625</v></c>"#, "tests.xlsx:3: cost `01:30:00` is not a number"),
        (r#"<c t="e"><v>#DIV/0!</v></c>"#, "tests.xlsx:3: cost `#DIV/0!` is not a number"),
        ("<c><f>2*2</f></c>", "a formula in row 3 has no saved value"),
        (r#"<c r="ZZZZ3"><v>1</v></c>"#, "cannot be read as a workbook"),
    ] {
        let book = workbook(&[("Sheet1", &rows(&format!("test|cost\n\nA|{cell}")))], "");
        let folder = folder(&[("tests.xlsx", book)]);
        assert_mentions(suite_folder::read(folder.path()).unwrap_err(), expected);
    }
}

#[test]
fn a_file_that_is_no_workbook_is_refused() {
    let folder = folder(&[("tests.xlsx", "test\nA\n")]);
    assert_mentions(suite_folder::read(folder.path()).unwrap_err(), "cannot be read as a workbook");
}

//! xlsx workbooks.

use std::io::{Cursor, Write};

use firstfail_core::Test;
use firstfail_formats::order_file::OrderReader;
use firstfail_formats::suite_folder;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::matrices::faults;
use crate::{assert_mentions, folder, read};

/// A workbook of named sheets, each given as its rows' XML. Style 1 is a time of day.
pub fn workbook(sheets: &[(&str, &str)], shared_text: &str) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relation = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{KINDS}/{kind}" Target="{target}"/>"#)
    };
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, text: String| {
        archive.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    };
    let (mut listed, mut related) = (String::new(), String::new());
    for (id, (name, rows)) in sheets.iter().enumerate() {
        let part = format!("worksheets/sheet{id}.xml");
        add(&format!("xl/{part}"), format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"));
        listed += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="r{id}"/>"#);
        related += &relation(id, "worksheet", &part);
    }
    let root = relation(0, "officeDocument", "xl/workbook.xml");
    add("_rels/.rels", format!("<Relationships>{root}</Relationships>"));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{related}</Relationships>"));
    add(
        "xl/workbook.xml",
        format!(r#"<workbook xmlns:r="{KINDS}"><sheets>{listed}</sheets></workbook>"#),
    );
    add("xl/sharedStrings.xml", format!("<sst><si><t>{shared_text}</t></si></sst>"));
    let styles =
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="21"/></cellXfs></styleSheet>"#;
    add("xl/styles.xml", styles.into());
    archive.finish().unwrap().into_inner()
}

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

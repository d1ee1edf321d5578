//! Writes workbooks, for the tests and the fuzzer.

use std::io::{Cursor, Write};

use zip::CompressionMethod::Stored;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// A workbook of named sheets, each given as its rows' XML. Style 1 is a time of day.
pub fn workbook(sheets: &[(&str, &str)], shared_text: &str) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relation = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{KINDS}/{kind}" Target="{target}"/>"#)
    };
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, text: String| {
        archive.start_file(name, SimpleFileOptions::default().compression_method(Stored)).unwrap();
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

//! Orders as text: one test id a line.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use firstfail_core::{Test, TestIndex};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::error::excerpt;
use crate::folder::has_extension;
use crate::names::Lookalikes;
use crate::table::{self, Table, workbook};
use crate::{FileError, text};

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// What one thread takes on at a time.
const LINES_AT_ONCE: usize = 4096;

/// What to call the order at `path`.
pub fn name(path: &Path) -> &Path {
    if path == Path::new(STDIN) { Path::new("stdin") } else { path }
}

/// Writes one id a line. A line break within an id is written as `\n` or `\r`.
pub fn write(out: &mut dyn Write, ids: &[&str]) -> io::Result<()> {
    // An order's ids lie all over the memory, and fetching them is most of the work.
    let text = |ids: &[&str]| ids.iter().flat_map(|id| [one_line(id), "\n".into()]).collect();
    let texts: Vec<String> = ids.par_chunks(LINES_AT_ONCE).map(text).collect();
    texts.iter().try_for_each(|text| out.write_all(text.as_bytes()))
}

fn one_line(id: &str) -> Cow<'_, str> {
    match memchr::memchr2(b'\n', b'\r', id.as_bytes()) {
        Some(_) => id.replace('\n', "\\n").replace('\r', "\\r").into(),
        None => id.into(),
    }
}

/// Reads orders of one suite.
pub struct OrderReader<'a> {
    indexes: FxHashMap<Cow<'a, str>, TestIndex>,
    lookalikes: Lookalikes,
    count: usize,
}

impl<'a> OrderReader<'a> {
    /// A reader for orders of `tests`.
    pub fn new(tests: &'a [Test]) -> Self {
        let ids = || tests.iter().map(|test| test.id.as_str()).zip(0..);
        let mut indexes: FxHashMap<_, _> =
            ids().map(|(id, index)| (Cow::Borrowed(id), index)).collect();
        for (id, index) in ids() {
            if let escaped @ Cow::Owned(_) = one_line(id) {
                indexes.entry(escaped).or_insert(index);
            }
        }
        Self { indexes, lookalikes: Lookalikes::default(), count: tests.len() }
    }

    /// Reads lines of ids, or the `test` column of a table that has one. Unknown and
    /// repeated tests are errors; omitted ones are for the caller to judge.
    pub fn read(&self, path: &Path) -> Result<Vec<TestIndex>, FileError> {
        let mut order = Vec::new();
        let mut is_listed = vec![false; self.count];
        let mut add = |id: &str, found: Option<TestIndex>| {
            let found = found.or_else(|| self.indexes.get(id.trim()).copied());
            let ids = self.indexes.iter().map(|(id, &test)| (Cow::Borrowed(&**id), test));
            let found = found.or_else(|| self.lookalikes.get(id, ids));
            let problem = match found {
                Some(test) if !std::mem::replace(&mut is_listed[test as usize], true) => {
                    order.push(test);
                    return Ok(());
                }
                Some(_) => "is listed twice; keep one line",
                None if id.trim().is_empty() || text::is_code_fence(id) => return Ok(()),
                None => "is not a test of the suite; list one test id a line",
            };
            Err(format!("`{}` {problem}", excerpt(id)))
        };
        let table = has_extension(path, &table::EXTENSIONS).then(|| Table::open(path, &["test"]));
        // Text without a header is lines of ids, whatever it is called.
        let table = table.filter(|table| table.is_ok() || workbook::is_workbook(path));
        if let Some(mut table) = table.transpose()? {
            let [test] = table.columns(["test"]);
            while table.advance()? {
                let id = table.text(test)?;
                add(id, self.indexes.get(id).copied()).map_err(|message| table.error(message))?;
            }
        } else {
            let lines = if path == Path::new(STDIN) {
                text::decode(io::stdin())
            } else {
                text::open(path)?
            };
            text::for_each_line_with(lines, name(path), |id| self.indexes.get(id).copied(), add)?;
        }
        if order.is_empty() {
            return Err(FileError::new(name(path), "the order lists no test"));
        }
        Ok(order)
    }
}

//! Tables that link tests to units, faults or operations: as pairs, or as a 0/1 matrix with the
//! tests along either side.

use std::path::Path;

use super::header::{self, column_name};
use super::matrix::{Matrix, TEST, is_marked};
use super::records::Source;
use super::totals::is_total;
use super::{Column, Table};
use crate::FileError;
use crate::folder::TESTS;
use crate::names::Names;

pub(crate) struct Links<'a> {
    table: Table,
    /// What tests are linked to, such as `fault`.
    item: &'static str,
    ids: &'a Names,
    /// `None` for pairs.
    matrix: Option<Matrix>,
    attributes: Vec<Column>,
}

impl<'a> Links<'a> {
    pub fn open(path: &Path, item: &'static str, ids: &'a Names) -> Result<Self, FileError> {
        let (source, columns) = (Source::open(path)?, [TEST, item]);
        let links = |table, matrix| Self { table, item, ids, matrix, attributes: Vec::new() };
        if let Some(table) = header::find_named(&source, &columns)? {
            return Ok(links(table, None));
        }
        let matrix = header::find(&source, |row| Matrix::of(row, item, ids))?;
        let otherwise = format!("; or for a 0/1 matrix, `{item}` and then the tests' ids");
        let (table, matrix) = matrix.ok_or_else(|| header::missing(path, &columns, &otherwise))?;
        Ok(links(table, Some(matrix)))
    }

    /// Further columns that describe the items, which a matrix can have if its rows are items.
    pub fn attributes<const N: usize>(&mut self, names: [&'static str; N]) -> [Column; N] {
        let Some(matrix) = self.matrix else { return self.table.columns(names) };
        let column = |name| {
            let fits = |cell: &str| column_name(cell) == name && self.ids.get(cell).is_none();
            let index = self.table.header.cells().position(fits);
            Column::new(name, index.filter(|_| !matrix.rows_are_tests))
        };
        let columns = names.map(column);
        self.attributes.extend(columns);
        columns
    }

    /// Gives `visit` the cells of an item and of a test, for each link. A matrix also gives each
    /// item once with a test column that does not exist, since it may have no link.
    pub fn for_each(
        mut self,
        mut visit: impl FnMut(&Table, Column, Column) -> Result<(), FileError>,
    ) -> Result<(), FileError> {
        let Some(matrix) = self.matrix else {
            let [item, test] = self.table.columns([self.item, TEST]);
            while self.table.advance()? {
                visit(&self.table, item, test)?;
            }
            return Ok(());
        };
        let (down, across) =
            if matrix.rows_are_tests { (TEST, self.item) } else { (self.item, TEST) };
        let (label, no_test) = (Column::new(down, Some(matrix.corner)), Column::new(TEST, None));
        let is_marks = |&at: &usize| self.attributes.iter().all(|it| it.index != Some(at));
        let headings: Vec<Column> = (0..self.table.header.width())
            .filter(|&at| matrix.has_marks_at(&self.table.header, at, self.ids))
            .filter(is_marks)
            .map(|at| Column { is_heading: true, ..Column::new(across, Some(at)) })
            .collect();
        let (mut seen_down, mut seen_across) = (Names::default(), Names::default());
        for &heading in headings.iter().filter(|&&it| self.table.optional_text(it).is_some()) {
            self.check_name(heading, &mut seen_across)?;
            if matrix.rows_are_tests {
                visit(&self.table, heading, no_test)?;
            }
        }
        while self.table.advance()? {
            let table = &self.table;
            if !matrix.rows_are_tests
                && !matrix.is_stated
                && self.ids.get(table.text(label)?).is_some()
            {
                return Err(table.error(format!(
                    "both rows and columns could be tests; write `{TEST}` or `{}` above the rows' names",
                    self.item
                )));
            }
            self.check_name(label, &mut seen_down)?;
            if !matrix.rows_are_tests {
                visit(table, label, no_test)?;
            }
            for &heading in &headings {
                match (is_marked(table, heading)?, matrix.rows_are_tests) {
                    (false, _) => {}
                    (true, true) => visit(table, heading, label)?,
                    (true, false) => visit(table, label, heading)?,
                }
            }
        }
        Ok(())
    }

    fn check_name(&self, cell: Column, seen: &mut Names) -> Result<(), FileError> {
        let name = self.table.text(cell)?;
        let remedy = if cell.is_heading { "column" } else { "row" };
        let is_real = match cell.name {
            TEST => self.ids.get(name).is_some(),
            // Functions are called `sum` or `total` too, while spreadsheets capitalize.
            _ => name.starts_with(char::is_lowercase) || seen.count() < 2,
        };
        if is_total(name) && !is_real {
            return Err(self
                .table
                .bad_cell(cell, &format!("is a sum; rename or remove this {remedy}")));
        }
        if cell.name == TEST {
            self.ids.find(&self.table, cell, TESTS)?;
        }
        match seen.add(name) {
            (_, true) => Ok(()),
            _ => Err(self.table.bad_cell(cell, &format!("is listed twice; keep one {remedy}"))),
        }
    }
}

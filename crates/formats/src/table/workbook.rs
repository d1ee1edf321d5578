//! Sheets of xlsx workbooks. The path `suite.xlsx/faults` stands for one sheet.

use std::fmt::Write;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::rc::Rc;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::records::Row;
use crate::folder::has_extension;
use crate::{FileError, excerpt};

pub(crate) const EXTENSION: &str = "xlsx";
const LARGEST_UNPACKED: u64 = 512 << 20;
/// Any number of cells can share one long text, or stand far apart.
const LARGEST_AS_CSV: usize = 128 << 20;
/// Excel's own limit.
const MOST_COLUMNS: u32 = 16_384;

type Workbook = Xlsx<BufReader<File>>;

/// The cells that hold anything, row by row.
#[derive(Default)]
pub(super) struct Sheet {
    text: String,
    cells: Vec<Cell>,
}

struct Cell {
    row: u32,
    column: u32,
    /// In the text.
    end: u32,
}

impl Sheet {
    /// Fills an empty `row` from the cell at `next` on; false at the end.
    pub fn read(&self, next: &mut usize, row: &mut Row) -> bool {
        let Some(first) = self.cells.get(*next) else { return false };
        row.line = u64::from(first.row) + 1;
        let mut start = next.checked_sub(1).map_or(0, |before| self.cells[before].end);
        let mut column = 0;
        for cell in self.cells[*next..].iter().take_while(|cell| cell.row == first.row) {
            (column..cell.column).for_each(|_| row.push(""));
            row.push(&self.text[start as usize..cell.end as usize]);
            (start, column) = (cell.end, cell.column + 1);
            *next += 1;
        }
        true
    }
}

pub(crate) fn is_workbook(path: &Path) -> bool {
    has_extension(path, &[EXTENSION]) && path.is_file()
}

/// Whether a sheet is named like the table `stem`.
pub(crate) fn is_sheet_for(sheet: &str, stem: &str) -> bool {
    sheet.trim().to_lowercase().trim_end_matches(".csv").replace([' ', '_'], "-") == stem
}

pub(crate) fn sheet_names(path: &Path) -> Result<Vec<String>, FileError> {
    open(path).map(|workbook| workbook.sheet_names()).map_err(|it| FileError::new(path, it))
}

/// The sheets that `path` may mean: the one that it names, or that is named like its workbook, or
/// else all that are visible. `None` if it is no workbook.
pub(super) fn sheets(path: &Path) -> Result<Option<Vec<Rc<Sheet>>>, FileError> {
    let Some(file) = path.ancestors().take(2).find(|file| is_workbook(file)) else {
        return Ok(None);
    };
    let read = || {
        let mut workbook = open(file)?;
        let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut sheets = workbook.sheets_metadata().to_vec();
        let is_meant = |sheet: &calamine::Sheet| match file == path {
            true => is_sheet_for(&sheet.name, &stem),
            false => path.ends_with(&sheet.name),
        };
        match sheets.iter().any(is_meant) {
            true => sheets.retain(is_meant),
            false => sheets.retain(|sheet| sheet.visible == SheetVisible::Visible),
        }
        sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
        let mut size = 0;
        sheets.iter().map(|it| load(&mut workbook, &it.name, &mut size).map(Rc::new)).collect()
    };
    let sheets: Result<_, String> = read();
    sheets.map(Some).map_err(|message| FileError::new(path, message))
}

fn open(path: &Path) -> Result<Workbook, String> {
    let mut file = BufReader::new(File::open(path).map_err(|error| error.to_string())?);
    let mut archive = ZipArchive::new(&mut file).map_err(unreadable)?;
    let mut left = LARGEST_UNPACKED;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let size = part.size();
        left = left.checked_sub(size).ok_or(
            "the workbook unpacks to more than the limit of 512 MiB; save its sheets as CSV",
        )?;
        if io::copy(&mut part.take(size + 1), &mut io::sink()).map_err(unreadable)? > size {
            return Err(unreadable("a part is larger than it says"));
        }
    }
    Xlsx::new(file).map_err(unreadable)
}

fn unreadable(error: impl ToString) -> String {
    let error = excerpt(&error.to_string());
    format!("this cannot be read as a workbook ({error}); save it as xlsx without a password")
}

/// Adds to `size` about what the sheet would take as CSV.
fn load(workbook: &mut Workbook, name: &str, size: &mut usize) -> Result<Sheet, String> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let mut sheet = Sheet::default();
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
        let ((row, column), start) = (cell.pos, sheet.text.len());
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            return Err(format!(
                "a formula in row {} has no saved value; open the workbook in a spreadsheet, and save it",
                u64::from(row) + 1
            ));
        }
        write_value(&mut sheet.text, &cell.value).map_err(unreadable)?;
        if sheet.text.len() == start {
            continue;
        }
        let last = sheet.cells.last().map(|last| (last.row, last.column));
        if column >= MOST_COLUMNS || last >= Some(cell.pos) {
            return Err(unreadable("a cell is out of place"));
        }
        let before = last.filter(|last| last.0 == row).map_or(0, |last| last.1);
        *size += sheet.text.len() - start + (column - before) as usize;
        if *size > LARGEST_AS_CSV {
            return Err("the cells come to more than the limit of 128 MiB; save them as CSV".into());
        }
        sheet.cells.push(Cell { row, column, end: sheet.text.len() as u32 });
    }
    Ok(sheet)
}

fn write_value(text: &mut String, value: &DataRef) -> std::fmt::Result {
    match value {
        DataRef::Empty => Ok(()),
        DataRef::Int(number) => write!(text, "{number}"),
        DataRef::Float(number) => write!(text, "{number}"),
        DataRef::Bool(value) => text.write_str(if *value { "TRUE" } else { "FALSE" }),
        DataRef::SharedString(cell) => text.write_str(cell.trim()),
        DataRef::String(cell) | DataRef::DateTimeIso(cell) | DataRef::DurationIso(cell) => {
            text.write_str(cell.trim())
        }
        DataRef::Error(error) => write!(text, "{error}"),
        // It is held as a number of days, which must not pass for a cost.
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            if time.as_f64() >= 1.0 {
                write!(text, "{year}-{month:02}-{day:02} ")?;
            }
            write!(text, "{hour:02}:{minute:02}:{second:02}")
        }
    }
}

//! Gives a sheet of an Excel workbook as CSV text, so that it means what that table would.

use std::fmt::Display;
use std::io::{Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, Xlsx};
use nnksc_core::{Error, Result};

use crate::budget::Budget;

const MILLISECONDS_A_DAY: f64 = 86_400_000.0;

pub struct Workbook<'a> {
    xlsx: Xlsx<Cursor<&'a [u8]>>,
    /// What the text of its sheets may take. One shared string can stand in many cells.
    budget: Budget,
}

impl<'a> Workbook<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        check_parts(bytes)?;
        let xlsx = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        Ok(Self { xlsx, budget: Budget::for_file(bytes) })
    }

    /// The names of the sheets that have something in a cell. There is at least one.
    pub fn filled_sheets(&mut self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for sheet in self.xlsx.sheets_metadata().to_vec() {
            if sheet.typ == SheetType::WorkSheet && self.is_filled(&sheet.name)? {
                names.push(sheet.name);
            }
        }
        if names.is_empty() {
            return Err(Error::new("the workbook is empty", "fill a sheet, or remove the file"));
        }
        Ok(names)
    }

    /// Each row of the sheet becomes the line of the same number.
    pub fn text_of(&mut self, sheet: &str) -> Result<String> {
        let mut cells = self.xlsx.worksheet_cells_reader(sheet).map_err(damaged)?;
        let mut text = String::new();
        let mut last_row = 0;
        let mut last_column = 0;
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            let Some(value) = as_csv(cell.get_value()) else { continue };
            let (row, column) = cell.get_position();
            if !text.is_empty() && (row, column) <= (last_row, last_column) {
                return Err(damaged("its cells are out of order"));
            }
            let line_ends = (row - last_row) as usize;
            let commas = (if row == last_row { column - last_column } else { column }) as usize;
            self.budget.spend(line_ends + commas + value.len(), 1)?;
            text.extend(std::iter::repeat_n('\n', line_ends));
            text.extend(std::iter::repeat_n(',', commas));
            text.push_str(&value);
            (last_row, last_column) = (row, column);
        }
        text.push('\n');
        Ok(text)
    }

    fn is_filled(&mut self, sheet: &str) -> Result<bool> {
        let mut cells = self.xlsx.worksheet_cells_reader(sheet).map_err(damaged)?;
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            if as_csv(cell.get_value()).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// calamine limits no part's size, and stops reading one before its checksum is tested.
fn check_parts(bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut budget = Budget::for_file(bytes);
    for position in 0..archive.len() {
        let part = archive.by_index(position).map_err(damaged)?;
        let size = part.size();
        budget.spend(size as usize, 1)?;
        if std::io::copy(&mut part.take(size + 1), &mut std::io::sink()).map_err(damaged)? != size {
            return Err(damaged("a part of it is not of its stated size"));
        }
    }
    Ok(())
}

fn damaged(cause: impl Display) -> Error {
    Error::new(
        format!("this is not a whole .xlsx workbook: {cause}"),
        "save it again as \"Excel Workbook\", with no password",
    )
}

/// Writes a cell as it would stand in a CSV file. An empty one gives `None`.
fn as_csv(value: &DataRef) -> Option<String> {
    let quoted = |text: &str| {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        Some(format!("\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " ")))
    };
    match value {
        DataRef::Empty => None,
        DataRef::Int(number) => Some(number.to_string()),
        DataRef::Float(number) => Some(number.to_string()),
        DataRef::Bool(is_true) => Some(is_true.to_string().to_uppercase()),
        DataRef::Error(error) => Some(error.to_string()),
        DataRef::DateTime(time) => Some(date_or_time(time)),
        DataRef::SharedString(text) => quoted(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            quoted(text)
        }
    }
}

/// Excel counts days, and a count below 1 is a time with no date. It keeps milliseconds.
fn date_or_time(time: &ExcelDateTime) -> String {
    let days = time.as_f64();
    if time.is_duration() || days < 1.0 {
        let milliseconds = (days * MILLISECONDS_A_DAY).round();
        if milliseconds < 0.0 {
            return (milliseconds / 1000.0).to_string();
        }
        let minutes = milliseconds as u64 / 60_000;
        let seconds = milliseconds % 60_000.0 / 1000.0;
        return format!("{}:{:02}:{seconds:06.3}", minutes / 60, minutes % 60);
    }
    let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    if days.fract() == 0.0 {
        return date;
    }
    format!("{date}T{hour:02}:{minute:02}:{second:02}.{millisecond:03}")
}

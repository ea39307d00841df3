//! An Excel workbook, one sheet of which is a table of frames.

use nnksc_core::{Error, Result, some_of};
use nnksc_tables::workbook::Workbook;

use super::{Options, csv};
use crate::entry::Entry;

pub(super) fn parse(bytes: &[u8], name: &str, options: &Options) -> Result<Vec<Entry>> {
    let mut workbook = Workbook::open(bytes)?;
    let mut sheets = workbook.filled_sheets()?;
    if sheets.len() > 1 && options.section.is_none() {
        return Err(Error::new(
            format!("the workbook has several filled sheets: {}", some_of(&sheets)),
            "name the one to read as data.section",
        ));
    }
    let names: Vec<_> = sheets.iter().map(String::as_str).collect();
    let sheet = sheets.remove(options.choose_section(&names)?);
    let within_sheet = Options { section: None, ..options.clone() };
    let mut entries = csv::parse(&workbook.text_of(&sheet)?, name, &within_sheet)
        .map_err(|error| error.at(format_args!("sheet \"{sheet}\"")))?;
    entries[0].origin.other_sections = sheets;
    Ok(entries)
}

//! The tables of motion capture that have endings of their own: TRC, MOT and STO.

use nnksc_core::Result;
use nnksc_dialects::{opensim, trc};
use nnksc_tables::endings::ending;

use super::Options;
use crate::entry::Entry;
use crate::frames::read_text;
use crate::sources::SourceFile;

pub(super) fn parse_trc(file: &SourceFile, options: &Options) -> Result<Vec<Entry>> {
    read_text(&file.text(), 1, &file.name, options.id_columns(), trc::describe)
}

pub(super) fn parse_opensim(file: &SourceFile, options: &Options) -> Result<Vec<Entry>> {
    let text = file.text();
    let header = opensim::Header::read(&text, ending(&file.path) != "sto")?;
    let describe = |table: &_| header.describe(table);
    read_text(&header.flattened(&text), 1, &file.name, options.id_columns(), describe)
}

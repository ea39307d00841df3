//! A file that is to be written: its checks, and what can go into it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use ndarray::ArrayView2;
use ndarray_npy::npy::header::{Header, Layout};
use ndarray_npy::{WritableElement, WriteNpyExt};
use nnksc_core::{DistanceRows, Error, Result, some_of};
use nnksc_store::Destination;
use polars::prelude::Column;
use serde::Serialize;

use crate::columns::{self, numbers};
use crate::earlier;
use crate::format::Format;
use crate::product::Product;
use crate::table;

/// So many characters fit into the 255 bytes of a file's name, in any script and with room to spare.
const MAX_FILE_PART: usize = 40;

pub struct Output<'a> {
    pub path: &'a Path,
    pub format: Format,
    product: Product,
    pub(crate) destination: Destination<'a>,
}

impl<'a> Output<'a> {
    /// Checks the file's name and its folder, so that a mistake is found before any work is done.
    pub fn new(destination: Destination<'a>, product: Product) -> Result<Self> {
        let path = destination.path;
        let formats = product.formats();
        let ending = path.extension().unwrap_or_default();
        let named = formats.iter().find(|format| ending.eq_ignore_ascii_case(format.ending()));
        let Some(&format) = named else {
            let endings: Vec<_> =
                formats.iter().map(|format| format!(".{}", format.ending())).collect();
            let problem = format!("{} cannot be exported in this format", product.name());
            let remedy = format!("end the name in {}", endings.join(" or "));
            return Err(Error::new(problem, remedy).in_file(path));
        };
        if path.parent().is_some_and(|folder| folder != Path::new("") && !folder.is_dir()) {
            let error = Error::new("its folder does not exist", "create the folder first");
            return Err(error.in_file(path));
        }
        Ok(Self { path, format, product, destination })
    }

    /// Refuses, before any work, to replace an input or a file of another kind.
    pub fn check_may_write(&self, inputs: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        self.check_is_not_among(inputs)?;
        self.check_kind()
    }

    /// An input is never replaced, whatever the user allows.
    fn check_is_not_among(&self, inputs: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let Ok(target) = self.path.canonicalize() else { return Ok(()) };
        if inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
            let remedy = "export under another name, outside the recordings' folder";
            return Err(Error::new("this file is an input of the run", remedy).in_file(self.path));
        }
        Ok(())
    }

    fn check_kind(&self) -> Result<()> {
        let differs = format!("is not nnksc's output of {}", self.product.name());
        self.destination.check(|| self.product.is_in(self.path, self.format), &differs)
    }

    /// Refuses to replace a table to which the user has added a column.
    fn check_keeps_columns(&self, columns: &[Column]) -> Result<()> {
        let mut lost = earlier::column_names(self.path, self.format).unwrap_or_default();
        lost.retain(|name| columns.iter().all(|column| column.name() != name.as_str()));
        let differs = format!("has columns that the new one would lack: {}", some_of(&lost));
        self.destination.check(|| lost.is_empty(), &differs)
    }

    pub fn text(&self, text: &str) -> Result<()> {
        self.write(|file| file.write_all(text.as_bytes()))
    }

    pub fn table(&self, columns: Vec<Column>) -> Result<()> {
        nnksc_ingest::check_table_threads()?;
        if self.product.must_keep_columns() {
            self.check_keeps_columns(&columns)?;
        }
        let Some(differs) = self.product.reason_to_keep() else {
            return self.write(|file| table::write(file, self.format, columns));
        };
        let mut bytes = Vec::new();
        table::write(&mut bytes, self.format, columns)
            .map_err(|cause| Error::unwritable(self.path, cause))?;
        let is_the_same = || fs::read(self.path).is_ok_and(|old| old == bytes);
        self.destination.check(is_the_same, differs)?;
        self.write(|file| file.write_all(&bytes))
    }

    /// Writes the bare numbers to a `.npy` file, and the columns that `table` gives to any other.
    pub fn matrix(
        &self,
        values: ArrayView2<f64>,
        table: impl FnOnce() -> Vec<Column>,
    ) -> Result<()> {
        match self.format {
            Format::Npy => self.write(|file| values.write_npy(file).map_err(io::Error::other)),
            _ => self.table(table()),
        }
    }

    /// Writes a square matrix that comes a few rows at a time, as `.npy`.
    pub fn npy(&self, size: usize, batches: impl Iterator<Item = DistanceRows>) -> Result<()> {
        let header = Header {
            type_descriptor: f64::type_descriptor(),
            layout: Layout::Standard,
            shape: vec![size; 2],
        };
        self.write(|file| {
            header.write(&mut *file).map_err(io::Error::other)?;
            for rows in batches {
                let values = rows.view().to_slice().expect("rows are contiguous");
                f64::write_slice(values, &mut *file).map_err(io::Error::other)?;
            }
            Ok(())
        })
    }

    /// Writes a symmetric matrix. As CSV it has the ids along the top and down the side.
    pub fn square(&self, values: ArrayView2<f64>, ids: &[&str]) -> Result<()> {
        self.matrix(values, || {
            let corner = if ids.contains(&"id") { "" } else { "id" };
            let mut columns = vec![Column::new(corner.into(), ids)];
            for (id, row) in ids.iter().zip(values.rows()) {
                columns.push(numbers(id, row.iter().copied()));
            }
            columns
        })
    }

    /// Writes one or more records, as JSON or as a table with a row for each.
    pub fn records(&self, records: &[impl Serialize]) -> Result<()> {
        let json =
            serde_json::to_value(records).map_err(|cause| Error::unwritable(self.path, cause))?;
        if self.format == Format::Json {
            return self.write(|file| writeln!(file, "{json:#}"));
        }
        self.table(columns::of_records(json.as_array().expect("a slice becomes an array")))
    }

    /// The same, where a table with no record still has the columns that an `example` would give.
    pub fn records_or_header<R: Serialize>(&self, records: &[&R], example: &R) -> Result<()> {
        if !records.is_empty() || self.format == Format::Json {
            return self.records(records);
        }
        let json =
            serde_json::to_value(example).map_err(|cause| Error::unwritable(self.path, cause))?;
        self.table(columns::of_records(&[json]).iter().map(Column::clear).collect())
    }

    /// Replaces the file at once. Nothing would notice if it were torn, so it is also synced.
    pub fn write(&self, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
        // A file may have been put there during the work.
        self.check_kind()?;
        self.destination.write(|file| {
            let mut buffered = BufWriter::new(file);
            write(&mut buffered)?;
            buffered.flush()?;
            file.sync_all()
        })
    }
}

/// Makes a name of the user's fit to be part of a file's name. The result can neither leave the
/// folder nor upset a file system.
pub fn file_part(name: &str) -> String {
    let safe = |character: char| if character.is_alphanumeric() { character } else { '_' };
    name.chars().take(MAX_FILE_PART).map(safe).collect()
}

//! The file formats of `export`.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use ndarray::ArrayView2;
use ndarray_npy::npy::header::{Header, Layout};
use ndarray_npy::{WritableElement, WriteNpyExt};
use nnksc_core::{DistanceRows, Error, Result};
use nnksc_store::write_atomically;
use polars::prelude::{Column, CsvWriter, DataFrame, ParquetWriter, PolarsResult, SerWriter};
use serde::Serialize;
use serde_json::Value;

use super::tables::numbers;
use crate::study::Study;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Csv,
    Json,
    Npy,
    Parquet,
    Toml,
    Nnksc,
    Bvh,
    Html,
    Svg,
}

impl Format {
    /// Those that [`Output::records`] writes.
    pub const RECORDS: &[Self] = &[Self::Csv, Self::Parquet, Self::Json];

    fn ending(self) -> &'static str {
        ["csv", "json", "npy", "parquet", "toml", "nnksc", "bvh", "html", "svg"][self as usize]
    }
}

pub(crate) struct Output<'a> {
    path: &'a Path,
    pub format: Format,
}

impl<'a> Output<'a> {
    /// Checks the name before any work is done.
    pub fn new(path: &'a Path, what: &str, formats: &[Format]) -> Result<Self> {
        let ending = path.extension().unwrap_or_default();
        let Some(&format) =
            formats.iter().find(|format| ending.eq_ignore_ascii_case(format.ending()))
        else {
            let endings: Vec<_> =
                formats.iter().map(|format| format!(".{}", format.ending())).collect();
            let problem = format!("{what} cannot be exported in this format");
            return Err(Error::new(problem, format!("end the name in {}", endings.join(" or ")))
                .in_file(path));
        };
        if path.parent().is_some_and(|folder| folder != Path::new("") && !folder.is_dir()) {
            return Err(
                Error::new("its folder does not exist", "create the folder first").in_file(path)
            );
        }
        Ok(Self { path, format })
    }

    pub fn check_is_not_input(&self, study: &Study) -> Result<()> {
        self.check_is_not_among(study.input_files())
    }

    pub fn check_is_not_among(&self, mut inputs: impl Iterator<Item = PathBuf>) -> Result<()> {
        let Ok(target) = self.path.canonicalize() else { return Ok(()) };
        if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
            let remedy = "export under another name, outside the recordings' folder";
            return Err(Error::new("this file is an input of the run", remedy).in_file(self.path));
        }
        Ok(())
    }

    pub fn table(&self, columns: Vec<Column>) -> Result<()> {
        nnksc_ingest::check_table_threads()?;
        self.write(|file| self.write_table(file, columns).map_err(io::Error::other))
    }

    /// As `.npy` the bare numbers, and otherwise `table`.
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

    /// A square matrix that comes a few rows at a time.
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

    /// A symmetric matrix. As CSV it has the ids along the top and down the side.
    pub fn square(&self, values: ArrayView2<f64>, ids: &[&str]) -> Result<()> {
        self.matrix(values, || {
            let columns = ids.iter().zip(values.rows());
            let columns = columns.map(|(id, values)| numbers(id, values.iter().copied()));
            let corner = if ids.contains(&"id") { "" } else { "id" };
            [Column::new(corner.into(), ids)].into_iter().chain(columns).collect()
        })
    }

    /// There is at least one record. In a table, a field that
    /// holds fields gives a column for each.
    pub fn records(&self, records: &[impl Serialize]) -> Result<()> {
        let records =
            serde_json::to_value(records).map_err(|cause| Error::unwritable(self.path, cause))?;
        if self.format == Format::Json {
            return self.write(|file| writeln!(file, "{records:#}"));
        }
        let rows = records.as_array().map_or(&[][..], Vec::as_slice);
        let mut columns = Vec::new();
        let mut fields = serde_json::Map::new();
        for (name, value) in rows.iter().filter_map(Value::as_object).flatten() {
            fields.entry(name).or_insert_with(|| value.clone());
        }
        for (name, first) in &fields {
            match first {
                Value::Object(inner) => columns.extend(
                    inner.keys().map(|key| column(key, rows.iter().map(|row| &row[name][key]))),
                ),
                _ => columns.push(column(name, rows.iter().map(|row| &row[name]))),
            }
        }
        self.table(columns)
    }

    fn write_table(&self, file: impl Write, mut columns: Vec<Column>) -> PolarsResult<()> {
        if self.format == Format::Parquet {
            return ParquetWriter::new(file)
                .finish(&mut DataFrame::new_infer_height(columns)?)
                .map(drop);
        }
        for column in &mut columns {
            column.rename(inert(&column.name().clone()).as_ref().into());
            if let Ok(texts) = column.str() {
                let texts: Vec<_> =
                    texts.iter().map(|text| text.map(|text| inert(text).into_owned())).collect();
                *column = Column::new(column.name().clone(), texts);
            }
        }
        CsvWriter::new(file).finish(&mut DataFrame::new_infer_height(columns)?)
    }

    /// Unlike the cache, nothing would notice if this file were torn, so it is synced.
    pub fn write(&self, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
        write_atomically(self.path, |file| {
            let mut buffered = BufWriter::new(file);
            write(&mut buffered)?;
            buffered.flush()?;
            file.sync_all()
        })
    }
}

/// Of the narrowest type that holds all the values.
fn column<'v>(name: &str, values: impl Iterator<Item = &'v Value> + Clone) -> Column {
    let all_are = |is: fn(&Value) -> bool| values.clone().all(is);
    let text = |value: &Value| {
        value.as_str().map(str::to_owned).or((!value.is_null()).then(|| value.to_string()))
    };
    if all_are(Value::is_boolean) {
        Column::new(name.into(), values.map(Value::as_bool).collect::<Vec<_>>())
    } else if all_are(|value| value.is_i64() || value.is_null()) && !all_are(Value::is_null) {
        Column::new(name.into(), values.map(Value::as_i64).collect::<Vec<_>>())
    } else if all_are(|value| value.is_number() || value.is_null()) {
        Column::new(name.into(), values.map(Value::as_f64).collect::<Vec<_>>())
    } else {
        Column::new(name.into(), values.map(text).collect::<Vec<_>>())
    }
}

/// A spreadsheet would run text such as `=1+1` as a formula; after an apostrophe it is text.
/// Labels such as -1 are numbers, and stay as they are.
fn inert(text: &str) -> Cow<'_, str> {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number {
        return format!("'{text}").into();
    }
    text.into()
}

/// A user's name as part of a file's. It can neither leave the folder nor upset a file system.
pub(crate) fn file_part(name: &str) -> String {
    name.chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect()
}

/// As a `.csv` file would hold them.
pub(crate) fn csv_text(columns: Vec<Column>) -> Result<String> {
    nnksc_ingest::check_table_threads()?;
    let (output, mut bytes) =
        (Output { path: "standard output".as_ref(), format: Format::Csv }, Vec::new());
    output
        .write_table(&mut bytes, columns)
        .map_err(|cause| Error::unwritable(output.path, cause))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

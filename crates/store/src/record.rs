//! The one file format of the cache: a Parquet file with a single column of f64, and in its
//! key-value metadata a JSON header that says what the numbers are.
//!
//! Digests cover the header and the numbers, not Parquet's bytes, which name the writer's version.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::types::Float64Type;
use arrow_array::{ArrayRef, Float64Array, RecordBatch, cast::AsArray};
use nnksc_core::{Error, Result};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::atomic::write_atomically;
use crate::digest::{Digest, Hasher};
use crate::recipe::Recipe;

/// Part of every key, so that releases with different formats never open each other's files.
pub(crate) const FORMAT: &str = "1";
const FORMAT_KEY: &str = "nnksc.format";
const HEADER_KEY: &str = "nnksc.header";
const DIGEST_KEY: &str = "nnksc.digest";
const BATCH_ROWS: usize = 1 << 16;

/// A file that is not what was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damaged(pub PathBuf);

impl Damaged {
    /// Takes the file out of use, by giving it the ending `.damaged`. One that merely cannot be
    /// opened may be intact, so it stays, and that is the error.
    pub fn set_aside(&self) -> Result<()> {
        let path = &self.0;
        match File::open(path).and_then(|_| fs::rename(path, path.with_extension("damaged"))) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(Error::unreadable(path, cause))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Header<T> {
    pub recipe: Recipe,
    pub content: T,
    pub value_count: usize,
    pub values: Digest,
}

/// A record that is ready to be written.
pub(crate) struct Encoded {
    header: String,
    values: Vec<f64>,
}

impl Encoded {
    pub fn new(recipe: &Recipe, content: &impl Serialize, values: Vec<f64>) -> Self {
        let header = Header {
            recipe: recipe.clone(),
            content,
            value_count: values.len(),
            values: digest_of(&values),
        };
        Self { header: serde_json::to_string(&header).expect("headers have text keys"), values }
    }

    /// The header holds the numbers' digest, so its own digest covers the whole record.
    pub fn digest(&self) -> Digest {
        Digest::of_bytes(self.header.as_bytes())
    }

    /// There is no fsync: a file torn by a power cut fails its digest and is computed again.
    pub fn write(self, path: &Path, column: &str) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder).map_err(|cause| Error::unwritable(folder, cause))?;
        let metadata = vec![
            KeyValue::new(FORMAT_KEY.into(), FORMAT.to_owned()),
            KeyValue::new(DIGEST_KEY.into(), self.digest().to_string()),
            KeyValue::new(HEADER_KEY.into(), self.header),
        ];
        // Measured distances compress by about a tenth, which is not worth the time.
        let properties = WriterProperties::builder()
            .set_dictionary_enabled(false)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_data_page_row_count_limit(BATCH_ROWS)
            .set_key_value_metadata(Some(metadata))
            .build();
        let options =
            ArrowWriterOptions::new().with_properties(properties).with_skip_arrow_metadata(true);
        let values: ArrayRef = Arc::new(Float64Array::from(self.values));
        write_atomically(path, |file| {
            let batch = RecordBatch::try_from_iter([(column, values)]).map_err(io::Error::other)?;
            let mut writer = ArrowWriter::try_new_with_options(file, batch.schema(), options)?;
            writer.write(&batch)?;
            writer.close()?;
            Ok(())
        })
    }
}

/// A record whose header has been read and checked.
pub(crate) struct Opened<T> {
    pub header: Header<T>,
    pub digest: Digest,
    reader: ParquetRecordBatchReaderBuilder<File>,
}

impl<T: DeserializeOwned> Opened<T> {
    /// `None` when the file is missing or damaged.
    pub fn open(path: &Path) -> Option<Self> {
        let reader = ParquetRecordBatchReaderBuilder::try_new(File::open(path).ok()?).ok()?;
        let metadata = reader.metadata().file_metadata().key_value_metadata()?;
        let entry = |key: &str| metadata.iter().find(|entry| entry.key == key)?.value.as_deref();
        let text = entry(HEADER_KEY)?;
        let digest = Digest::of_bytes(text.as_bytes());
        if entry(FORMAT_KEY)? != FORMAT || entry(DIGEST_KEY)? != digest.to_string() {
            return None;
        }
        Some(Self { header: serde_json::from_str(text).ok()?, digest, reader })
    }

    /// `None` when the numbers are damaged.
    pub fn read(self) -> Option<(Header<T>, Vec<f64>)> {
        let mut values = Vec::with_capacity(self.header.value_count);
        for batch in self.reader.with_batch_size(BATCH_ROWS).build().ok()? {
            let batch = batch.ok()?;
            let column = batch.columns().first()?.as_primitive_opt::<Float64Type>()?;
            values.extend_from_slice(column.values());
        }
        (digest_of(&values) == self.header.values).then_some((self.header, values))
    }
}

fn digest_of(values: &[f64]) -> Digest {
    Hasher::default().numbers(values).finish()
}

/// The records in a folder, in the order of their names. Files still being written are left out.
pub(crate) fn list(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension() == Some("parquet".as_ref())).collect();
    paths.sort();
    paths
}

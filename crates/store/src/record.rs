//! The one file format of the cache: a single column of f64, and a header that says what the
//! numbers are.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::types::Float64Type;
use arrow_array::{ArrayRef, Float64Array, RecordBatch, cast::AsArray};
use bytes::Bytes;
use nnksc_core::{Digest, Error, Result};
use parquet::arrow::ArrowWriter;
use parquet::file::metadata::KeyValue;
use parquet::file::reader::ChunkReader;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::atomic::Partial;
use crate::checksum;
use crate::envelope::{self, Envelope};
use crate::flaw::Flaw;
use crate::format::FORMAT;
use crate::recipe::Recipe;

/// The name of the column, unless the numbers are of a kind that has its own.
pub(crate) const VALUE_COLUMN: &str = "value";
/// The origins are outside the digest, as two manifests may reach one artifact by different keys.
const ORIGINS_KEY: &str = "nnksc.origins";
const PAGE_ROWS: usize = 1 << 16;
/// A batch holds a whole tile, so that its numbers arrive in one piece.
const BATCH_ROWS: usize = 1 << 19;
/// The bytes that are reserved for Parquet's footer, apart from our header.
const FOOTER_BYTES: usize = 4096;

/// An artifact as it was read.
pub struct Artifact<T> {
    pub content: T,
    pub values: Vec<f64>,
    /// The digest of the recipe, the content and the values. Later stages are keyed on it.
    pub digest: Digest,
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
    origins: Option<String>,
    values: Vec<f64>,
}

impl Encoded {
    pub fn new(recipe: &Recipe, content: &impl Serialize, values: Vec<f64>) -> Self {
        let header = Header {
            recipe: recipe.clone(),
            content,
            value_count: values.len(),
            values: Digest::of_numbers(&values),
        };
        let origins = Some(&recipe.origins).filter(|origins| !origins.is_empty());
        Self {
            header: serde_json::to_string(&header).expect("headers have text keys"),
            origins: origins.and_then(|origins| serde_json::to_string(origins).ok()),
            values,
        }
    }

    /// The header holds the numbers' digest, so its own digest covers the whole record.
    pub fn digest(&self) -> Digest {
        Digest::of_bytes(self.header.as_bytes())
    }

    /// There is no fsync: a file torn by a power cut fails its digest and is computed again.
    pub fn write(self, path: &Path, column: &str) -> Result<()> {
        let existing = Envelope::open(path).and_then(|old| old.header(FORMAT).map(drop));
        if let Err(flaw @ Flaw::Newer(_)) = existing {
            return Err(flaw.of(path).error());
        }
        let bytes = self.into_bytes(column).map_err(|cause| Error::unwritable(path, cause))?;
        let partial = Partial::with_folder(path)?;
        partial.write(|mut file| file.write_all(&bytes))?;
        partial.finish()
    }

    pub fn into_bytes(self, column: &str) -> parquet::errors::Result<Vec<u8>> {
        // One percent is added for the pages' headers.
        let size = size_of_val(&self.values[..]) * 101 / 100 + self.header.len() + FOOTER_BYTES;
        let origins = self.origins.map(|origins| KeyValue::new(ORIGINS_KEY.into(), origins));
        let metadata = envelope::seal(FORMAT, self.header)
            .into_iter()
            .chain(origins)
            .chain([checksum::blank()]);
        let options = envelope::writer_options(|properties| {
            properties
                .set_data_page_row_count_limit(PAGE_ROWS)
                .set_key_value_metadata(Some(metadata.collect()))
        });
        let values: ArrayRef = Arc::new(Float64Array::from(self.values));
        let batch = RecordBatch::try_from_iter([(column, values)])?;
        let mut writer =
            ArrowWriter::try_new_with_options(Vec::with_capacity(size), batch.schema(), options)?;
        writer.write(&batch)?;
        let mut bytes = writer.into_inner()?;
        checksum::fill_in(&mut bytes);
        Ok(bytes)
    }
}

/// A record whose header has been read and checked.
pub(crate) struct Opened<T, Source: ChunkReader = File> {
    pub header: Header<T>,
    pub digest: Digest,
    envelope: Envelope<Source>,
}

impl<T: DeserializeOwned, Source: ChunkReader + 'static> Opened<T, Source> {
    fn of(envelope: Envelope<Source>) -> Result<Self, Flaw> {
        let (text, digest) = envelope.header(FORMAT)?;
        let mut header: Header<T> = serde_json::from_str(text).map_err(|_| Flaw::Damaged)?;
        let origins = envelope.entry(ORIGINS_KEY).and_then(|text| serde_json::from_str(text).ok());
        header.recipe.origins = origins.unwrap_or_default();
        Ok(Self { header, digest, envelope })
    }
}

impl<T: DeserializeOwned> Opened<T> {
    /// Reads the footer alone.
    pub fn open(path: &Path) -> Result<Self, Flaw> {
        Self::of(Envelope::open(path)?)
    }
}

impl<T: DeserializeOwned> Opened<T, Bytes> {
    /// Reads and checks every byte.
    pub fn load(path: &Path) -> Result<Self, Flaw> {
        let bytes = Bytes::from(fs::read(path)?);
        let opened = Self::of(Envelope::of(bytes.clone())?)?;
        if checksum::holds(&bytes) { Ok(opened) } else { Err(Flaw::Damaged) }
    }

    pub fn into_artifact(self) -> Result<Artifact<T>, Flaw> {
        let digest = self.digest;
        let (header, values) = self.read()?;
        Ok(Artifact { content: header.content, values, digest })
    }

    pub fn read(self) -> Result<(Header<T>, Vec<f64>), Flaw> {
        let count = self.header.value_count;
        let mut values = Vec::new();
        self.envelope.read(BATCH_ROWS, |batch| {
            let numbers =
                batch.columns().first()?.as_primitive_opt::<Float64Type>()?.values().clone();
            // With the batch gone, its buffer is taken over and not copied.
            drop(batch);
            if values.is_empty() {
                values = numbers.into();
            } else {
                values.extend_from_slice(&numbers);
            }
            values.try_reserve_exact(count.checked_sub(values.len())?).ok()
        })?;
        if values.len() == count { Ok((self.header, values)) } else { Err(Flaw::Damaged) }
    }
}

/// Lists what is in a folder, in the order of the names.
pub(crate) fn children(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.collect();
    paths.sort();
    paths
}

/// Lists the records in a folder, without unfinished files and those of other programs.
pub(crate) fn list(folder: &Path) -> Vec<PathBuf> {
    let mut paths = children(folder);
    paths.retain(|path| {
        path.file_name().and_then(|name| name.to_str()).and_then(digest_in).is_some()
    });
    paths
}

pub(crate) fn file_name(digest: Digest) -> String {
    format!("{digest}.parquet")
}

/// Reverses [`file_name`].
pub(crate) fn digest_in(name: &str) -> Option<Digest> {
    Digest::parse(name.strip_suffix(".parquet")?)
}

//! What all our Parquet files have in their key-value metadata: a format version, a JSON header,
//! and that header's digest.
//!
//! That digest is of what the file says, not of Parquet's bytes, which name the writer's version.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use arrow_array::RecordBatch;
use nnksc_core::Digest;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::reader::ChunkReader;

use crate::flaw::Flaw;

/// Every Parquet file starts with these bytes.
pub(crate) const PARQUET_MAGIC: &[u8] = b"PAR1";
const FORMAT_KEY: &str = "nnksc.format";
const HEADER_KEY: &str = "nnksc.header";
const DIGEST_KEY: &str = "nnksc.digest";

/// Returns the metadata entries that carry `header`.
pub(crate) fn seal(format: u32, header: String) -> [KeyValue; 3] {
    [
        KeyValue::new(FORMAT_KEY.into(), format.to_string()),
        KeyValue::new(DIGEST_KEY.into(), digest_of(format, &header).to_string()),
        KeyValue::new(HEADER_KEY.into(), header),
    ]
}

/// From version 2 on, the digest covers the version too.
fn digest_of(format: u32, header: &str) -> Digest {
    match format {
        1 => Digest::of_bytes(header.as_bytes()),
        _ => Digest::of_texts([format.to_string().as_str(), header]),
    }
}

/// Returns options for writing without compression. Measured distances compress by about a
/// tenth, which is not worth the time.
pub(crate) fn writer_options(
    customise: impl FnOnce(WriterPropertiesBuilder) -> WriterPropertiesBuilder,
) -> ArrowWriterOptions {
    let properties = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None);
    ArrowWriterOptions::new()
        .with_properties(customise(properties).build())
        .with_skip_arrow_metadata(true)
}

/// A Parquet file whose footer has been read.
pub(crate) struct Envelope<Source: ChunkReader = File>(ParquetRecordBatchReaderBuilder<Source>);

impl Envelope {
    pub fn open(path: &Path) -> Result<Self, Flaw> {
        Self::of(File::open(path)?)
    }
}

impl<Source: ChunkReader + 'static> Envelope<Source> {
    pub fn of(source: Source) -> Result<Self, Flaw> {
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        guarded(|| ParquetRecordBatchReaderBuilder::try_new_with_options(source, options).ok())
            .map(Self)
    }

    pub fn entry(&self, key: &str) -> Option<&str> {
        let metadata = self.0.metadata().file_metadata().key_value_metadata()?;
        metadata.iter().find(|entry| entry.key == key)?.value.as_deref()
    }

    pub fn is_ours(&self) -> bool {
        [FORMAT_KEY, HEADER_KEY, DIGEST_KEY].iter().any(|key| self.entry(key).is_some())
    }

    /// Returns the checked header and its digest, in any version up to the `latest`.
    pub fn header(&self, latest: u32) -> Result<(&str, Digest), Flaw> {
        let checked_as = |format: u32| {
            let header = self.entry(HEADER_KEY).map(|text| (text, digest_of(format, text)));
            header.filter(|(_, digest)| self.entry(DIGEST_KEY) == Some(&digest.to_string()))
        };
        let format = self.entry(FORMAT_KEY).and_then(|format| format.parse::<u32>().ok());
        let format = format.filter(|&format| format > 0).ok_or(Flaw::Damaged)?;
        if format <= latest {
            return checked_as(format).ok_or(Flaw::Damaged);
        }
        // One flipped bit can turn a known version into a later one, but its digest still tells.
        let is_flipped =
            |known: u32| (known ^ format).is_power_of_two() && checked_as(known).is_some();
        Err(if (1..=latest).any(is_flipped) { Flaw::Damaged } else { Flaw::Newer(format) })
    }

    /// Hands each batch of `rows` rows to `take`, which gives `None` for a malformed one.
    pub fn read(
        self,
        rows: usize,
        mut take: impl FnMut(RecordBatch) -> Option<()>,
    ) -> Result<(), Flaw> {
        guarded(|| {
            self.0.with_batch_size(rows).build().ok()?.try_for_each(|batch| take(batch.ok()?))
        })
    }
}

/// Reports a panic as damage, as the Parquet reader panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> Option<T>) -> Result<T, Flaw> {
    catch_unwind(AssertUnwindSafe(read)).ok().flatten().ok_or(Flaw::Damaged)
}

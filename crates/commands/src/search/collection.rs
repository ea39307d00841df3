//! The codes of a collection's files, which are cached.

use std::collections::BTreeMap;

use nnksc_coding::Sparse;
use nnksc_config::Describe;
use nnksc_core::{Digest, Progress, Result, Warnings};
use nnksc_ingest::{SourceFile, ending};
use nnksc_model::CodeSimilarity;
use nnksc_pipeline::{Cache, HeaderOnly, Stage, WithKeys};
use nnksc_store::Recipe;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::predictor::{Place, Predictor, Sample};

/// Raise this when the same files and settings come to give other samples or codes.
const REVISION: u32 = 4;
/// Files are cached in so many buckets, by their digests. A new file then costs only its own
/// bucket, and a query opens no more than these.
const BUCKETS: u8 = 32;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct CodedSample {
    /// The position of its file in the bucket, or in the collection.
    pub file: usize,
    pub place: Place,
    pub class: Option<usize>,
    /// It has length 1 under the model's similarity of codes.
    pub code: Sparse,
}

pub(super) struct Collection {
    /// The samples, in the order of their files.
    pub samples: Vec<CodedSample>,
    /// How many of them had no cached code.
    pub newly_coded: usize,
}

#[derive(Default)]
struct Bucket {
    files: Vec<SourceFile>,
    /// Each file's position in the collection.
    positions: Vec<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
struct StoredBucket {
    coded: Vec<CodedSample>,
    /// What coding warned of, which a search that finds the codes must say too.
    warnings: Vec<String>,
}

/// The codes lie with the models, since they too say much about each recording.
impl HeaderOnly for StoredBucket {
    const STAGE: Stage = Stage::Train;
}

/// Keeps the warnings of one bucket, and passes on the other reports.
struct HeldWarnings<'a> {
    warnings: Warnings,
    others: &'a dyn Progress,
}

impl Progress for HeldWarnings<'_> {
    fn start(&self, task: &str, total: u64) {
        self.others.start(task, total);
    }

    fn advance(&self, units: u64) {
        self.others.advance(units);
    }

    fn finish(&self) {
        self.others.finish();
    }

    fn warn(&self, message: &str) {
        self.warnings.warn(message);
    }

    fn check(&self) -> Result<()> {
        self.others.check()
    }
}

impl Collection {
    /// Codes only the buckets that the cache lacks.
    pub fn obtain(predictor: &Predictor, files: Vec<SourceFile>, cache: &Cache) -> Result<Self> {
        let naming = predictor.reader().naming();
        let runs = naming.runs(&files)?;
        let digests: Vec<_> = files.par_iter().map(digest_of).collect();
        let table = predictor.manifest.span_table.as_deref().map(SourceFile::open).transpose()?;
        let table_digest = table.as_ref().map(digest_of);

        let mut buckets = BTreeMap::<u8, Bucket>::new();
        let mut files = files.into_iter();
        for of_recording in runs {
            // A table's rows are checked against all the recordings at once.
            let number = if table.is_some() { 0 } else { bucket_of(digests[of_recording.start]) };
            let bucket = buckets.entry(number).or_default();
            bucket.files.extend(files.by_ref().take(of_recording.len()));
            bucket.positions.extend(of_recording);
        }

        let mut samples = Vec::new();
        let mut newly_coded = 0;
        for Bucket { files, positions } in buckets.into_values() {
            let contents = positions.iter().map(|&position| digests[position]).chain(table_digest);
            let contents = contents.chain([naming.digest(&files)]);
            let stored = cache.prepare(recipe(predictor, Digest::of_digests(contents)), || {
                let held =
                    HeldWarnings { warnings: Warnings::default(), others: predictor.progress };
                let coded = code(&predictor.reporting_to(&held), &files)?;
                newly_coded += coded.len();
                Ok(StoredBucket { coded, warnings: held.warnings.warnings() })
            })?;
            cache.commit()?;
            let StoredBucket { coded, warnings } = stored.value;
            warnings.iter().for_each(|warning| predictor.progress.warn(warning));
            samples.extend(coded.into_iter().filter_map(|sample| {
                Some(CodedSample { file: *positions.get(sample.file)?, ..sample })
            }));
        }
        samples.sort_by_key(|sample| sample.file);
        Ok(Self { samples, newly_coded })
    }
}

/// Codes some of a search's files, without the cache.
pub(super) fn code(predictor: &Predictor, files: &[SourceFile]) -> Result<Vec<CodedSample>> {
    let similarity = CodeSimilarity::new(&predictor.model_file.estimator.model);
    let coded = |Sample { file, place, inference, .. }| CodedSample {
        file,
        place,
        class: inference.class,
        code: similarity.unit(&inference.code.weights),
    };
    Ok(predictor.infer_subset(files)?.into_iter().map(coded).collect())
}

fn recipe(Predictor { model_file, manifest, .. }: &Predictor, files: Digest) -> Recipe {
    Recipe::new(Stage::Train, REVISION)
        .with_keys(manifest.input.describe())
        .with_keys(manifest.matrix_format.describe())
        .input("codes under the model", model_file.digest)
        .input("files", files)
}

/// The name and the ending count too, as they give the ids and the format.
fn digest_of(file: &SourceFile) -> Digest {
    let name = Digest::of_texts([file.name.as_str(), &ending(&file.path)]);
    let contents = file.with_companion().map(|part| Digest::of_bytes(&part.bytes));
    Digest::of_digests(contents.chain([name]))
}

fn bucket_of(digest: Digest) -> u8 {
    let first_byte = u8::from_str_radix(&digest.to_string()[..2], 16).unwrap_or(0);
    first_byte % BUCKETS
}

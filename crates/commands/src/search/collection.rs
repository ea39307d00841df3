//! The codes of a collection's files, which are cached.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use nnksc_coding::Sparse;
use nnksc_config::Describe;
use nnksc_core::{Digest, Progress, Result};
use nnksc_ingest::{SourceFile, ending};
use nnksc_model::CodeSimilarity;
use nnksc_pipeline::{Cache, HeaderOnly, Stage, WithKeys};
use nnksc_store::Recipe;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::held_warnings::HeldWarnings;
use crate::predictor::{Place, Predictor, Sample};
use crate::reader::{Failure, Failures};

/// Raise this when the same files and settings come to give other samples or codes.
const REVISION: u32 = 5;
/// Files are cached in so many buckets, by their digests. A new file then costs only its own
/// bucket, and a query opens no more than these.
const BUCKETS: u8 = 32;
/// Small buckets are coded together, until their files have so many bytes. Each batch has to go
/// through all the model's references.
const BYTES_AT_ONCE: usize = 1 << 25;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct CodedSample {
    /// The position of its file in the bucket, or in the collection.
    pub file: usize,
    pub place: Place,
    /// The prepared frames of its whole take. A row of distances has none.
    pub take_frames: Option<usize>,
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

struct Bucket {
    recipe: Recipe,
    /// Its files' positions in the collection.
    positions: Vec<usize>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct StoredBucket {
    coded: Vec<CodedSample>,
    /// What could not be used, each with the position of its file in the bucket.
    failed: Vec<(usize, Failure)>,
    /// What coding warned of, which a search that finds the codes must say too.
    warnings: Vec<String>,
}

/// The codes lie with the models, since they too say much about each recording.
impl HeaderOnly for StoredBucket {
    const STAGE: Stage = Stage::Train;
}

impl Collection {
    /// Codes only the buckets that the cache lacks.
    pub fn obtain(predictor: &Predictor, files: &[SourceFile], cache: &Cache) -> Result<Self> {
        let buckets = Bucket::all(predictor, files)?;
        let lookup = |bucket: &Bucket| Ok(cache.lookup(&bucket.recipe)?.map(|found| found.value));
        let mut stored: Vec<Option<StoredBucket>> =
            buckets.iter().map(lookup).collect::<Result<_>>()?;

        let mut newly_coded = 0;
        while stored.iter().any(Option::is_none) {
            let mut bytes = 0;
            let missing = buckets.iter().zip(&mut stored).filter(|(_, slot)| slot.is_none());
            let batch = missing.take_while(|(bucket, _)| {
                let has_room = bytes < BYTES_AT_ONCE;
                bytes +=
                    bucket.positions.iter().map(|&file| files[file].bytes.len()).sum::<usize>();
                has_room
            });
            let (batch, slots): (Vec<_>, Vec<_>) = batch.unzip();
            let coded = code_buckets(predictor, &batch, files)?;
            for ((bucket, slot), coded) in batch.into_iter().zip(slots).zip(coded) {
                newly_coded += coded.coded.len();
                *slot = Some(cache.prepare(bucket.recipe.clone(), || Ok(coded))?.value);
            }
            cache.commit()?;
        }

        let mut samples = Vec::new();
        let mut failures = Vec::new();
        for (Bucket { positions, .. }, stored) in buckets.iter().zip(stored.into_iter().flatten()) {
            stored.warnings.iter().for_each(|warning| predictor.progress.warn(warning));
            samples.extend(stored.coded.into_iter().filter_map(|sample| {
                Some(CodedSample { file: *positions.get(sample.file)?, ..sample })
            }));
            failures.extend(stored.failed.into_iter().filter_map(|(file, failure)| {
                let position = *positions.get(file)?;
                Some((position, failure.moved_to(&files[position].path)))
            }));
        }
        samples.sort_by_key(|sample| sample.file);
        failures.sort_by_key(|&(position, _)| position);
        let failures = failures.into_iter().map(|(_, failure)| failure).collect();
        predictor.reader().report(failures, !samples.is_empty())?;
        Ok(Self { samples, newly_coded })
    }

    /// The files of the recordings that have at least so many prepared frames.
    pub fn files_with_takes(
        &self,
        min_frames: usize,
        predictor: &Predictor,
        files: Vec<SourceFile>,
    ) -> Result<Vec<SourceFile>> {
        let mut is_kept = vec![false; files.len()];
        let long = self.samples.iter().filter(|sample| sample.take_frames >= Some(min_frames));
        long.for_each(|sample| is_kept[sample.file] = true);
        for of_recording in predictor.reader().naming().runs(&files)? {
            let is_long = is_kept[of_recording.clone()].contains(&true);
            is_kept[of_recording].fill(is_long);
        }
        Ok(files.into_iter().zip(is_kept).filter_map(|(file, keep)| keep.then_some(file)).collect())
    }
}

impl Bucket {
    fn all(predictor: &Predictor, files: &[SourceFile]) -> Result<Vec<Self>> {
        let reader = predictor.reader();
        let naming = reader.naming();
        let digests: Vec<_> = files.par_iter().map(digest_of).collect();
        let table = predictor.manifest.span_table.as_deref().map(SourceFile::open).transpose()?;
        let table_digest = table.as_ref().map(digest_of);

        let mut buckets = BTreeMap::<u8, Vec<_>>::new();
        for of_recording in naming.runs(files)? {
            // A table's rows are checked against all the recordings at once.
            let number = if table.is_some() { 0 } else { bucket_of(digests[of_recording.start]) };
            buckets.entry(number).or_default().push(of_recording);
        }
        let bucket = |runs: Vec<Range<usize>>| {
            let names = runs.iter().map(|run| naming.digest(&files[run.clone()]));
            let positions: Vec<_> = runs.iter().cloned().flatten().collect();
            let contents = positions.iter().map(|&position| digests[position]).chain(table_digest);
            Self { recipe: recipe(predictor, Digest::of_digests(contents.chain(names))), positions }
        };
        Ok(buckets.into_values().map(bucket).collect())
    }
}

/// Codes the files of some buckets at once, and deals out what comes of it.
fn code_buckets(
    predictor: &Predictor,
    buckets: &[&Bucket],
    files: &[SourceFile],
) -> Result<Vec<StoredBucket>> {
    // For each file of the batch: its bucket, and its position there.
    let mut homes = Vec::new();
    let mut batch = Vec::new();
    for (number, Bucket { positions, .. }) in buckets.iter().enumerate() {
        homes.extend((0..positions.len()).map(|position| (number, position)));
        batch.extend(positions.iter().map(|&position| files[position].clone()));
    }
    let held = HeldWarnings::new(predictor.progress);
    let failures = Failures::held_back();
    let coded = code(&predictor.reporting_to(&held).noting(&failures), &batch)?;

    let mut stored = vec![StoredBucket::default(); buckets.len()];
    // What a warning may call each bucket's files and recordings.
    let mut names = vec![BTreeSet::new(); buckets.len()];
    for sample in coded {
        let (bucket, file) = homes[sample.file];
        names[bucket].insert(format!("\"{}\"", sample.place.recording));
        stored[bucket].coded.push(CodedSample { file, ..sample });
    }
    let paths = batch.iter().map(|file| file.path.display().to_string());
    let by_path: HashMap<_, _> = paths.zip(homes).collect();
    for failure in failures.into_list() {
        let (bucket, file) = by_path[&failure.file];
        stored[bucket].failed.push((file, failure));
    }
    for (path, (bucket, _)) in by_path {
        names[bucket].insert(format!("{path}: "));
    }
    for warning in held.warnings() {
        let is_named = |names: &BTreeSet<String>| names.iter().any(|name| warning.contains(name));
        let is_about_all = !names.iter().any(is_named);
        for (bucket, names) in stored.iter_mut().zip(&names) {
            if is_about_all || is_named(names) {
                bucket.warnings.push(warning.clone());
            }
        }
    }
    Ok(stored)
}

/// Codes some of a search's files, without the cache.
pub(super) fn code(predictor: &Predictor, files: &[SourceFile]) -> Result<Vec<CodedSample>> {
    let similarity = CodeSimilarity::new(&predictor.model_file.estimator.model);
    let coded = |Sample { file, place, take, inference, .. }| CodedSample {
        file,
        place,
        take_frames: take.map(|take| take.prepared_frames),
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

//! Reads and prepares the recordings, or reads the matrix that stands for them.

use nnksc_config::{Describe, Manifest, Reading, RecordingPaths};
use nnksc_core::{Digest, DistanceMatrix, Error, Result};
use nnksc_ingest::{ForeignMatrix, SourceFile, ending};
use nnksc_store::Recipe;
use nnksc_study::{
    ForeignFile, Import, Imported, Ingested, RecordingFiles, Recordings, TestGroups, files,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Keyed, Stored, WithKeys};
use crate::stage::Stage;

const REVISION: u32 = 11;
const MATRIX_REVISION: u32 = 2;

pub(super) fn run(manifest: &Manifest, cache: &Cache) -> Result<Keyed<Ingested>> {
    if manifest.is_experiment() {
        let error = Error::new(
            "an experiment in pattern association has no such product",
            "it can be run, swept and reported, and its results exported",
        );
        return Err(error.in_file(&manifest.path));
    }
    cache.belong_to(manifest);
    cache.measured(Stage::Ingest, || {
        let of_matrix = |imported: Imported| Keyed {
            digest: imported.digest,
            value: Ingested::Matrix(imported),
        };
        let import = manifest.import.as_ref().map(|path| Import::open(path, manifest));
        let shared = match import.transpose()? {
            Some(Import::Samples(imported)) => return Ok(of_matrix(imported)),
            Some(Import::Foreign(foreign)) => {
                return read_matrix(&foreign, manifest, cache).map(of_matrix);
            }
            Some(Import::Pairs(shared)) => Some(shared),
            None => None,
        };
        let paths = manifest.recordings.as_ref().expect("a manifest names recordings or a matrix");
        let Keyed { value: recordings, digest } = read_recordings(paths, manifest, cache)?;
        Ok(Keyed { value: Ingested::Recordings { recordings, shared }, digest })
    })
}

fn read_recordings(
    paths: &RecordingPaths,
    manifest: &Manifest,
    cache: &Cache,
) -> Result<Keyed<Recordings>> {
    let opened = RecordingFiles::open(manifest, paths)?;
    let sources = &opened.files;
    let test_groups = TestGroups::open(manifest)?;

    let contents = sources.par_iter().flat_map_iter(SourceFile::with_companion);
    let contents: Vec<_> = contents.map(|file| Digest::of_bytes(&file.bytes)).collect();
    let endings: Vec<_> = sources.iter().map(|file| ending(&file.path)).collect();
    let names = sources.iter().map(|file| &file.name).chain(&endings).map(String::as_str);
    let names =
        Digest::of_digests([Digest::of_texts(names), files::fields_digest(sources, manifest)]);
    let recipe = with_settings(manifest)
        .setting("training files", opened.training_files.unwrap_or(0))
        .origin("file contents", "source", source_digest(manifest))
        .input("file names", names)
        .input(
            "test groups",
            test_groups.as_ref().map_or(Digest::default(), |groups| groups.digest(sources)),
        )
        .input("file contents", Digest::of_digests(contents));

    let Keyed { value: prepared, digest } = cache.prepare(recipe, || {
        cache.progress.start("ingest", sources.iter().map(|file| file.bytes.len() as u64).sum());
        let entries = files::read(sources, manifest, cache.progress);
        cache.progress.finish();
        cache.in_one_step("prepare", || opened.prepare(entries?, test_groups.as_ref(), manifest))
    })?;
    Ok(Keyed { value: opened.into_recordings(prepared, manifest, cache.progress), digest })
}

/// Labels are renamed later, so that other names cost no reading.
fn with_settings(manifest: &Manifest) -> Recipe {
    let reading = Reading { rename: Vec::new(), ..manifest.input.reading.clone() };
    Recipe::new(Stage::Ingest, REVISION)
        .with_keys(reading.describe())
        .with_keys(manifest.input.preparation.describe())
}

fn read_matrix(foreign: &ForeignFile, manifest: &Manifest, cache: &Cache) -> Result<Imported> {
    let file = &foreign.file;
    let recipe = Recipe::new(Stage::Ingest, MATRIX_REVISION)
        .with_keys(manifest.matrix_format.describe())
        .optional("file ending", file.path.extension().map(|ending| ending.display()))
        .origin("imported matrix", "source", source_digest(manifest))
        .input("imported matrix", Digest::of_bytes(&file.bytes));
    let matrix = cache.prepare(recipe, || cache.in_one_step("ingest", || foreign.read()))?.value;
    Ok(Imported::of_foreign(matrix, &file.path))
}

/// Stands for the place that a study is read from, without giving it away. The cache keeps only
/// the latest few copies from one place.
fn source_digest(manifest: &Manifest) -> Digest {
    let folder = manifest.folder().join(".").canonicalize().unwrap_or_default();
    let paths = [&folder].into_iter().chain(&manifest.import);
    let paths = paths.map(|path| Digest::of_bytes(path.as_os_str().as_encoded_bytes()));
    let patterns = manifest.recordings.iter().flat_map(RecordingPaths::patterns);
    let settings = with_settings(manifest).with_keys(manifest.matrix_format.describe());
    Digest::of_digests(
        paths.chain([Digest::of_texts(patterns.map(String::as_str)), settings.key()]),
    )
}

/// The values are d, for each row against the rows before it.
#[derive(Serialize, Deserialize)]
pub struct MatrixHeader {
    size: usize,
    ids: Option<Vec<String>>,
    labels: Option<Vec<String>>,
}

impl Stored for ForeignMatrix {
    const STAGE: Stage = Stage::Ingest;
    type Header = MatrixHeader;

    fn encode(&self) -> (MatrixHeader, Vec<f64>) {
        let header =
            MatrixHeader { size: self.size, ids: self.ids.clone(), labels: self.labels.clone() };
        (header, self.distances.triangle().to_vec())
    }

    fn decode(MatrixHeader { size, ids, labels }: MatrixHeader, values: Vec<f64>) -> Option<Self> {
        Some(Self { size, ids, labels, distances: DistanceMatrix::from_triangle(size, values)? })
    }
}

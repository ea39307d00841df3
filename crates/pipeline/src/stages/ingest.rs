use std::collections::HashSet;
use std::path::PathBuf;

use ndarray::Array2;
use nnksc_core::{Error, Recording, Result};
use nnksc_ingest::{Entry, Origin, SourceFile, collect, find_files};
use nnksc_store::{Digest, Recipe};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Keyed, Stored};
use crate::manifest::{Manifest, Paths};
use crate::stage::Stage;

const REVISION: u32 = 2;

#[derive(Default)]
pub(crate) struct Ingested {
    /// Their bytes have been dropped.
    pub files: Vec<SourceFile>,
    /// With a fixed split, how many of the files are for training.
    pub training_files: Option<usize>,
    pub entries: Vec<Entry>,
    pub digest: Digest,
}

pub(crate) fn run(manifest: &Manifest, cache: &Cache) -> Result<Ingested> {
    let table = manifest.label_table();
    let find = |paths: &Option<Paths>| match paths {
        None => Ok(Vec::new()),
        Some(paths) => find_files(manifest.folder(), &paths.patterns, table.as_deref())
            .map_err(|error| error.at(&paths.place)),
    };
    let data = &manifest.data;
    let (all, train, test) = (find(&data.path)?, find(&data.train)?, find(&data.test)?);
    check_disjoint(&train, &test).map_err(|error| error.at(manifest.place_of(&["data.test"])))?;
    let training_files = data.train.is_some().then_some(train.len());
    let mut files = SourceFile::open_all(&[all, train, test].concat())?;

    let digests: Vec<_> = files.par_iter().map(|file| Digest::of_bytes(&file.bytes)).collect();
    let endings = files.iter().filter_map(|file| file.path.extension()?.to_str());
    let names = Digest::of_texts(files.iter().map(|file| file.name.as_str()).chain(endings));
    let recipe = Recipe::new(Stage::Ingest, REVISION)
        .optional("data.rate", data.rate)
        .origin("file contents", "source", source_digest(manifest))
        .input("file names", names)
        .input("file contents", Digest::of_digests(digests));
    let Keyed { value: Recordings(entries), digest } = cache.prepare(recipe, || {
        cache.progress.start("ingest", files.iter().map(|file| file.bytes.len() as u64).sum());
        let entries = collect(&files, data.rate, cache.progress);
        cache.progress.finish();
        entries.map(Recordings)
    })?;
    for file in &mut files {
        file.bytes = Vec::new();
    }
    Ok(Ingested { files, training_files, entries, digest })
}

/// Stands for the place that a study is read from, without giving it away.
pub(super) fn source_digest(manifest: &Manifest) -> Digest {
    let data = &manifest.data;
    let folder = manifest.folder().join(".").canonicalize().unwrap_or_default();
    let patterns = [&data.path, &data.train, &data.test]
        .map(|paths| paths.as_ref().map(|paths| &paths.patterns));
    Digest::of_bytes(
        format!("{:?}", (folder, patterns, data.rate, &manifest.import, manifest.values))
            .as_bytes(),
    )
}

fn check_disjoint(train: &[PathBuf], test: &[PathBuf]) -> Result<()> {
    let train: HashSet<_> = train.iter().filter_map(|path| path.canonicalize().ok()).collect();
    match test.iter().find(|path| path.canonicalize().is_ok_and(|path| train.contains(&path))) {
        None => Ok(()),
        Some(path) => Err(Error::new(
            format!("{} is in both data.train and data.test", path.display()),
            "keep each file on one side, or use data.path to split at random",
        )),
    }
}

pub(crate) struct Recordings(pub Vec<Entry>);

/// The values are the recordings one after another, frame by frame.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    channels: Vec<String>,
    recordings: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
struct Row {
    id: String,
    frames: usize,
    rate: Option<f64>,
    label: Option<String>,
    file: usize,
    line: Option<usize>,
    other_columns: Vec<String>,
    notes: Vec<(String, String)>,
    label_changes_at: Option<usize>,
}

impl Stored for Recordings {
    const STAGE: Stage = Stage::Ingest;
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        let mut values = Vec::with_capacity(self.0.iter().map(|e| e.recording.values.len()).sum());
        let rows = self.0.iter().map(|Entry { recording, origin }| {
            recording.values.iter().for_each(|&value| values.push(value));
            let Origin { file, line, other_columns, notes, label_changes_at } = origin.clone();
            let (id, label) = (recording.id.clone(), recording.label.clone());
            let (frames, rate) = (recording.values.nrows(), recording.rate);
            Row { id, frames, rate, label, file, line, other_columns, notes, label_changes_at }
        });
        let channels = self.0.first().map(|e| e.recording.channels.clone()).unwrap_or_default();
        (Header { channels, recordings: rows.collect() }, values)
    }

    fn decode(Header { channels, recordings }: Header, values: Vec<f64>) -> Option<Self> {
        let mut rest = values.as_slice();
        let entries =
            recordings.into_iter().map(|row| {
                let Row {
                    id,
                    frames,
                    rate,
                    label,
                    file,
                    line,
                    other_columns,
                    notes,
                    label_changes_at,
                } = row;
                let own = rest.split_off(..frames * channels.len())?;
                let values = Array2::from_shape_vec((frames, channels.len()), own.to_vec()).ok()?;
                Some(Entry {
                    recording: Recording { id, channels: channels.clone(), values, rate, label },
                    origin: Origin { file, line, other_columns, notes, label_changes_at },
                })
            });
        entries.collect::<Option<_>>().map(Self)
    }
}

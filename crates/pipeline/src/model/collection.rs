//! The codes of a collection's files, which are cached.

use nnksc_coding::Sparse;
use nnksc_core::Result;
use nnksc_ingest::SourceFile;
use nnksc_store::{Digest, Recipe};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::intake::{Intake, Place};
use crate::cache::{Cache, HeaderOnly};
use crate::stage::Stage;

const REVISION: u32 = 1;
/// Files are cached in so many lots, by their digests. A new file then costs only its own lot, and
/// a query opens no more than these.
const LOTS: u8 = 32;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Item {
    /// Its position in its lot, or in the collection.
    pub file: usize,
    pub place: Place,
    pub class: Option<usize>,
    /// At length 1 under the model's likeness.
    pub code: Sparse,
}

/// In the order of the files. Also says how many items had to be coded.
pub(super) fn items(
    intake: &Intake,
    files: Vec<SourceFile>,
    cache: &Cache,
) -> Result<(Vec<Item>, usize)> {
    let digest = |file: &SourceFile| {
        let name = Digest::of_texts([
            file.name.as_str(),
            &file.path.extension().unwrap_or_default().to_string_lossy(),
        ]);
        Digest::of_digests(
            file.with_companion().map(|own| Digest::of_bytes(&own.bytes)).chain([name]),
        )
    };
    let digests: Vec<_> = files.par_iter().map(digest).collect();
    let table = intake.manifest.segment_table().map(|path| SourceFile::open(&path)).transpose()?;
    // A table's rows are checked against all the recordings at once.
    let lot_of = |own: Digest| {
        if table.is_some() {
            0
        } else {
            u8::from_str_radix(&own.to_string()[..2], 16).unwrap_or(0) % LOTS
        }
    };
    let mut lots = std::collections::BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for (position, file) in files.into_iter().enumerate() {
        lots.entry(lot_of(digests[position])).or_default().extend([(position, file)]);
    }
    let (mut all, mut coded) = (Vec::new(), 0);
    for (positions, files) in lots.into_values() {
        let recipe = intake
            .manifest
            .with_settings(Recipe::new(Stage::Train, REVISION), &[""])
            .input("codes under the model", intake.saved.digest)
            .input(
                "files",
                Digest::of_digests(
                    positions.iter().map(|&own| digests[own]).chain(table.iter().map(digest)),
                ),
            );
        let items = cache
            .prepare(recipe, || code(intake, files).inspect(|items| coded += items.len()))?
            .value;
        cache.commit()?;
        all.extend(
            items
                .into_iter()
                .filter_map(|item| Some(Item { file: *positions.get(item.file)?, ..item })),
        );
    }
    all.sort_by_key(|item| item.file);
    Ok((all, coded))
}

pub(super) fn code(intake: &Intake, files: Vec<SourceFile>) -> Result<Vec<Item>> {
    let likeness = nnksc_model::CodeSimilarity::new(&intake.saved.model);
    let items = intake.read(files)?.into_iter().map(|(sample, reading)| Item {
        file: sample.file,
        place: sample.place,
        class: reading.class,
        code: likeness.unit(&reading.code.weights),
    });
    Ok(items.collect())
}

/// They lie with the models, since they too say much about each recording.
impl HeaderOnly for Vec<Item> {
    const STAGE: Stage = Stage::Train;
}

//! Opens an imported matrix: one that stands for the recordings, or one of ours that serves their pairs.

use std::path::Path;

use nnksc_config::{Key, Manifest};
use nnksc_core::{Error, Result};
use nnksc_estimator::{FEATURE_VIEW, ViewChoice};
use nnksc_ingest::{ForeignMatrix, SourceFile, Values, read_matrix};
use nnksc_store::{Recipe, SharedMatrix};

use crate::imported::Imported;
use crate::views::StudyViews;

pub enum Import {
    /// One of our files, whose rows are the samples.
    Samples(Imported),
    /// One of our files beside the recordings. Its settings come with its pairs.
    Pairs(SharedMatrix),
    /// Another tool's matrix, whose rows are the samples.
    Foreign(ForeignFile),
}

/// Another tool's matrix, before it is parsed.
pub struct ForeignFile {
    pub file: SourceFile,
    values: Values,
    variable: Option<String>,
}

impl ForeignFile {
    pub fn read(&self) -> Result<ForeignMatrix> {
        read_matrix(&self.file, self.values, self.variable.as_deref())
    }
}

impl Import {
    pub fn open(path: &Path, manifest: &Manifest) -> Result<Self> {
        if let Some(place) = manifest.written_at(Key::PRECISION) {
            let problem =
                format!("distance.precision cannot change the distances in {}", path.display());
            return Err(
                Error::new(problem, "remove it; the file says how they were made").at(place)
            );
        }
        let Some(mut shared) = SharedMatrix::read(path)? else {
            return open_foreign(path, manifest).map(Self::Foreign);
        };
        keep_named_views(&mut shared, path, manifest)?;
        manifest.check_agrees_with_file(shared.about.dtw.as_ref().map(Recipe::settings), path)?;
        if manifest.matrix_format.values == Some(Values::Squared) {
            let problem = format!("{} holds distances, not their squares", path.display());
            let error = Error::new(problem, "remove distance.values");
            return Err(error.at(manifest.place_of(&[Key::IMPORT_VALUES])));
        }
        if manifest.recordings.is_none() {
            return Imported::of_shared(shared, path).map(Self::Samples);
        }
        // The recordings give their features themselves.
        if shared.about.views.pop_if(|(name, _)| name == FEATURE_VIEW).is_some() {
            shared.distances.pop();
        }
        if StudyViews::of_file(&shared.about).can_be_computed() {
            Ok(Self::Pairs(shared))
        } else {
            Err(cannot_serve(path, manifest))
        }
    }
}

/// Keeps the file's views that the manifest names, in the manifest's order.
fn keep_named_views(shared: &mut SharedMatrix, path: &Path, manifest: &Manifest) -> Result<()> {
    let ViewChoice::Named { names, .. } = &manifest.estimator.views else { return Ok(()) };
    let views = &shared.about.views;
    let position = |wanted: &String| {
        views.iter().position(|(name, _)| name == wanted).ok_or_else(|| {
            let remedy = "`nnksc inspect` lists its views; or remove distance.views";
            Error::new(format!("{} has no view \"{wanted}\"", path.display()), remedy)
                .at(manifest.place_of(&[Key::VIEWS]))
        })
    };
    let positions = names.iter().map(position).collect::<Result<Vec<_>>>()?;
    shared.distances = positions.iter().map(|&view| shared.distances[view].clone()).collect();
    shared.about.views = positions.iter().map(|&view| views[view].clone()).collect();
    Ok(())
}

fn open_foreign(path: &Path, manifest: &Manifest) -> Result<ForeignFile> {
    let format = &manifest.matrix_format;
    let foreign = ForeignFile {
        file: SourceFile::open(path)?,
        values: format.values.unwrap_or(Values::Distance),
        variable: format.variable.clone(),
    };
    if format.values.is_some() && manifest.recordings.is_none() {
        check_is_one_view(path, manifest)?;
        return Ok(foreign);
    }
    // A file of ours that was cut short has lost its mark, and its fault is the one to name.
    foreign.read()?;
    if manifest.recordings.is_some() {
        return Err(cannot_serve(path, manifest));
    }
    let error = Error::new(
        "it is not said whether the imported values are squared",
        "under [distance], write values = \"distance\" for d (as from dtaidistance and tslearn), \
         or values = \"squared\" for d² (as from aeon)",
    );
    Err(error.at(manifest.place_of(&[Key::IMPORT])))
}

/// Refuses the keys that another tool's matrix cannot obey.
pub(crate) fn check_is_one_view(path: &Path, manifest: &Manifest) -> Result<()> {
    manifest.check_agrees_with_file(None, path)?;
    match manifest.written_at(Key::VIEWS) {
        Some(place) => {
            Err(Error::new("another tool's matrix is one view", "remove distance.views").at(place))
        }
        None => Ok(()),
    }
}

fn cannot_serve(path: &Path, manifest: &Manifest) -> Error {
    let problem = format!(
        "{} cannot serve recordings: its distances were not made as this nnksc makes them",
        path.display()
    );
    Error::new(problem, "remove either distance.import, or the recordings from [data]")
        .at(manifest.place_of(&[Key::IMPORT]))
}

//! Reads `distance.import`: a matrix that stands for the recordings, or one of ours that serves
//! their pairs.

use std::path::{Path, PathBuf};

use nnksc_core::{DistanceMatrix, Error, Result};
use nnksc_ingest::{ForeignMatrix, Groups, SourceFile, Values, read_matrix};
use nnksc_store::{About, Digest, Member, Recipe, SharedMatrix};
use serde::{Deserialize, Serialize};

use super::distance::{Named, View};
use super::ingest::source_digest;
use crate::cache::{Cache, Stored};
use crate::manifest::Manifest;
use crate::manifest::keys::{ABOUT_DTW, PRECISION_KEY, VALUES, name_of};
use crate::stage::Stage;

const REVISION: u32 = 2;

pub(crate) enum Import {
    Samples(Imported),
    /// The file's settings come with its pairs.
    Pairs(SharedMatrix),
}

/// A matrix whose rows are the study's samples.
pub(crate) struct Imported {
    pub path: PathBuf,
    /// As the file has them.
    pub ids: Option<Vec<String>>,
    /// Of each view.
    pub distances: Vec<DistanceMatrix>,
    /// Of the distances alone, so that another file format or other ids cost no training.
    pub digest: Digest,
    /// The ids of another tool's matrix are its own, the label table's, or numbers.
    pub members: Vec<Member>,
    pub about: About,
}

pub(crate) fn run(path: &Path, manifest: &Manifest, cache: &Cache) -> Result<Import> {
    if let Some(place) = manifest.written_at(PRECISION_KEY) {
        let problem = format!("{PRECISION_KEY} cannot change the distances in {}", path.display());
        return Err(Error::new(problem, "remove it; the file says how they were made").at(place));
    }
    let Some(mut shared) = SharedMatrix::read(path)? else {
        return foreign(path, manifest, cache).map(Import::Samples);
    };
    choose_views(&mut shared, path, manifest)?;
    check_settings(shared.about.dtw.as_ref(), path, manifest)?;
    if manifest.values == Some(Values::Squared) {
        let problem = format!("{} holds distances, not their squares", path.display());
        return Err(Error::new(problem, "remove distance.values")
            .at(manifest.place_of(&["distance.values"])));
    }
    if manifest.names_recordings() {
        let is_known = |own: &Named| own.recipe.as_ref().and_then(View::of_recipe).is_some();
        return match views_of(&shared.about).iter().all(is_known) {
            true => Ok(Import::Pairs(shared)),
            false => Err(cannot_serve(path, manifest)),
        };
    }
    let SharedMatrix { about, members, distances } = shared;
    let ids = Some(members.iter().map(|member| member.id.clone()).collect());
    Ok(Import::Samples(Imported::new(path, ids, distances, members, about)))
}

pub(crate) fn views_of(about: &About) -> Vec<Named> {
    let named =
        about.views.iter().map(|own| Named { name: own.0.clone(), recipe: Some(own.1.clone()) });
    match about.views.is_empty() {
        true => vec![Named { name: String::new(), recipe: about.dtw.clone() }],
        false => named.collect(),
    }
}

/// Keeps the file's views that `distance.views` names, in that order.
fn choose_views(shared: &mut SharedMatrix, path: &Path, manifest: &Manifest) -> Result<()> {
    let views = &shared.about.views;
    let find = |name: &String| {
        views.iter().position(|own| own.0 == *name).ok_or_else(|| {
            let remedy = "`nnksc inspect` lists its views; or remove distance.views";
            Error::new(format!("{} has no view \"{name}\"", path.display()), remedy)
                .at(manifest.place_of(&["distance.views"]))
        })
    };
    let chosen = manifest.views.iter().map(find).collect::<Result<Vec<_>>>()?;
    if !chosen.is_empty() {
        shared.distances = chosen.iter().map(|&view| shared.distances[view].clone()).collect();
        shared.about.views = chosen.iter().map(|&view| views[view].clone()).collect();
    }
    Ok(())
}

fn foreign(path: &Path, manifest: &Manifest, cache: &Cache) -> Result<Imported> {
    let (file, variable) = (SourceFile::open(path)?, manifest.variable.as_deref());
    let Some(values) = manifest.values.filter(|_| !manifest.names_recordings()) else {
        // A file of ours that was cut short has lost its mark, and its fault is the one to name.
        read_matrix(&file, Values::Distance, variable)?;
        if manifest.names_recordings() {
            return Err(cannot_serve(path, manifest));
        }
        return Err(Error::new(
            "it is not said whether the imported values are squared",
            "under [distance], write values = \"distance\" for d (as from dtaidistance and \
             tslearn), or values = \"squared\" for d² (as from aeon)",
        )
        .at(manifest.place_of(&["distance.import"])));
    };
    check_is_one_view(path, manifest)?;
    let recipe = Recipe::new(Stage::Ingest, REVISION)
        .setting("distance.values", name_of(&VALUES, values))
        .optional("distance.variable", variable)
        .optional("file ending", path.extension().map(|ending| ending.display()))
        .origin("imported matrix", "source", source_digest(manifest))
        .input("imported matrix", Digest::of_bytes(&file.bytes));
    let matrix = cache.prepare(recipe, || read_matrix(&file, values, variable))?.value;
    Ok(Imported::of_foreign(matrix, path))
}

fn check_is_one_view(path: &Path, manifest: &Manifest) -> Result<()> {
    check_settings(None, path, manifest)?;
    if let Some(place) = manifest.written_at("distance.views") {
        return Err(
            Error::new("another tool's matrix is one view", "remove distance.views").at(place)
        );
    }
    Ok(())
}

fn cannot_serve(path: &Path, manifest: &Manifest) -> Error {
    Error::new(
        format!(
            "{} cannot serve recordings: its distances were not made as this nnksc makes them",
            path.display()
        ),
        "remove either distance.import, or the recordings from [data]",
    )
    .at(manifest.place_of(&["distance.import"]))
}

/// A preset or a default gives way to the file. What the user wrote must agree with it.
fn check_settings(theirs: Option<&Recipe>, path: &Path, manifest: &Manifest) -> Result<()> {
    let (ours, path) = (manifest.view.recipe(), path.display());
    for key in ABOUT_DTW {
        let (Some(place), written) = (manifest.written_at(key), &ours.settings()[key]) else {
            continue;
        };
        let problem = match theirs.and_then(|theirs| theirs.settings().get(key)) {
            Some(own) if own == written => continue,
            Some(own) => format!("{key} is {written} here, but {own} in {path}"),
            None => format!("{key} cannot change the distances in {path}"),
        };
        return Err(
            Error::new(problem, format!("remove either {key} or distance.import")).at(place)
        );
    }
    Ok(())
}

impl Imported {
    pub fn of_given(matrix: ForeignMatrix, manifest: &Manifest) -> Result<Self> {
        check_is_one_view(&manifest.path, manifest)
            .map(|()| Self::of_foreign(matrix, &manifest.path))
    }

    fn of_foreign(matrix: ForeignMatrix, path: &Path) -> Self {
        let numbers = || (1..=matrix.size).map(|number| number.to_string()).collect();
        let ids = matrix.ids.clone().unwrap_or_else(numbers).into_iter();
        let members = ids.enumerate().map(|(row, id)| Member {
            id,
            label: matrix.labels.as_ref().map(|own| own[row].clone()),
            ..Member::default()
        });
        let members = members.collect();
        Self::new(path, matrix.ids, vec![matrix.distances], members, About::default())
    }

    fn new(
        path: &Path,
        ids: Option<Vec<String>>,
        distances: Vec<DistanceMatrix>,
        members: Vec<Member>,
        about: About,
    ) -> Self {
        let digest =
            Digest::of_digests(distances.iter().map(|own| Digest::of_numbers(own.triangle())));
        Self { path: path.to_owned(), ids, distances, digest, members, about }
    }

    /// Where the values' own digests are not known, samples at distance 0 count as copies.
    pub fn contents(&self) -> Vec<Digest> {
        let mut contents = Vec::with_capacity(self.members.len());
        for (sample, member) in self.members.iter().enumerate() {
            contents.push(member.content.unwrap_or_else(|| {
                let twin = (0..sample).find(|&other| self.distances[0].get(sample, other).0 == 0.0);
                twin.map_or(Digest::of_counts(&[sample]), |twin| contents[twin])
            }));
        }
        contents
    }

    /// With a fixed split, how many of the first samples are for training.
    pub fn training_count(&self) -> Option<usize> {
        self.members.iter().position(|member| member.split.as_deref() == Some("test"))
    }

    pub fn labels(&self) -> Option<Vec<Result<String>>> {
        self.column("label", "name a table as data.labels, or set that to false", |member| {
            &member.label
        })
    }

    pub fn groups(&self) -> Option<Groups> {
        let column = self.about.group_column.clone()?;
        let values =
            self.column(&column, "set data.group = false, or add it to a label table", |member| {
                &member.group
            })?;
        Some(Groups { column, values })
    }

    /// For each sample its value, or why it has none. `None` if no sample has one.
    fn column(
        &self,
        what: &str,
        remedy: &str,
        value: fn(&Member) -> &Option<String>,
    ) -> Option<Vec<Result<String>>> {
        let lack = |id| {
            Error::new(format!("recording \"{id}\" has no {what}, though others have"), remedy)
                .in_file(&self.path)
        };
        let values =
            self.members.iter().map(|member| value(member).clone().ok_or_else(|| lack(&member.id)));
        self.members.iter().any(|member| value(member).is_some()).then(|| values.collect())
    }
}

/// The values are d, for each row against the rows before it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    size: usize,
    ids: Option<Vec<String>>,
    labels: Option<Vec<String>>,
}

impl Stored for ForeignMatrix {
    const STAGE: Stage = Stage::Ingest;
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        (
            Header { size: self.size, ids: self.ids.clone(), labels: self.labels.clone() },
            self.distances.triangle().to_vec(),
        )
    }

    fn decode(Header { size, ids, labels }: Header, values: Vec<f64>) -> Option<Self> {
        Some(Self { size, ids, labels, distances: DistanceMatrix::from_triangle(size, values)? })
    }
}

//! Settings that come with no manifest file: for a table, for arrays, or out of a model.

use std::path::Path;

use nnksc_core::{Error, Result};

use super::entries::Entries;
use super::{Manifest, Override};

impl Manifest {
    /// For a command that is given its files directly.
    pub(crate) fn of_overrides(overrides: &[Override]) -> Result<Self> {
        Self::of_entries(Entries::parse("", Path::new(""), overrides)?, Path::new(""))
    }

    /// For a command on one table, which is then the place of a fault that no key is to blame for.
    pub(crate) fn of_table(path: &Path, overrides: &[Override]) -> Result<Self> {
        let manifest = Self { path: path.to_owned(), ..Self::of_overrides(overrides)? };
        manifest.check_method(true).map(|()| manifest)
    }

    /// For samples that are given as they are, and all learned from.
    pub(crate) fn of_given(path: &Path, overrides: &[Override]) -> Result<Self> {
        let fitting =
            ["preset", "data.rate", "prepare.", "distance.", "gram.", "model.", "evaluate.seed"];
        let manifest = Self { path: path.to_owned(), ..Self::of_overrides(overrides)? };
        let is_idle = |key: &str| {
            !fitting.iter().any(|start| key.starts_with(start))
                || ["data.rates", "distance.import", "distance.va"]
                    .iter()
                    .any(|start| key.starts_with(start))
        };
        match manifest.entries.0.iter().find(|own| is_idle(&own.key)) {
            Some(own) => Err(Error::new(
                format!("{} is not for arrays", own.key),
                "remove it, or run a manifest",
            )
            .at(&own.place)),
            None => manifest.check_views().map(|()| manifest),
        }
    }

    /// The one view that some `distance` keys describe.
    pub fn view_of(
        overrides: &[Override],
    ) -> Result<(nnksc_segment::Treatment, nnksc_dtw::Settings)> {
        Ok(Self::of_overrides(overrides)?.view.parts())
    }

    /// Where `association.start` says that a recall begins.
    pub fn start_of(overrides: &[Override]) -> Result<nnksc_associate::Start> {
        Ok(Self::of_overrides(overrides)?.association.start)
    }

    /// `keys` are those that the model at `path` holds. Paths are relative to the current folder.
    pub(crate) fn of_model(keys: &str, path: &Path, overrides: &[Override]) -> Result<Self> {
        let about_input = [
            "data.",
            "segment.",
            "prepare.max_gap",
            "prepare.long_gaps",
            "prepare.up",
            "distance.values",
        ];
        if let Some(Override { key, .. }) =
            overrides.iter().find(|own| !about_input.iter().any(|start| own.key.starts_with(start)))
        {
            let remedy = "set it in the manifest, and export the model again";
            return Err(Error::new(format!("{key} was settled in training"), remedy)
                .at(format_args!("--set {key}")));
        }
        let mut entries = Entries::parse(keys, path, overrides)?;
        entries
            .0
            .iter_mut()
            .filter(|own| !own.place.starts_with("--set"))
            .for_each(|own| own.place = path.display().to_string());
        Ok(Self { is_of_model: true, ..Self::of_entries(entries, Path::new(""))? })
    }
}

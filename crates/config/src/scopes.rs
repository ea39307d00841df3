//! Settings that come with no manifest file. Each use takes only the keys that it will obey.
//!
//! Their paths are relative to the current folder.

use std::path::Path;

use nnksc_core::{Duration, Result};

use crate::describe::Describe;
use crate::entries::Entries;
use crate::manifest::{InputSettings, Manifest};
use crate::overrides::Override;
use crate::sections::Sections;
use crate::setting::{KeyValues, Setting};

impl Manifest {
    /// Takes any key, and checks each by itself.
    pub fn of_overrides(overrides: &[Override]) -> Result<Self> {
        Self::about(Path::new(""), Entries::default().with(overrides))
    }

    /// `subject` is the place of a fault that no key is to blame for.
    fn about(subject: &Path, entries: Entries) -> Result<Self> {
        Self::resolve(entries, subject, Path::new(""))
    }

    /// The keys that say how a file is read.
    fn reading_keys(&self) -> Sections {
        Sections { data: self.sections.data.about_reading(), ..Sections::default() }
    }

    /// For files that are described as they are.
    pub fn for_reading(overrides: &[Override]) -> Result<Self> {
        let manifest = Self::of_overrides(overrides)?;
        let mut allowed = manifest.reading_keys();
        allowed.distance.variable = manifest.sections.distance.variable.clone();
        let remedy = "remove it; the files are taken as they are";
        manifest.allow_only(&allowed, "does not say how a file is read", remedy)?;
        Ok(manifest)
    }

    /// For takes in which a query is looked for, with no model.
    pub fn for_searching(overrides: &[Override]) -> Result<Self> {
        let manifest = Self::of_overrides(overrides)?;
        let prepare = manifest.sections.prepare.clone();
        let allowed = Sections { prepare, ..manifest.reading_keys() };
        manifest.allow_only(&allowed, "has no part in a search without a model", "remove it")?;
        Ok(manifest)
    }

    /// For recordings whose repetitions are counted without a model.
    pub fn for_counting(overrides: &[Override]) -> Result<Self> {
        let manifest = Self::of_overrides(overrides)?;
        let prepare = manifest.sections.prepare.clone();
        let mut allowed = Sections { prepare, ..manifest.reading_keys() };
        allowed.segment.period = manifest.sections.segment.period.clone();
        manifest.allow_only(&allowed, "has no part in counting without a model", "remove it")?;
        Ok(manifest)
    }

    /// The rough length of a cycle, also where nothing is cut.
    pub fn rough_period(&self) -> Option<Duration> {
        let Setting(period) = &self.sections.segment.period;
        period.flatten()
    }

    /// For a take whose hidden markers are filled.
    pub fn for_filling(overrides: &[Override]) -> Result<Self> {
        let manifest = Self::of_overrides(overrides)?;
        let (mut allowed, prepare) = (manifest.reading_keys(), manifest.sections.prepare.clone());
        allowed.prepare.angles = prepare.angles;
        allowed.prepare.positions = prepare.positions;
        allowed.prepare.max_gap = prepare.max_gap;
        manifest.allow_only(&allowed, "has no part in filling a take", "remove it")?;
        Ok(manifest)
    }

    /// For pattern association on the table at `path`.
    pub fn for_table(path: &Path, overrides: &[Override]) -> Result<Self> {
        let manifest = Self::about(path, Entries::default().with(overrides))?;
        manifest.check_is_association()?;
        let mut allowed = manifest.sections.clone();
        allowed.association.data = Setting(None);
        allowed.association.patterns = Setting(None);
        allowed.evaluate.repeats = Setting(None);
        manifest.allow_only(&allowed, "is for a generated set", "remove it, or run a manifest")?;
        Ok(manifest)
    }

    /// For samples that are given as they are, and all learned from. `name` stands for them.
    pub fn for_arrays(name: &Path, overrides: &[Override]) -> Result<Self> {
        let manifest = Self::about(name, Entries::default().with(overrides))?;
        let Sections { preset, data, prepare, distance, gram, model, evaluate, .. } =
            manifest.sections.clone();
        let mut allowed =
            Sections { preset, prepare, distance, gram, model, ..Sections::default() };
        allowed.data.of_files.rate = data.of_files.rate;
        allowed.evaluate.seed = evaluate.seed;
        allowed.distance.import = Setting(None);
        allowed.distance.values = Setting(None);
        allowed.distance.variable = Setting(None);
        manifest.allow_only(&allowed, "is not for arrays", "remove it, or run a manifest")?;
        manifest.check_views()?;
        Ok(manifest)
    }

    /// For new files that the model at `path` is asked about: its own settings, with the user's on
    /// top. A model of distances has none of its own.
    pub fn for_model(
        input: Option<&InputSettings>,
        path: &Path,
        overrides: &[Override],
    ) -> Result<Self> {
        let inherited =
            Entries::inherited(&input.map(Describe::describe).unwrap_or_default(), path);
        let manifest = Self::about(path, inherited.with(overrides))?;
        let Sections { data, prepare, segment, distance, .. } = manifest.sections.clone();

        let mut of_recordings = Sections { segment, ..manifest.reading_keys() };
        of_recordings.segment.labels = Setting(None);
        of_recordings.segment.per_label = Setting(None);
        of_recordings.segment.unlabelled = Setting(None);
        // Naming the label table keeps it from being read as a recording.
        of_recordings.data.labels = data.labels;
        of_recordings.prepare.max_gap = prepare.max_gap;
        of_recordings.prepare.long_gaps = prepare.long_gaps;
        of_recordings.prepare.up = prepare.up;
        let mut of_distances = Sections::default();
        of_distances.data.labels = of_recordings.data.labels.clone();
        of_distances.data.rename = of_recordings.data.rename.clone();
        of_distances.distance.values = distance.values;

        let of_either =
            Sections { distance: of_distances.distance.clone(), ..of_recordings.clone() };
        let remedy = "set it in the manifest, and export the model again";
        manifest.allow_only(&of_either, "was settled in training", remedy)?;
        match input {
            Some(_) => {
                manifest.allow_only(&of_recordings, "is for a model of distances", "remove it")
            }
            None => manifest.allow_only(&of_distances, "is for a model of recordings", "remove it"),
        }?;
        manifest.check_cutting()?;
        Ok(manifest)
    }
}

impl InputSettings {
    /// The reverse of [`Describe::describe`].
    pub fn from_key_values(keys: &KeyValues) -> Result<Self> {
        Ok(Manifest::about(Path::new(""), Entries::inherited(keys, Path::new("")))?.input)
    }

    /// Reads the keys as a model file of version 1 holds them.
    pub fn from_toml(text: &str) -> Result<Self> {
        let Manifest { mut input, sections, .. } =
            Manifest::about(Path::new(""), Entries::parse(text, Path::new(""))?)?;
        // Such a file holds only the keys that were set, and this default has changed since.
        input.preparation.drops_hidden |= sections.prepare.long_gaps.0.is_none();
        Ok(input)
    }
}

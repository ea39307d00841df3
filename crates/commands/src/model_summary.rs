//! What `inspect` says of a model.

use std::collections::BTreeMap;
use std::path::Path;

use nnksc_config::{Describe, InputSettings, Key, KeyValues};
use nnksc_core::Result;
use nnksc_estimator::Grounds;
use nnksc_modelfile::ModelFile;
use nnksc_segment::Cutting;
use nnksc_stream::{Delay, Rule};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct ModelSummary {
    pub file: String,
    pub atoms: usize,
    /// How many atoms each class has.
    pub classes: BTreeMap<String, usize>,
    /// The ids of the training recordings.
    pub references: Vec<String>,
    /// A model without recordings predicts from rows of distances.
    pub has_recordings: bool,
    pub channels: Vec<String>,
    pub rate: Option<f64>,
    /// How long after its end a stream's row can come out.
    pub delay: Option<Delay>,
    pub views: Vec<String>,
    /// How files are read, prepared and cut, where that is not the default, and what was chosen.
    pub settings: KeyValues,
    /// What the default model tells its classes apart by.
    pub grounds: Option<Grounds>,
}

impl ModelSummary {
    pub(crate) fn of_file(path: &Path) -> Result<Self> {
        Ok(Self { file: path.display().to_string(), ..Self::of(&ModelFile::read(path)?) })
    }

    pub fn of(model_file: &ModelFile) -> Self {
        let estimator = &model_file.estimator;
        let mut classes = BTreeMap::new();
        for class in estimator.atom_classes().unwrap_or_default() {
            *classes.entry(estimator.class_name(Some(class)).unwrap_or_default()).or_default() += 1;
        }
        let mut settings =
            model_file.input_settings().as_ref().map(changed_keys).unwrap_or_default();
        settings.extend(model_file.chosen.clone());
        let input = estimator.recording_input();
        let channels = input.iter().flat_map(|input| &input.channels);
        Self {
            file: String::new(),
            atoms: estimator.model.dictionary.atoms.len(),
            classes,
            references: estimator.ids.clone(),
            has_recordings: input.is_some(),
            channels: channels.map(|channel| channel.name.clone()).collect(),
            rate: input.and_then(|input| input.preprocessor.standard.rate),
            delay: input.and_then(|input| {
                Some(Rule::of(input, &input.preprocessor).ok()?.delay(&input.preprocessor))
            }),
            views: estimator.view_names.iter().filter(|name| !name.is_empty()).cloned().collect(),
            settings,
            grounds: model_file.grounds.clone(),
        }
    }
}

/// The keys whose values are not their defaults.
fn changed_keys(settings: &InputSettings) -> KeyValues {
    // The keys about cutting have values only where something is cut, and by default nothing is.
    let mut default_settings = InputSettings::default();
    default_settings.segmenting.cutting = Some(Cutting::default());
    let mut defaults = default_settings.describe();
    defaults.remove(Key::SEGMENT_BY.name());

    let mut keys = settings.describe();
    keys.retain(|key, value| defaults.get(key) != Some(value));
    keys
}

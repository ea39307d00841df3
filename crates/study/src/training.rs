//! Hands a study to the estimator, and makes a model's file of what comes back.

use nnksc_config::{Chosen, Key, Reading};
use nnksc_core::{Digest, Error, Result, some_of};
use nnksc_estimator::{
    Choices, Estimator, Preprocessor, RecordingInput, SampleData, TrainingInput, WarmStart,
};
use nnksc_ingest::Values;
use nnksc_modelfile::{ModelFile, StoredRecordings};
use nnksc_store::Recipe;

use crate::samples::{Samples, Source};
use crate::study::Study;

/// The models that a training starts from.
pub struct WarmModels {
    pub warm_start: WarmStart,
    /// The digest of each one's file.
    pub digests: Vec<Digest>,
}

impl Study<'_> {
    /// There are none unless the manifest names some.
    pub fn read_warm_models(&self) -> Result<Option<WarmModels>> {
        let manifest = self.manifest();
        if manifest.warm_starts.is_empty() {
            return Ok(None);
        }
        let at_warm_start = |error: Error| error.at(manifest.place_of(&[Key::WARM_START]));
        let channels = self.samples.cut_recordings().map(|cut| cut.recordings().channels());
        let is_wanted = |class: Option<&str>| {
            let is_among = |names: &[String]| names.iter().any(|name| Some(name.as_str()) == class);
            (manifest.warm_classes.is_empty() || is_among(&manifest.warm_classes))
                && self.labels().is_none_or(|labels| is_among(labels.names()))
        };

        let mut models = WarmModels { warm_start: WarmStart::default(), digests: Vec::new() };
        let mut their_classes = Vec::new();
        for path in &manifest.warm_starts {
            let ModelFile { estimator, digest, .. } =
                ModelFile::read(path).map_err(at_warm_start)?;
            let added = models.warm_start.add(&estimator, channels, is_wanted);
            added.map_err(|error| at_warm_start(error.in_file(path)))?;
            models.digests.push(digest);
            their_classes
                .extend(estimator.model.labels.iter().flat_map(|labels| labels.names().to_vec()));
        }

        let is_taken = |name: &str| models.warm_start.classes().any(|class| class == Some(name));
        if let Some(name) = manifest.warm_classes.iter().find(|name| !is_taken(name)) {
            let problem = format!(
                "\"{name}\" is not a class of both this study and a model in model.warm_start"
            );
            let error = Error::new(problem, "`nnksc inspect MODEL` lists its classes");
            return Err(error.at(manifest.place_of(&[Key::WARM_CLASSES])));
        }
        if models.warm_start.classes().next().is_none() {
            let classes = some_of(their_classes);
            let problem =
                format!("this study has none of the model's classes, which are [{classes}]");
            return Err(at_warm_start(Error::new(
                problem,
                "label the classes alike, or remove the key",
            )));
        }
        Ok(Some(models))
    }

    /// Adds to an estimator of this study what it needs to read new files.
    pub fn model_file(&self, estimator: Estimator, choices: &Choices) -> ModelFile {
        let (manifest, views) = (self.manifest(), &self.samples.views);
        let (reading, skeleton) = self.samples.reading();
        let key_of_view = |name: &String| {
            let view = views.names.iter().position(|known| known == name)?;
            views.recipes[view].as_ref().map(Recipe::key)
        };
        let imported_views =
            estimator.view_names.iter().filter(|_| self.samples.imported().is_some());
        ModelFile {
            view_keys: imported_views.map(key_of_view).collect(),
            estimator,
            chosen: Chosen::new(choices).map(|chosen| chosen.settings).unwrap_or_default(),
            grounds: choices.grounds.clone(),
            reading,
            skeleton,
            is_squared: manifest.matrix_format.values == Some(Values::Squared),
            digest: Digest::default(),
        }
    }
}

impl Samples<'_> {
    pub fn training_input<'s>(&'s self, warm_models: Option<&'s WarmModels>) -> TrainingInput<'s> {
        let input = &self.manifest.input;
        let views = &self.views.settings;
        let data = match &self.source {
            Source::Matrix(imported) => match imported.recordings.as_deref() {
                Some(StoredRecordings { input, .. }) => SampleData::Recordings {
                    preprocessor: Box::new(input.preprocessor.clone()),
                    channels: &input.channels,
                    views,
                    values: input.reference_views(),
                },
                None => SampleData::Distances(&imported.distances),
            },
            Source::Recordings(cut) => SampleData::Recordings {
                preprocessor: Box::new(Preprocessor {
                    preparation: input.preparation.clone(),
                    standard: cut.recordings().report.standard.clone(),
                    segmenting: input.segmenting.clone(),
                    had_table: cut.marked.span_table.is_some(),
                }),
                channels: self.channels(),
                views,
                values: (0..self.count()).map(|sample| cut.values_of(sample)).collect(),
            },
        };
        TrainingInput {
            ids: (0..self.count()).map(|sample| self.id(sample)).collect(),
            view_names: &self.views.names,
            data,
            warm_start: warm_models.map(|models| &models.warm_start),
        }
    }

    /// The samples as a shared file holds them, unless they are known by their distances alone.
    pub fn stored_recordings(&self) -> Option<StoredRecordings> {
        let SampleData::Recordings { preprocessor, channels, views, values } =
            self.training_input(None).data
        else {
            return None;
        };
        let values = values.iter().map(|values| values.to_owned()).collect();
        let input = RecordingInput::new(*preprocessor, channels.to_vec(), views.to_vec(), values);
        let (reading, skeleton) = self.reading();
        Some(StoredRecordings { reading, skeleton, input })
    }

    /// How new files are read, and the text of the skeleton that serves them all.
    fn reading(&self) -> (Reading, Option<String>) {
        if let Some(stored) = self.imported().and_then(|imported| imported.recordings.as_ref()) {
            return (stored.reading.clone(), stored.skeleton.clone());
        }
        let files = self.cut_recordings().into_iter().flat_map(|cut| &cut.recordings().files);
        let mut skeletons = files.filter_map(|file| file.skeleton.as_ref());
        // A skeleton that lay beside its file is one person's, and says nothing of a new file.
        let named_skeleton = skeletons.next().filter(|_| self.manifest.skeleton.is_some());
        (self.manifest.input.reading.clone(), named_skeleton.map(|file| file.text().into_owned()))
    }
}

//! The distances between features, which stand in for the recordings in a shared file.

use nnksc_config::Key;
use nnksc_core::{Digest, DistanceRows, Progress, Silent};
use nnksc_estimator::{
    FeatureSource, FittedFeatures, SHAPE_VIEWS, shape_landmarks, unfitted_feature_distances,
};
use nnksc_store::Recipe;

use crate::samples::Samples;
use crate::splitting::{Design, LabelledSamples};

const KIND: &str = "features";
/// Raise this when the features start to give other numbers.
const REVISION: u32 = 1;
/// The name in the recipe of the recordings that the features were fitted on, if there are any.
const FITTED_ON: &str = "training recordings";

pub struct FeatureView {
    pub recipe: Recipe,
    /// The distances among all the samples.
    pub distances: DistanceRows,
}

impl FeatureView {
    /// Whether the view gives the results that the recordings would.
    pub fn is_exact(&self) -> bool {
        is_fitted(&self.recipe)
    }
}

fn is_fitted(recipe: &Recipe) -> bool {
    recipe.inputs().contains_key(FITTED_ON)
}

impl Samples<'_> {
    /// There is one for the default model, if the recordings are at hand. Only under a fixed split
    /// are the features fitted as a run fits them, since any other sample may yet be tested.
    pub fn feature_view(&mut self) -> Option<FeatureView> {
        self.has_space().then_some(())?;
        let design = self.fixed_design();
        let input = self.training_input(None);
        let FeatureSource::Recordings { channels, values } = input.feature_source() else {
            return None;
        };
        let recipe = Recipe::new(KIND, REVISION);
        let Some(Design { dataset, folds, .. }) = design else {
            return Some(FeatureView { recipe, distances: unfitted_feature_distances(values) });
        };
        let rows = &folds[0].fitted;
        let references: Vec<_> = rows.iter().map(|&row| values[row]).collect();
        let (landmarks, labels) =
            (shape_landmarks(&dataset.contents, rows), dataset.labels_of(rows));
        let features = FittedFeatures::fit(channels, &references, &landmarks, labels.as_ref());
        let classes = Digest::of_counts(labels.as_ref().map_or(&[], |labels| labels.classes()));
        let contents = rows.iter().map(|&row| dataset.contents[row]);
        Some(FeatureView {
            recipe: recipe.input(FITTED_ON, Digest::of_digests(contents.chain([classes]))),
            distances: features.among(channels, values),
        })
    }

    /// The design of a fixed split, if it can be dealt and all its repeats have the same references.
    fn fixed_design(&mut self) -> Option<Design> {
        self.training_count?;
        let labelled = LabelledSamples::read(self, &Silent).ok()?;
        let splits = labelled.deal();
        let design = labelled.into_design(splits, &Silent).ok()?;
        design.folds.iter().all(|fold| fold.fitted == design.folds[0].fitted).then_some(design)
    }

    /// Says so if a shared file's features are not those that its recordings would give.
    pub fn warn_of_unfitted_features(&self, progress: &dyn Progress) {
        let recipe = self.views.recipes.get(SHAPE_VIEWS.len()).filter(|_| self.has_space());
        if recipe.into_iter().flatten().any(|recipe| !is_fitted(recipe)) {
            progress.warn(&format!(
                "{}: the file has no recordings to fit features on, so results differ from its \
                 sender's; a file that is exported with --with-recordings gives the same",
                self.manifest.place_of(&[Key::IMPORT])
            ));
        }
    }
}

//! Every step from recordings to labels: preparation, cutting, views, their blend and the model.
//!
//! Each step is fitted on training data and then applied, and none touches a file or a cache.
//! [`fit`] runs them in memory. A cached run calls the same steps one by one, so both give the
//! same model.
//!
//! ```
//! use nnksc_core::{Digest, Distance, DistanceMatrix, Labels, Silent};
//! use nnksc_estimator::{Dataset, Fold, SampleData, Settings, TrainingInput, fit};
//!
//! // Twelve points on a line, in two clumps.
//! let point = |sample: usize| (sample + 100 * (sample / 6)) as f64;
//! let matrix = [DistanceMatrix::from_fn(12, |a, b| Distance((point(a) - point(b)).abs()))];
//! let labels = Labels::new((0..12).map(|sample| if sample < 6 { "near" } else { "far" }));
//! let contents = (0..12).map(|sample| Digest::of_counts(&[sample])).collect();
//! let dataset = Dataset::new(contents, Some(labels), None);
//!
//! let input = TrainingInput {
//!     ids: vec!["a sample"; 12],
//!     view_names: &[String::new()],
//!     data: SampleData::Distances(&matrix),
//!     warm_start: None,
//! };
//! let (fold, level) = (Fold::of_all(&dataset, 0), nnksc_dtw::Level::fastest());
//! let (estimator, _) = fit(&input, &dataset, &fold, &Settings::default(), level, &Silent).unwrap();
//! let all = Vec::from_iter(0..12);
//! let inferences = estimator.model.infer(|_| matrix[0].select(&[11], &all));
//! assert_eq!(estimator.class_name(inferences[0].class).unwrap(), "far");
//! ```

mod blend;
mod choices;
mod cutting;
mod dataset;
mod explainer;
mod fault;
mod fitted;
mod fold;
mod in_memory;
mod input;
mod landmarks;
mod lengths;
mod locating;
mod marks;
mod mismatch;
mod overlong;
mod preprocessor;
mod refit;
mod reliance;
mod seeds;
mod settings;
mod space;
mod trial;
mod unfitted;
mod units;
mod views;
mod warm;

pub use blend::Blend;
pub use choices::Choices;
pub use cutting::{Segment, check_spans_are_used, content_of, cut, whole};
pub use dataset::Dataset;
pub use explainer::{Explainer, USUAL_REFUSAL};
pub use fault::{Cause, Fault, Setting};
pub use fitted::{DistanceInput, Estimator, Input, RecordingInput};
pub use fold::{Fit, Fold};
pub use in_memory::fit;
pub use input::{SampleData, TrainingInput};
pub use landmarks::Landmarks;
pub use lengths::Lengths;
pub use locating::Query;
pub use marks::{Segmenting, Take, find_spans, segment_id};
pub use overlong::{Window, Windows};
pub use preprocessor::{NewSegment, Preprocessor, pieces_of_bout, prepare};
pub use refit::{RefitInput, refit};
pub use reliance::{FrequencyBand, Grounds, Reliance, Shapelet};
pub use seeds::Stream;
pub use settings::{Settings, ViewChoice};
pub use space::{
    FeatureSource, FittedFeatures, FittedSpace, MAX_SHAPE_LANDMARKS, SpaceInput, SpaceRows, picked,
    shape_landmarks,
};
pub use trial::{Basis, Distances, GramMaps, Trial};
pub use unfitted::unfitted_feature_distances;
pub use units::Units;
pub use views::{FEATURE_VIEW, SHAPE_VIEWS, View, channels_of_view, family_of_view};
pub use warm::{WarmDistances, WarmStart};

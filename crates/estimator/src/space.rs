//! Fits the default model's space on a fold's references, and places the samples in it.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_core::{Channel, Digest, DistanceMatrix, DistanceRows, Labels};
use nnksc_features::FeatureMap;
use nnksc_model::{FeatureComparer, Space, feature_vectors, fit_features};

use crate::dataset::Dataset;
use crate::fold::Fold;
use crate::reliance::Reliance;

/// DTW compares with so many references at most, so that its cost is linear in the samples.
pub const MAX_SHAPE_LANDMARKS: usize = 256;
/// So many samples are placed at once, which bounds the memory of their distances.
const SAMPLES_AT_ONCE: usize = 8192;

/// Gives each DTW view's distances from some samples to some others.
pub type ShapeDistances<'a> = &'a (dyn Fn(&[usize], &[usize]) -> Vec<DistanceRows> + Sync);

/// Where the samples' features come from.
#[derive(Clone, Copy)]
pub enum FeatureSource<'a, 'v> {
    Recordings {
        channels: &'a [Channel],
        values: &'a [ArrayView2<'v, f64>],
    },
    /// A shared file has the distances between them.
    Matrix(&'a DistanceMatrix),
}

#[derive(Clone, Copy)]
pub struct SpaceInput<'a, 'v> {
    pub shapes: ShapeDistances<'a>,
    pub features: FeatureSource<'a, 'v>,
}

pub struct FittedSpace {
    pub space: Space,
    /// There are none where the distances between features were given.
    pub features: Option<Arc<FittedFeatures>>,
    /// The samples that are its references, in ascending order.
    references: Vec<usize>,
    among: DistanceRows,
    pub(crate) among_features: DistanceRows,
}

pub struct FittedFeatures {
    pub map: FeatureMap,
    /// Each reference's vector in a row.
    pub vectors: Array2<f32>,
}

/// The distances from some samples to a space's references.
pub struct SpaceRows {
    /// In ascending order.
    pub samples: Vec<usize>,
    pub values: Array2<f32>,
}

/// The positions among `references` of those that DTW compares with. The order of the digests is as
/// good as random, and stays when recordings are added, so splits and later runs share most of them.
pub fn shape_landmarks(contents: &[Digest], references: &[usize]) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..references.len());
    positions.sort_by_key(|&position| contents[references[position]]);
    positions.dedup_by_key(|position| contents[references[*position]]);
    positions.truncate(MAX_SHAPE_LANDMARKS);
    positions
}

impl FittedFeatures {
    pub fn fit(
        channels: &[Channel],
        references: &[ArrayView2<f64>],
        landmarks: &[usize],
        labels: Option<&Labels>,
    ) -> Self {
        let classes = labels.map(Labels::classes);
        let (map, vectors) = fit_features(channels, references, landmarks, classes);
        Self { map, vectors }
    }

    /// The distances among any samples.
    pub fn among(&self, channels: &[Channel], samples: &[ArrayView2<f64>]) -> DistanceRows {
        let vectors = feature_vectors(&self.map, channels, samples, samples.len());
        let comparer = FeatureComparer { channels, map: &self.map, references: vectors.view() };
        let mut distances = comparer.among_references().into_array();
        distances.diag_mut().fill(0.0);
        DistanceRows::new(distances)
    }

    pub(crate) fn comparer<'a>(&'a self, channels: &'a [Channel]) -> FeatureComparer<'a> {
        FeatureComparer { channels, map: &self.map, references: self.vectors.view() }
    }
}

impl FittedSpace {
    /// `labels` are those of the fold's fitted rows. Without them, all features weigh alike.
    pub fn fit(input: SpaceInput, dataset: &Dataset, fold: &Fold, labels: Option<&Labels>) -> Self {
        let references = &fold.fitted;
        let landmarks = shape_landmarks(&dataset.contents, references);
        let of_features = || match input.features {
            FeatureSource::Matrix(matrix) => (None, matrix.select(references, references)),
            FeatureSource::Recordings { channels, values } => {
                let values = picked(values, references);
                let features = FittedFeatures::fit(channels, &values, &landmarks, labels);
                let among = features.comparer(channels).among_references();
                (Some(Arc::new(features)), among)
            }
        };
        let of_shapes = || (input.shapes)(references, &picked(references, &landmarks));
        let ((features, among_features), to_landmarks) = rayon::join(of_features, of_shapes);
        let space = Space::fit(landmarks, &to_landmarks, &among_features);
        let among = space.distances(&to_landmarks, among_features.clone());
        Self { space, features, references: references.clone(), among, among_features }
    }

    /// The samples are in ascending order.
    pub fn rows(&self, input: SpaceInput, samples: Vec<usize>) -> SpaceRows {
        let mut values = Array2::zeros((samples.len(), self.references.len()));
        let mut others = Vec::new();
        for (row, sample) in samples.iter().enumerate() {
            match self.references.binary_search(sample) {
                Ok(reference) => narrow(values.row_mut(row), self.among.view().row(reference)),
                Err(_) => others.push(row),
            }
        }
        for rows in others.chunks(SAMPLES_AT_ONCE) {
            let batch = picked(&samples, rows);
            let to_landmarks = (input.shapes)(&batch, &self.landmark_samples());
            let distances = match input.features {
                FeatureSource::Matrix(matrix) => {
                    self.space.distances(&to_landmarks, matrix.select(&batch, &self.references))
                }
                FeatureSource::Recordings { channels, values } => {
                    self.of_recordings(channels, &picked(values, &batch), &to_landmarks)
                }
            };
            for (&row, distances) in rows.iter().zip(distances.view().rows()) {
                narrow(values.row_mut(row), distances);
            }
        }
        SpaceRows { samples, values }
    }

    pub(crate) fn landmark_samples(&self) -> Vec<usize> {
        picked(&self.references, &self.space.landmarks)
    }

    /// The distances from any recordings to the references.
    pub(crate) fn of_recordings(
        &self,
        channels: &[Channel],
        recordings: &[ArrayView2<f64>],
        to_landmarks: &[DistanceRows],
    ) -> DistanceRows {
        let features = self.features.as_ref().expect("the space was fitted on recordings");
        self.space.distances(to_landmarks, features.comparer(channels).distances(recordings))
    }

    /// What tells the classes apart. `labels` are those of the references.
    pub fn reliance(&self, source: FeatureSource, labels: Option<&Labels>) -> Option<Reliance> {
        let FeatureSource::Recordings { values, .. } = source else { return None };
        let FittedFeatures { map, vectors } = self.features.as_deref()?;
        let landmarks = &self.space.landmarks;
        let labels = labels?.select(landmarks);
        let recordings = picked(values, &self.landmark_samples());
        let among = self.among.view().select(Axis(0), landmarks).select(Axis(1), landmarks);
        Reliance::measure(&self.space, map, vectors.view(), &recordings, among, &labels)
    }
}

impl SpaceRows {
    /// Takes each row from the first of `parts` that has it. `references` are the parts' columns.
    pub fn select(
        parts: &[&Self],
        references: &[usize],
        rows: &[usize],
        columns: &[usize],
    ) -> DistanceRows {
        let positions = positions_among(references, columns);
        let mut values = Vec::with_capacity(rows.len() * columns.len());
        for sample in rows {
            let row = parts.iter().find_map(|part| part.row(*sample));
            let row = row.expect("every sample that is asked about has been placed");
            values.extend(positions.iter().map(|&position| f64::from(row[position])));
        }
        let values = Array2::from_shape_vec((rows.len(), columns.len()), values);
        DistanceRows::new(values.expect("each row gave one value for each column"))
    }

    pub fn row(&self, sample: usize) -> Option<&[f32]> {
        self.values.row(self.samples.binary_search(&sample).ok()?).to_slice()
    }
}

/// The distances were rounded to f32 when they were made, so nothing is lost.
fn narrow(mut target: ndarray::ArrayViewMut1<f32>, distances: ndarray::ArrayView1<f64>) {
    target.zip_mut_with(&distances, |cell, &distance| *cell = distance as f32);
}

/// The values at some positions, in that order.
pub fn picked<T: Clone>(values: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| values[position].clone()).collect()
}

/// Every sample is among the `rows`, which are in ascending order.
pub(crate) fn positions_among(rows: &[usize], samples: &[usize]) -> Vec<usize> {
    samples.iter().map(|sample| rows.partition_point(|row| row < sample)).collect()
}

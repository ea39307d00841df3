//! The part of a model file that only the default model has, from version 3 on.
//!
//! Its values are the embedding's axes and the references' shapes. With a whitening, the
//! references' mean squares follow, and the lower triangles of its two factors, row by row.

use std::sync::Arc;

use ndarray::Array2;
use nnksc_core::Block;
use nnksc_gram::{Embedding, Span, Whitening};
use nnksc_model::{Model, Space, Spreads};
use serde::{Deserialize, Serialize};

use crate::values::ValueReader;

#[derive(Serialize, Deserialize)]
pub(super) struct SpaceHeader {
    /// The references that DTW compares with.
    landmarks: Vec<usize>,
    /// The factor on each DTW view.
    pub factors: Vec<f64>,
    /// How many coordinates a shape has.
    coordinates: usize,
    feature_factor: f64,
    /// A model without labels has no whitening, and so no ridge.
    ridge: Option<f64>,
    /// Each class's usual spread.
    spreads: Vec<f64>,
}

impl SpaceHeader {
    pub fn new(model: &Model) -> Option<Self> {
        let (space, Spreads(spreads)) = model.space.as_ref().zip(model.spreads.clone())?;
        Some(Self {
            landmarks: space.landmarks.clone(),
            factors: space.embedding.factors.clone(),
            coordinates: space.shapes.ncols(),
            feature_factor: space.feature_factor,
            ridge: model.map.whitening.as_ref().map(|whitening| whitening.ridge),
            spreads,
        })
    }

    /// Gives `None` unless all agrees with the rest of the model.
    pub fn read_into(&self, model: &mut Model, reader: &mut ValueReader) -> Option<()> {
        let references = model.map.clipped.ncols();
        let classes = model.labels.as_ref().map_or(1, |labels| labels.names().len());
        let is_sound = !self.landmarks.is_empty()
            && !self.factors.is_empty()
            && self.landmarks.iter().all(|&landmark| landmark < references)
            && self.spreads.len() == classes
            && self.spreads.iter().chain(&self.ridge).all(|&value| value > 0.0);
        is_sound.then_some(())?;
        let axes = reader.matrix(self.coordinates, self.landmarks.len())?;
        model.space = Some(Space {
            landmarks: self.landmarks.clone(),
            embedding: Embedding { factors: self.factors.clone(), axes },
            shapes: reader.matrix(references, self.coordinates)?,
            feature_factor: self.feature_factor,
        });
        model.spreads = Some(Spreads(self.spreads.clone()));
        if let Some(ridge) = self.ridge {
            let mean_squares = reader.list(references)?.into();
            let span = Span { mean_squares, factor: read_factor(references, reader)? };
            let whitening = Whitening::new(span, read_factor(references, reader)?, ridge);
            model.map.whitening = Some(Arc::new(whitening));
        }
        Some(())
    }
}

pub(super) fn write_values(model: &Model, values: &mut Vec<f64>) {
    if let Some(space) = &model.space {
        values.extend(space.embedding.axes.iter().chain(&space.shapes));
    }
    if let Some(whitening) = &model.map.whitening {
        values.extend(&whitening.span.mean_squares);
        for factor in [&whitening.span.factor, &whitening.scatter_factor] {
            let rows = factor.rows().into_iter().enumerate();
            values.extend(rows.flat_map(|(row, cells)| cells.into_iter().take(row + 1)));
        }
    }
}

/// A factor lies in memory column by column, as it does when it is fitted.
fn read_factor(size: usize, reader: &mut ValueReader) -> Option<Array2<f64>> {
    let triangle = reader.list(Block::pairs_among(size + 1))?;
    let cell = |(column, row)| {
        if column <= row { triangle[Block::pairs_among(row + 1) + column] } else { 0.0 }
    };
    let factor = Array2::from_shape_fn((size, size), cell).reversed_axes();
    factor.diag().iter().all(|&pivot| pivot > 0.0).then_some(factor)
}

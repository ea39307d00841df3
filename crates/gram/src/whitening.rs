//! A metric that is learned within classes: directions in which a class varies count for less.
//!
//! Samples are known by their Euclidean distances to some references. Two Cholesky factors take
//! them to whitened coordinates, so no eigenvector is needed.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use ndarray::{Array1, Array2, ArrayView2, Axis};
use nnksc_core::DistanceRows;

use crate::dense::{self, add_product, cholesky, solve_lower};
use crate::once::computed_once;

/// This share of the mean variance is added to the scatter in every direction.
const RIDGE: f64 = 0.15;
/// This share of the scatter between classes is whitened too, which keeps the classes' means from
/// drowning all else.
const BETWEEN_SHARE: f64 = 0.05;
/// The first share of the mean variance that is added to the kernel's diagonal. It outweighs the
/// rounding of features in f32.
const LEAST_JITTER: f64 = 1e-4;
/// The jitter grows tenfold so many times before the distances are given up on.
const JITTERS: i32 = 5;
/// New samples are whitened so many at a time, which bounds the memory held beside the result.
const ROWS_AT_ONCE: usize = 4096;

/// The space that the references span, with its origin at their mean.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    /// Each reference's mean squared distance to all of them.
    pub mean_squares: Array1<f64>,
    /// The Cholesky factor of their products. Its rows are their coordinates.
    pub factor: Array2<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Whitening {
    pub span: Span,
    /// The Cholesky factor of the scatter within classes, the ridge included.
    pub scatter_factor: Array2<f64>,
    pub ridge: f64,
    /// The references' whitened coordinates, at length 1.
    references: Array2<f64>,
    among_references: OnceLock<DistanceRows>,
}

/// The sums that the scatter within classes follows from.
#[derive(Clone)]
pub struct Scatter {
    span: Span,
    products: Array2<f64>,
    /// Each class's sum of coordinates, and its size.
    classes: BTreeMap<usize, (Array1<f64>, f64)>,
}

impl Span {
    /// There is none where the references all lie in one place.
    fn fit(among: &DistanceRows) -> Option<Self> {
        let mut products = among.view().pow2();
        let mean_squares = products.mean_axis(Axis(0))?;
        let mut span = Self { mean_squares, factor: Array2::default((0, 0)) };
        let variance = Some(span.variance()).filter(|variance| variance.is_normal())?;
        span.centre(&mut products);
        span.factor = (0..JITTERS).find_map(|step| {
            cholesky(products.clone(), variance * LEAST_JITTER * 10_f64.powi(step))
        })?;
        Some(span)
    }

    /// The references' mean squared distance from their mean.
    fn variance(&self) -> f64 {
        self.mean_squares.mean().unwrap_or(0.0) / 2.0
    }

    /// Turns squared distances into products about the mean, and gives each sample's own square.
    fn centre(&self, rows: &mut Array2<f64>) -> Vec<f64> {
        let variance = self.variance();
        let centre_row = |mut row: ndarray::ArrayViewMut1<f64>| {
            let square = row.mean().unwrap_or(0.0) - variance;
            row.zip_mut_with(&self.mean_squares, |cell, mean| {
                *cell = (square + (mean - variance) - *cell) / 2.0;
            });
            square
        };
        rows.rows_mut().into_iter().map(centre_row).collect()
    }

    /// The samples' coordinates, and the square of what each has outside the span.
    fn coordinates(&self, mut distances: Array2<f64>) -> (Array2<f64>, Vec<f64>) {
        distances.mapv_inplace(|distance| distance * distance);
        let mut outside = self.centre(&mut distances);
        solve_lower(self.factor.view(), &mut distances);
        for (square, row) in outside.iter_mut().zip(distances.rows()) {
            *square = (*square - row.dot(&row)).max(0.0);
        }
        (distances, outside)
    }
}

impl Scatter {
    /// Begins with the references. There is none where they all lie in one place.
    pub fn new(among: &DistanceRows) -> Option<Self> {
        let span = Span::fit(among)?;
        Some(Self { products: dense::gram_matrix(span.factor.t()), classes: BTreeMap::new(), span })
    }

    /// Adds training samples that are no references.
    pub fn add(&mut self, distances: DistanceRows, classes: &[usize]) {
        let (coordinates, _) = self.span.coordinates(distances.into_array());
        self.products += &dense::gram_matrix(coordinates.t());
        add_to_classes(&mut self.classes, coordinates.view(), classes);
    }

    /// `of_references` has each reference's class.
    pub fn into_whitening(self, of_references: &[usize]) -> Option<Whitening> {
        let Self { span, mut products, mut classes } = self;
        add_to_classes(&mut classes, span.factor.view(), of_references);
        let samples: f64 = classes.values().map(|(_, size)| size).sum();
        // The products of these rows are the scatter between the classes.
        let mut between = Array2::zeros((classes.len(), products.ncols()));
        for (mut row, (sum, size)) in between.rows_mut().into_iter().zip(classes.values()) {
            row.scaled_add(size.sqrt().recip(), sum);
        }
        add_product(products.view_mut(), BETWEEN_SHARE - 1.0, between.t(), between.view());
        // The scatter grows with the samples beside the references, and the ridge keeps in step.
        let ridge = RIDGE * span.variance() * samples / products.nrows() as f64;
        Some(Whitening::new(span, cholesky(products, ridge)?, ridge))
    }
}

fn add_to_classes(
    totals: &mut BTreeMap<usize, (Array1<f64>, f64)>,
    coordinates: ArrayView2<f64>,
    classes: &[usize],
) {
    for (row, &class) in coordinates.rows().into_iter().zip(classes) {
        let (sum, size) = totals.entry(class).or_insert_with(|| (Array1::zeros(row.len()), 0.0));
        *sum += &row;
        *size += 1.0;
    }
}

impl Whitening {
    pub fn new(span: Span, scatter_factor: Array2<f64>, ridge: f64) -> Self {
        let references = span.factor.as_standard_layout().into_owned();
        let outside = vec![0.0; references.nrows()];
        let mut whitening = Self {
            span,
            scatter_factor,
            ridge,
            references: Array2::default((0, 0)),
            among_references: OnceLock::new(),
        };
        whitening.references = whitening.directions(references, &outside);
        whitening
    }

    /// The whitened distances among the references.
    pub fn among_references(&self) -> &DistanceRows {
        computed_once(&self.among_references, || {
            let mut distances = chords(dense::gram_matrix(self.references.view()));
            distances.diag_mut().fill(0.0);
            DistanceRows::new(distances)
        })
    }

    /// Turns samples' distances to the references into whitened ones.
    pub fn apply(&self, distances: DistanceRows) -> DistanceRows {
        let mut distances = distances.into_array();
        for mut rows in distances.axis_chunks_iter_mut(Axis(0), ROWS_AT_ONCE) {
            let (coordinates, outside) = self.span.coordinates(rows.to_owned());
            let directions = self.directions(coordinates, &outside);
            rows.assign(&chords(dense::product(directions.view(), self.references.t())));
        }
        DistanceRows::new(distances)
    }

    /// Whitens coordinates, and takes each sample to length 1. Outside the span there is only the
    /// ridge to whiten by.
    fn directions(&self, mut coordinates: Array2<f64>, outside: &[f64]) -> Array2<f64> {
        solve_lower(self.scatter_factor.view(), &mut coordinates);
        for (mut row, outside) in coordinates.rows_mut().into_iter().zip(outside) {
            let square = row.dot(&row) + outside / self.ridge;
            row *= square.max(f64::MIN_POSITIVE).sqrt().recip();
        }
        coordinates
    }
}

/// The distances between points on the unit sphere, from their cosines.
fn chords(cosines: Array2<f64>) -> Array2<f64> {
    cosines.mapv_into(|cosine| (2.0 - 2.0 * cosine).max(0.0).sqrt())
}

//! Draws a study's results as one HTML page that needs no network and no script, and as SVG
//! figures. It computes no result. All text passes through maud, which escapes it.
//!
//! ```
//! use nnksc_report::{Page, Report};
//!
//! let page = Page::new(&Report { title: "knee < hip".to_owned(), ..Report::default() });
//! assert!(page.html.contains("knee &lt; hip"));
//! ```

mod bars;
mod comparison;
mod curves;
mod field;
mod grid;
mod heat;
mod lines;
mod page;
mod stick;
mod svg;

pub use page::Page;

use ndarray::Array2;

/// A part that is empty is left out.
#[derive(Default)]
pub struct Report {
    pub title: String,
    /// What the data are, in a line.
    pub subject: String,
    /// The few figures that matter most, each with what it is.
    pub headlines: Vec<(String, String)>,
    pub results: Table,
    /// What the results are measured on.
    pub protocol: String,
    /// Counts, with the true classes down the side.
    pub confusion: Option<Grid>,
    /// The channels that prototypes are drawn in, and how they were picked.
    pub channels: Vec<String>,
    pub channel_note: String,
    pub classes: Vec<Class>,
    pub codes: Option<Heat>,
    pub distances: Option<Heat>,
    /// Ascending.
    pub eigenvalues: Vec<f64>,
    /// For each split, the tune error after each iteration.
    pub learning: Vec<Vec<(usize, f64)>>,
    /// For each split, the test accuracy after learning from so many recordings.
    pub growth: Vec<Vec<(usize, f64)>>,
    pub view_weights: Vec<(String, f64)>,
    pub channel_weights: Vec<(String, f64)>,
    /// Shares, and what they are.
    pub sweep: Vec<Grid>,
    pub sweep_note: String,
    pub worst: Table,
    pub settings: Table,
}

#[derive(Default)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The columns from this one on hold numbers.
    pub first_number: usize,
}

/// A few numbers, each shown in its cell. NaN leaves a cell empty.
pub struct Grid {
    pub title: String,
    /// What the rows and the columns are, and their names.
    pub axes: [(String, Vec<String>); 2],
    pub values: Array2<f64>,
}

/// Many numbers, shown by shade.
pub struct Heat {
    /// For the rows and the columns: each class, and how many in turn it has.
    pub runs: [Vec<(String, usize)>; 2],
    pub values: Array2<f64>,
}

pub struct Class {
    pub name: String,
    pub atoms: usize,
    /// The most used first.
    pub prototypes: Vec<Prototype>,
}

pub struct Prototype {
    /// Counts from 1.
    pub atom: usize,
    /// Its length and its recordings, in words.
    pub description: String,
    /// Frames × the report's channels. Empty where there are no recordings.
    pub curves: Array2<f64>,
    pub body: Option<Body>,
}

pub struct Body {
    /// Frames × points, with y up and the floor at 0.
    pub points: Array2<[f64; 3]>,
    /// The points that a bone joins. With none, the points are drawn as dots.
    pub bones: Vec<(usize, usize)>,
    pub seconds: f64,
}

/// Of methods of pattern association.
pub struct Comparison {
    pub title: String,
    pub subject: String,
    pub results: Table,
    pub fields: Vec<Field>,
    pub sweep: Option<Table>,
    pub settings: Table,
}

/// A part that is empty is left out.
pub struct Field {
    pub title: String,
    /// Of x and of y.
    pub bounds: [(f64, f64); 2],
    /// The potential, with the top row first.
    pub values: Option<Array2<f64>>,
    /// The level of the contour that stands out.
    pub outline: Option<f64>,
    pub patterns: Vec<(f64, f64)>,
    pub centres: Vec<(f64, f64)>,
    pub ellipses: Vec<Vec<(f64, f64)>>,
    pub recalled: Vec<(f64, f64)>,
    pub truth: Vec<(f64, f64)>,
}

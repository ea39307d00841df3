//! What a page shows. The caller fills these in, and the other modules draw them.

use ndarray::Array2;

/// The results of a study. A part that is empty is left out.
#[derive(Default)]
pub struct Report {
    pub title: String,
    /// What the data are, in a line.
    pub subject: String,
    /// The few figures that matter most, each with what it is.
    pub headlines: Vec<(String, String)>,
    pub results: Vec<NotedTable>,
    /// What the results are measured on.
    pub protocol: String,
    /// The confusion counts, with the true classes down the side.
    pub confusion: Option<Grid>,
    /// The channels that prototypes are drawn in.
    pub channels: Vec<String>,
    /// How those channels were picked.
    pub channel_note: String,
    pub classes: Vec<Class>,
    pub codes: Option<Heat>,
    pub distances: Option<Heat>,
    /// The Gram matrix's eigenvalues, in ascending order.
    pub eigenvalues: Vec<f64>,
    /// For each split, the tune error after each iteration.
    pub learning: Vec<Vec<(usize, f64)>>,
    /// For each split, the test accuracy after learning from so many recordings.
    pub growth: Vec<Vec<(usize, f64)>>,
    pub view_weights: Vec<(String, f64)>,
    pub channel_weights: Vec<(String, f64)>,
    /// The maps of a sweep. Their values are shares.
    pub sweep: Vec<Grid>,
    /// What the sweep's shares measure.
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

/// A table, and what its columns mean.
pub struct NotedTable {
    pub table: Table,
    pub note: String,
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
    /// Each class in turn with its number of rows, and then with its number of columns.
    pub runs: [Vec<(String, usize)>; 2],
    pub values: Array2<f64>,
}

pub struct Class {
    pub name: String,
    pub atoms: usize,
    /// The class's prototypes, with the most used first.
    pub prototypes: Vec<Prototype>,
}

pub struct Prototype {
    /// The number of its atom, counted from 1.
    pub atom: usize,
    /// Its length and its recordings, in words.
    pub description: String,
    /// The values, as frames × the report's channels. It is empty if there are no recordings.
    pub curves: Array2<f64>,
    pub body: Option<Body>,
}

pub struct Body {
    /// The positions, as frames × points, with y up and the floor at 0.
    pub points: Array2<[f64; 3]>,
    /// The points that a bone joins. With none, the points are drawn as dots.
    pub bones: Vec<(usize, usize)>,
    pub seconds: f64,
}

/// A comparison of methods of pattern association.
pub struct Comparison {
    pub title: String,
    pub subject: String,
    pub results: Table,
    pub fields: Vec<Field>,
    pub sweep: Option<Table>,
    pub settings: Table,
}

/// A potential in the plane, and what lies on it. A part that is empty is left out.
pub struct Field {
    pub title: String,
    /// The range of x and that of y.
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

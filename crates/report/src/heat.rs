//! A large matrix in shades, with its classes marked. It is made of lines and not of pixels, which
//! other programs would blur.

use maud::{Html, html};
use ndarray::Array2;

use crate::palette::{BLUE, INK, MUTED, RULE};
use crate::svg::{Drawing, border, label, line, moved, patch, upright};
use crate::text::{number, shortened, widest};

const SIDE: f64 = 360.0;
/// In a larger matrix, a cell shows the strongest of the values that it covers.
const MAX_CELLS: usize = 180;
const SHADES: u8 = 10;
const NAME_LETTERS: usize = 16;
/// Names that are closer than this would overlap.
const LEAST_NAME_GAP: f64 = 12.0;

pub struct Heat {
    /// What the rows and the columns are.
    pub axes: [&'static str; 2],
    /// Each class in turn with its number of rows, and then with its number of columns.
    pub runs: [Vec<(String, usize)>; 2],
    pub values: Array2<f64>,
    /// The value that has no colour.
    pub clear: f64,
    /// The value that has the full colour.
    pub strongest: f64,
}

/// A class's name, and where its run lies along a side.
struct Run {
    name: String,
    start: f64,
    middle: f64,
}

pub fn draw(heat: &Heat) -> Drawing {
    let [rows, columns] = heat.runs.each_ref().map(|runs| named_runs(runs));
    let left = widest(rows.iter().map(|run| &run.name)) + 26.0;
    let bottom = SIDE + 1.0;
    let below = bottom + widest(columns.iter().map(|run| &run.name)) + 16.0;
    let legend = below + 22.0;
    let marks = html! {
        (moved((left, 1.0), &shading(heat)))
        @for Run { name, start, middle } in &rows {
            (line((left, 1.0 + start), (left + SIDE, 1.0 + start), RULE))
            (label((left - 5.0, 1.0 + middle), "end", INK, name))
        }
        @for Run { name, start, middle } in &columns {
            (line((left + start, 1.0), (left + start, bottom), RULE))
            (upright((left + middle, bottom + 5.0), "end", INK, name))
        }
        (border((left, 1.0), (SIDE, SIDE)))
        (upright((8.0, SIDE / 2.0), "middle", MUTED, heat.axes[0]))
        (label((left + SIDE / 2.0, below), "middle", MUTED, heat.axes[1]))
        @for shade in 1..=SHADES {
            @let corner = (left + 108.0 + 12.0 * f64::from(shade), legend - 5.0);
            (patch(corner, (12.0, 10.0), BLUE, opacity(shade)))
        }
        (label((left + 114.0, legend), "end", MUTED, &number(heat.clear)))
        (label((left + 246.0, legend), "start", MUTED, &number(heat.strongest)))
    };
    Drawing { width: left + SIDE + 8.0, height: legend + 10.0, marks }
}

fn opacity(shade: u8) -> f64 {
    f64::from(shade) / f64::from(SHADES)
}

/// Returns the runs that have room for their names.
fn named_runs(runs: &[(String, usize)]) -> Vec<Run> {
    let names = shortened(&Vec::from_iter(runs.iter().map(|(name, _)| name)), NAME_LETTERS);
    let scale = SIDE / runs.iter().map(|(_, count)| count).sum::<usize>() as f64;
    let mut start = 0.0;
    let mut named: Vec<Run> = Vec::new();
    for (name, &(_, count)) in names.into_iter().zip(runs) {
        let middle = start + scale * count as f64 / 2.0;
        if named.last().is_none_or(|last| middle - last.middle >= LEAST_NAME_GAP) {
            named.push(Run { name, start, middle });
        }
        start += scale * count as f64;
    }
    named
}

/// Each shade is one path, with a thick stroke for each run of its cells in a row.
fn shading(Heat { values, clear, strongest, .. }: &Heat) -> Html {
    let (height, width) = (values.nrows().min(MAX_CELLS), values.ncols().min(MAX_CELLS));
    let mut shades = Array2::<u8>::zeros((height, width));
    for ((row, column), value) in values.indexed_iter() {
        let shade = &mut shades[[row * height / values.nrows(), column * width / values.ncols()]];
        let strength = ((value - clear) / (strongest - clear)).min(1.0);
        *shade = ((f64::from(SHADES) * strength).ceil() as u8).max(*shade);
    }
    let mut paths = vec![String::new(); usize::from(SHADES) + 1];
    for (row, shades) in shades.rows().into_iter().enumerate() {
        let mut column = 0;
        for run in shades.to_vec().chunk_by(|a, b| a == b) {
            paths[usize::from(run[0])] += &format!("M{column} {row}h{}", run.len());
            column += run.len();
        }
    }
    let [across, down] = [width, height].map(|cells| SIDE / cells.max(1) as f64);
    html! {
        g transform=(format!("scale({across:.4} {down:.4}) translate(0 0.5)")) stroke=(BLUE)
            shape-rendering="crispEdges" {
            @for (shade, path) in (0..).zip(&paths).skip(1).filter(|(_, path)| !path.is_empty()) {
                path d=(path) stroke-opacity=(opacity(shade)) {}
            }
        }
    }
}

//! A potential in the plane, with its contours and what lies on it.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Html, html};
use ndarray::Array2;

use crate::palette::{INK, MUTED, ORANGE, PAPER, YELLOW};
use crate::svg::{Drawing, border, extent, share_of, spaced, tenths, trace};

const SIDE: f64 = 500.0;
const CONTOURS: usize = 6;
const MOST_PATTERNS: usize = 2000;
/// The red, green and blue of the shading, which shows on light and on dark paper.
const SHADE: [u8; 3] = [49, 130, 189];

/// A potential in the plane, and what lies on it. A part that is empty is left out.
#[derive(Clone)]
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

pub fn draw(
    Field { bounds, values, outline, patterns, centres, ellipses, recalled, truth, .. }: &Field,
) -> Drawing {
    let spans = bounds.map(|(low, high)| high - low);
    let [width, height] = spans.map(|span| (SIDE * span / spans[0].max(spans[1])).round());
    let pixel = |&(x, y): &(f64, f64)| {
        (width * share_of(x, bounds[0]), height * (1.0 - share_of(y, bounds[1])))
    };
    let line = |points: &[(f64, f64)]| trace(points.iter().map(pixel));
    // A line of no length, with round ends, is a dot.
    let dots: String =
        spaced(patterns.len(), MOST_PATTERNS).map(|index| line(&[patterns[index]; 2])).collect();
    let marks = html! {
        @if let Some(values) = values { (potential(values, *outline, (width, height))) }
        path d=(dots) stroke=(INK) stroke-width="2.2" stroke-linecap="round" {}
        @for (x, y) in centres.iter().map(pixel) {
            circle cx=(tenths(x)) cy=(tenths(y)) r="3.5" fill=(YELLOW) stroke=(INK) {}
        }
        @for ellipse in ellipses {
            path d=(line(ellipse)) fill="none" stroke=(INK) stroke-width="1.2" {}
        }
        @if !recalled.is_empty() {
            path d=(line(recalled)) fill="none" stroke=(ORANGE) stroke-width="3"
                stroke-linejoin="round" {}
            path d=(line(truth)) fill="none" stroke=(PAPER) stroke-dasharray="3 3" {}
        }
        (border((0.0, 0.0), (width, height)))
    };
    // An inner picture cuts off what lies outside the bounds.
    Drawing { width, height, marks: html! { svg width=(width) height=(height) { (marks) } } }
}

/// Draws the shading and the contours. NGPCA's potential rises without end, so only the lower
/// half of the values is shaded.
fn potential(values: &Array2<f64>, outline: Option<f64>, size: (f64, f64)) -> Html {
    let (width, height) = size;
    let (low, _) = extent(values.iter().copied());
    let high = median(values);
    let levels = (1..CONTOURS).map(|step| low + (high - low) * step as f64 / CONTOURS as f64);
    let contours: String = levels.map(|level| contour(values, level, size)).collect();
    html! {
        image width=(width) height=(height) opacity="0.6" preserveAspectRatio="none"
            href=(picture(values, (high, low))) {}
        path d=(contours) fill="none" stroke=(MUTED) stroke-width="0.6" {}
        @if let Some(level) = outline {
            path d=(contour(values, level, size)) fill="none" stroke=(ORANGE)
                stroke-width="1.8" stroke-linecap="round" {}
        }
    }
}

/// Returns a PNG picture as a data URL. It is clear at the value `clear`, and opaque at `opaque`.
fn picture(values: &Array2<f64>, (clear, opaque): (f64, f64)) -> String {
    let level = |value: &f64| (255.0 * (value - clear) / (opaque - clear)) as u8;
    let pixels: Vec<_> = values.iter().map(level).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, values.ncols() as u32, values.nrows() as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(SHADE.repeat(256));
    encoder.set_trns(Vec::from_iter(0..=255));
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels))
        .expect("it has rows and columns, and goes into memory");
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(bytes))
}

fn median(values: &Array2<f64>) -> f64 {
    let mut copy: Vec<_> = values.iter().copied().collect();
    let (_, &mut median, _) = copy.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    median
}

/// Returns a contour as path data, by marching squares. Each value lies in the middle of its cell.
fn contour(values: &Array2<f64>, level: f64, (width, height): (f64, f64)) -> String {
    let cell_width = width / values.ncols() as f64;
    let cell_height = height / values.nrows() as f64;
    let crossing = |from: [usize; 2], to: [usize; 2]| {
        if (values[from] < level) == (values[to] < level) {
            return None;
        }
        let share = (level - values[from]) / (values[to] - values[from]);
        let [row, column] = [0, 1]
            .map(|axis| from[axis] as f64 + 0.5 + share * (to[axis] as f64 - from[axis] as f64));
        Some((cell_width * column, cell_height * row))
    };
    let mut path = String::new();
    for (row, column) in ndarray::indices((values.nrows() - 1, values.ncols() - 1)) {
        let corners = [[row, column], [row, column + 1], [row + 1, column + 1], [row + 1, column]];
        let crossings: Vec<_> =
            (0..4).filter_map(|side| crossing(corners[side], corners[(side + 1) % 4])).collect();
        path.extend(crossings.chunks(2).map(|ends| trace(ends.iter().copied())));
    }
    path
}

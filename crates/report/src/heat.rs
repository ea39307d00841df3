//! A large matrix as a picture, with its classes marked.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};
use ndarray::Array2;

use crate::Heat;
use crate::svg::{
    INK, MUTED, RULE, fill, frame, label, number, rule, shade, shortened, tenths, upright, width_of,
};

const SIDE: f64 = 360.0;
/// A pixel shows the darkest of the values that it covers.
const MAX_PIXELS: usize = 540;
const MOST_LETTERS: usize = 14;
/// Names that are closer than this would overlap.
const LEAST_NAME_GAP: f64 = 11.0;

/// A class's name, and where its run lies along a side.
struct Mark {
    name: String,
    start: f64,
    middle: f64,
}

/// `white` and `dark` are the values at the two ends of the shades. `axes` say what the rows and
/// the columns are.
pub fn heat(
    title: &str,
    Heat { runs, values }: &Heat,
    axes: [&str; 2],
    (white, dark): (f64, f64),
) -> Markup {
    let [row_names_width, below] =
        runs.each_ref().map(|runs| width_of(runs.iter().map(|(name, _)| name), MOST_LETTERS) + 8.0);
    let left = row_names_width + 18.0;
    let bottom = SIDE + 1.0;
    let legend = bottom + below + 30.0;
    let content = html! {
        image x=(tenths(left)) y="1" width=(SIDE) height=(SIDE) preserveAspectRatio="none"
            image-rendering="pixelated" href=(picture(values, (white, dark))) {}
        @for Mark { name, start, middle } in marks(&runs[0]) {
            (rule((left, 1.0 + start), (left + SIDE, 1.0 + start)))
            (label((left - 5.0, 1.0 + middle), "end", INK, &name))
        }
        @for Mark { name, start, middle } in marks(&runs[1]) {
            (rule((left + start, 1.0), (left + start, bottom)))
            (upright((left + middle, bottom + 5.0), "end", INK, &name))
        }
        rect x=(tenths(left)) y="1" width=(SIDE) height=(SIDE) fill="none" stroke=(RULE) {}
        (upright((8.0, SIDE / 2.0), "middle", MUTED, axes[0]))
        (label((left + SIDE / 2.0, bottom + below + 8.0), "middle", MUTED, axes[1]))
        @for step in 0..10 {
            rect x=(tenths(left + 120.0 + 12.0 * f64::from(step))) y=(tenths(legend - 5.0))
                width="12" height="10" fill=(fill(f64::from(step) / 9.0))
                stroke=(RULE) stroke-width="0.5" {}
        }
        (label((left + 114.0, legend), "end", MUTED, &number(white)))
        (label((left + 246.0, legend), "start", MUTED, &number(dark)))
    };
    frame(title, (left + SIDE + 8.0, legend + 10.0), content)
}

/// Returns a mark for each run that has room for its name.
fn marks(runs: &[(String, usize)]) -> Vec<Mark> {
    let scale = SIDE / runs.iter().map(|(_, count)| count).sum::<usize>() as f64;
    let mut start = 0.0;
    let mut marks: Vec<Mark> = Vec::new();
    for (name, count) in runs {
        let middle = start + scale * *count as f64 / 2.0;
        if marks.last().is_none_or(|last| middle - last.middle >= LEAST_NAME_GAP) {
            marks.push(Mark { name: shortened(name, MOST_LETTERS), start, middle });
        }
        start += scale * *count as f64;
    }
    marks
}

/// Returns a PNG picture of the values, as a data URL.
pub fn picture(values: &Array2<f64>, (white, dark): (f64, f64)) -> String {
    let height = values.nrows().min(MAX_PIXELS);
    let width = values.ncols().min(MAX_PIXELS);
    let mut pixels = vec![0; height * width];
    for ((row, column), value) in values.indexed_iter() {
        let pixel =
            &mut pixels[row * height / values.nrows() * width + column * width / values.ncols()];
        *pixel = ((255.0 * (value - white) / (dark - white)) as u8).max(*pixel);
    }
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder
        .set_palette(Vec::from_iter((0..=255).flat_map(|level| shade(f64::from(level) / 255.0))));
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels))
        .expect("it has rows and columns, and goes into memory");
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(bytes))
}

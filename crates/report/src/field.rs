//! A potential in the plane, with its contours and what lies on it.

use maud::{Markup, html};
use ndarray::Array2;

use crate::Field;
use crate::heat::picture;
use crate::svg::{COLOURS, INK, RULE, extent, frame, share_of, spaced, tenths, trace};

const SIDE: f64 = 500.0;
const CONTOURS: usize = 6;
const MOST_PATTERNS: usize = 2000;

pub fn field(
    Field { title, bounds, values, outline, patterns, centres, ellipses, recalled, truth }: &Field,
) -> Markup {
    let spans = bounds.map(|(low, high)| high - low);
    let [width, height] = spans.map(|span| (SIDE * span / spans[0].max(spans[1])).round());
    let at = |&(x, y): &(f64, f64)| {
        (width * share_of(x, bounds[0]), height * (1.0 - share_of(y, bounds[1])))
    };
    let line = |points: &[(f64, f64)]| trace(points.iter().map(at));
    let content = html! {
        @if let Some(values) = values {
            // NGPCA's potential rises without end, so only its lower half is shaded.
            @let (low, high) = (extent(values.iter().copied()).0, median(values));
            image width=(width) height=(height) opacity="0.5" preserveAspectRatio="none" href=(picture(values, (high, low))) {}
            @let levels = (1..CONTOURS).map(|step| low + (high - low) * step as f64 / CONTOURS as f64);
            path d=(String::from_iter(levels.map(|level| contour(values, level, (width, height))))) fill="none" stroke="#7b8794" stroke-width="0.6" {}
            @if let Some(level) = outline { path d=(contour(values, *level, (width, height))) fill="none" stroke=(COLOURS[1]) stroke-width="1.8" stroke-linecap="round" {} }
        }
        @let dots = spaced(patterns.len(), MOST_PATTERNS).map(|own| line(&[patterns[own]; 2]));
        path d=(String::from_iter(dots)) stroke=(INK) stroke-width="2.2" stroke-linecap="round" {}
        @for (x, y) in centres.iter().map(at) { circle cx=(tenths(x)) cy=(tenths(y)) r="3.5" fill="#f0e442" stroke=(INK) {} }
        @for ellipse in ellipses { path d=(line(ellipse)) fill="none" stroke=(INK) stroke-width="1.2" {} }
        @if !recalled.is_empty() {
            path d=(line(recalled)) fill="none" stroke=(COLOURS[1]) stroke-width="3" stroke-linejoin="round" {}
            path d=(line(truth)) fill="none" stroke="#fff" stroke-dasharray="3 3" {}
        }
        rect width=(width) height=(height) fill="none" stroke=(RULE) {}
    };
    frame(title, (width, height), content)
}

fn median(values: &Array2<f64>) -> f64 {
    *Vec::from_iter(values.iter().copied())
        .select_nth_unstable_by(values.len() / 2, f64::total_cmp)
        .1
}

/// By marching squares, as path data. Each value lies in the middle of its cell.
fn contour(values: &Array2<f64>, level: f64, (width, height): (f64, f64)) -> String {
    let scale = (width / values.ncols() as f64, height / values.nrows() as f64);
    let squares = ndarray::indices((values.nrows() - 1, values.ncols() - 1)).into_iter().flat_map(
        |(row, column)| {
            let corners = [
                (row, column),
                (row, column + 1),
                (row + 1, column + 1),
                (row + 1, column),
                (row, column),
            ];
            let crossings = corners
                .windows(2)
                .filter(|ends| (values[ends[0]] < level) != (values[ends[1]] < level))
                .map(|ends| {
                    let share = (level - values[ends[0]]) / (values[ends[1]] - values[ends[0]]);
                    let along = |from: usize, to: usize| {
                        from as f64 + 0.5 + share * (to as f64 - from as f64)
                    };
                    (scale.0 * along(ends[0].1, ends[1].1), scale.1 * along(ends[0].0, ends[1].0))
                });
            Vec::from_iter(
                Vec::from_iter(crossings).chunks(2).map(|pair| trace(pair.iter().copied())),
            )
        },
    );
    squares.collect()
}

//! The charts that have two axes of numbers.

use maud::{Markup, html};

use crate::svg::{
    COLOURS, MUTED, extent, frame, label, number, rule, share_of, spaced, trace, upright,
};

const SIZE: (f64, f64) = (420.0, 240.0);
/// The plot's left, right, top and bottom.
const BOX: [f64; 4] = [64.0, 404.0, 12.0, 200.0];
/// Smaller eigenvalues are rounding noise.
const FLOOR: f64 = 1e-8;

struct Axes {
    last: usize,
    heights: (f64, f64),
}

impl Axes {
    /// Positions count from 1.
    fn at(&self, position: usize, height: f64) -> (f64, f64) {
        let [left, right, top, bottom] = BOX;
        (
            left + (right - left) * share_of(position as f64, (1.0, self.last as f64)),
            bottom + (top - bottom) * share_of(height, self.heights),
        )
    }

    fn draw(&self, names: [&str; 2], ticks: impl Iterator<Item = (f64, String)>) -> Markup {
        html! {
            @for (height, text) in ticks {
                @let y = self.at(1, height).1;
                (rule((BOX[0], y), (BOX[1], y)))
                (label((BOX[0] - 6.0, y), "end", MUTED, &text))
            }
            @let step = round_step(self.last as f64).max(1.0) as usize;
            @for position in (1..=self.last).filter(|own| *own == 1 || own % step == 0) {
                (label((self.at(position, 0.0).0, BOX[3] + 12.0), "middle", MUTED, &position.to_string()))
            }
            (label(((BOX[0] + BOX[1]) / 2.0, SIZE.1 - 9.0), "middle", MUTED, names[0]))
            (upright((8.0, (BOX[2] + BOX[3]) / 2.0), "middle", MUTED, names[1]))
        }
    }
}

/// 1, 2 or 5 times a power of ten, that divides `span` into at most six.
fn round_step(span: f64) -> f64 {
    let power = 10_f64.powf((span / 6.0).log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|own| own * power)
        .find(|step| span / step <= 6.0)
        .unwrap_or(10.0 * power)
}

/// `eigenvalues` ascend. The negative ones are drawn by their size.
pub fn spectrum(eigenvalues: &[f64]) -> Markup {
    let largest = eigenvalues[eigenvalues.len() - 1];
    let shown = || (1..).zip(eigenvalues.iter().rev()).filter(|own| own.1.abs() > FLOOR * largest);
    let (low, high) = extent(shown().map(|own| own.1.abs().log10()));
    let axes = Axes { last: eigenvalues.len(), heights: (low.floor(), high.ceil()) };
    let ticks = (low.floor() as i32..=high.ceil() as i32)
        .map(|power| (f64::from(power), number(10_f64.powi(power))));
    let content = html! {
        (axes.draw(["rank", "size of the eigenvalue"], ticks))
        @for (sign, colour, name) in [(1.0, COLOURS[0], "kept"), (-1.0, COLOURS[1], "negative, clipped")] {
            @let points: Vec<_> = shown().filter(|own| own.1 * sign > 0.0).map(|(rank, own)| axes.at(rank, own.abs().log10())).collect();
            @if let Some(&first) = points.first() {
                path d=(trace([first].into_iter().chain(spaced(points.len(), 400).map(|at| points[at])))) fill="none" stroke=(colour) stroke-width="2.4" stroke-linecap="round" stroke-linejoin="round" {}
                (label((BOX[1], BOX[2] + 19.0 - 8.0 * sign), "end", colour, &format!("{} {name}", points.len())))
            }
        }
    };
    frame("Eigenvalues of the Gram matrix", SIZE, content)
}

/// `curves` hold shares, and there is at least one point. `names` say what the axes are.
pub fn shares(title: &str, names: [&str; 2], curves: &[Vec<(usize, f64)>]) -> Markup {
    let (low, high) = extent(curves.iter().flatten().map(|own| 100.0 * own.1));
    let step = round_step((high - low).max(0.5));
    let (first, last) = ((low / step).floor() as i64, (high / step).ceil() as i64);
    let first = first - i64::from(first == last && first > 0);
    let last = last.max(first + 1);
    let axes = Axes {
        last: curves.iter().flatten().map(|own| own.0).max().unwrap_or(1),
        heights: (first as f64 * step, last as f64 * step),
    };
    let ticks = (first..=last).map(|own| (own as f64 * step, number(own as f64 * step) + "%"));
    let content = html! {
        (axes.draw(names, ticks))
        @for (split, curve) in curves.iter().enumerate().rev().filter(|own| !own.1.is_empty()) {
            @let points = curve[..1].iter().chain(curve).map(|&(at, own)| axes.at(at, 100.0 * own));
            path d=(trace(points)) fill="none" stroke=(if split == 0 { COLOURS[0] } else { "#aab4bd" }) stroke-width=(if split == 0 { 2.4 } else { 1.0 }) stroke-linecap="round" {}
        }
    };
    frame(title, SIZE, content)
}

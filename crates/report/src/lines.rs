//! The charts that have two axes of numbers.

use maud::{Markup, html};

use crate::svg::{
    COLOURS, MUTED, extent, frame, label, number, rule, share_of, spaced, trace, upright,
};

const WIDTH: f64 = 420.0;
const HEIGHT: f64 = 240.0;
/// The plot's left edge, which leaves room for the ticks and the axis's name.
const LEFT: f64 = 64.0;
/// The plot's right edge, which leaves room for half of the last tick.
const RIGHT: f64 = 404.0;
/// The plot's top edge, which leaves room for half of the highest tick.
const TOP: f64 = 12.0;
/// The plot's bottom edge, which leaves room for the ticks and the axis's name.
const BOTTOM: f64 = 200.0;
/// Eigenvalues below this share of the largest are rounding noise.
const FLOOR: f64 = 1e-8;
/// A spectrum is thinned to this many points, which keeps the page small.
const MOST_POINTS: usize = 400;

struct Axes {
    /// The last position across. Positions count from 1.
    last: usize,
    heights: (f64, f64),
}

impl Axes {
    fn x(&self, position: usize) -> f64 {
        LEFT + (RIGHT - LEFT) * share_of(position as f64, (1.0, self.last as f64))
    }

    fn y(&self, height: f64) -> f64 {
        BOTTOM + (TOP - BOTTOM) * share_of(height, self.heights)
    }

    fn point(&self, position: usize, height: f64) -> (f64, f64) {
        (self.x(position), self.y(height))
    }

    fn draw(&self, names: [&str; 2], ticks: impl Iterator<Item = (f64, String)>) -> Markup {
        let step = round_step(self.last as f64).max(1.0) as usize;
        let positions = (1..=self.last).filter(|&position| position == 1 || position % step == 0);
        html! {
            @for (height, text) in ticks {
                @let y = self.y(height);
                (rule((LEFT, y), (RIGHT, y)))
                (label((LEFT - 6.0, y), "end", MUTED, &text))
            }
            @for position in positions {
                (label((self.x(position), BOTTOM + 12.0), "middle", MUTED, &position.to_string()))
            }
            (label(((LEFT + RIGHT) / 2.0, HEIGHT - 9.0), "middle", MUTED, names[0]))
            (upright((8.0, (TOP + BOTTOM) / 2.0), "middle", MUTED, names[1]))
        }
    }
}

/// Returns a step of 1, 2 or 5 times a power of ten that divides `span` into at most six.
fn round_step(span: f64) -> f64 {
    let power = 10_f64.powf((span / 6.0).log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|step| span / step <= 6.0)
        .unwrap_or(10.0 * power)
}

/// `eigenvalues` ascend. The negative ones are drawn by their size.
pub fn spectrum(eigenvalues: &[f64]) -> Markup {
    let largest = eigenvalues[eigenvalues.len() - 1];
    let ranked = (1..).zip(eigenvalues.iter().rev());
    let shown: Vec<_> = ranked.filter(|(_, value)| value.abs() > FLOOR * largest).collect();
    let (low, high) = extent(shown.iter().map(|(_, value)| value.abs().log10()));
    let axes = Axes { last: eigenvalues.len(), heights: (low.floor(), high.ceil()) };
    let ticks = (low.floor() as i32..=high.ceil() as i32)
        .map(|power| (f64::from(power), number(10_f64.powi(power))));
    let branch = |sign: f64, colour: &str, name: &str| {
        let points: Vec<_> = shown
            .iter()
            .filter(|&&(_, value)| value * sign > 0.0)
            .map(|&(rank, value)| axes.point(rank, value.abs().log10()))
            .collect();
        let thinned = spaced(points.len(), MOST_POINTS).map(|index| points[index]);
        let legend = format!("{} {name}", points.len());
        html! {
            // The first point is doubled, so that a single one shows as a dot.
            @if let Some(&first) = points.first() {
                path d=(trace([first].into_iter().chain(thinned))) fill="none" stroke=(colour)
                    stroke-width="2.4" stroke-linecap="round" stroke-linejoin="round" {}
                (label((RIGHT, TOP + 19.0 - 8.0 * sign), "end", colour, &legend))
            }
        }
    };
    let content = html! {
        (axes.draw(["rank", "size of the eigenvalue"], ticks))
        (branch(1.0, COLOURS[0], "kept"))
        (branch(-1.0, COLOURS[1], "negative, clipped"))
    };
    frame("Eigenvalues of the Gram matrix", (WIDTH, HEIGHT), content)
}

/// `curves` hold shares, and there is at least one point. `names` say what the axes are.
pub fn shares(title: &str, names: [&str; 2], curves: &[Vec<(usize, f64)>]) -> Markup {
    let (low, high) = extent(curves.iter().flatten().map(|(_, share)| 100.0 * share));
    let step = round_step((high - low).max(0.5));
    let first = (low / step).floor() as i64;
    let last = (high / step).ceil() as i64;
    // A flat line on a tick gets a second tick: below it, unless that would be negative.
    let first = first - i64::from(first == last && first > 0);
    let last = last.max(first + 1);
    let axes = Axes {
        last: curves.iter().flatten().map(|&(position, _)| position).max().unwrap_or(1),
        heights: (first as f64 * step, last as f64 * step),
    };
    let heights = (first..=last).map(|tick| tick as f64 * step);
    let ticks = heights.map(|percent| (percent, number(percent) + "%"));
    // The first split is drawn last, and so on top.
    let drawn = curves.iter().enumerate().rev().filter(|(_, curve)| !curve.is_empty());
    let content = html! {
        (axes.draw(names, ticks))
        @for (split, curve) in drawn {
            @let points = curve[..1].iter().chain(curve);
            @let points = points.map(|&(position, share)| axes.point(position, 100.0 * share));
            @let (colour, width) = if split == 0 { (COLOURS[0], 2.4) } else { ("#aab4bd", 1.0) };
            path d=(trace(points)) fill="none" stroke=(colour) stroke-width=(width)
                stroke-linecap="round" {}
        }
    };
    frame(title, (WIDTH, HEIGHT), content)
}

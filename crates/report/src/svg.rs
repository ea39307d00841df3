//! What all drawings share. Styles are attributes, so that a figure looks the same on its own.

use maud::{Html, html};

use crate::palette::{Colour, INK, PAPER, RULE};
use crate::text::plain;

/// Most panels are so wide. One fits on a telephone, two on paper and three on a screen.
pub const PANEL_WIDTH: f64 = 330.0;
/// The room between two panels.
pub const PANEL_GAP: f64 = 24.0;
pub const LINE_HEIGHT: f64 = 16.0;

/// Some marks, with their top left corner at the origin.
pub struct Drawing {
    pub width: f64,
    pub height: f64,
    pub marks: Html,
}

impl Drawing {
    /// Sets drawings side by side, and starts a new row where the next would not fit into `room`.
    pub fn in_rows(
        drawings: impl IntoIterator<Item = Self>,
        room: f64,
        (gap_across, gap_down): (f64, f64),
    ) -> Self {
        let (mut x, mut y) = (0.0, 0.0);
        let (mut width, mut height) = (0.0_f64, 0.0_f64);
        let mut placed = Vec::new();
        for drawing in drawings {
            if x > 0.0 && x + drawing.width > room {
                (x, y) = (0.0, height + gap_down);
            }
            placed.push(moved((x, y), &drawing.marks));
            width = width.max(x + drawing.width);
            height = height.max(y + drawing.height);
            x += drawing.width + gap_across;
        }
        Self { width, height, marks: html! { @for marks in placed { (marks) } } }
    }

    /// The drawing as an `svg` element.
    pub fn framed(&self, title: &str) -> Html {
        let (width, height) = (self.width.ceil(), self.height.ceil());
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
                viewBox={"0 0 " (width) " " (height)}
                role="img" font-family="system-ui, sans-serif" font-size="12" fill=(INK) {
                title { (plain(title)) }
                rect width=(width) height=(height) fill=(PAPER) {}
                (self.marks)
            }
        }
    }
}

pub fn moved((x, y): (f64, f64), marks: &Html) -> Html {
    html! { g transform={"translate(" (tenths(x)) " " (tenths(y)) ")"} { (marks) } }
}

/// `anchor` is "start", "middle" or "end". The text is centred on `y`.
pub fn label((x, y): (f64, f64), anchor: &str, colour: Colour, text: &str) -> Html {
    html! {
        text x=(tenths(x)) y=(tenths(y + 4.0)) text-anchor=(anchor) fill=(colour) { (plain(text)) }
    }
}

/// Draws lines of text below one another, from their top left corner.
pub fn paragraph((left, top): (f64, f64), colour: Colour, lines: &[String]) -> Html {
    html! {
        @for (row, line) in lines.iter().enumerate() {
            (label((left, top + LINE_HEIGHT * (row as f64 + 0.5)), "start", colour, line))
        }
    }
}

/// Draws a label that reads upwards.
pub fn upright(at: (f64, f64), anchor: &str, colour: Colour, text: &str) -> Html {
    moved(at, &html! { g transform="rotate(-90)" { (label((0.0, 0.0), anchor, colour, text)) } })
}

pub fn line(from: (f64, f64), to: (f64, f64), colour: Colour) -> Html {
    html! { path d=(trace([from, to])) stroke=(colour) {} }
}

pub fn patch(
    (x, y): (f64, f64),
    (width, height): (f64, f64),
    colour: Colour,
    opacity: f64,
) -> Html {
    html! {
        rect x=(tenths(x)) y=(tenths(y)) width=(tenths(width)) height=(tenths(height))
            fill=(colour) fill-opacity=(format!("{opacity:.2}")) {}
    }
}

pub fn border((x, y): (f64, f64), (width, height): (f64, f64)) -> Html {
    html! {
        rect x=(tenths(x)) y=(tenths(y)) width=(tenths(width)) height=(tenths(height))
            fill="none" stroke=(RULE) {}
    }
}

/// Returns the path data of a line through the points.
pub fn trace(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    let points: Vec<_> =
        points.into_iter().map(|(x, y)| format!("{} {}", tenths(x), tenths(y))).collect();
    if points.is_empty() { String::new() } else { format!("M{}", points.join(" ")) }
}

pub fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// Returns the lowest and the highest value, leaving out NaN.
pub fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
        (low.min(value), high.max(value))
    })
}

/// Returns where a value lies between two ends. If they are equal, it lies in the middle.
pub fn share_of(value: f64, (low, high): (f64, f64)) -> f64 {
    if high > low { (value - low) / (high - low) } else { 0.5 }
}

/// Returns at most `most` positions below `count`, evenly spaced from the first to the last.
pub fn spaced(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let kept = count.min(most);
    (0..kept).map(move |step| step * (count - 1) / (kept - 1).max(1))
}

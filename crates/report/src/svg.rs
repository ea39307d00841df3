//! What all figures share. Styles are attributes, so that a figure looks the same on its own.

use maud::{Markup, html};

pub const INK: &str = "#1f2933";
pub const MUTED: &str = "#5f6b76";
pub const RULE: &str = "#d9dee3";
/// These are from Okabe and Ito's set, which readers with any common colour blindness tell apart.
pub const COLOURS: [&str; 3] = ["#0072b2", "#d55e00", "#009e73"];
/// The rough width of a Latin letter in the figures' type.
const LETTER_WIDTH: f64 = 6.8;
/// From this character on, most are East Asian and twice as wide.
const FIRST_WIDE: char = '\u{2e80}';

pub fn frame(title: &str, (width, height): (f64, f64), content: Markup) -> Markup {
    let (width, height) = (width.ceil(), height.ceil());
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={"0 0 " (width) " " (height)}
            role="img" font-family="system-ui, sans-serif" font-size="12" fill=(INK) {
            title { (plain(title)) }
            rect width=(width) height=(height) fill="#fff" {}
            (content)
        }
    }
}

/// `anchor` is "start", "middle" or "end". The text is centred on `y`.
pub fn label((x, y): (f64, f64), anchor: &str, colour: &str, text: &str) -> Markup {
    html! {
        text x=(tenths(x)) y=(tenths(y + 4.0)) text-anchor=(anchor) fill=(colour) { (plain(text)) }
    }
}

/// Draws a label that reads upwards.
pub fn upright((x, y): (f64, f64), anchor: &str, colour: &str, text: &str) -> Markup {
    html! {
        g transform={"translate(" (tenths(x)) " " (tenths(y)) ") rotate(-90)"} {
            (label((0.0, 0.0), anchor, colour, text))
        }
    }
}

pub fn rule(from: (f64, f64), to: (f64, f64)) -> Markup {
    html! { path d=(trace([from, to])) stroke=(RULE) {} }
}

/// Returns the path data of a line through the points.
pub fn trace(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    let points: Vec<_> =
        points.into_iter().map(|(x, y)| format!("{} {}", tenths(x), tenths(y))).collect();
    format!("M{}", points.join(" "))
}

pub fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// Replaces control characters, most of which XML has no way to write.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

/// Shortens a name to `most` letters. Its end is kept, as that often tells it from its neighbours.
pub fn shortened(text: &str, most: usize) -> String {
    let letters: Vec<_> = text.chars().collect();
    if letters.len() <= most {
        return text.to_owned();
    }
    letters[..most - 5].iter().chain(&['…']).chain(&letters[letters.len() - 4..]).collect()
}

/// Returns the width of the longest name, once it is shortened.
pub fn width_of<'a>(names: impl IntoIterator<Item = &'a String>, most: usize) -> f64 {
    let letters = |name: &String| {
        shortened(name, most).chars().map(|c| if c < FIRST_WIDE { 1 } else { 2 }).sum::<usize>()
    };
    names.into_iter().map(letters).max().unwrap_or(0) as f64 * LETTER_WIDTH
}

/// Returns a colour from white at 0 to deep blue at 1. Its lightness alone carries the value.
pub fn shade(share: f64) -> [u8; 3] {
    const STOPS: [[f64; 3]; 4] =
        [[255.0, 255.0, 255.0], [158.0, 202.0, 225.0], [49.0, 130.0, 189.0], [8.0, 48.0, 107.0]];
    let position = share.clamp(0.0, 1.0) * 3.0;
    let stop = (position as usize).min(2);
    let (from, to) = (STOPS[stop], STOPS[stop + 1]);
    let mix = position - stop as f64;
    std::array::from_fn(|part| (from[part] + mix * (to[part] - from[part])) as u8)
}

pub fn fill(share: f64) -> String {
    let [red, green, blue] = shade(share);
    format!("#{red:02x}{green:02x}{blue:02x}")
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

/// Writes a number with three significant digits.
pub fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) {
        // Adding 0 turns -0 into 0.
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// Returns at most `most` positions below `count`, evenly spaced from the first to the last.
pub fn spaced(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let kept = count.min(most);
    (0..kept).map(move |step| step * (count - 1) / (kept - 1).max(1))
}

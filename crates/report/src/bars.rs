//! A bar chart of weights.

use maud::{Markup, html};

use crate::svg::{COLOURS, INK, MUTED, frame, label, shortened, tenths, width_of};

const ROW_HEIGHT: f64 = 20.0;
const WIDTH: f64 = 420.0;
/// Further shares are summed up in one line.
const MOST_BARS: usize = 16;
const MOST_LETTERS: usize = 28;

/// Draws the largest of some shares of a whole.
pub fn bars(title: &str, shares: &[(String, f64)]) -> Markup {
    let mut shares = shares.to_vec();
    shares.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let rest = shares.split_off(MOST_BARS.min(shares.len()));
    let left = width_of(shares.iter().map(|(name, _)| name), MOST_LETTERS) + 8.0;
    let longest_bar = (WIDTH - left - 48.0).max(20.0);
    let (_, largest) = shares[0];
    let content = html! {
        @for (row, (name, share)) in shares.iter().enumerate() {
            @let y = ROW_HEIGHT * (row as f64 + 0.5);
            @let length = longest_bar * share / largest.max(1e-9);
            (label((left - 6.0, y), "end", INK, &shortened(name, MOST_LETTERS)))
            rect x=(tenths(left)) y=(y - 7.0) width=(tenths(length)) height="14"
                fill=(COLOURS[0]) {}
            (label((left + length + 5.0, y), "start", MUTED, &format!("{:.1}%", 100.0 * share)))
        }
        @if !rest.is_empty() {
            @let total: f64 = rest.iter().map(|(_, share)| share).sum();
            @let text = format!("{} more, with {:.1}% in all", rest.len(), 100.0 * total);
            (label((left, ROW_HEIGHT * (MOST_BARS as f64 + 0.5)), "start", MUTED, &text))
        }
    };
    let rows = shares.len() + usize::from(!rest.is_empty());
    frame(title, (WIDTH, ROW_HEIGHT * rows as f64), content)
}

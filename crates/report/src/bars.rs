use maud::{Markup, html};

use crate::svg::{COLOURS, INK, MUTED, frame, label, shortened, tenths, width_of};

const ROW: f64 = 20.0;
const WIDTH: f64 = 420.0;
const MOST: usize = 16;
const LETTERS: usize = 28;

/// The heaviest of some shares of a whole.
pub fn bars(title: &str, shares: &[(String, f64)]) -> Markup {
    let mut shares = shares.to_vec();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (left, largest) = (
        width_of(shares.iter().take(MOST).map(|own| &own.0), LETTERS) + 8.0,
        shares[0].1.max(1e-9),
    );
    let rest = shares.split_off(MOST.min(shares.len()));
    let content = html! {
        @for (row, (name, share)) in shares.iter().enumerate() {
            @let (y, length) = (ROW * (row as f64 + 0.5), (WIDTH - left - 48.0).max(20.0) * share / largest);
            (label((left - 6.0, y), "end", INK, &shortened(name, LETTERS)))
            rect x=(tenths(left)) y=(y - 7.0) width=(tenths(length)) height="14" fill=(COLOURS[0]) {}
            (label((left + length + 5.0, y), "start", MUTED, &format!("{:.1}%", 100.0 * share)))
        }
        @if !rest.is_empty() {
            @let text = format!("{} more, with {:.1}% in all", rest.len(), 100.0 * rest.iter().map(|own| own.1).sum::<f64>());
            (label((left, ROW * (MOST as f64 + 0.5)), "start", MUTED, &text))
        }
    };
    frame(title, (WIDTH, ROW * (shares.len() + rest.len().min(1)) as f64), content)
}

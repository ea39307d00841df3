//! A bar chart of shares.

use maud::html;

use crate::palette::{BLUE, INK, MUTED};
use crate::svg::{Drawing, PANEL_WIDTH, label, patch};
use crate::text::{shortened, widest};

const ROW_HEIGHT: f64 = 20.0;
const BAR_HEIGHT: f64 = 14.0;
/// The room for the number at the end of the longest bar.
const NUMBER_WIDTH: f64 = 54.0;
const LEAST_BAR_ROOM: f64 = 90.0;
const NAME_LETTERS: usize = 24;

/// Named shares, from the top down.
pub struct Bars(pub Vec<(String, f64)>);

pub fn draw(Bars(shares): &Bars) -> Drawing {
    let names = shortened(&Vec::from_iter(shares.iter().map(|(name, _)| name)), NAME_LETTERS);
    let left = widest(&names) + 8.0;
    let room = (PANEL_WIDTH - left - NUMBER_WIDTH).max(LEAST_BAR_ROOM);
    let largest = shares.iter().map(|&(_, share)| share).fold(f64::MIN_POSITIVE, f64::max);
    let marks = html! {
        @for (row, (name, (_, share))) in names.iter().zip(shares).enumerate() {
            @let y = ROW_HEIGHT * (row as f64 + 0.5);
            @let length = room * share.max(0.0) / largest;
            (label((left - 6.0, y), "end", INK, name))
            (patch((left, y - BAR_HEIGHT / 2.0), (length, BAR_HEIGHT), BLUE, 1.0))
            (label((left + length + 5.0, y), "start", MUTED, &format!("{:.1}%", 100.0 * share)))
        }
    };
    Drawing { width: left + room + NUMBER_WIDTH, height: ROW_HEIGHT * shares.len() as f64, marks }
}

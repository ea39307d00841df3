//! A small matrix with a number in each cell.

use maud::{Markup, html};

use crate::Grid;
use crate::svg::{INK, MUTED, RULE, fill, frame, label, shortened, tenths, upright, width_of};

const LETTERS: usize = 18;

/// `look` gives a cell's shade and text, from its row and its value.
pub fn grid(
    Grid { title, axes: [rows, columns], values }: &Grid,
    cell: (f64, f64),
    look: impl Fn(usize, f64) -> (f64, String),
) -> Markup {
    let (left, names) = (width_of(&rows.1, LETTERS) + 28.0, width_of(&columns.1, LETTERS));
    let (right, bottom) =
        (left + cell.0 * columns.1.len() as f64, 1.0 + cell.1 * rows.1.len() as f64);
    let (x, y) = (
        |column: usize| left + cell.0 * (column as f64 + 0.5),
        |row: usize| 1.0 + cell.1 * (row as f64 + 0.5),
    );
    let is_turned = names > cell.0;
    let below = bottom + if is_turned { names + 8.0 } else { 20.0 };
    let content = html! {
        @for ((row, column), &value) in values.indexed_iter().filter(|own| !own.1.is_nan()) {
            @let (share, text) = look(row, value);
            rect x=(tenths(x(column) - cell.0 / 2.0)) y=(y(row) - cell.1 / 2.0) width=(cell.0) height=(cell.1) fill=(fill(share)) stroke="#fff" {}
            (label((x(column), y(row)), "middle", if share > 0.62 { "#fff" } else { INK }, &text))
        }
        rect x=(tenths(left)) y="1" width=(tenths(right - left)) height=(bottom - 1.0) fill="none" stroke=(RULE) {}
        @for (row, name) in rows.1.iter().enumerate() { (label((left - 6.0, y(row)), "end", INK, &shortened(name, LETTERS))) }
        @for (column, name) in columns.1.iter().enumerate() {
            @if is_turned { (upright((x(column), bottom + 6.0), "end", INK, &shortened(name, LETTERS))) }
            @else { (label((x(column), bottom + 11.0), "middle", INK, name)) }
        }
        (upright((8.0, (bottom / 2.0).max(width_of([&rows.0], 40) / 2.0)), "middle", MUTED, &rows.0))
        (label(((left + right) / 2.0, below + 8.0), "middle", MUTED, &columns.0))
    };
    frame(
        title,
        (
            right.max((left + right + width_of([&columns.0], 40)) / 2.0) + 2.0,
            (below + 18.0).max(width_of([&rows.0], 40)),
        ),
        content,
    )
}

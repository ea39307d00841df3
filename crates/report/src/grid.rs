//! A small matrix with a number in each cell.

use maud::{Markup, html};

use crate::Grid;
use crate::svg::{INK, MUTED, RULE, fill, frame, label, shortened, tenths, upright, width_of};

/// The names of rows and columns are shortened to this many letters.
const NAME_LETTERS: usize = 18;
/// Room is made for this many letters of an axis's title.
const TITLE_LETTERS: usize = 40;
/// On a shade darker than this, white text is easier to read.
const DARK_SHADE: f64 = 0.62;

/// `look` gives a cell's shade and text, from its row and its value.
pub fn grid(
    Grid { title, axes, values }: &Grid,
    (cell_width, cell_height): (f64, f64),
    look: impl Fn(usize, f64) -> (f64, String),
) -> Markup {
    let [(row_title, row_names), (column_title, column_names)] = axes;
    let left = width_of(row_names, NAME_LETTERS) + 28.0;
    let right = left + cell_width * column_names.len() as f64;
    let bottom = 1.0 + cell_height * row_names.len() as f64;
    let x = |column: usize| left + cell_width * (column as f64 + 0.5);
    let y = |row: usize| 1.0 + cell_height * (row as f64 + 0.5);
    let column_name_width = width_of(column_names, NAME_LETTERS);
    let is_turned = column_name_width > cell_width;
    let below = bottom + if is_turned { column_name_width + 8.0 } else { 20.0 };
    let row_title_width = width_of([row_title], TITLE_LETTERS);
    let column_title_width = width_of([column_title], TITLE_LETTERS);
    let cells = values.indexed_iter().filter(|(_, value)| !value.is_nan());
    let content = html! {
        @for ((row, column), &value) in cells {
            @let (shade, text) = look(row, value);
            @let colour = if shade > DARK_SHADE { "#fff" } else { INK };
            rect x=(tenths(x(column) - cell_width / 2.0)) y=(y(row) - cell_height / 2.0)
                width=(cell_width) height=(cell_height) fill=(fill(shade)) stroke="#fff" {}
            (label((x(column), y(row)), "middle", colour, &text))
        }
        rect x=(tenths(left)) y="1" width=(tenths(right - left)) height=(bottom - 1.0)
            fill="none" stroke=(RULE) {}
        @for (row, name) in row_names.iter().enumerate() {
            (label((left - 6.0, y(row)), "end", INK, &shortened(name, NAME_LETTERS)))
        }
        @for (column, name) in column_names.iter().enumerate() {
            @if is_turned {
                (upright((x(column), bottom + 6.0), "end", INK, &shortened(name, NAME_LETTERS)))
            } @else {
                (label((x(column), bottom + 11.0), "middle", INK, name))
            }
        }
        (upright((8.0, (bottom / 2.0).max(row_title_width / 2.0)), "middle", MUTED, row_title))
        (label(((left + right) / 2.0, below + 8.0), "middle", MUTED, column_title))
    };
    let width = right.max((left + right + column_title_width) / 2.0) + 2.0;
    let height = (below + 18.0).max(row_title_width);
    frame(title, (width, height), content)
}

//! A small matrix with a number in each cell.

use maud::{Html, html};
use ndarray::Array2;

use crate::legend::{Entry, SWATCH_HEIGHT, SWATCH_WIDTH};
use crate::palette::{BLUE, INK, MAX_OPACITY_UNDER_TEXT, MUTED, ORANGE};
use crate::svg::{Drawing, border, label, patch, tenths, upright};
use crate::text::{shortened, widest, width};

const NAME_LETTERS: usize = 24;
/// The cells share so much room, as far as their least and greatest sizes allow.
const USUAL_SIDE: f64 = 220.0;
const MIN_CELL_SIDE: f64 = 22.0;
const MAX_CELL_SIDE: f64 = 44.0;
/// The palest cell still differs from an empty one.
const MIN_OPACITY: f64 = 0.08;

pub struct Grid {
    /// What the rows and the columns are, and their names.
    pub axes: [(String, Vec<String>); 2],
    pub cells: Array2<Option<Cell>>,
}

pub struct Cell {
    pub text: String,
    /// The strength of its colour, from 0 to 1.
    pub strength: f64,
    /// It is orange in place of blue.
    pub is_fault: bool,
    pub outline: Option<Outline>,
}

/// It marks a cell, and has its name in the legend.
#[derive(Clone, Copy)]
pub enum Outline {
    Solid(&'static str),
    Dashed(&'static str),
}

impl Outline {
    fn draw(self, (x, y): (f64, f64), (width, height): (f64, f64)) -> Html {
        let (thickness, dashes) = match self {
            Self::Solid(_) => (2.6, "none"),
            Self::Dashed(_) => (1.0, "3 3"),
        };
        html! {
            rect x=(tenths(x + 2.0)) y=(tenths(y + 2.0)) width=(tenths(width - 4.0))
                height=(tenths(height - 4.0)) fill="none" stroke=(INK) stroke-width=(thickness)
                stroke-dasharray=(dashes) {}
        }
    }
}

impl Grid {
    pub(crate) fn draw(&self) -> Drawing {
        let [(row_title, row_names), (column_title, column_names)] = &self.axes;
        let [row_names, column_names] =
            [row_names, column_names].map(|names| shortened(names, NAME_LETTERS));
        let side = USUAL_SIDE / row_names.len().max(column_names.len()) as f64;
        let cell_height = side.clamp(MIN_CELL_SIDE, MAX_CELL_SIDE).round();
        let text_width = widest(self.cells.iter().flatten().map(|cell| &cell.text));
        let cell_width = cell_height.max(text_width + 0.3 * cell_height).round();

        let left = widest(&row_names) + 28.0;
        let right = left + cell_width * column_names.len() as f64;
        let bottom = 1.0 + cell_height * row_names.len() as f64;
        let x = |column: usize| left + cell_width * (column as f64 + 0.5);
        let y = |row: usize| 1.0 + cell_height * (row as f64 + 0.5);
        let is_turned = widest(&column_names) > cell_width - 2.0;
        let below = bottom + if is_turned { widest(&column_names) + 10.0 } else { 20.0 };
        let cells = self.cells.indexed_iter().filter_map(|(at, cell)| Some((at, cell.as_ref()?)));
        let title_middle = ((left + right) / 2.0).max(width(column_title) / 2.0);
        let marks = html! {
            @for ((row, column), Cell { text, strength, is_fault, outline }) in cells {
                @let corner = (x(column) - cell_width / 2.0, y(row) - cell_height / 2.0);
                @let size = (cell_width - 1.0, cell_height - 1.0);
                @let opacity = MIN_OPACITY + (MAX_OPACITY_UNDER_TEXT - MIN_OPACITY) * strength;
                (patch(corner, size, if *is_fault { ORANGE } else { BLUE }, opacity))
                @if let Some(outline) = outline { (outline.draw(corner, size)) }
                (label((x(column), y(row)), "middle", INK, text))
            }
            (border((left, 1.0), (right - left, bottom - 1.0)))
            @for (row, name) in row_names.iter().enumerate() {
                (label((left - 6.0, y(row)), "end", INK, name))
            }
            @for (column, name) in column_names.iter().enumerate() {
                @if is_turned {
                    (upright((x(column), bottom + 6.0), "end", INK, name))
                } @else {
                    (label((x(column), bottom + 11.0), "middle", INK, name))
                }
            }
            (upright((8.0, bottom.max(width(row_title)) / 2.0), "middle", MUTED, row_title))
            (label((title_middle, below + 8.0), "middle", MUTED, column_title))
        };
        Drawing {
            width: right.max(title_middle + width(column_title) / 2.0) + 2.0,
            height: (below + 18.0).max(width(row_title)),
            marks,
        }
    }

    pub(crate) fn legend(&self) -> Vec<Entry> {
        let entry = |outline @ (Outline::Solid(name) | Outline::Dashed(name)): Outline| Entry {
            swatch: outline.draw((0.0, 0.0), (SWATCH_WIDTH, SWATCH_HEIGHT)),
            name: name.to_owned(),
        };
        self.cells.iter().flatten().filter_map(|cell| cell.outline).map(entry).collect()
    }
}

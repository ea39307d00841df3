//! What a figure's lines and colours stand for.

use maud::{Html, html};

use crate::palette::INK;
use crate::svg::{Drawing, LINE_HEIGHT, moved, paragraph};
use crate::text::{plain, widest, wrapped};

pub const SWATCH_WIDTH: f64 = 22.0;
pub const SWATCH_HEIGHT: f64 = 12.0;
/// An entry's text starts here.
const INDENT: f64 = SWATCH_WIDTH + 6.0;
const ENTRY_GAP: f64 = 18.0;

pub struct Entry {
    /// A sample of the line or colour, of a swatch's size.
    pub swatch: Html,
    pub name: String,
}

/// On the page, the browser breaks the lines.
pub fn as_list(entries: &[Entry]) -> Html {
    html! {
        @if !entries.is_empty() {
            ul.legend {
                @for Entry { swatch, name } in entries {
                    li {
                        svg width=(SWATCH_WIDTH) height=(SWATCH_HEIGHT) aria-hidden="true" { (swatch) }
                        span { (plain(name)) }
                    }
                }
            }
        }
    }
}

pub fn as_drawing(entries: &[Entry], room: f64) -> Drawing {
    let draw = |Entry { swatch, name }: &Entry| {
        let lines = wrapped(name, room - INDENT);
        let marks = html! { (moved((0.0, 2.0), swatch)) (paragraph((INDENT, 0.0), INK, &lines)) };
        Drawing { width: INDENT + widest(&lines), height: LINE_HEIGHT * lines.len() as f64, marks }
    };
    Drawing::in_rows(entries.iter().map(draw), room, (ENTRY_GAP, 2.0))
}

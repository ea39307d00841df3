//! What truly happened in a take, above what a model found in it.

use std::collections::BTreeMap;

use maud::{Html, html};

use crate::axis::{AXIS_HEIGHT, Axis};
use crate::legend::{Entry, SWATCH_HEIGHT, SWATCH_WIDTH};
use crate::palette::{INK, MAX_OPACITY_UNDER_TEXT, MUTED, series};
use crate::svg::{Drawing, LINE_HEIGHT, PANEL_GAP, PANEL_WIDTH, border, label, paragraph, patch};
use crate::text::{width, wrapped};

const WIDTH: f64 = 3.0 * PANEL_WIDTH + 2.0 * PANEL_GAP;
/// The room for the rows' names.
const LEFT: f64 = 46.0;
const RIGHT: f64 = WIDTH - 10.0;
const ROW_HEIGHT: f64 = 22.0;
const ROW_GAP: f64 = 3.0;

pub struct Timeline {
    /// The take's name and its score.
    pub name: String,
    /// The axis of time. It should cover the whole take.
    pub time: Axis,
    pub truth: Vec<Span>,
    pub found: Vec<Span>,
}

/// A stretch of one class. Where nothing known happens there is no span.
pub struct Span {
    pub start: f64,
    pub end: f64,
    /// The class's position among all classes, which gives it its colour and its number.
    pub class: usize,
    pub label: String,
}

impl Span {
    /// What stands in a span that is too short for its label. Another number would be taken for
    /// a label that is one.
    fn tag(&self) -> String {
        let is_number = self.label.parse::<f64>().is_ok();
        if is_number { self.label.clone() } else { (self.class + 1).to_string() }
    }
}

impl Timeline {
    fn spans(&self) -> impl Iterator<Item = &Span> {
        self.truth.iter().chain(&self.found)
    }

    pub(crate) fn draw(&self) -> Drawing {
        let scale = self.time.scale(self.spans().flat_map(|span| [span.start, span.end]));
        let x = |time: f64| LEFT + (RIGHT - LEFT) * scale.share(time);
        let name = wrapped(&self.name, WIDTH);
        let top = LINE_HEIGHT * name.len() as f64 + ROW_GAP;
        let row = |name: &str, spans: &[Span], top: f64| {
            let middle = top + ROW_HEIGHT / 2.0;
            html! {
                (label((LEFT - 6.0, middle), "end", MUTED, name))
                (border((LEFT, top), (RIGHT - LEFT, ROW_HEIGHT)))
                @for span in spans {
                    // A hair's gap parts two spans of one class.
                    @let room = (x(span.end) - x(span.start) - 0.5).max(0.5);
                    (colour_of(span.class, (x(span.start), top), (room, ROW_HEIGHT)))
                    @let texts = [span.label.clone(), span.tag()];
                    @if let Some(text) = texts.iter().find(|text| width(text) + 2.0 < room) {
                        (label((x(span.start) + room / 2.0, middle), "middle", INK, text))
                    }
                }
            }
        };
        let bottom = top + 2.0 * (ROW_HEIGHT + ROW_GAP);
        let marks = html! {
            (paragraph((0.0, 0.0), INK, &name))
            (row("true", &self.truth, top))
            (row("found", &self.found, top + ROW_HEIGHT + ROW_GAP))
            (scale.draw_across(&self.time.name, (LEFT, RIGHT), bottom))
        };
        Drawing { width: WIDTH, height: bottom + AXIS_HEIGHT, marks }
    }
}

/// Lists the classes of some timelines, each with its tag.
pub fn legend<'a>(timelines: impl Iterator<Item = &'a Timeline>) -> Vec<Entry> {
    let spans = timelines.flat_map(Timeline::spans);
    let classes: BTreeMap<_, _> = spans.map(|span| (span.class, span)).collect();
    let entry = |span: &Span| Entry {
        swatch: colour_of(span.class, (0.0, 0.0), (SWATCH_WIDTH, SWATCH_HEIGHT)),
        name: match span.tag() {
            tag if tag == span.label => tag,
            tag => format!("{tag}: {}", span.label),
        },
    };
    classes.into_values().map(entry).collect()
}

fn colour_of(class: usize, corner: (f64, f64), size: (f64, f64)) -> Html {
    patch(corner, size, series(class), MAX_OPACITY_UNDER_TEXT)
}

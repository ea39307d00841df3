//! A figure with its title, legend and caption: on the page, and as a file of its own.

use std::collections::BTreeSet;

use maud::{Html, html};

use crate::bars::{self, Bars};
use crate::field::{self, Field};
use crate::grid::Grid;
use crate::heat::{self, Heat};
use crate::legend::{self, Entry};
use crate::palette::{INK, MUTED};
use crate::plot::Plot;
use crate::stick::{self, Body};
use crate::svg::{Drawing, LINE_HEIGHT, PANEL_GAP, PANEL_WIDTH, moved, paragraph};
use crate::text::{plain, wrapped};
use crate::timeline::{self, Timeline};

/// The blank edge of a file.
const MARGIN: f64 = 14.0;
/// The room between a figure's parts, from the top down.
const PART_GAP: f64 = 10.0;
/// A title's letters are so much wider than those of the other text.
const TITLE_WIDENING: f64 = 1.36;
/// On a narrow screen a panel shrinks to this share of its width, and then scrolls.
const LEAST_SCALE: f64 = 0.7;

pub struct Figure {
    pub title: String,
    /// It says how to read the figure.
    pub caption: String,
    pub panels: Vec<Panel>,
    /// So many panels stand side by side.
    pub columns: usize,
}

pub enum Panel {
    Plot(Plot),
    Bars(Bars),
    Grid(Grid),
    Heat(Heat),
    Body(Body),
    Timeline(Timeline),
    Field(Field),
}

impl Panel {
    fn draw(&self, may_move: bool) -> Drawing {
        match self {
            Self::Plot(plot) => plot.draw(),
            Self::Bars(bars) => bars::draw(bars),
            Self::Grid(grid) => grid.draw(),
            Self::Heat(heat) => heat::draw(heat),
            Self::Body(body) => stick::draw(body, may_move),
            Self::Timeline(timeline) => timeline.draw(),
            Self::Field(field) => field::draw(field),
        }
    }
}

impl Figure {
    pub fn new(title: impl Into<String>, caption: impl Into<String>, panel: Panel) -> Self {
        Self { title: title.into(), caption: caption.into(), panels: vec![panel], columns: 1 }
    }

    /// The figure as an SVG file. It holds all of its text, and nothing in it moves.
    pub fn to_svg(&self) -> String {
        let panels: Vec<_> = self.panels.iter().map(|panel| panel.draw(false)).collect();
        let width = self.width(&panels);
        let text = |text: &str, room: f64, colour| {
            let lines = wrapped(text, room);
            let marks = paragraph((0.0, 0.0), colour, &lines);
            Drawing { width, height: LINE_HEIGHT * lines.len() as f64, marks }
        };
        let title = text(&self.title, width / TITLE_WIDENING, INK);
        let parts = [
            Drawing {
                marks: html! { g font-size="14" font-weight="bold" { (title.marks) } },
                ..title
            },
            Drawing::in_rows(panels, width, (PANEL_GAP, PART_GAP)),
            legend::as_drawing(&self.legend(), width),
            text(&self.caption, width, MUTED),
        ];
        let parts = parts.into_iter().filter(|part| part.height > 0.0);
        let whole = Drawing::in_rows(parts, 0.0, (0.0, PART_GAP));
        let file = Drawing {
            width: whole.width + 2.0 * MARGIN,
            height: whole.height + 2.0 * MARGIN,
            marks: moved((MARGIN, MARGIN), &whole.marks),
        };
        file.framed(&self.title).into_string()
    }

    /// On the page each panel is a picture of its own, so that they can wrap on a narrow screen.
    pub(crate) fn to_html(&self) -> Html {
        let panels: Vec<_> = self.panels.iter().map(|panel| panel.draw(true)).collect();
        html! {
            figure style={"width:" (self.width(&panels)) "px"} {
                h4 { (plain(&self.title)) }
                div.panels {
                    @for panel in &panels {
                        div.wide style={"--least:" ((LEAST_SCALE * panel.width).round()) "px"} {
                            (panel.framed(&self.title))
                        }
                    }
                }
                (legend::as_list(&self.legend()))
                figcaption { (plain(&self.caption)) }
            }
        }
    }

    pub(crate) fn moves(&self) -> bool {
        self.panels.iter().any(|panel| matches!(panel, Panel::Body(_)))
    }

    fn width(&self, panels: &[Drawing]) -> f64 {
        let widest = panels.iter().map(|panel| panel.width.ceil()).fold(0.0, f64::max);
        let columns = self.columns.min(panels.len()) as f64;
        (columns * (widest + PANEL_GAP) - PANEL_GAP).max(PANEL_WIDTH)
    }

    /// Each name is listed once, and an empty one not at all.
    fn legend(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut timelines = Vec::new();
        for panel in &self.panels {
            match panel {
                Panel::Plot(plot) => entries.extend(plot.legend()),
                Panel::Grid(grid) => entries.extend(grid.legend()),
                Panel::Timeline(timeline) => timelines.push(timeline),
                Panel::Bars(_) | Panel::Heat(_) | Panel::Body(_) | Panel::Field(_) => {}
            }
        }
        entries.extend(timeline::legend(timelines.into_iter()));
        let mut listed = BTreeSet::from([String::new()]);
        entries.retain(|entry| listed.insert(entry.name.clone()));
        entries
    }
}

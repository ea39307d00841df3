//! Curves in one or more lanes, above one horizontal axis.

use maud::{Html, html};

use crate::axis::{AXIS_HEIGHT, Axis, Scale, Tick};
use crate::legend::{Entry, SWATCH_HEIGHT, SWATCH_WIDTH};
use crate::palette::{Colour, FAINT, INK, MUTED, RULE, YELLOW, series};
use crate::svg::{Drawing, LINE_HEIGHT, PANEL_WIDTH, label, line, paragraph, patch, trace};
use crate::text::{widest, wrapped};

/// The right edge of the curves, which leaves room for half of a tick's number.
const RIGHT: f64 = PANEL_WIDTH - 10.0;
/// The left edge of the curves, unless the ticks need more. It lines up neighbouring plots.
const LEAST_LEFT: f64 = 40.0;
const SINGLE_LANE_HEIGHT: f64 = 140.0;
const STACKED_LANE_HEIGHT: f64 = 52.0;
/// The room above and below a lane's curves, for half of a tick's number.
const LANE_MARGIN: f64 = 8.0;
/// A lane has a tick in so many pixels at most.
const TICK_ROOM: f64 = 22.0;
/// A longer curve keeps only the lowest and the highest point of each of so many stretches.
const MAX_STRETCHES: usize = 140;
/// These tell the curves apart without their colours too.
const DASHES: [&str; 6] = ["none", "7 3", "2 3", "9 3 2 3", "4 4", "12 3"];
const SPREAD_OPACITY: f64 = 0.16;
const SHADED_OPACITY: f64 = 0.4;

pub struct Plot {
    pub across: Axis,
    pub lanes: Vec<Lane>,
}

#[derive(Default)]
pub struct Lane {
    /// The vertical axis. Its name stands above the lane.
    pub up: Axis,
    /// The first is drawn on top.
    pub curves: Vec<Curve>,
    pub shaded: Vec<Shaded>,
}

pub struct Curve {
    /// Its name in the legend. Curves of one name share an entry.
    pub name: String,
    pub pen: Pen,
    pub points: Vec<(f64, f64)>,
    /// How far a band reaches above and below each point. It is empty for a curve without one.
    pub spread: Vec<f64>,
}

#[derive(Clone, Copy)]
pub enum Pen {
    /// The colour and dashes of a series, counted from 0.
    Series(usize),
    /// A thin grey line in the background.
    Faint,
}

/// A stretch of the horizontal axis that stands out.
pub struct Shaded {
    /// Its name in the legend.
    pub name: String,
    pub start: f64,
    pub end: f64,
}

impl Curve {
    pub fn new(
        name: impl Into<String>,
        pen: Pen,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        Self { name: name.into(), pen, points: points.into_iter().collect(), spread: Vec::new() }
    }

    pub fn with_spread(self, spread: impl IntoIterator<Item = f64>) -> Self {
        Self { spread: spread.into_iter().collect(), ..self }
    }

    /// The band's upper edge for a `side` of 1, and its lower edge for -1.
    fn edge(&self, side: f64) -> impl Iterator<Item = (f64, f64)> {
        self.points.iter().zip(&self.spread).map(move |(&(x, y), spread)| (x, y + side * spread))
    }
}

impl Pen {
    fn colour(self) -> Colour {
        match self {
            Self::Series(position) => series(position),
            Self::Faint => FAINT,
        }
    }

    fn stroke(self, points: &[(f64, f64)]) -> Html {
        let (width, dashes) = match self {
            Self::Series(position) => (1.7, DASHES[position % DASHES.len()]),
            Self::Faint => (1.0, "none"),
        };
        html! {
            @if let [(x, y)] = points {
                circle cx=(x.round()) cy=(y.round()) r=(width + 1.0) fill=(self.colour()) {}
            } @else {
                path d=(trace(points.iter().copied())) fill="none" stroke=(self.colour())
                    stroke-width=(width) stroke-dasharray=(dashes) stroke-linejoin="round" {}
            }
        }
    }
}

impl Lane {
    pub fn new(up: Axis, curves: Vec<Curve>) -> Self {
        Self { up, curves, shaded: Vec::new() }
    }

    fn scale(&self) -> Scale {
        let points = self.curves.iter().flat_map(|curve| {
            curve.points.iter().copied().chain(curve.edge(1.0)).chain(curve.edge(-1.0))
        });
        self.up.scale(points.map(|(_, y)| y))
    }
}

/// Where a lane's curves go.
struct Area<'a> {
    across: &'a Scale,
    up: Scale,
    left: f64,
    top: f64,
    height: f64,
}

impl Area<'_> {
    fn x(&self, value: f64) -> f64 {
        self.left + (RIGHT - self.left) * self.across.share(value).clamp(0.0, 1.0)
    }

    fn y(&self, share: f64) -> f64 {
        self.top + self.height * (1.0 - share)
    }

    fn pixels(&self, points: impl Iterator<Item = (f64, f64)>) -> Vec<(f64, f64)> {
        let pixels = points.map(|(x, y)| (self.x(x), self.y(self.up.share(y))));
        thinned(pixels.filter(|(x, y)| x.is_finite() && y.is_finite()).collect())
    }

    fn draw(&self, lane: &Lane, ticks: &[Tick]) -> Html {
        html! {
            @for &Shaded { start, end, .. } in &lane.shaded {
                @let size = ((self.x(end) - self.x(start)).max(2.0), self.height);
                (patch((self.x(start), self.top), size, YELLOW, SHADED_OPACITY))
            }
            @for Tick { share, text } in ticks {
                (line((self.left, self.y(*share)), (RIGHT, self.y(*share)), RULE))
                (label((self.left - 5.0, self.y(*share)), "end", MUTED, text))
            }
            @for curve in lane.curves.iter().filter(|curve| !curve.spread.is_empty()) {
                @let lower = self.pixels(curve.edge(-1.0)).into_iter().rev();
                path d=(trace(self.pixels(curve.edge(1.0)).into_iter().chain(lower)))
                    fill=(curve.pen.colour()) fill-opacity=(SPREAD_OPACITY) {}
            }
            @for curve in lane.curves.iter().rev() {
                (curve.pen.stroke(&self.pixels(curve.points.iter().copied())))
            }
        }
    }
}

/// Keeps the page small. Taking every n-th point instead would lose peaks and invent slow waves.
fn thinned(pixels: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    if pixels.len() <= 2 * MAX_STRETCHES {
        return pixels;
    }
    let extremes = |stretch: &[(f64, f64)]| {
        let by_height = |(_, a): &(f64, f64), (_, b): &(f64, f64)| a.total_cmp(b);
        let points = || stretch.iter().copied();
        let mut ends = Vec::from_iter(points().min_by(by_height));
        ends.extend(points().max_by(by_height));
        ends.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        ends
    };
    pixels.chunks(pixels.len().div_ceil(MAX_STRETCHES)).flat_map(extremes).collect()
}

impl Plot {
    pub fn of_one_lane(across: Axis, lane: Lane) -> Self {
        Self { across, lanes: vec![lane] }
    }

    pub(crate) fn draw(&self) -> Drawing {
        let curves = self.lanes.iter().flat_map(|lane| &lane.curves);
        let across = self.across.scale(curves.flat_map(|curve| &curve.points).map(|&(x, _)| x));
        let height = if self.lanes.len() == 1 { SINGLE_LANE_HEIGHT } else { STACKED_LANE_HEIGHT };
        let ticks_of = |lane: &Lane| lane.scale().ticks((height / TICK_ROOM) as usize);
        let ticks: Vec<_> = self.lanes.iter().map(ticks_of).collect();
        let left = (widest(ticks.iter().flatten().map(|tick| &tick.text)) + 6.0).max(LEAST_LEFT);

        let mut bottom = 0.0;
        let mut lanes = Vec::new();
        for (lane, ticks) in self.lanes.iter().zip(&ticks) {
            let name = wrapped(&lane.up.name, PANEL_WIDTH);
            let top = bottom + LINE_HEIGHT * name.len() as f64 + LANE_MARGIN;
            let area = Area { across: &across, up: lane.scale(), left, top, height };
            lanes.push(html! { (paragraph((0.0, bottom), INK, &name)) (area.draw(lane, ticks)) });
            bottom = top + height + LANE_MARGIN;
        }
        let marks = html! {
            @for lane in lanes { (lane) }
            (across.draw_across(&self.across.name, (left, RIGHT), bottom))
        };
        Drawing { width: PANEL_WIDTH, height: bottom + AXIS_HEIGHT, marks }
    }

    pub(crate) fn legend(&self) -> Vec<Entry> {
        let filled =
            |colour, opacity| patch((0.0, 0.0), (SWATCH_WIDTH, SWATCH_HEIGHT), colour, opacity);
        let of_curve = |Curve { name, pen, spread, .. }: &Curve| {
            let swatch = html! {
                @if !spread.is_empty() { (filled(pen.colour(), SPREAD_OPACITY)) }
                (pen.stroke(&[0.0, SWATCH_WIDTH].map(|x| (x, SWATCH_HEIGHT / 2.0))))
            };
            Entry { swatch, name: name.clone() }
        };
        let of_shaded = |Shaded { name, .. }: &Shaded| Entry {
            swatch: filled(YELLOW, SHADED_OPACITY),
            name: name.clone(),
        };
        let curves = self.lanes.iter().flat_map(|lane| &lane.curves).map(of_curve);
        curves.chain(self.lanes.iter().flat_map(|lane| &lane.shaded).map(of_shaded)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_a_peak_of_one_frame() {
        let mut points = Vec::from_iter((0..10_000).map(|frame| (f64::from(frame), 0.0)));
        points[4_321] = (4_321.0, 9.0);
        let kept = thinned(points);
        assert!(kept.len() <= 2 * MAX_STRETCHES && kept.contains(&(4_321.0, 9.0)));
    }
}

//! A body as a row of stick figures. On the page one more of them moves: its poses lie side by side
//! behind a window, and the page's style steps through them, which a reader can pause.

use maud::{Html, html};
use ndarray::Array2;

use crate::palette::{BLUE, Colour, MUTED, RULE};
use crate::svg::{Drawing, PANEL_WIDTH, extent, label, line, spaced, trace};
use crate::text::with_digits;

/// The y of the floor.
const FLOOR: f64 = 124.0;
const WINDOW_WIDTH: f64 = 94.0;
/// So many still poses stand beside the moving one. Without it there is one more.
const STILLS: usize = 4;
/// With fewer poses than this, no movement would be recognised.
const FEWEST_POSES: usize = 4;
/// This many poses look smooth at this size.
const MOST_POSES: usize = 48;
/// The most points over all poses, which keeps the page small.
const MOST_POINTS: usize = 1600;
/// The angle of view in radians, from the front towards one side, so that both a stride and a
/// sideways step show.
const SEEN_FROM: f64 = 0.9;
/// A figure takes this long for its movement where the recordings have no rate.
const USUAL_SECONDS: f64 = 2.0;
/// A quicker movement would only flicker, and is slowed down to this.
const LEAST_SECONDS: f64 = 0.4;

pub struct Body {
    /// The positions, as frames × points, with y up and the floor at 0.
    pub points: Array2<[f64; 3]>,
    /// The points that a bone joins. With none, the points are drawn as dots.
    pub bones: Vec<(usize, usize)>,
    /// How long the movement lasts, if that is known.
    pub seconds: Option<f64>,
}

/// A body as it is seen, in pixels from the floor below its middle.
struct Poses {
    points: Array2<(f64, f64)>,
    lines: Vec<(usize, usize)>,
    thickness: f64,
}

impl Poses {
    fn new(Body { points, bones, .. }: &Body) -> Self {
        let mut points = points.map(|[x, y, z]| (x * SEEN_FROM.cos() + z * SEEN_FROM.sin(), *y));
        // The view follows the body.
        for mut pose in points.rows_mut() {
            let (left, right) = extent(pose.iter().map(|&(x, _)| x));
            let mean = pose.iter().map(|(x, _)| x).sum::<f64>() / pose.len() as f64;
            let middle = mean.midpoint(left.midpoint(right));
            pose.mapv_inplace(|(x, y)| (x - middle, y));
        }
        let (_, reach) = extent(points.iter().map(|(x, _)| x.abs()));
        let (_, top) = extent(points.iter().map(|&(_, y)| y));
        let scale = f64::min(
            (WINDOW_WIDTH / 2.0 - 3.0) / reach.max(f64::EPSILON),
            (FLOOR - 6.0) / top.max(f64::EPSILON),
        );
        points.mapv_inplace(|(x, y)| (scale * x, scale * y));
        if bones.is_empty() {
            // A line of no length, with round ends, is a dot.
            let lines = (0..points.ncols()).map(|point| (point, point)).collect();
            return Self { points, lines, thickness: 3.4 };
        }
        Self { points, lines: bones.clone(), thickness: 2.0 }
    }

    fn draw(&self, frame: usize, middle: f64, colour: Colour) -> Html {
        let pixel = |point: usize| {
            let (x, y) = self.points[[frame, point]];
            ((middle + x).round(), (FLOOR - y).round())
        };
        let path: String = self.lines.iter().map(|&(a, b)| trace([pixel(a), pixel(b)])).collect();
        html! { path d=(path) stroke=(colour) stroke-width=(self.thickness) stroke-linecap="round" {} }
    }

    fn film(&self, seconds: f64) -> Html {
        let most = (MOST_POINTS / self.points.ncols()).clamp(FEWEST_POSES, MOST_POSES);
        let frames = Vec::from_iter(spaced(self.points.nrows(), most));
        let (count, length) = (frames.len(), WINDOW_WIDTH * frames.len() as f64);
        let style = format!("--seconds:{seconds:.2}s;--poses:{count};--length:{length}px");
        html! {
            svg width=(WINDOW_WIDTH) height=(FLOOR + 4.0) {
                g.film style=(style) {
                    @for (place, &frame) in frames.iter().enumerate() {
                        (self.draw(frame, WINDOW_WIDTH * (place as f64 + 0.5), BLUE))
                    }
                }
            }
        }
    }
}

pub fn draw(body: &Body, may_move: bool) -> Drawing {
    let poses = Poses::new(body);
    let (left, count) = if may_move { (WINDOW_WIDTH, STILLS) } else { (0.0, STILLS + 1) };
    let frames = body.points.nrows();
    let marks = html! {
        (line((0.0, FLOOR + 2.0), (PANEL_WIDTH, FLOOR + 2.0), RULE))
        @if may_move { (poses.film(body.seconds.unwrap_or(USUAL_SECONDS).max(LEAST_SECONDS))) }
        @for still in 0..count {
            // Each stands in the middle of its part of the movement, and of the row.
            @let share = (still as f64 + 0.5) / count as f64;
            @let middle = left + 8.0 + (PANEL_WIDTH - left - 16.0) * share;
            (poses.draw((share * frames as f64) as usize, middle, MUTED))
            @let time = match body.seconds {
                Some(seconds) => format!("{} s", with_digits(share * seconds, 2)),
                None => format!("{:.0}%", 100.0 * share),
            };
            (label((middle, FLOOR + 13.0), "middle", MUTED, &time))
        }
    };
    Drawing { width: PANEL_WIDTH, height: FLOOR + 22.0, marks }
}

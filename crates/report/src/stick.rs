//! A body that moves, by SVG's own animation.

use maud::{Markup, html};

use crate::Body;
use crate::svg::{extent, frame, rule, spaced, trace};

const WIDTH: f64 = 104.0;
const HEIGHT: f64 = 150.0;
/// The y of the floor, which leaves room for its line.
const FLOOR: f64 = HEIGHT - 4.0;
/// With fewer poses than this, no movement would be recognised.
const FEWEST_POSES: usize = 4;
/// This many poses look smooth at this size.
const MOST_POSES: usize = 32;
/// The most points over all poses, which keeps the page small.
const MOST_POINTS: usize = 1200;
/// The angle of view in radians, from the front towards one side, so that both a stride and a
/// sideways step show.
const SEEN_FROM: f64 = 0.9;

pub fn stick(title: &str, Body { points, bones, seconds }: &Body, colour: &str) -> Markup {
    let pose_count = (MOST_POINTS / points.ncols()).clamp(FEWEST_POSES, MOST_POSES);
    // The view follows the body.
    let poses = spaced(points.nrows(), pose_count).map(|frame| {
        let flat =
            points.row(frame).map(|[x, y, z]| (x * SEEN_FROM.cos() + z * SEEN_FROM.sin(), *y));
        let middle = flat.iter().map(|(x, _)| x).sum::<f64>() / flat.len() as f64;
        flat.map(|&(x, y)| (x - middle, y))
    });
    let poses: Vec<_> = poses.collect();
    let (_, reach) = extent(poses.iter().flatten().map(|(x, _)| x.abs()));
    let (_, top) = extent(poses.iter().flatten().map(|&(_, y)| y));
    let scale = f64::min((WIDTH / 2.0 - 3.0) / reach.max(1e-12), (HEIGHT - 10.0) / top.max(1e-12));
    let pixel =
        |(x, y): (f64, f64)| ((WIDTH / 2.0 + scale * x).round(), (FLOOR - scale * y).round());
    let lines = if bones.is_empty() {
        (0..points.ncols()).map(|point| (point, point)).collect()
    } else {
        bones.clone()
    };
    let paths: Vec<String> = poses
        .iter()
        .map(|pose| lines.iter().map(|&(a, b)| trace([pixel(pose[a]), pixel(pose[b])])).collect())
        .collect();
    let stroke_width = if bones.is_empty() { 4.0 } else { 2.4 };
    let content = html! {
        (rule((0.0, FLOOR + 1.0), (WIDTH, FLOOR + 1.0)))
        path d=(paths[paths.len() / 2]) fill="none" stroke=(colour) stroke-width=(stroke_width)
            stroke-linecap="round" {
            animate attributeName="d" dur=(format!("{:.2}s", seconds.max(0.3)))
                repeatCount="indefinite" values=(paths.join(";")) {}
        }
    };
    frame(title, (WIDTH, HEIGHT), content)
}

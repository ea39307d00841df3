//! A body that moves, by SVG's own animation.

use maud::{Markup, html};

use crate::Body;
use crate::svg::{extent, frame, rule, spaced, trace};

const SIZE: (f64, f64) = (104.0, 150.0);
/// In the animation: poses, and points over all poses.
const MOST: (usize, usize) = (32, 1200);
/// From the front towards one side, so that both a stride and a sideways step show.
const SEEN_FROM: f64 = 0.9;

pub fn stick(title: &str, Body { points, bones, seconds }: &Body, colour: &str) -> Markup {
    // The view follows the body.
    let poses = spaced(points.nrows(), (MOST.1 / points.ncols()).clamp(4, MOST.0)).map(|frame| {
        let flat =
            points.row(frame).map(|[x, y, z]| (x * SEEN_FROM.cos() + z * SEEN_FROM.sin(), *y));
        let middle = flat.iter().map(|own| own.0).sum::<f64>() / flat.len() as f64;
        flat.map(|own| (own.0 - middle, own.1))
    });
    let poses: Vec<_> = poses.collect();
    let [reach, height] = [|own: &(f64, f64)| own.0.abs(), |own: &(f64, f64)| own.1]
        .map(|part| extent(poses.iter().flatten().map(part)).1.max(1e-12));
    let (scale, floor) =
        (f64::min((SIZE.0 / 2.0 - 3.0) / reach, (SIZE.1 - 10.0) / height), SIZE.1 - 4.0);
    let lines = if bones.is_empty() {
        (0..points.ncols()).map(|own| (own, own)).collect()
    } else {
        bones.clone()
    };
    let drawn = poses.iter().map(|pose| {
        let at = |point: usize| {
            (
                (SIZE.0 / 2.0 + scale * pose[point].0).round(),
                (floor - scale * pose[point].1).round(),
            )
        };
        String::from_iter(lines.iter().map(|&(a, b)| trace([at(a), at(b)])))
    });
    let drawn: Vec<_> = drawn.collect();
    let content = html! {
        (rule((0.0, floor + 1.0), (SIZE.0, floor + 1.0)))
        path d=(drawn[drawn.len() / 2]) fill="none" stroke=(colour) stroke-width=(if bones.is_empty() { 4.0 } else { 2.4 }) stroke-linecap="round" {
            animate attributeName="d" dur=(format!("{:.2}s", seconds.max(0.3))) repeatCount="indefinite" values=(drawn.join(";")) {}
        }
    };
    frame(title, SIZE, content)
}

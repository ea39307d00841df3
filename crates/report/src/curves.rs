//! A class's prototypes, with a lane for each channel.

use maud::{Markup, html};

use crate::svg::{
    COLOURS, INK, MUTED, extent, frame, label, number, rule, share_of, shortened, spaced, trace,
};
use crate::{Class, Report};

const WIDTH: f64 = 320.0;
/// A curve is thinned to this many points, which keeps the page small.
const MOST_POINTS: usize = 120;
/// The height of the line that names a lane.
const NAME_HEIGHT: f64 = 16.0;
/// The height of the curves below that line.
const CURVE_HEIGHT: f64 = 40.0;
/// These tell the leading prototypes apart in print too.
pub const DASHES: [&str; 3] = ["none", "6 3", "2 2"];

/// Returns the range of each channel over all classes, so that classes can be compared.
pub fn extents(report: &Report) -> Vec<(f64, f64)> {
    let prototypes = || report.classes.iter().flat_map(|class| &class.prototypes);
    (0..report.channels.len())
        .map(|channel| {
            extent(prototypes().flat_map(|prototype| prototype.curves.column(channel)).copied())
        })
        .collect()
}

pub fn curves(class: &Class, channels: &[String], extents: &[(f64, f64)]) -> Markup {
    let lane = NAME_HEIGHT + CURVE_HEIGHT + 4.0;
    let bottom = lane * channels.len() as f64;
    let content = html! {
        @for (channel, (name, &(low, high))) in channels.iter().zip(extents).enumerate() {
            @let top = lane * channel as f64;
            (label((0.0, top + 8.0), "start", INK, &shortened(name, 26)))
            @let range = format!("{} to {}", number(low), number(high));
            (label((WIDTH, top + 8.0), "end", MUTED, &range))
            (rule((0.0, top + lane - 2.0), (WIDTH, top + lane - 2.0)))
            @for (rank, prototype) in class.prototypes.iter().enumerate().rev() {
                @let values = prototype.curves.column(channel);
                @let points = spaced(values.len(), MOST_POINTS).map(|frame| {
                    let across = share_of(frame as f64, (0.0, values.len() as f64 - 1.0));
                    let down = 1.0 - share_of(values[frame], (low, high));
                    (WIDTH * across, top + NAME_HEIGHT + CURVE_HEIGHT * down)
                });
                @if let Some(colour) = COLOURS.get(rank) {
                    path d=(trace(points)) fill="none" stroke=(colour) stroke-width="1.6"
                        stroke-dasharray=(DASHES[rank]) stroke-linejoin="round" {}
                } @else {
                    path d=(trace(points)) fill="none" stroke="#c5ccd3" {}
                }
            }
        }
        (label((0.0, bottom + 8.0), "start", MUTED, "start"))
        (label((WIDTH, bottom + 8.0), "end", MUTED, "end"))
    };
    frame(&format!("Prototypes of {}", class.name), (WIDTH, bottom + 16.0), content)
}

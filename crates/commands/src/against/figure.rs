//! Draws recordings against the band of a class.

use nnksc_compare::unit_of;
use nnksc_conformity::{Deviation, Overlay};
use nnksc_core::Channel;
use nnksc_report::{Axis, Curve, Figure, Lane, Panel, Pen, Plot, Shaded, Spacing};

use super::located::Located;
use super::reference::Reference;

const DRAWN_CHANNELS: usize = 3;
const MAX_COLUMNS: usize = 3;

impl Reference<'_> {
    /// Gives a panel for each recording, which comes with its id.
    pub fn figure(&self, title: String, recordings: &[(&str, Located)]) -> Figure {
        let panels = recordings.iter().map(|(id, recording)| Panel::Plot(self.plot(id, recording)));
        let caption = format!(
            "The channels that depart most. The band is the mean of \"{}\" and one standard \
             deviation to each side, at the recording's own pace.",
            self.class
        );
        Figure {
            title,
            caption,
            panels: panels.collect(),
            columns: recordings.len().clamp(1, MAX_COLUMNS),
        }
    }

    fn plot(&self, id: &str, recording: &Located) -> Plot {
        let overlay = self.norm.overlay(recording.values);
        let deviations = self.norm.judge(recording.values).deviations;
        let lane = |column: usize| {
            let curve = |name: &str, series: usize, values: &ndarray::Array2<f64>| {
                let values = values.column(column).into_iter().enumerate();
                Curve::new(
                    name,
                    Pen::Series(series),
                    values.map(|(frame, &value)| (recording.place_of(frame), value)),
                )
            };
            let usual = curve(&format!("usual for {}", self.class), 1, &overlay.usual);
            let usual = usual.with_spread(overlay.spread.column(column).iter().copied());
            let shaded = |Deviation { frames, .. }: &Deviation| Shaded {
                name: "deviation".to_owned(),
                start: recording.place_of(frames.start),
                end: recording.place_of(frames.end - 1),
            };
            Lane {
                up: channel_axis(&self.channels[column]),
                curves: vec![curve("the recording", 0, &overlay.values), usual],
                shaded: deviations
                    .iter()
                    .filter(|found| found.channel == column)
                    .map(shaded)
                    .collect(),
            }
        };
        let across = match recording.timing.rate {
            Some(_) => Axis::named(format!("seconds of {id}")),
            None => Axis::named(format!("frames of {id}")).spaced(Spacing::Whole),
        };
        Plot {
            across,
            lanes: drawn_channels(&deviations, &overlay).into_iter().map(lane).collect(),
        }
    }
}

/// The vertical axis of a channel's curves.
pub fn channel_axis(channel: &Channel) -> Axis {
    Axis::named(match unit_of(channel) {
        "" => channel.name.clone(),
        unit => format!("{} ({unit})", channel.bare_name()),
    })
}

/// Those of the strongest deviations, and then those that are furthest from the mean overall.
fn drawn_channels(
    deviations: &[Deviation],
    Overlay { values, usual, spread }: &Overlay,
) -> Vec<usize> {
    let gaps = (values - usual).abs().sum_axis(ndarray::Axis(0));
    let gaps = gaps / (spread.sum_axis(ndarray::Axis(0)) + f64::EPSILON);
    let rank =
        |channel: usize| deviations.iter().take_while(|found| found.channel != channel).count();
    let mut channels = Vec::from_iter(0..gaps.len());
    channels.sort_by(|&a, &b| rank(a).cmp(&rank(b)).then(gaps[b].total_cmp(&gaps[a])));
    channels.truncate(DRAWN_CHANNELS);
    channels
}

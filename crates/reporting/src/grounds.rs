//! What the model goes by: the shares of its parts, sensors and channels, and the frequency band and
//! the shapelet that it names.

use ndarray::ArrayView1;
use nnksc_commands::channel_axis;
use nnksc_config::Chosen;
use nnksc_core::{Channel, Labels};
use nnksc_estimator::{FrequencyBand, Shapelet};
use nnksc_features::Spectra;
use nnksc_report::{Axis, Bars, Block, Curve, Figure, Lane, Panel, Pen, Plot, Shaded, Spacing};
use nnksc_scores::words::percent;
use nnksc_study::CutRecordings;

use crate::clock::Clock;
use crate::order::evenly_spaced;
use crate::run::Run;

/// Further shares are summed up in the caption.
const MAX_BARS: usize = 12;
/// Shares that are all within this factor of one another were not learned, and tell nothing.
const EQUAL_WITHIN: f64 = 1.001;
/// More spectra than this cannot be told apart.
const MAX_SPECTRA: usize = 6;
/// A class's spectrum is the median of so many recordings at most.
const MAX_MEMBERS: usize = 100;

pub(crate) fn blocks(run: &Run) -> Vec<Block> {
    let (Some(labels), Some(first)) = (run.study.labels(), run.outcome.chosen.first()) else {
        return Vec::new();
    };
    let mut figures = shares(run);
    if let Some(cut) = run.study.samples.cut_recordings() {
        figures.extend(first.band.as_ref().and_then(|band| spectra(run, cut, labels, band)));
        figures.extend(first.shapelet.as_ref().and_then(|piece| shapelet(run, cut, labels, piece)));
    }
    if figures.is_empty() {
        return Vec::new();
    }
    vec![
        Block::heading("What the model goes by"),
        Block::Row(figures.into_iter().map(Block::Figure).collect()),
    ]
}

/// Each channel's share, the heaviest first. There are none where the model gives single channels no
/// weight.
pub(crate) fn channel_shares(run: &Run) -> Vec<(String, f64)> {
    let chosen = &run.outcome.chosen;
    let counts = run.study.samples.has_space() || chosen.iter().any(Chosen::weighs_single_channels);
    if counts && run.study.labels().is_some() {
        Chosen::mean_weights(chosen, |chosen| &chosen.channels)
    } else {
        Vec::new()
    }
}

fn shares(run: &Run) -> Vec<Figure> {
    let parts = Chosen::mean_weights(&run.outcome.chosen, |chosen| &chosen.views);
    let channels = channel_shares(run);
    let mut sensors = Vec::from_iter(run.outcome.sensor_weights.clone());
    sensors.retain(|_| !channels.is_empty());
    sensors.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let (parts, of_channels) = if run.study.samples.has_space() {
        let caption = "Each kind's share of what tells the classes apart. Shape is the course of \
                       the whole movement, and texture its rhythm and tremor. A shapelet is a short \
                       piece of a recording, which is looked for in the others.";
        (bars("Kinds of difference", caption, parts), "what shapelets and texture tell")
    } else {
        let caption = "A view is one way of comparing recordings. This is how much each counts.";
        (bars("Views", caption, parts), "the weight of the views of single channels")
    };
    let sensors = bars("Sensors", &format!("Each sensor's share of {of_channels}."), sensors);
    let channels = bars("Channels", &format!("Each channel's share of {of_channels}."), channels);
    [parts, sensors, channels].into_iter().flatten().collect()
}

/// `shares` descend.
fn bars(title: &str, caption: &str, mut shares: Vec<(String, f64)>) -> Option<Figure> {
    let ((_, largest), (_, smallest)) = shares.first().zip(shares.last())?;
    if *largest <= EQUAL_WITHIN * smallest {
        return None;
    }
    let rest = shares.split_off(MAX_BARS.min(shares.len()));
    let mut caption = caption.to_owned();
    if !rest.is_empty() {
        let total = percent(rest.iter().map(|(_, share)| share).sum());
        caption += &format!(" The other {} have {total} in all.", rest.len());
    }
    Some(Figure::new(title, caption, Panel::Bars(Bars(shares))))
}

fn column_of(channels: &[Channel], name: &str) -> Option<usize> {
    channels.iter().position(|channel| channel.name == name)
}

/// Draws how strongly each class moves at each frequency, in the band's channel.
fn spectra(
    run: &Run,
    cut: &CutRecordings,
    labels: &Labels,
    band: &FrequencyBand,
) -> Option<Figure> {
    let channels = cut.recordings().channels();
    let column = column_of(channels, &band.channel)?;
    let mut members = vec![Vec::new(); labels.names().len()];
    for sample in run.detailed[0].trial.fold.learned() {
        members[labels.classes()[sample]].push(sample);
    }
    members.iter_mut().for_each(|samples| *samples = evenly_spaced(samples, MAX_MEMBERS));
    let series = members.iter().flatten().map(|&sample| cut.values_of(sample));
    let series: Vec<ArrayView1<_>> =
        series.map(|values| values.index_axis_move(ndarray::Axis(1), column)).collect();
    let Spectra { centres, mut powers } = Spectra::of(&series);
    let rate = Clock::of(cut).rate.unwrap_or(1.0);

    let mut spectra = Vec::new();
    for (name, samples) in labels.names().iter().zip(&members).filter(|(_, at)| !at.is_empty()) {
        let of_class: Vec<_> = powers.drain(..samples.len()).collect();
        let point = |(position, centre): (usize, &f64)| {
            let mut powers = Vec::from_iter(of_class.iter().map(|powers| powers[position]));
            powers.sort_by(f64::total_cmp);
            (centre * rate, powers[powers.len() / 2].sqrt())
        };
        spectra.push((name, Vec::from_iter(centres.iter().enumerate().rev().map(point))));
    }
    let in_band = |points: &[(f64, f64)]| -> f64 {
        let within =
            points.iter().filter(|(frequency, _)| (band.low..=band.high).contains(frequency));
        within.map(|(_, amplitude)| amplitude).sum()
    };
    spectra.sort_by(|(_, a), (_, b)| in_band(b).total_cmp(&in_band(a)));
    let mut caption = format!(
        "How strongly the median recording of each class moves at each frequency. The classes differ \
         most at {band}, where they explain {:.0}% of the variance in the first split.",
        100.0 * band.explained
    );
    if spectra.len() > MAX_SPECTRA {
        spectra.drain(MAX_SPECTRA / 2..spectra.len() - MAX_SPECTRA / 2);
        caption += " The classes that are strongest and weakest there are drawn.";
    }
    let curves =
        (0..).zip(spectra).map(|(pen, (name, points))| Curve::new(name, Pen::Series(pen), points));
    let channel = channel_axis(&channels[column]).name;
    let lane = Lane {
        up: Axis::named(format!("{channel}, root mean square")).spaced(Spacing::Logarithmic),
        curves: curves.collect(),
        shaded: vec![Shaded { name: "the band".to_owned(), start: band.low, end: band.high }],
    };
    let across =
        Axis::named(&band.unit).spaced(Spacing::Logarithmic).covering([band.low, band.high]);
    Some(Figure::new(
        "The most telling frequencies",
        caption,
        Panel::Plot(Plot::of_one_lane(across, lane)),
    ))
}

/// Draws the recording that the strongest shapelet was cut from.
fn shapelet(run: &Run, cut: &CutRecordings, labels: &Labels, piece: &Shapelet) -> Option<Figure> {
    let samples = &run.study.samples;
    let sample = (0..samples.count()).find(|&sample| samples.id(sample) == piece.recording)?;
    let (values, clock) = (cut.values_of(sample), Clock::of(cut));
    let [start, end] = [piece.start_frame, piece.end_frame].map(|frame| (frame - 1) as f64);
    let lane = |name: &String| {
        let column = column_of(samples.channels(), name)?;
        let points = (0..)
            .zip(values.column(column))
            .map(|(frame, &value)| (clock.at(f64::from(frame)), value));
        Some(Lane {
            up: channel_axis(&samples.channels()[column]),
            curves: vec![Curve::new(&piece.recording, Pen::Series(0), points)],
            shaded: vec![Shaded {
                name: "the shapelet".to_owned(),
                start: clock.at(start),
                end: clock.at(end),
            }],
        })
    };
    let lanes = piece.channels.iter().map(lane).collect::<Option<_>>()?;
    let caption = format!(
        "The model looks for this piece of \"{}\" in every recording. Of all its pieces in the first \
         split, this one tells most about the class.",
        labels.name_of(sample)
    );
    let plot = Plot { across: clock.axis(0.0), lanes };
    Some(Figure::new("The most telling shapelet", caption, Panel::Plot(plot)))
}

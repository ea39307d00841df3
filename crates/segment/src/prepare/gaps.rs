//! Short gaps are bridged. A long one costs the study its marker, or else is refused.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use ndarray::{ArrayViewMut1, s};
use nnksc_core::{Duration, Error, Recording, Timing, count_of, some_of};

use super::channels::owner;
use super::{Fault, Preparation, Report, each};

/// For markers. A straight line over this long stays within a few centimetres of a walking foot.
pub(super) const USUAL_GAP: Duration = Duration::Seconds(0.2);
const USUAL_GAP_FRAMES: usize = 10;

fn has_gaps(one: &Recording) -> bool {
    one.values.fold(false, |any, value| any | value.is_nan())
}

/// People walk into the cameras' view and out again.
pub(super) fn trim(recordings: &mut [Recording], report: &mut Report) -> Result<(), Fault> {
    let trimmed = each(recordings, |one| {
        let Some(frames) = in_view(one) else { return Ok(0) };
        let times = one.timing.times.get(frames.clone()).unwrap_or_default().to_vec();
        let start = one.timing.time_of(frames.start).unwrap_or_default();
        let lost = one.frames() - frames.len();
        one.replace_frames(
            one.values.slice(s![frames, ..]).to_owned(),
            Timing { start, times, ..one.timing },
        );
        Ok(lost)
    })?;
    if let trimmed @ 1.. = trimmed.into_iter().sum() {
        report.steps.push(format!(
            "without {} at the ends, in which most markers are hidden",
            count_of(trimmed, "frame")
        ));
    }
    Ok(())
}

/// An end at which most markers are hidden for long moves in to where nearly all are seen.
fn in_view(one: &Recording) -> Option<Range<usize>> {
    let longest =
        USUAL_GAP.frames(one.timing.rate).filter(|_| one.has_markers() && has_gaps(one))?;
    let seen = one.values.rows().into_iter().map(|frame| {
        frame.iter().zip(&one.channels).filter(|own| !own.0.is_nan() && !own.1.is_aside).count()
    });
    let seen: Vec<_> = seen.collect();
    let most = *seen.iter().max()?;
    let lost = |seen: &mut dyn Iterator<Item = &usize>| {
        let before: Vec<_> = seen.take_while(|&&own| 10 * own < 9 * most).collect();
        if before.iter().filter(|&&&own| 2 * own < most).count() > longest {
            before.len()
        } else {
            0
        }
    };
    let frames = lost(&mut seen.iter())..seen.len() - lost(&mut seen.iter().rev());
    (frames.len() < seen.len()).then_some(frames)
}

pub(super) fn fill(
    settings: &Preparation,
    recordings: &mut [Recording],
    report: &mut Report,
) -> Result<(), Fault> {
    let filled = each(recordings, |one| {
        let longest = match settings.max_gap {
            _ if !has_gaps(one) => return Ok(0),
            Some(own) => own.frames(one.timing.rate).ok_or_else(|| {
                Error::new(
                    "prepare.max_gap is in seconds, but the recording has no rate",
                    "set data.rate",
                )
            })?,
            None if one.has_markers() => {
                USUAL_GAP.frames(one.timing.rate).unwrap_or(USUAL_GAP_FRAMES)
            }
            None => return Ok(0),
        };
        Ok(one.values.columns_mut().into_iter().map(|channel| bridge(channel, longest)).sum())
    })?;
    if let filled @ 1.. = filled.into_iter().sum() {
        let longest = settings.max_gap.unwrap_or(USUAL_GAP);
        report.steps.push(format!("{} filled in gaps up to {longest}", count_of(filled, "value")));
    }
    Ok(())
}

/// By a straight line or, at either end, by the nearest value. Gives the number of values filled.
fn bridge(mut values: ArrayViewMut1<f64>, longest: usize) -> usize {
    let (mut start, mut filled) = (0, 0);
    while start < values.len() {
        let length = values.slice(s![start..]).iter().take_while(|value| value.is_nan()).count();
        if (1..=longest.min(values.len() - 1)).contains(&length) {
            let (before, after) = (values.get(start.wrapping_sub(1)), values.get(start + length));
            let [from, to] =
                [before.or(after), after.or(before)].map(|own| *own.unwrap_or(&f64::NAN));
            for step in 0..length {
                values[start + step] = from + (to - from) * (step + 1) as f64 / (length + 1) as f64;
            }
            filled += length;
        }
        let rest = values.slice(s![start + length..]);
        start += length + rest.iter().take_while(|value| !value.is_nan()).count();
    }
    filled
}

/// Leaves out the markers that some recording lacks or loses for long, unless most are such.
pub(super) fn leave_out_hidden(recordings: &mut [Recording], report: &mut Report) {
    let (mut whole, mut seen) = (BTreeMap::<String, usize>::new(), BTreeSet::new());
    for one in recordings.iter() {
        let mut broken = HashSet::new();
        for (channel, values) in one.channels.iter().zip(one.values.columns()) {
            whole.entry(owner(channel).to_owned()).or_default();
            broken.extend(values.iter().any(|value| value.is_nan()).then(|| owner(channel)));
            seen.extend(
                values.iter().any(|value| !value.is_nan()).then(|| owner(channel).to_owned()),
            );
        }
        for marker in one
            .channels
            .iter()
            .map(owner)
            .filter(|own| !broken.contains(own))
            .collect::<HashSet<_>>()
        {
            *whole.entry(marker.to_owned()).or_default() += 1;
        }
    }
    let (kept, lost): (BTreeMap<_, _>, BTreeMap<_, _>) =
        whole.into_iter().partition(|own| own.1 == recordings.len());
    if lost.is_empty() || kept.is_empty() || 2 * kept.len() < seen.len() {
        return;
    }
    for one in recordings {
        let columns =
            (0..one.channels.len()).filter(|&c| kept.contains_key(owner(&one.channels[c])));
        one.select(&columns.collect::<Vec<_>>());
    }
    report.warnings.push(format!(
        "{} left out, being absent or hidden for longer than prepare.max_gap in some recording (prepare.long_gaps = \"recall\" fills such gaps): {}",
        count_of(lost.len(), "marker") + if lost.len() == 1 { " is" } else { " are" },
        some_of(lost.keys()),
    ));
}

pub(super) fn refuse(recordings: &[Recording]) -> Result<(), Fault> {
    let Some((position, one)) = recordings.iter().enumerate().find(|own| has_gaps(own.1)) else {
        return Ok(());
    };
    let (frame, column) =
        one.values.indexed_iter().find(|own| own.1.is_nan()).map_or((0, 0), |own| own.0);
    let length =
        one.values.slice(s![frame.., column]).iter().take_while(|own| own.is_nan()).count();
    let (name, frames) = (&one.channels[column].name, count_of(length, "frame"));
    let error = Error::new(
        format!("the value is missing, NaN or infinite for {frames}"),
        match length == one.frames() {
            true => format!("leave the channel out with prepare.exclude = [\"{name}\"]"),
            false => format!(
                "fill in the value, bridge such gaps with prepare.max_gap = \"{frames}\", or \
                 leave the channel out with prepare.exclude"
            ),
        },
    );
    let frame = one.file_frame(frame);
    Err(Fault::Recording(position, Some(frame), error.at_value(frame, name)))
}

//! Puts the sensors of one recording side by side, with all that their files say.

use ndarray::{Array2, s};
use nnksc_config::{LabelChoice, Manifest};
use nnksc_core::{Error, Recording, Result, Timing};
use nnksc_ingest::{Entry, NamePattern, Origin, SensorFrames, Stretch};

use super::Part;
use super::clocks::{Alignment, align};

/// The entry has the place of its first part.
pub(super) fn join(mut parts: Vec<Part>, id: String, manifest: &Manifest) -> Result<Entry> {
    let Origin { file, is_part, line, .. } = parts[0].entry.origin;
    let mut origin = Origin { file, is_part, line, ..Origin::default() };
    // A skeleton names its channels by their columns, which stay the same if it comes first.
    parts.sort_by_key(|part| part.recording().skeleton.is_none());
    let Alignment { timing, places, warnings } = align(&parts, manifest.input.reading.align)?;
    origin.warnings = warnings;

    let width = parts.iter().map(|part| part.recording().channels.len()).sum();
    let values = Array2::zeros((places[0].len(), width));
    let label = common_label(&parts, manifest)?;
    let up = vertical_axis(&parts);
    let mut joined = Recording { id, values, timing, label, up, ..Recording::default() };
    for (Part { sensor, entry, .. }, places) in parts.into_iter().zip(places) {
        let Entry { mut recording, origin: of_part } = entry;
        recording.put_under_sensor(sensor);
        let first = joined.channels.len();
        let columns = joined.values.slice_mut(s![.., first..first + recording.channels.len()]);
        manifest.input.preparation.interpolate(&recording, &places, columns);

        let events = of_part.events.iter().filter_map(|(time, name)| {
            Some((joined_time(*time, &recording.timing, &places, &joined.timing)?, name.clone()))
        });
        add_events(&mut origin.events, events.collect(), &joined.timing);
        let frames = SensorFrames { recording, places };
        let recording = &frames.recording;
        if origin.stretches.is_empty() {
            origin.stretches = joined_stretches(&of_part.stretches, &frames);
        }
        add_remarks(&mut origin, of_part, sensor);

        if first == 0 {
            joined.skeleton.clone_from(&recording.skeleton);
        } else if recording.skeleton.is_some() {
            origin.warnings.push(format!(
                "a recording has one skeleton, so the channels of \"{sensor}\" are taken as they are"
            ));
        }
        joined.channels.extend_from_slice(&recording.channels);
        origin.sensors.push(frames);
    }
    Ok(Entry { recording: joined, origin })
}

/// A worn sensor's vertical axis says nothing of the room that markers or a skeleton are in.
fn vertical_axis(parts: &[Part]) -> Option<usize> {
    let recordings = || parts.iter().map(Part::recording);
    if let Some(with_skeleton) = recordings().find(|recording| recording.skeleton.is_some()) {
        return with_skeleton.up;
    }
    let have_markers = recordings().any(Recording::has_markers);
    recordings()
        .filter(|recording| recording.has_markers() == have_markers)
        .find_map(|take| take.up)
}

/// The label that the files themselves give. It does not matter where the names give one.
fn common_label(parts: &[Part], manifest: &Manifest) -> Result<Option<String>> {
    let mut labels = parts.iter().filter_map(|part| part.recording().label.as_ref());
    let Some(first) = labels.next() else { return Ok(None) };
    let is_used = manifest.labels == LabelChoice::FromRecordings
        && manifest
            .input
            .reading
            .name
            .as_ref()
            .is_none_or(|pattern| !pattern.fields().contains(&NamePattern::LABEL));
    match labels.find(|&other| is_used && other != first) {
        None => Ok(Some(first.clone())),
        Some(other) => Err(Error::new(
            format!("one sensor has the label \"{first}\", and another \"{other}\""),
            "correct one of them, or give the labels in a table as data.labels",
        )),
    }
}

/// Each joined frame has the label of the sensor's nearest frame.
fn joined_stretches(stretches: &[Stretch], sensor: &SensorFrames) -> Vec<Stretch> {
    let joined = stretches.iter().map(|(frames, label)| {
        (sensor.joined_frame(frames.start)..sensor.joined_frame(frames.end), label.clone())
    });
    joined.filter(|(frames, _)| !frames.is_empty()).collect()
}

/// Carries a time from a sensor's clock to the joined one, unless it is well outside the joined frames.
fn joined_time(time: f64, timing: &Timing, places: &[f64], joined: &Timing) -> Option<f64> {
    let time_at = |place: f64| {
        let before = timing.time_of(place as usize)?;
        Some(before + place.fract() * (timing.time_of(place as usize + 1)? - before))
    };
    let next = places.partition_point(|&place| time_at(place).is_some_and(|at| at <= time));
    let before = next.saturating_sub(1).min(places.len().checked_sub(2)?);
    let from = time_at(places[before])?;
    let share = (time - from) / (time_at(places[before + 1])? - from);
    let start = joined.time_of(before)?;
    let step = joined.time_of(before + 1)? - start;
    // An event that closes the last frame lies one of the sensor's steps after it.
    let last = time_at(places[places.len() - 1] + 1.5)?;
    (share > -1.0 && time <= last).then_some(start + share * step)
}

/// The parts of one file all have its events, which count once.
fn add_events(events: &mut Vec<(f64, String)>, more: Vec<(f64, String)>, timing: &Timing) {
    let step = 1.0 / timing.rate.unwrap_or(1.0);
    let is_new = |(time, name): &(f64, String)| {
        let from = events.partition_point(|(known, _)| *known <= time - step);
        let mut near = events[from..].iter().take_while(|(known, _)| *known < time + step);
        near.all(|(_, known)| known != name)
    };
    let new: Vec<_> = more.into_iter().filter(is_new).collect();
    events.extend(new);
    events.sort_by(|(a, _), (b, _)| a.total_cmp(b));
}

/// Adds a part's notes, other columns and warnings. Of two notes with one name, the first holds.
fn add_remarks(origin: &mut Origin, of_part: Origin, sensor: &str) {
    origin.unreadable = origin.unreadable.take().or(of_part.unreadable);
    for (name, value) in of_part.notes {
        if origin.notes.iter().all(|(known, _)| *known != name) {
            origin.notes.push((name, value));
        }
    }
    for column in of_part.other_columns {
        if !origin.other_columns.contains(&column) {
            origin.other_columns.push(column);
        }
    }
    for role in of_part.column_roles {
        if !origin.column_roles.contains(&role) {
            origin.column_roles.push(role);
        }
    }
    origin.dialect = origin.dialect.or(of_part.dialect);
    let warnings = of_part.warnings.iter();
    origin
        .warnings
        .extend(warnings.map(|warning| format!("in the sensor \"{sensor}\", {warning}")));
}

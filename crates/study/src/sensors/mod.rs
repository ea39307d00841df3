//! Makes one recording of several sensors' files, or of several parts of one file.

mod clocks;
mod join;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use nnksc_config::Manifest;
use nnksc_core::{Error, Progress, Result};
use nnksc_ingest::{Entry, Format, Options, SourceFile, read_all_with};
use rayon::prelude::*;

use crate::names::{Name, Naming};

/// One sensor's share of a recording.
struct Part<'a> {
    sensor: &'a str,
    entry: Entry,
    /// Whether its frames are numbered on the clock of a whole capture, as those of a C3D file are.
    is_of_capture: bool,
}

/// A recording as one sensor has it.
pub(crate) struct OfSensor<'a> {
    pub sensors: Vec<&'a str>,
    pub entries: Vec<Entry>,
}

/// The reading keys for the files of a sensor, or for files of none.
pub fn options_of<'a>(manifest: &'a Manifest, sensor: Option<&str>) -> &'a Options {
    let reading = &manifest.input.reading;
    let is_meant = |name: &str| sensor.is_some_and(|sensor| sensor.eq_ignore_ascii_case(name));
    let declared = reading.sensors.iter().find(|(name, _)| is_meant(name));
    declared.map_or(&reading.options, |(_, options)| options)
}

/// Reads each file for its sensor or, where the names hold none, once for each declared sensor.
pub(crate) fn read<'a>(
    files: &[SourceFile],
    names: &'a [Name],
    naming: &Naming<'a>,
    progress: &dyn Progress,
) -> Result<OfSensor<'a>> {
    let manifest = naming.manifest;
    let declared = &manifest.input.reading.sensors;
    if declared.is_empty() || naming.has_sensor_field() {
        let sensor_of = |file: usize| names[file].sensor.as_deref();
        let entries = read_all_with(files, |file| options_of(manifest, sensor_of(file)), progress)?;
        let sensors = entries.iter().filter_map(|entry| sensor_of(entry.origin.file)).collect();
        return Ok(OfSensor { sensors, entries });
    }
    let mut parts = OfSensor { sensors: Vec::new(), entries: Vec::new() };
    let mut progress = progress;
    for (sensor, options) in declared {
        let entries = read_all_with(files, |_| options, progress)?;
        parts.sensors.extend(entries.iter().map(|_| sensor.as_str()));
        parts.entries.extend(entries);
        // Each file's bytes count once.
        progress = &nnksc_core::Silent;
    }
    Ok(parts)
}

/// The files of each recording, among files that stand as [`Naming::select`] has ordered them.
pub(crate) fn runs(names: &[Name]) -> Vec<Range<usize>> {
    let mut end = 0;
    let runs = names.chunk_by(Name::is_partner_of).map(|run| {
        end += run.len();
        end - run.len()..end
    });
    runs.collect()
}

/// Joins the parts of each recording. Recordings that are of no sensor stay as they are.
pub(crate) fn join_all(
    OfSensor { sensors, entries }: OfSensor,
    files: &[SourceFile],
    names: &[Name],
    naming: &Naming,
) -> Result<Vec<Entry>> {
    if sensors.is_empty() {
        return Ok(entries);
    }
    let runs = runs(names);
    let mut parts_by_run: Vec<Vec<Part>> = runs.iter().map(|_| Vec::new()).collect();
    for (sensor, entry) in sensors.into_iter().zip(entries) {
        let file = entry.origin.file;
        let options = options_of(naming.manifest, Some(sensor));
        let is_of_capture = options.format.or(Format::of_path(&files[file].path))
            == Some(Format::C3d)
            || !entry.origin.other_sections.is_empty();
        let run = runs.partition_point(|run| run.end <= file);
        parts_by_run[run].push(Part { sensor, entry, is_of_capture });
    }

    let joined = parts_by_run.into_par_iter().zip(&runs).map(|(parts, run)| {
        let first = &files[run.start];
        let id = match &names[run.start].sensor {
            Some(sensor) => naming.id(&first.path, &first.name, sensor),
            None => first.name.clone(),
        };
        join_run(parts, id, files, naming.manifest).map_err(|error| {
            let paths = files[run.clone()].iter().map(|file| file.path.display().to_string());
            error.at(paths.collect::<Vec<_>>().join(" and "))
        })
    });
    let joined = joined.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    let mut entries: Vec<_> = joined.into_iter().flatten().collect();
    separate_namesakes(&mut entries, files);
    Ok(entries)
}

/// Files that hold several recordings each are joined by what those are called in them.
fn join_run(
    parts: Vec<Part>,
    id: String,
    files: &[SourceFile],
    manifest: &Manifest,
) -> Result<Vec<Entry>> {
    let mut sensors: Vec<_> = parts.iter().map(|part| part.sensor).collect();
    sensors.dedup();
    let is_one = parts.len() == sensors.len();
    let mut positions = HashMap::new();
    let mut recordings = Vec::<(String, Vec<Part>)>::new();
    for part in parts {
        let Entry { recording, origin } = &part.entry;
        let in_file = recording.id.strip_prefix(&format!("{}:", files[origin.file].name));
        let id =
            if is_one { id.clone() } else { format!("{id}:{}", in_file.unwrap_or(&recording.id)) };
        let position = *positions.entry(id.clone()).or_insert(recordings.len());
        if position == recordings.len() {
            recordings.push((id, Vec::new()));
        }
        let (_, of_recording) = &mut recordings[position];
        of_recording.push(part);
    }
    let joined = recordings.into_iter().map(|(id, parts)| {
        let is_lacking = |sensor: &&&str| parts.iter().all(|part| part.sensor != **sensor);
        if let Some(lacking) = sensors.iter().find(is_lacking) {
            let problem = format!("the recording \"{id}\" has no partner of the sensor \"{lacking}\"");
            let remedy = "give each sensor the same recordings under the same ids, or check its data.id and data.axes";
            return Err(Error::new(problem, remedy));
        }
        join::join(parts, id, manifest)
    });
    joined.collect()
}

/// Two names may differ only where the sensor stood. Those keep their first files' names.
fn separate_namesakes(entries: &mut [Entry], files: &[SourceFile]) {
    let mut seen = HashSet::new();
    for Entry { recording, origin } in entries {
        if !seen.insert(recording.id.clone()) {
            recording.id = format!("{}:{}", files[origin.file].name, recording.id);
        }
    }
}

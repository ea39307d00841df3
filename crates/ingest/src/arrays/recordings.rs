//! Makes recordings of the arrays in a file.

use ndarray::{Array2, ArrayD, Axis, s};
use nnksc_core::{Channel, Error, Recording, Result, some_of};
use nnksc_tables::columns::unit_in;
use nnksc_tables::names::{all_differ, composed, numbered_channels};
use nnksc_tables::number;
use nnksc_tables::values::{by_rows, unpadded_length};

use super::axes::{self, ArrayAxis};
use super::describe::describe;
use super::metadata::is_distance_matrix;
use super::search::{ArrayGroup, Scope, search_scope};
use super::{Selection, Variable, Variables, is_vector};
use crate::Entry;

/// `is_matlab` says that the file is of a program whose users often put the recordings last.
pub(crate) fn recordings(
    variables: Variables,
    is_matlab: bool,
    name: &str,
    selection: Selection,
) -> Result<Vec<Entry>> {
    let nothing = no_recording(&variables, selection);
    let mut found = Vec::new();
    search_scope(variables, &[], selection.variables.is_empty(), selection, &mut found)?;
    let arrays = found.iter().flat_map(|group| &group.arrays);
    let matrices: Vec<[usize; 2]> =
        arrays.filter_map(|(_, array)| array.shape().try_into().ok()).collect();
    let mut entries = Vec::new();
    let mut sources = Vec::new();
    for ArrayGroup { arrays, scopes, name } in found {
        let of_group = read(arrays, &scopes, &matrices, is_matlab, selection)?;
        let variable = name.filter(|_| of_group.len() == 1);
        sources.extend(of_group.iter().map(|_| (scopes.clone(), variable.clone())));
        entries.extend(of_group);
    }
    if entries.is_empty() {
        return Err(nothing);
    }
    let is_alone = entries.len() == 1;
    for (position, (entry, (_, variable))) in entries.iter_mut().zip(&sources).enumerate() {
        entry.origin.is_part = !is_alone;
        entry.recording.id = match variable {
            _ if is_alone => name.to_owned(),
            Some(variable) => format!("{name}:{variable}"),
            None => format!("{name}:{}", position + 1),
        };
    }
    let scopes: Vec<_> = sources.iter().map(|(scopes, _)| scopes.as_slice()).collect();
    describe(&mut entries, &scopes, 0, selection)?;
    Ok(entries)
}

/// Makes the recordings of `arrays` that stand side by side. `matrices` are the shapes of all
/// that the file holds with two axes.
fn read(
    arrays: Vec<(String, ArrayD<f64>)>,
    scopes: &[Scope],
    matrices: &[[usize; 2]],
    is_matlab: bool,
    selection: Selection,
) -> Result<Vec<Entry>> {
    let names = some_of(arrays.iter().map(|(name, _)| name));
    let mut channels = Vec::new();
    let mut recordings = Vec::<Array2<f64>>::new();
    let mut warnings = Vec::new();
    let mut is_padded = false;
    // Among matrices, one of a single row is a recording of one frame.
    let has_vectors = arrays.len() > 1 || matrices.iter().all(|shape| shape.contains(&1));
    for (name, array) in arrays {
        let shape = array.shape().to_vec();
        let axes = match selection.axes {
            _ if is_vector(&array) && (shape.len() < 2 || (shape.len() == 2 && has_vectors)) => {
                shape.iter().map(|_| ArrayAxis::Frame).collect()
            }
            [] if is_matlab && let Ok(shape) = shape[..].try_into() => {
                let labels =
                    scopes.iter().rev().find_map(|scope| scope.metadata.labels_of(&scope.variable));
                axes::guess_for_matlab(shape, labels.unwrap_or_default())?
            }
            [] => axes::guess(&shape, matrices)?,
            named => named.to_vec(),
        };
        let guessed = match axes[..] {
            [ArrayAxis::Recording, ArrayAxis::Frame, _] => Some("recordings, frames and channels"),
            [ArrayAxis::Recording, _, _] if is_matlab => Some("recordings, channels and frames"),
            [ArrayAxis::Channel, _, _] => Some("channels, frames and recordings"),
            _ => None,
        };
        if let Some(guessed) = guessed.filter(|_| selection.axes.is_empty()) {
            warnings.push(format!(
                "the shape {shape:?} is taken as {guessed}; data.axes says otherwise or confirms it"
            ));
        }
        is_padded |= axes.contains(&ArrayAxis::Recording);
        let arranged = axes::arrange(array, &axes)?;
        let mut named = name_channels(&name, arranged[0].ncols());
        for (channel, axis) in named.iter_mut().zip(axes::coordinates(&shape, &axes)) {
            channel.coordinate = Some(axis);
        }
        channels.extend(named);
        if recordings.is_empty() {
            recordings = arranged;
        } else if !append_channels(&mut recordings, &arranged) {
            let problem = format!("{names} differ in length, and cannot stand side by side");
            return Err(Error::new(problem, "name arrays of one length as data.variable"));
        }
    }
    let mut lists = scopes.iter().rev().map(|scope| &scope.metadata.channels);
    let listed = lists.find(|names| names.len() == channels.len());
    if let Some(listed) = listed.filter(|names| all_differ(names.iter())) {
        channels = listed.iter().map(|name| Channel::new(composed(name), unit_in(name))).collect();
    }
    let entries = recordings.into_iter().enumerate().map(|(position, mut values)| {
        let place = |error: Error| {
            if is_padded { error.at(format_args!("recording {}", position + 1)) } else { error }
        };
        number::accept_all(&mut values, |error, frame, column| {
            place(error.at_value(frame, &channels[column].name))
        })?;
        let frames =
            if is_padded { unpadded_length(values.view()).map_err(place)? } else { values.nrows() };
        values.slice_collapse(s![..frames, ..]);
        let mut entry = Entry::from(Recording::new("", channels.clone(), by_rows(values)));
        entry.origin.warnings = std::mem::take(&mut warnings);
        Ok(entry)
    });
    entries.collect()
}

/// Puts more channels beside those of each recording, and says whether their shapes allowed it.
fn append_channels(recordings: &mut [Array2<f64>], more: &[Array2<f64>]) -> bool {
    recordings.len() == more.len()
        && recordings
            .iter_mut()
            .zip(more)
            .all(|(values, more)| values.append(Axis(1), more.view()).is_ok())
}

fn name_channels(variable: &str, count: usize) -> Vec<Channel> {
    match count {
        _ if variable.is_empty() => numbered_channels(count),
        1 => vec![Channel::new(variable, unit_in(variable))],
        _ => (0..count).map(|column| Channel::new(format!("{variable}_{column}"), "")).collect(),
    }
}

/// The error for a file without recordings, which says what it holds instead.
fn no_recording(variables: &Variables, selection: Selection) -> Error {
    let unusable = variables.iter().find_map(|(_, variable)| match variable {
        Variable::Unusable(what) => Some(*what),
        _ => None,
    });
    let mut arrays = variables.iter().filter_map(|(_, variable)| variable.numbers());
    if let Some(pattern) = selection.variables.first() {
        let names = some_of(variables.iter().map(|(name, _)| name));
        Error::new(
            format!("\"{}\" names no array of numbers among {names}", pattern.as_str()),
            "correct data.variable",
        )
    } else if arrays.any(is_distance_matrix) {
        Error::new("it holds a matrix of distances, and no recording", "name it as distance.import")
    } else {
        Error::new(
            format!("it holds {}", unusable.unwrap_or("no array of numbers")),
            "save each recording as a plain array of frames × channels",
        )
    }
}

//! Makes recordings of the arrays in a file.

use ndarray::{Array2, ArrayD, Axis, s};
use nnksc_core::{Channel, Error, Recording, Result, some_of};

use super::axes::{self, ArrayAxis};
use super::describe::describe;
use super::scope::is_distance_matrix;
use super::search::{Found, Scope, search_scope};
use super::{Variable, Variables, is_vector};
use crate::archive::unpadded;
use crate::entry::by_rows;
use crate::names::{all_differ, composed, numbered_channels};
use crate::tables::columns::unit_in;
use crate::{Entry, Options, number};

pub(crate) fn recordings(
    variables: Variables,
    name: &str,
    options: &Options,
) -> Result<Vec<Entry>> {
    let nothing = no_recording(&variables, options);
    let mut found = Vec::new();
    search_scope(variables, &[], options.variables.is_empty(), options, &mut found)?;
    let shapes = found.iter().flat_map(|own| &own.arrays).map(|own| own.1.shape().try_into());
    let matrices: Vec<[usize; 2]> = shapes.flatten().collect();
    let (mut entries, mut sources) = (Vec::new(), Vec::new());
    for Found { arrays, scopes, name } in found {
        let own = read(arrays, &scopes, &matrices, options)?;
        let name = name.filter(|_| own.len() == 1);
        sources.extend(own.iter().map(|_| (scopes.clone(), name.clone())));
        entries.extend(own);
    }
    if entries.is_empty() {
        return Err(nothing);
    }
    let is_alone = entries.len() == 1;
    for (position, (entry, (_, own))) in entries.iter_mut().zip(&sources).enumerate() {
        entry.origin.is_part = !is_alone;
        entry.recording.id = match own {
            _ if is_alone => name.to_owned(),
            Some(own) => format!("{name}:{own}"),
            None => format!("{name}:{}", position + 1),
        };
    }
    let scopes: Vec<_> = sources.iter().map(|source| source.0.as_slice()).collect();
    describe(&mut entries, &scopes, 0, options)?;
    Ok(entries)
}

fn read(
    arrays: Vec<(String, ArrayD<f64>)>,
    scopes: &[Scope],
    matrices: &[[usize; 2]],
    options: &Options,
) -> Result<Vec<Entry>> {
    let (mut channels, mut all, mut is_padded) = (Vec::new(), Vec::<Array2<f64>>::new(), false);
    let (names, mut warnings) = (some_of(arrays.iter().map(|own| &own.0)), Vec::new());
    // Among matrices, one of a single row is a recording of one frame.
    let has_vectors = arrays.len() > 1 || matrices.iter().all(|own| own.contains(&1));
    for (name, array) in arrays {
        let shape = array.shape().to_vec();
        let axes = match options.axes.as_slice() {
            _ if is_vector(&array) && (shape.len() < 2 || shape.len() == 2 && has_vectors) => {
                shape.iter().map(|_| ArrayAxis::Frame).collect()
            }
            [] => axes::usual(&shape, matrices)?,
            named => named.to_vec(),
        };
        if options.axes.is_empty()
            && axes[..] == [ArrayAxis::Recording, ArrayAxis::Frame, ArrayAxis::Channel]
        {
            warnings.push(format!("the shape {shape:?} is taken as recordings, frames and channels; data.axes says otherwise or confirms it"));
        }
        is_padded |= axes.contains(&ArrayAxis::Recording);
        let own = axes::arrange(array, &axes)?;
        channels.extend(name_channels(&name, own[0].ncols()));
        if all.is_empty() {
            all = own;
        } else if all.len() != own.len()
            || all.iter_mut().zip(&own).any(|(a, b)| a.append(Axis(1), b.view()).is_err())
        {
            let problem = format!("{names} differ in length, and cannot stand side by side");
            return Err(Error::new(problem, "name arrays of one length as data.variable"));
        }
    }
    let listed =
        scopes.iter().rev().map(|own| &own.0.channels).find(|own| own.len() == channels.len());
    if let Some(listed) = listed.filter(|own| all_differ(own.iter())) {
        channels = listed.iter().map(|name| Channel::new(composed(name), unit_in(name))).collect();
    }
    let entries = all.into_iter().enumerate().map(|(position, mut values)| {
        let place = |error: Error| {
            if is_padded { error.at(format_args!("recording {}", position + 1)) } else { error }
        };
        number::accept_all(&mut values, |error, frame, c| {
            place(error.at_value(frame, &channels[c].name))
        })?;
        let frames =
            if is_padded { unpadded(values.view()).map_err(place)? } else { values.nrows() };
        values.slice_collapse(s![..frames, ..]);
        let mut entry = Entry::from(Recording::new("", channels.clone(), by_rows(values)));
        entry.origin.warnings = std::mem::take(&mut warnings);
        Ok(entry)
    });
    entries.collect()
}

fn name_channels(variable: &str, count: usize) -> Vec<Channel> {
    match count {
        _ if variable.is_empty() => numbered_channels(count),
        1 => vec![Channel::new(variable, unit_in(variable))],
        _ => (0..count).map(|column| Channel::new(format!("{variable}_{column}"), "")).collect(),
    }
}

/// Says what the file holds instead.
fn no_recording(variables: &Variables, options: &Options) -> Error {
    let unusable = variables.iter().find_map(|own| match own.1 {
        Variable::Unusable(what) => Some(what),
        _ => None,
    });
    if let Some(pattern) = options.variables.first() {
        let names = some_of(variables.iter().map(|own| &own.0));
        Error::new(
            format!("\"{}\" names no array of numbers among {names}", pattern.as_str()),
            "correct data.variable",
        )
    } else if variables
        .iter()
        .any(|own| matches!(&own.1, Variable::Numbers(n) if is_distance_matrix(n)))
    {
        Error::new("it holds a matrix of distances, and no recording", "name it as distance.import")
    } else {
        Error::new(
            format!("it holds {}", unusable.unwrap_or("no array of numbers")),
            "save each recording as a plain array of frames × channels",
        )
    }
}

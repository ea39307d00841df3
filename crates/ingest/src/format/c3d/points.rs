//! Each point is x, y, z and a fourth word, which is negative where no camera saw it.

use std::collections::HashMap;

use ndarray::Array2;
use nnksc_core::Channel;
use nnksc_tables::names::{UniqueNames, is_unlabelled_marker};

use super::subjects::Subjects;
use super::{File, WORDS_PER_POINT};

/// Optotrak marks a hidden marker with about -3.7e28.
const FARTHEST: f32 = 1e20;
/// Vicon stores its models' results as points. These are their lists, each with its usual unit.
const RESULTS: [(&str, &str); 6] = [
    ("ANGLE", "deg"),
    ("FORCE", "N"),
    ("MOMENT", "Nmm"),
    ("POWER", "W"),
    ("SCALAR", ""),
    ("REACTION", ""),
];

pub(super) fn read<'a>(
    file: &File,
    subjects: &Subjects,
    frames: impl ExactSizeIterator<Item = &'a [u8]>,
) -> (Vec<Channel>, Array2<f64>) {
    let channels = channels(file, subjects);
    let processor = file.processor;
    let size = file.value_bytes();
    let shape = (frames.len(), channels.len());
    let mut values = Vec::with_capacity(frames.len() * channels.len());
    for frame in frames {
        let points = frame.chunks_exact(WORDS_PER_POINT * size).zip(channels.iter().step_by(3));
        values.extend(points.flat_map(|(bytes, channel)| {
            let [x, y, z, quality] = [0, 1, 2, 3].map(|word| match file.scale {
                Some(scale) => f32::from(processor.word(&bytes[2 * word..]) as i16) * scale,
                None => processor.float(&bytes[4 * word..]),
            });
            // Many programs write a hidden marker as four zeros.
            let is_origin = channel.kind.is_position() && [x, y, z, quality] == [0.0; 4];
            let is_seen = x.abs() + y.abs() + z.abs() < FARTHEST && !(quality < 0.0 || is_origin);
            if is_seen { [x, y, z].map(f64::from) } else { [f64::NAN; 3] }
        }));
    }
    (channels, Array2::from_shape_vec(shape, values).expect("each point gave three values"))
}

fn channels(file: &File, subjects: &Subjects) -> Vec<Channel> {
    let parameters = &file.parameters;
    let labels = parameters.texts("POINT:LABELS");
    let length_unit = parameters.text("POINT:UNITS");
    let mut results = HashMap::new();
    for (list, usual) in RESULTS {
        let unit = parameters.text(&format!("POINT:{list}_UNITS")).unwrap_or(usual.to_owned());
        let names = parameters.texts(&format!("POINT:{list}S"));
        results.extend(names.into_iter().map(|name| (name, unit.clone())));
    }
    let mut unique = UniqueNames::default();
    let point = |point: usize| {
        let label = labels.get(point).filter(|label| !label.is_empty());
        let numbered = || format!("point_{}", point + 1);
        let name = unique.name(&label.map_or_else(numbered, |label| subjects.with_colon(label)));
        [0, 1, 2].map(|axis| {
            let marker = Channel::position(&name, axis, length_unit.as_deref().unwrap_or_default());
            match label.and_then(|label| results.get(label)) {
                Some(unit) => Channel { is_aside: true, ..Channel::new(marker.name, unit) },
                None => Channel { is_aside: is_unlabelled_marker(&name), ..marker },
            }
        })
    };
    (0..file.points).flat_map(point).collect()
}

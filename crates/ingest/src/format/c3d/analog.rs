//! After its points each frame holds some samples, and each sample one value for each channel.

use ndarray::Array2;
use nnksc_core::{Channel, Result};
use nnksc_tables::names::UniqueNames;
use nnksc_tables::number;

use super::encoding::as_unsigned;
use super::{File, WORDS_PER_POINT, broken, header};

pub(super) fn read<'a>(
    file: &File,
    frames: impl Iterator<Item = &'a [u8]>,
) -> Result<(Vec<Channel>, Array2<f64>)> {
    let parameters = &file.parameters;
    let count = parameters
        .count("ANALOG:USED")
        .or(file.analog_samples.checked_div(file.word(header::SAMPLES_PER_FRAME)));
    let count = count.filter(|&count| count > 0 && file.analog_samples.is_multiple_of(count));
    let count = count.ok_or_else(|| broken("ANALOG:USED disagrees with the header"))?;
    let labels = parameters.texts("ANALOG:LABELS");
    let units = parameters.texts("ANALOG:UNITS");
    let mut unique = UniqueNames::default();
    let channels = (0..count).map(|channel| {
        let label = labels.get(channel).filter(|label| !label.is_empty());
        let name = unique.name(label.unwrap_or(&format!("analog_{}", channel + 1)));
        Channel::new(name, units.get(channel).map_or("", String::as_str))
    });
    let channels: Vec<_> = channels.collect();

    let is_unsigned = parameters.text("ANALOG:FORMAT").is_some_and(|format| format == "UNSIGNED");
    let unsigned = |value: f64| if is_unsigned { as_unsigned(value) } else { value };
    let general_scale = parameters.number("ANALOG:GEN_SCALE").unwrap_or(1.0);
    let offsets = parameters.numbers("ANALOG:OFFSET");
    let scales = parameters.numbers("ANALOG:SCALE");
    let calibrations = (0..count).map(|channel| {
        let offset = unsigned(*offsets.get(channel).unwrap_or(&0.0));
        let scale = general_scale * scales.get(channel).unwrap_or(&1.0);
        (offset, scale)
    });
    let calibrations: Vec<_> = calibrations.collect();
    let size = file.value_bytes();
    let mut values = Vec::new();
    for frame in frames {
        let cells = frame[WORDS_PER_POINT * size * file.points..].chunks_exact(size);
        values.extend(cells.zip(calibrations.iter().cycle()).map(|(bytes, (offset, scale))| {
            let raw = match file.scale {
                Some(_) => unsigned(f64::from(file.processor.word(bytes) as i16)),
                None => f64::from(file.processor.float(bytes)),
            };
            (raw - offset) * scale
        }));
    }
    let mut values = Array2::from_shape_vec((values.len() / count, count), values)
        .expect("each frame holds whole samples");
    number::accept_all(&mut values, |error, frame, column| {
        error.at_value(frame, &channels[column].name)
    })?;
    Ok((channels, values))
}

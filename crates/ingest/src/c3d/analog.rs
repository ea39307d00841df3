//! After its points each frame holds some samples, and each sample one value for each channel.

use ndarray::Array2;
use nnksc_core::{Channel, Result};

use super::{File, broken};
use crate::names::Unique;
use crate::number;

pub(super) fn read<'a>(
    file: &File,
    frames: impl Iterator<Item = &'a [u8]>,
) -> Result<(Vec<Channel>, Array2<f64>)> {
    let parameters = &file.parameters;
    let count = parameters.count("ANALOG:USED").or(file.analog_samples.checked_div(file.word(10)));
    let count = count.filter(|&count| count > 0 && file.analog_samples.is_multiple_of(count));
    let count = count.ok_or_else(|| broken("ANALOG:USED disagrees with the header"))?;
    let (labels, units) = (parameters.texts("ANALOG:LABELS"), parameters.texts("ANALOG:UNITS"));
    let mut unique = Unique::default();
    let channels = (0..count).map(|channel| {
        let label = labels.get(channel).filter(|label| !label.is_empty());
        let name = unique.name(label.unwrap_or(&format!("analog_{}", channel + 1)));
        Channel::new(name, units.get(channel).map_or("", String::as_str))
    });
    let channels: Vec<_> = channels.collect();

    let is_unsigned = parameters.text("ANALOG:FORMAT").is_some_and(|own| own == "UNSIGNED");
    let unsigned = |value: f64| if is_unsigned && value < 0.0 { value + 65536.0 } else { value };
    let general = parameters.number("ANALOG:GEN_SCALE").unwrap_or(1.0);
    let (offsets, scales) =
        (parameters.numbers("ANALOG:OFFSET"), parameters.numbers("ANALOG:SCALE"));
    let calibrations = (0..count).map(|channel| {
        (
            unsigned(*offsets.get(channel).unwrap_or(&0.0)),
            general * scales.get(channel).unwrap_or(&1.0),
        )
    });
    let calibrations: Vec<_> = calibrations.collect();
    let (mut values, size) = (Vec::new(), file.value_bytes());
    for frame in frames {
        let cells = frame[4 * size * file.points..].chunks_exact(size);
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
    number::accept_all(&mut values, |error, frame, c| error.at_value(frame, &channels[c].name))?;
    Ok((channels, values))
}

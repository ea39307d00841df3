//! Finds the axis of each channel that the settings declare a position.

use nnksc_core::{Channel, Error, Kind, count_of};

/// Makes these columns positions. A name that ends in x, y or z tells its axis, and numbered
/// channels are taken in threes. Channels that are neither stay plain, and give the error.
pub(super) fn declare(channels: &mut [Channel], columns: &[usize]) -> Result<(), Error> {
    let mut outcome = Ok(());
    let mut numbered = Vec::new();
    for &column in columns {
        let channel = &mut channels[column];
        match (channel.component(), channel.coordinate) {
            (Some((_, axis @ 0..3)), _) | (_, Some(axis)) => channel.kind = Kind::Position(axis),
            _ if stem_of_numbered(channel).is_some() => numbered.push(column),
            _ => {
                let problem = format!("\"{}\" does not end in x, y or z", channel.name);
                outcome = outcome.and(Err(Error::new(problem, "name only coordinates")));
            }
        }
    }
    let share_stem =
        |&a: &usize, &b: &usize| stem_of_numbered(&channels[a]) == stem_of_numbered(&channels[b]);
    for run in numbered.chunk_by(share_stem).collect::<Vec<_>>() {
        match check_threes(channels, run) {
            Ok(()) => {
                for (&column, axis) in run.iter().zip((0..3).cycle()) {
                    channels[column].kind = Kind::Position(axis);
                }
            }
            Err(error) => outcome = outcome.and(Err(error)),
        }
    }
    outcome
}

fn check_threes(channels: &[Channel], run: &[usize]) -> Result<(), Error> {
    let first = &channels[run[0]];
    let last = &channels[run[run.len() - 1]];
    let stem = stem_of_numbered(first).unwrap_or_default().trim_end_matches(['_', ' ', '.', '-']);
    // Names such as x1, x2, x3 and y1, y2, y3 are of three points, and not of two.
    let is_of_one_axis =
        stem.strip_suffix(['y', 'Y']).is_some_and(|rest| !rest.ends_with(char::is_alphabetic));
    if is_of_one_axis || (run.len() == 1 && stem.ends_with(['x', 'X'])) {
        let problem = format!("\"{}\" does not end in x, y or z", first.name);
        return Err(Error::new(problem, "name the coordinates as in hip.x, hip.y and hip.z"));
    } else if !run.len().is_multiple_of(3) {
        return Err(Error::new(
            format!(
                "the {} from \"{}\" to \"{}\" cannot be taken in threes as x, y and z",
                count_of(run.len(), "channel"),
                first.name,
                last.name
            ),
            "name only coordinates, as in \"dim_1..dim_60\", or name a counter or a confidence in data.columns",
        ));
    }
    Ok(())
}

/// A name's text before the number that ends it, and that number.
pub(super) fn split_number(name: &str) -> Option<(&str, u64)> {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((stem, name[stem.len()..].parse().ok()?))
}

fn stem_of_numbered(channel: &Channel) -> Option<&str> {
    split_number(channel.bare_name()).map(|(stem, _)| stem)
}

/// The points among positions whose names tell no axis. Each goes by the name of its x.
pub(super) fn numbered_points(channels: &[Channel]) -> Vec<(&str, [usize; 3])> {
    let [xs, ys, zs] = [0, 1, 2].map(|axis| {
        (0..channels.len()).filter(move |&column| {
            channels[column].kind == Kind::Position(axis)
                && stem_of_numbered(&channels[column]).is_some()
        })
    });
    xs.zip(ys).zip(zs).map(|((x, y), z)| (channels[x].name.as_str(), [x, y, z])).collect()
}

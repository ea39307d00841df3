//! Finds the points among a table's channels, and turns those that were not seen into gaps.

use ndarray::Array2;
use nnksc_core::{Channel, Kind, Quantity, Unit, vectors};
use nnksc_tables::columns::Role;
use nnksc_tables::heading::Column;

/// Makes a gap of each point that its tracker doubts, and says whether there is one. `points` has
/// the point of each channel. A point with no confidence was placed by hand, and is kept.
pub(super) fn hide_doubtful(
    numbers_in: impl Fn(usize) -> Vec<f64>,
    others: &[Column],
    points: &[Option<usize>],
    values: &mut Array2<f64>,
) -> bool {
    let mut has_gaps = false;
    for Column { position, field } in others {
        let Role::Confidence(least) = field.role else { continue };
        let channels: Vec<_> =
            (0..points.len()).filter(|&channel| points[channel] == field.point).collect();
        let confidences = numbers_in(*position);
        for (row, _) in confidences.iter().enumerate().filter(|&(_, &value)| value < least) {
            channels.iter().for_each(|&channel| values[[row, channel]] = f64::NAN);
            has_gaps = true;
        }
    }
    has_gaps
}

/// x, y and z in a unit of length are a position. Many programs write a hidden point as zeros,
/// which become a gap here. Says whether any did.
pub(super) fn find_markers(
    channels: &mut [Channel],
    values: &mut Array2<f64>,
    is_certain: bool,
) -> bool {
    let fits = |channel: &Channel| {
        channel.kind.is_position() || Unit::size_of(&channel.unit, Quantity::Length).is_some()
    };
    let mut markers: Vec<_> =
        vectors::<3>(channels, fits).into_iter().map(|(_, columns)| columns).collect();
    for (axis, column) in markers.iter().flat_map(|marker| marker.iter().enumerate()) {
        channels[*column].kind = Kind::Position(axis);
    }
    if !is_certain {
        // A lone path may well start at the origin, and a pose may be measured from one point.
        let is_among_others =
            markers.len() > 1 && channels.iter().all(|channel| channel.kind.is_position());
        let leaves_origin =
            |marker: &[usize; 3]| values.column(marker[0]).iter().any(|&x| x != 0.0);
        markers.retain(|marker| is_among_others && leaves_origin(marker));
        return hide_zeros(values, &markers);
    }
    if markers.is_empty() {
        let in_picture = vectors::<2>(channels, |channel| channel.kind.is_position());
        let in_picture: Vec<_> = in_picture.into_iter().map(|(_, columns)| columns).collect();
        return hide_zeros(values, &in_picture);
    }
    let orientations =
        vectors::<4>(channels, |channel| matches!(channel.kind, Kind::Orientation(_)));
    let orientations: Vec<_> = orientations.into_iter().map(|(_, columns)| columns).collect();
    hide_zeros(values, &markers) | hide_zeros(values, &orientations)
}

fn hide_zeros<const N: usize>(values: &mut Array2<f64>, vectors: &[[usize; N]]) -> bool {
    let width = values.ncols();
    let frames = values.as_slice_mut().expect("they lie by rows").chunks_mut(width);
    let mut has_gaps = false;
    for frame in frames.take_while(|_| !vectors.is_empty()) {
        for vector in vectors {
            if vector.iter().all(|&column| frame[column] == 0.0) {
                vector.iter().for_each(|&column| frame[column] = f64::NAN);
                has_gaps = true;
            }
        }
    }
    has_gaps
}

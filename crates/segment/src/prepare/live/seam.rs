//! Makes a prepared block go on where the one before it ended.

use ndarray::ArrayView1;
use nnksc_core::{Kind, Recording};

use crate::prepare::{QuaternionRole, Standard};

/// Each block counts paths, turns and angles from its own start, and chooses its own sign for a
/// quaternion. This undoes that, by a `frame` that an earlier block gave as `known`.
pub(super) fn close(
    block: &mut Recording,
    frame: usize,
    known: ArrayView1<f64>,
    standard: &Standard,
    has_root: bool,
) {
    let Recording { channels, values, .. } = block;
    for ((channel, mut values), known) in channels.iter().zip(values.columns_mut()).zip(known) {
        let offset = known - values[frame];
        match channel.kind {
            Kind::Heading => values += offset,
            Kind::Position(_) if has_root => values += offset,
            kind if let Some(turn) = kind.turn() => values += turn * (offset / turn).round(),
            _ => {}
        }
    }
    for quaternion in &standard.quaternions {
        let products = quaternion.columns.map(|column| known[column] * values[[frame, column]]);
        let has_sign = !matches!(quaternion.role, QuaternionRole::Root { .. });
        if has_sign && products.iter().sum::<f64>() < 0.0 {
            for column in quaternion.columns {
                values.column_mut(column).mapv_inplace(|value| -value);
            }
        }
    }
}

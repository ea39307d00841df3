//! A table that has a row for each joint, so that several rows make one frame.

use ndarray::Array2;
use nnksc_core::{Channel, Error, Result, count_of};

use crate::columns::{Role, names_channels};
use crate::grid::Sheet;
use crate::heading::Column;

const REMEDY: &str = "give every frame a row for each joint, or correct data.rows_per_frame";

/// The name of a joint's channel. Joints count from 0 here, and from 1 in the name.
pub fn joint_channel_name(joint: usize, column: &str) -> String {
    format!("joint{}.{column}", joint + 1)
}

/// Refuses rows that do not come in frames of so many `joints`. A column that says which joint a
/// row is of stops being a channel.
pub fn check_rows(rows: &Sheet, columns: &mut [Column], joints: usize) -> Result<()> {
    let count = rows.frames();
    for Column { position, field } in columns {
        let differ = |row: usize, other: usize| !rows.are_equal(*position, row, other);
        let name = &field.channel.name;
        let is_of_frame = matches!(field.role, Role::Clock(_) | Role::Counter | Role::CounterOrId);
        let fault = if names_channels(name) {
            field.role = Role::Unread;
            let out_of_turn = (joints..count).find(|&row| differ(row, row - joints));
            out_of_turn
                .map(|row| (row, format!("the \"{name}\" here is not that of {joints} rows above")))
        } else if is_of_frame && count > 1 && !differ(0, 1) {
            let change = (1..count).find(|&row| row % joints != 0 && differ(row, row - 1));
            change.map(|row| (row, format!("\"{name}\" changes within a frame of {joints} rows")))
        } else {
            None
        };
        if let Some((row, problem)) = fault {
            return Err(rows.locate(Error::new(problem, REMEDY), row));
        }
    }
    let spare = count % joints;
    if spare == 0 {
        return Ok(());
    }
    let problem = format!("the last frame has {}, not {joints}", count_of(spare, "row"));
    Err(rows.locate(Error::new(problem, REMEDY), count - spare))
}

/// Puts the rows of each frame side by side. `values` lie by rows, and fill whole frames.
pub fn side_by_side(
    channels: &[Channel],
    values: Array2<f64>,
    joints: usize,
) -> (Vec<Channel>, Array2<f64>) {
    let of_joint = |joint| {
        channels.iter().map(move |channel| Channel {
            name: joint_channel_name(joint, &channel.name),
            ..channel.clone()
        })
    };
    let shape = (values.nrows() / joints, values.ncols() * joints);
    let values = values.into_shape_with_order(shape).expect("the rows were checked");
    ((0..joints).flat_map(of_joint).collect(), values)
}

//! A turn of the wrist, as worn sensors write it.

use super::{Circumstances, Dialect, Movement, RATE, assert_alike, joined, lines, moving_time};

/// The cells of w, x, y and z, with z up.
fn cells(
    movement: Movement,
    circumstances: &Circumstances,
    frame: usize,
    separator: &str,
) -> String {
    if circumstances.hidden_point.is_multiple_of(2) && (4..7).contains(&frame) {
        return joined(["NaN"; 4], separator);
    }
    let yaw = circumstances.heading + 2.0 * moving_time(frame);
    let (yaw_sine, yaw_cosine) = (yaw / 2.0).sin_cos();
    let (roll_sine, roll_cosine) = (1.2 + movement.swing(frame)).sin_cos();
    let parts = [
        yaw_cosine * roll_cosine,
        yaw_cosine * roll_sine,
        yaw_sine * roll_sine,
        yaw_sine * roll_cosine,
    ];
    let is_in_even_run = (frame / circumstances.sign_period).is_multiple_of(2);
    let sign = if is_in_even_run == circumstances.starts_negative { -1.0 } else { 1.0 };
    joined(parts.map(|part| format!("{:.6}", sign * part)), separator)
}

/// Its counter wraps at 2¹⁶.
fn xsens(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let header = format!(
        "// Start Time: Unknown\n// Update Rate: {RATE:.1}Hz\nPacketCounter\tQuat_q0\tQuat_q1\tQuat_q2\tQuat_q3"
    );
    lines(&header, |frame| {
        let counter = (65_400 + circumstances.first_frame % 200 + frame) % 65_536;
        format!("{counter}\t{}", cells(movement, circumstances, frame, "\t"))
    })
}

fn dot(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let header = format!(
        "sep=,\nDeviceTag:,1\nOutputRate:,{RATE}Hz\n\nPacketCounter,SampleTimeFine,Quat_W,Quat_X,Quat_Y,Quat_Z,Status"
    );
    lines(&header, |frame| {
        let ticks = (circumstances.time(frame) * 1e6).round();
        format!("{frame},{ticks},{},0", cells(movement, circumstances, frame, ","))
    })
}

fn milliseconds_since_1970(circumstances: &Circumstances, frame: usize) -> f64 {
    1.7e12 + (circumstances.time(frame) * 1e3).round()
}

fn metawear(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    lines("epoch (ms),elapsed (s),w (number),x (number),y (number),z (number)", |frame| {
        let epoch = milliseconds_since_1970(circumstances, frame);
        format!("{epoch},{:.3},{}", frame as f64 / RATE, cells(movement, circumstances, frame, ","))
    })
}

fn shimmer(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let names = ["W", "X", "Y", "Z"].map(|part| format!("S_Quat_Madge_9DOF_{part}_WR_CAL"));
    let header = format!(
        "\"sep=\t\"\nS_Timestamp_Unix_CAL\t{}\nms\t{}",
        joined(names, "\t"),
        joined(["no_units"; 4], "\t"),
    );
    lines(&header, |frame| {
        let epoch = milliseconds_since_1970(circumstances, frame);
        format!("{epoch}\t{}", cells(movement, circumstances, frame, "\t"))
    })
}

fn opensense(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let header =
        format!("DataRate={RATE}\nDataType=Quaternion\nversion=3\nendheader\ntime\thand_r_imu");
    lines(&header, |frame| {
        format!("{:.2}\t{}", circumstances.time(frame), cells(movement, circumstances, frame, ","))
    })
}

fn table(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    lines("time,q0,q1,q2,q3", |frame| {
        format!("{:.2},{}", circumstances.time(frame), cells(movement, circumstances, frame, ","))
    })
}

#[test]
fn a_turn_of_the_wrist_is_the_same_from_every_worn_sensor() {
    let dialects = [
        Dialect { name: "Xsens", ending: "txt", write: xsens },
        Dialect { name: "DOT", ending: "csv", write: dot },
        Dialect { name: "MetaWear", ending: "csv", write: metawear },
        Dialect { name: "Shimmer", ending: "csv", write: shimmer },
        Dialect { name: "OpenSense", ending: "sto", write: opensense },
        Dialect { name: "a plain table", ending: "csv", write: table },
    ];
    assert_alike(&dialects, 1e-4);
}

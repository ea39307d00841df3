//! The tables of camera systems and of worn sensors.

use nnksc_core::{Kind, Recording};

use super::mutation::mutate;
use super::producers::VICON;
use super::{assert_refused, cells, names, only_recording, parse, parse_with};
use crate::{Entry, Options};

const QUALISYS_KEYS: &str = "NO_OF_FRAMES\t2\nNO_OF_MARKERS\t2\nFREQUENCY\t100\nDESCRIPTION\t--
TIME_STAMP\t2024-04-15, 10:39:38.777\t406646.6\nDATA_INCLUDED\t3D\nEVENT\tHeel strike\t12\t0.11
MARKER_NAMES\tL ASI\tNew 0001\nTRAJECTORY_TYPES\tMeasured\tMixed\n";
const QUALISYS_NAMES: &str =
    "Frame\tTime\tL ASI X\tL ASI Y\tL ASI Z\tNew 0001 X\tNew 0001 Y\tNew 0001 Z\t\n";
const QUALISYS_FRAMES: &str =
    "11\t0.10\t1\t2\t3\t4\t5\t6\n12\t0.11\t0.000\t0.000\t0.000\t7\t8\t9\n";
const QUALISYS_BODY: &str = "NO_OF_FRAMES\t2\nFREQUENCY\t50\nDATA_INCLUDED\t6D\nBODY_NAMES\tWand\n
1\t0.00\t1\t2\t3\t0\t0\t90\t0.4\t0\t1\t0\t-1\t0\t0\t0\t0\t1\t
2\t0.02\t0\t0\t0\t0\t0\t0\t0\t0\t0\t0\t0\t0\t0\t0\t0\t0\t\n";
const XSENS: &str = "// Start Time: Unknown\n// Update Rate: 100.0Hz
PacketCounter\tSampleTimeFine\tYear\tUTC_Nano\tStatusWord\tAcc_X\tGyr_X\tMag_X\tYaw\tQuat_q0\tQuat_q1\tQuat_q2\tQuat_q3
00472\t\t\t300000000\t7\t9.8\t0.1\t\t170\t1\t0\t0\t0\n00473\t\t\t310000000\t7\t9.7\t0.2\t\t-170\t0\t0\t0\t1\n";
const DOT: &str = "sep=,\nDeviceTag:,1,,,\nOutputRate:,60Hz,,,\nStartTime:,2025-07-11 20:06:00.086 +0100\n
PacketCounter,SampleTimeFine,Euler_Z,Gyr_X,Status\n1,2000000,10,1,0\n2,2016667,11,2,0\n3,2033333,12,3,0\n";
const SHIMMER: &str = "\"sep=\t\"
S_Timestamp_Unix_CAL\tS_Accel_LN_X_CAL\tS_Battery_CAL\tS_Quat_Madge_9DOF_W_WR_CAL\tS_Event_Marker_CAL\t
ms\tm/(s^2)\tmV\tno_units\tno_units\t\n1.6E12\t9.8\t3900\t1\t-1\t\n1.60000000002E12\t9.7\t3901\t1\t-1\t\n";
const METAWEAR: &str = "epoc (ms),timestamp (-0400),elapsed (s),w (number),x (number),y (number), z (number)
1547219408431,2019-01-11T11.10.08.431,0.000,1,0,0,0\n1547219408441,2019-01-11T11.10.08.441,0.010,0,0,0,1\n";
const OPENSENSE: &str = "DataRate=100.000000\nDataType=Quaternion\nversion=3\nendheader
time\tpelvis_imu\ttorso_imu\n0\t1,0,0,0\t0.5,-0.5,0.5,0.5\n0.01\t0,0,0,1\t0,1,0,0\n";

fn only_entry(path: &str, text: impl AsRef<[u8]>) -> Entry {
    let [entry] = parse(path, text).unwrap().try_into().unwrap();
    entry
}

fn units(recording: &Recording) -> Vec<&str> {
    recording.channels.iter().map(|channel| channel.unit.as_str()).collect()
}

fn kinds(recording: &Recording) -> Vec<Kind> {
    recording.channels.iter().map(|channel| channel.kind).collect()
}

fn roles(entry: &Entry) -> Vec<&str> {
    entry.origin.column_roles.iter().map(|&(_, role)| role).collect()
}

#[track_caller]
fn assert_ends_with_quaternion(recording: &Recording, expected: [f64; 4]) {
    let last = recording.channels.len() - 4;
    assert_eq!(kinds(recording)[last..], [0, 1, 2, 3].map(Kind::Orientation));
    let product: f64 = (0..4).map(|part| recording.values[[0, last + part]] * expected[part]).sum();
    assert!((product.abs() - 1.0).abs() < 1e-9, "{}", recording.values);
}

#[test]
fn qualisys_has_the_same_markers_whatever_the_options_of_the_export() {
    let bare = "1\t2\t3\t4\t5\t6\nNULL\tNULL\tNULL\t7\t8\t9\n";
    let typed = "1\t2\t3\tMeasured\t4\t5\t6\tGap-filled\n\t\t\t\t7\t8\t9\tMeasured\n";
    for (below, start) in [
        (format!("{QUALISYS_NAMES}{QUALISYS_FRAMES}"), 0.1),
        (
            QUALISYS_NAMES.replace("\t\n", "\tsubject\n") + &QUALISYS_FRAMES.replace('\n', "\t7\n"),
            0.1,
        ),
        (QUALISYS_FRAMES.to_owned(), 0.1),
        (bare.to_owned(), 0.0),
        (typed.to_owned(), 0.0),
    ] {
        let Entry { recording, origin } = only_entry("a.tsv", format!("{QUALISYS_KEYS}{below}"));
        assert_eq!(names(&recording)[2..4], ["L ASI.z", "New 0001.x"]);
        assert_eq!(cells(&recording)[5..10], [Some(6.0), None, None, None, Some(7.0)]);
        assert_eq!((recording.timing.rate, recording.timing.start), (Some(100.0), start));
        assert_eq!((units(&recording)[0], recording.channels[3].is_aside), ("mm", true));
        assert_eq!(origin.events, [(0.11, "Heel strike".to_owned())]);
        assert_eq!(origin.dialect, Some("Qualisys TSV"));
    }
    let moved = QUALISYS_NAMES.replace("L ASI Y\tL ASI Z", "L ASI Z\tL ASI Y");
    assert_refused("a.tsv", format!("{QUALISYS_KEYS}{moved}{QUALISYS_FRAMES}"), "MARKER_NAMES");
    let one_more = QUALISYS_FRAMES.replace('\n', "\t7\n");
    assert_refused("a.tsv", format!("{QUALISYS_KEYS}{one_more}"), "MARKER_NAMES");
    assert_refused("a.tsv", format!("{QUALISYS_KEYS}1\t2\t3\t4\n1\t2\t3\t4\n"), "MARKER_NAMES");
    assert_refused("a.tsv", format!("{QUALISYS_KEYS}1\t2\t3\t4\t5\t6\n"), "declares 2 frames");
}

#[test]
fn a_matrix_or_three_angles_become_a_quaternion() {
    let half = 0.5_f64.sqrt();
    let body = only_recording("a.tsv", QUALISYS_BODY);
    assert_ends_with_quaternion(&body, [0.0, 0.0, half, half]);
    assert!(body.values[[1, 0]].is_nan() && body.values[[1, 15]].is_nan());
    assert_eq!(body.channels.iter().filter(|channel| !channel.is_aside).count(), 7);

    let xsens = "// Update Rate: 50Hz\nPacketCounter Mat[1][1] Mat[2][1] Mat[3][1] Mat[1][2] Mat[2][2] \
                 Mat[3][2] Mat[1][3] Mat[2][3] Mat[3][3]\n1 0 1 0 -1 0 0 0 0 1\n";
    assert_ends_with_quaternion(&only_recording("a.txt", xsens), [0.0, 0.0, half, half]);

    // scipy's from_euler("XYZ", [90, 90, 0], degrees=True), and that of "YXZ".
    for (order, z) in [("XYZ", 0.5), ("YXZ", -0.5)] {
        let motive = format!(
            "Format Version,1.23,Rotation Type,{order}\n\n,Type,Bone,Bone,Bone\n,Name,A,A,A\n,ID,1,1,1
,,Rotation,Rotation,Rotation\nFrame,Time,X,Y,Z\n0,0,90,90,0\n"
        );
        assert_ends_with_quaternion(&only_recording("a.csv", motive), [0.5, 0.5, z, 0.5]);
    }
}

#[test]
fn motive_has_time_codes_and_bones_in_the_room_or_in_their_parents() {
    let text = "Format Version,1.24,Export Frame Rate,100,Rotation Type,Quaternion,Coordinate Space,Global\n
,Type,,Bone,Bone\n,Name,,Ann:Hip,Ann:Ab\n,ID,,1,2\n,,,Rotation,Rotation
Frame,Time (Seconds),TimeCode,W,W\n0,0,15:26:46:00.00,1,1\n1,0.01,15:26:46:00.01,1,1\n";
    let entry = only_entry("a.csv", text);
    assert_eq!(roles(&entry), ["counter", "clock", "not read"]);
    assert_eq!(
        (kinds(&entry.recording), entry.recording.up),
        (vec![Kind::Orientation(3); 2], None)
    );
    let local = only_recording("a.csv", text.replace("Global", "Local"));
    assert_eq!(kinds(&local), [Kind::Orientation(3), Kind::Plain]);
}

#[test]
fn vicon_starts_at_its_first_frame_and_has_its_events() {
    let events = "Events\n100\nSubject,Context,Name,Time (s),Description
Ann,General,End,1.01,\nAnn,Left,Foot Strike,1,\"The heel, or the toe\"\n\n";
    let text = format!("{events}{}", VICON.replace("\n1,", "\n101,"));
    for section in ["trajectories", "devices"] {
        let options = Options { section: Some(section.into()), ..Options::default() };
        let Entry { recording, origin } = parse_with("a.csv", &text, &options).remove(0);
        assert_eq!(recording.timing.start, 1.0);
        assert_eq!(origin.events, [(1.0, "Left Foot Strike".into()), (1.01, "End".into())]);
    }
    assert_refused("a.csv", text.replace("1.01", "late"), "line 4");
}

#[test]
fn a_prop_beside_a_body_is_set_aside() {
    let markers =
        ["Ann:LASI", "Ann:RASI", "Ann:LPSI", "Ann:RPSI", "Ann:LSHO", "Ann:RSHO", "Chair:C1"];
    let text = format!(
        "Trajectories\n100\n,,{},,\nFrame,Sub Frame{}\n1,0{}\n",
        markers.join(",,,"),
        ",X,Y,Z".repeat(7),
        ",1".repeat(21)
    );
    let Entry { recording, origin } = only_entry("a.csv", text);
    assert_eq!(recording.channels.iter().position(|channel| channel.is_aside), Some(18));
    assert_eq!(origin.notes, [("subject".to_owned(), "Ann".to_owned())]);
}

#[test]
fn xsens_has_no_channel_of_a_date_a_status_or_nothing() {
    let entry = only_entry("a.txt", XSENS);
    assert_eq!(names(&entry.recording)[..4], ["Acc_X", "Gyr_X", "Yaw", "Quat_q0"]);
    assert_eq!(units(&entry.recording)[..3], ["m/s^2", "rad/s", "deg"]);
    assert_eq!(kinds(&entry.recording)[3..], [3, 0, 1, 2].map(Kind::Orientation));
    assert_eq!(roles(&entry), ["counter", "empty", "empty", "not read", "not read", "empty"]);
    assert_eq!((entry.recording.timing.rate, entry.recording.up), (Some(100.0), Some(2)));
    assert_eq!(names(&only_recording("a.csv", "x,spare,y\n1,,2\n3,,4\n")), ["x", "y"]);
}

#[test]
fn the_fine_clock_counts_microseconds_on_a_dot_and_tenths_of_milliseconds_on_an_mt() {
    let bare = &DOT[DOT.find("Packet").unwrap()..];
    for text in [DOT, bare, &bare.to_uppercase()] {
        let Entry { recording, origin } = only_entry("a.csv", text);
        assert_eq!(
            (origin.dialect, units(&recording)),
            (Some("Movella DOT"), vec!["deg", "deg/s"])
        );
        assert!((recording.timing.rate.unwrap() - 60.0).abs() < 0.01);
    }
    let mt = only_recording("a.txt", "SampleTimeFine\tGyr_X\n500\t1\n600\t2\n700\t3\n");
    assert_eq!((mt.timing.rate, units(&mt)), (Some(100.0), vec!["rad/s"]));
}

#[test]
fn shimmer_and_metawear_have_clocks_units_and_orientations() {
    let shimmer = only_entry("a.csv", SHIMMER);
    assert_eq!(units(&shimmer.recording), ["m/s^2", ""]);
    assert_eq!(kinds(&shimmer.recording), [Kind::Plain, Kind::Orientation(3)]);
    assert_eq!(roles(&shimmer), ["clock", "not read", "not read"]);
    assert!((shimmer.recording.timing.rate.unwrap() - 50.0).abs() < 0.01);

    let metawear = only_entry("a.csv", METAWEAR);
    assert_eq!(kinds(&metawear.recording), [3, 0, 1, 2].map(Kind::Orientation));
    assert_eq!((roles(&metawear), metawear.recording.timing.rate), (vec!["clock"; 3], Some(100.0)));
}

/// 200 samples at 1,000 Hz and 20 at 100 Hz, whose values are their times in milliseconds.
fn trigno(header: &str, separator: &str, has_times: bool, padding: &str) -> String {
    let line = |row: u32| {
        let pair = |time: u32| [format!("{}", f64::from(time) / 1000.0), time.to_string()];
        let slow = if row < 20 { pair(10 * row) } else { [padding; 2].map(str::to_owned) };
        let cells = [pair(row), slow].concat().into_iter();
        let cells =
            if has_times { cells.collect::<Vec<_>>() } else { cells.skip(1).step_by(2).collect() };
        cells.join(separator) + "\n"
    };
    header.to_owned() + &String::from_iter((0..200).map(line))
}

const EMGWORKS: &str = "X[s],Arm: EMG 1 [Volts],X[s],Arm: ACC.X 1 [g]\n";
const LABELS: &str = "Label: Arm: EMG 1 Sampling frequency: 1.000000e+003 Number of points: 200 Unit: V Domain Unit: s
Label: Arm: ACC.X 1 Sampling frequency: 1.000000e+002 Number of points: 20 Unit: g Domain Unit: s\n";
const DISCOVER: &str = "Application:, Trigno Discover (2.1.0)\nCollection Length (seconds):, 0.2\nArm (75923)\nsensor mode: 65\n";

#[test]
fn trigno_joins_its_rates_through_the_time_that_all_cover() {
    let timed = "EMG 1 Time Series (s), EMG 1 (V), ACC X Time Series (s), ACC X (g)
, 1000 Hz, , 100 Hz\n, 0.001 s, , 0.01 s, , Type, Name\n";
    for text in [
        trigno(EMGWORKS, ",", true, ""),
        trigno(EMGWORKS, ",", true, "0"),
        trigno(&format!("{LABELS}{EMGWORKS}"), ",", true, "0"),
        trigno(&format!("{DISCOVER}{timed}"), ", ", true, ""),
        trigno(&format!("{DISCOVER}EMG 1 (V), ACC X (g)\n1000 Hz, 100 Hz\n"), ", ", false, ""),
    ] {
        let recording = only_recording("a.csv", &text);
        assert_eq!((recording.timing.rate, recording.values.dim()), (Some(1000.0), (191, 2)));
        assert_eq!(units(&recording), ["V", "g"]);
        for ((frame, _), value) in recording.values.indexed_iter() {
            assert!((value - frame as f64).abs() < 1e-6, "{value} in frame {frame}");
        }
    }
    let short = trigno(&format!("{LABELS}{EMGWORKS}"), ",", true, "").replace(": 200", ": 300");
    assert_refused("a.csv", short, "declares 300");
    let even =
        only_recording("a.csv", "X[s],a [V],X[s],b [V],site\n0,1,0,2,lab\n0.001,3,0.001,4,lab\n");
    assert_eq!((names(&even), even.timing.rate), (vec!["a [V]", "b [V]"], Some(1000.0)));
}

#[test]
fn opensim_goes_by_its_title_and_else_by_each_name_alone() {
    let units_under = |path: &str, header: &str| {
        let text = format!("{header}\nendheader\ntime\tflex_dig_r\tarm_flex_r\tq7\n0\t1\t2\t3\n");
        units(&only_recording(path, text)).join(",")
    };
    assert_eq!(units_under("a.sto", "Static Optimization\ninDegrees=no"), ",,");
    assert_eq!(units_under("a.sto", "Coordinates\ninDegrees=yes"), "deg,deg,deg");
    assert_eq!(units_under("a.sto", "Speeds\ninDegrees=yes"), "deg/s,deg/s,deg/s");
    assert_eq!(units_under("a.sto", "walk\ninDegrees=yes"), ",deg,");
    assert_eq!(units_under("a.sto", "walk"), ",rad,");
    assert_eq!(units_under("a.mot", "walk\nversion=3"), ",rad,");
    assert_eq!(units_under("a.mot", "walk"), ",deg,");
}

#[test]
fn opensim_has_quaternions_and_vectors_in_single_cells() {
    let Entry { recording, origin } = only_entry("a.sto", OPENSENSE);
    assert_eq!(names(&recording)[3..6], ["pelvis_imu.qz", "torso_imu.qw", "torso_imu.qx"]);
    assert_eq!((recording.values[[0, 5]], kinds(&recording)[5]), (-0.5, Kind::Orientation(0)));
    assert_eq!((origin.dialect, recording.up), (Some("OpenSense"), Some(2)));
    let vectors = "DataType=Vec3\nUnits=mm\nendheader\ntime\ttoe\n0\t~[1,2,3]\n";
    let markers = only_recording("a.sto", vectors);
    assert_eq!((cells(&markers)[2], kinds(&markers)[2]), (Some(3.0), Kind::Position(2)));
    assert_eq!(
        kinds(&only_recording("a.sto", vectors.replace("Units=mm\n", ""))),
        [Kind::Plain; 3]
    );
}

#[test]
fn mutations_end_in_recordings_or_errors() {
    let qualisys = format!("{QUALISYS_KEYS}{QUALISYS_NAMES}{QUALISYS_FRAMES}");
    let emgworks = format!("{EMGWORKS}0,1,0,2\n0.1,3,0.2,4\n0.2,5,,\n");
    let discover = format!("{DISCOVER}EMG 1 (V), ACC X (g)\n10 Hz, 5 Hz\n1, 2\n3, 4\n5, \n");
    let vicon = format!("Events\n100\nSubject,Context,Name,Time (s)\nAnn,Left,Off,1\n\n{VICON}");
    let motive =
        "Format Version,1.23,Rotation Type,XYZ\n\n,Type,Bone,Bone,Bone\n,Name,A,A,A\n,ID,1,1,1
,,Rotation,Rotation,Rotation\nFrame,Time,X,Y,Z\n0,0,90,90,0\n";
    for text in [
        &qualisys,
        QUALISYS_BODY,
        XSENS,
        DOT,
        SHIMMER,
        METAWEAR,
        &emgworks,
        &discover,
        &vicon,
        motive,
    ] {
        mutate(text, |bytes| parse("a.csv", bytes));
    }
    mutate(OPENSENSE, |bytes| parse("a.sto", bytes));
}

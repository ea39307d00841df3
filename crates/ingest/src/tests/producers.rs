//! Tables whose headers are those of one program.

use nnksc_core::Kind;

use super::{assert_refused, cells, names, only_recording, parse, parse_with};
use crate::Options;

pub const TRC: &str = "PathFileType\t4\t(X/Y/Z)\ta.trc
DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits
  60.00\t\t60.00\t   2\t2\t mm
Frame#\tTime\tL.ASIS\t\t\tR Toe\t\t\t
\t\tX1\tY1\tZ1\tX2\tY2\tZ2

31\t0.500\t1\t2\t3\t\t\t\t
32\t0.517\t0\t0\t0\t4\t5\t6\t
";
pub const MOT: &str =
    "Coordinates\nnRows=2\ninDegrees=yes\n\nUnits are S.I. units (second, meters)\nendheader
time\tpelvis_tilt\tpelvis_list\tpelvis_rotation\tpelvis_tx\tknee_angle_r_moment
  0.40\t  1\t2\t3\t4\t5\n  0.42\t  6\t7\t8\t9\t10\n";
pub const VICON: &str = "Devices\n200\n,,Plate - Force,,EMG\nFrame,Sub Frame,Fx,Fy,VL\n,,N,N,V\n1,0,1,2,3\n1,1,4,5,6\n
Trajectories\n100\n,,Ann:LASI,,,*7,,\nFrame,Sub Frame,X,Y,Z,X,Y,Z\n,,mm,mm,mm,mm,mm,mm\n101,0,1,2,3,,,\n102,0,4,5,6,7,8,9\n";
pub const OPTITRACK: &str = "Format Version,1.23,Capture Frame Rate,240,Export Frame Rate,120,Rotation Type,XYZ,Length Units,Meters\n
,Type,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Marker,Marker,Marker
,Name,Wand,Wand,Wand,Wand,Wand,Unlabeled 1005,Unlabeled 1005,Unlabeled 1005
,ID,1,1,1,1,1,2,2,2
,,Rotation,Position,Position,Position,Mean Marker Error,Position,Position,Position
Frame,Time (Seconds),X,X,Y,Z,,X,Y,Z
0,0.000000,170,1,2,3,0.001,,,\n1,0.008333,-170,4,5,6,0.002,7,8,9\n";

#[test]
fn trc_has_markers_whose_hidden_frames_are_gaps() {
    for text in
        [TRC.to_owned(), TRC.replace('\t', ","), TRC.replace('\t', ";").replace("0.5", "0,5")]
    {
        let recording = only_recording("a.trc", text);
        assert_eq!(
            names(&recording),
            ["L.ASIS.x", "L.ASIS.y", "L.ASIS.z", "R Toe.x", "R Toe.y", "R Toe.z"]
        );
        assert_eq!(
            cells(&recording).into_iter().map(|cell| cell.unwrap_or(-1.0)).collect::<Vec<_>>(),
            [1, 2, 3, -1, -1, -1, -1, -1, -1, 4, 5, 6].map(f64::from)
        );
        assert_eq!(
            (recording.timing.rate, recording.timing.start, &*recording.channels[0].unit),
            (Some(60.0), 0.5, "mm")
        );
    }
}

#[test]
fn missing_frames_are_refused_unless_a_spreadsheet_has_had_the_file() {
    let short = TRC.replace("   2\t", "9\t");
    assert_refused("a.trc", &short, "declares 9 frames, but the file holds only 2");
    let padded = short.replace("a.trc\n", "a.trc\t\t\t\t\n");
    assert!(parse("a.trc", &padded).unwrap()[0].origin.warnings[0].contains("declares 9 frames"));
    assert_refused("a.trc", padded.replace("\t9\t", "\t4000000000\t"), "holds only 2");
    assert_refused("a.mot", MOT.replace("nRows=2", "nRows=5"), "declares 5 frames");
}

#[test]
fn opensim_tells_angles_from_translations_and_moments() {
    let kinds = |text: &str| {
        only_recording("a.mot", text)
            .channels
            .iter()
            .map(|channel| channel.kind)
            .collect::<Vec<_>>()
    };
    assert_eq!(kinds(MOT)[2..], [Kind::Degrees, Kind::Position(0), Kind::Plain]);
    assert_eq!(kinds(&MOT.replace("=yes", "=no"))[0], Kind::Radians);
    assert_eq!(
        kinds("inDegrees=yes\nendheader\ntime ground_force_vy soleus\n0 700 1"),
        [Kind::Plain; 2]
    );
    let recording = only_recording("a.sto", MOT);
    assert_eq!((recording.timing.rate, recording.values[[1, 4]]), (Some(50.0), 10.0));
    assert_eq!(recording.skeleton.unwrap().joints[0].rotations, [(2, 0), (0, 1), (1, 2)]);
    assert_refused("a.sto", MOT.replace("nRows", "DataType=Mat33\nnRows"), "type mat33");
    assert_refused("a.mot", "time\tx\n0\t1", "endheader is missing");
}

#[test]
fn vicon_gives_its_markers_unless_another_section_is_named() {
    let entry = parse("a.csv", VICON).unwrap().remove(0);
    assert_eq!(names(&entry.recording)[2..4], ["Ann:LASI.z", "*7.x"]);
    assert_eq!(
        (entry.recording.timing.rate, &entry.origin.frame_lines),
        (Some(100.0), &vec![14, 15])
    );
    assert_eq!(
        (entry.recording.channels[3].is_aside, entry.origin.other_sections),
        (true, vec!["Devices".into()])
    );

    let options = Options { section: Some("devices".into()), ..Options::default() };
    let devices = parse_with("a.csv", VICON, &options).remove(0).recording;
    assert_eq!(names(&devices), ["Plate - Force.Fx", "Plate - Force.Fy", "EMG.VL"]);
    assert_eq!((devices.timing.rate, devices.values[[1, 2]]), (Some(200.0), 6.0));
}

#[test]
fn optitrack_leaves_out_its_quality_columns() {
    let entry = parse("a.csv", OPTITRACK).unwrap().remove(0);
    assert_eq!(
        names(&entry.recording)[..5],
        ["Wand.rx", "Wand.x", "Wand.y", "Wand.z", "Unlabeled 1005.x"]
    );
    assert_eq!(entry.origin.other_columns, ["Frame", "Time (Seconds)", "Wand Mean Marker Error"]);
    let channels = &entry.recording.channels;
    assert_eq!(
        (channels[0].kind, &*channels[1].unit, channels[4].is_aside),
        (Kind::Degrees, "m", true)
    );
    assert_eq!(entry.recording.timing.rate, Some(120.0));
}

#[test]
fn names_that_repeat_take_those_above_them() {
    let text = "scorer,net,net,net,net\nbodyparts,nose,nose,tail,tail\ncoords,x,likelihood,x,likelihood\n0,1.5,0.9,2,0.9\n1,3,0.8,4,1";
    assert_eq!(names(&only_recording("a.csv", text)), ["nose.x", "tail.x"]);
    assert_eq!(
        names(&only_recording("a.csv", ",hip,,knee,\nFrame,X,Y,X,Y\n1,1,2,3,4")),
        ["hip.X", "hip.Y", "knee.X", "knee.Y"]
    );
}

use ndarray::array;
use nnksc_core::{Kind, Result, Silent};

use super::{assert_refused, file, names, only_recording};
use crate::{Entry, Options, SourceFile, read_all};

pub const BVH: &str = "HIERARCHY\nROOT Hips\n{\n OFFSET 0 0 0\n CHANNELS 4 Xposition Zrotation Xrotation Yrotation
 JOINT Left Arm {\n  OFFSET 0 1 0\n  channels 1 Yrotation\n  End Site\n  {\n   OFFSET 0 2 0\n  }\n }\n}
MOTION\nFrames: 2\nFrame Time: .008333\n1 2 3 4 5\n6\t7 8 9 1e1 \n";
pub const ASF: &str = "# note\n:units\n length 0.5\n angle deg\n:documentation\n name of a take\n:root\n order TX RZ\n axis XYZ
:bonedata\n begin\n name foot\n direction 0 -1 0\n length 2\n axis 0 0 0 XYZ\n dof rx\n end
 begin\n name leg\n direction 1 0 0\n length 3\n axis 0 0 90 XYZ\n dof rx ry\n limits (-160.0 20.0)\n (-70 inf)\n end
:hierarchy\n begin\n root leg\n leg foot\n end\n";
pub const AMC: &str = "#!OML:ASF\n:FULLY-SPECIFIED\n:DEGREES\n121\nroot 1 2\nfoot 3\nleg 4 5\n122\nleg 9 10\nroot 6 7\nfoot 8\n";

pub fn read_amc(asf: impl AsRef<[u8]>, amc: impl AsRef<[u8]>) -> Result<Vec<Entry>> {
    let file = SourceFile { skeleton: Some(file("a.asf", asf).into()), ..file("a.amc", amc) };
    read_all(&[file], &Options::default(), &Silent)
}

#[test]
fn bvh_gives_its_channels_its_rate_and_each_joints_order() {
    let wrapped = BVH.replace("1 2 3 ", "1 2\n3 ");
    for text in [
        BVH.to_owned(),
        BVH.replace('\n', "\r\n"),
        BVH.replace('\n', "\r"),
        BVH.replace(".008", "0,008"),
        wrapped,
    ] {
        let recording = only_recording("a.bvh", text);
        assert_eq!(names(&recording), ["Hips.tx", "Hips.rz", "Hips.rx", "Hips.ry", "Left Arm.ry"]);
        assert_eq!(recording.values, array![[1.0, 2.0, 3.0, 4.0, 5.0], [6.0, 7.0, 8.0, 9.0, 10.0]]);
        assert_eq!(
            (recording.timing.rate, recording.channels[1].kind),
            (Some(120.0), Kind::Degrees)
        );
        let joints = recording.skeleton.unwrap().joints;
        assert_eq!(joints[0].rotations, [(2, 1), (0, 2), (1, 3)]);
        assert_eq!(
            (&*joints[2].name, joints[2].parent, joints[2].offset),
            ("Left Arm_end", Some(1), [0.0, 2.0, 0.0])
        );
    }
}

#[test]
fn a_broken_bvh_file_is_named_with_its_place() {
    for (from, to, expected) in [
        (
            "Frames: 2",
            "Frames: 99999999999",
            "declares 99999999999 frames, but the file holds only 2",
        ),
        (" 9 1e1", "", "line 19: this frame has 3 values, but the hierarchy has 5 channels"),
        (" 8 ", " 8x ", "line 19, frame 2, channel \"Hips.rx\": \"8x\" is not a number"),
        ("}\nMOTION", "MOTION", "the brace of \"Hips\" is not closed"),
        ("channels 1", "channels 2", "line 8: CHANNELS needs their number"),
        ("Frame Time", "Time", "\"Frame Time:\" and its number are missing"),
    ] {
        assert_refused("a.bvh", BVH.replace(from, to), expected);
    }
    assert_refused(
        "a.bvh",
        format!("ROOT a {{\n{}", "JOINT b {\n".repeat(100_000)),
        "line 257: joints are nested past the limit",
    );
}

#[test]
fn amc_takes_its_channels_from_the_skeleton() {
    let recording = read_amc(ASF, AMC).unwrap().remove(0).recording;
    assert_eq!(names(&recording), ["root.tx", "root.rz", "foot.rx", "leg.rx", "leg.ry"]);
    assert_eq!(recording.values, array![[1.0, 2.0, 3.0, 4.0, 5.0], [6.0, 7.0, 8.0, 9.0, 10.0]]);
    assert_eq!((recording.timing.rate, recording.timing.start), (Some(120.0), 1.0));
    let skeleton = recording.skeleton.unwrap();
    let leg = &skeleton.joints[1];
    assert_eq!(
        (&*leg.name, leg.tip, &leg.rotations, skeleton.scale),
        ("leg", [3.0, 0.0, 0.0], &vec![(1, 4), (0, 3)], 2.0)
    );
}

#[test]
fn a_broken_or_unfitting_amc_file_is_named_with_its_place() {
    for (asf, amc, expected) in [
        (ASF.to_owned(), AMC.replace("foot 8\n", ""), "frame 2 lacks \"foot\""),
        (ASF.to_owned(), AMC.replace("122", "124"), "line 8: frame 124 is out of sequence"),
        (
            ASF.replace("rx ry", "rx"),
            AMC.to_owned(),
            "line 7: \"leg\" has 2 values, but 1 in the skeleton",
        ),
        (ASF.replace("foot", "toe"), AMC.to_owned(), "the skeleton has no bone \"foot\""),
        (
            ASF.replace("root leg", "foot leg"),
            AMC.to_owned(),
            "skeleton a.asf: the hierarchy does not join",
        ),
    ] {
        let message = read_amc(asf, amc).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_skeleton_is_the_one_with_the_longest_prefix() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["8.asf", "86.ASF", "86_02.asf", "86_01.amc", "walk.amc"] {
        std::fs::write(folder.path().join(name), "").unwrap();
    }
    let skeleton = |name: &str, named: Option<&str>| {
        let mut file = SourceFile::open(&folder.path().join(name)).unwrap();
        let named = named.map(|skeleton| folder.path().join(skeleton));
        file.open_skeleton(named.as_deref(), &Options::default())
            .map(|()| file.skeleton.unwrap().name)
    };
    assert_eq!(
        (skeleton("86_01.amc", None).unwrap(), skeleton("86_01.amc", Some("8.asf")).unwrap()),
        ("86".into(), "8".into())
    );
    assert!(skeleton("walk.amc", None).unwrap_err().remedy.contains("data.skeleton"));
}

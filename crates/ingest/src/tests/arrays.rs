use ndarray::array;
use nnksc_core::Pattern;
use polars::df;
use polars::prelude::{KeyValueMetadata, ParquetWriter};

use super::writers::{Mat, counting, npy, npz, parquet};
use super::{assert_refused, cells, file, names, only_recording, parse, parse_with};
use crate::{ArrayAxis, Entry, Options, Values, read_matrix};

const MAT: Mat = Mat { is_big_endian: false };

pub fn takes(mat: Mat) -> Vec<u8> {
    let take = |label, data| {
        mat.record(&[
            ("class", mat.text("", label)),
            ("try", mat.small("", &[1, 1], &[1])),
            ("data", data),
        ])
    };
    let takes = [
        take("wavé", mat.doubles("", &[3, 2], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.5])),
        take("bow", mat.small("", &[1, 2], &[7, 8])),
    ];
    mat.cell("takes", &takes)
}

fn shapes(entries: &[Entry]) -> Vec<(&str, (usize, usize))> {
    entries
        .iter()
        .map(|entry| (entry.recording.id.as_str(), entry.recording.values.dim()))
        .collect()
}

#[test]
fn a_cell_of_structs_is_read_in_both_byte_orders_packed_or_not() {
    for mat in [MAT, Mat { is_big_endian: true }] {
        for takes in [takes(mat), mat.compressed(&takes(mat))] {
            let entries =
                parse("a.mat", mat.file(&[takes, mat.small("Fs", &[1, 1], &[50])])).unwrap();
            assert_eq!(shapes(&entries), [("a:1", (3, 2)), ("a:2", (1, 2))]);
            let first = &entries[0].recording;
            assert_eq!(first.values, array![[1.0, 4.0], [2.0, 5.0], [3.0, 6.5]]);
            assert_eq!((first.label.as_deref(), first.timing.rate), (Some("wavé"), Some(50.0)));
        }
    }
}

#[test]
fn a_matrix_brings_its_labels() {
    let matrix = MAT.small("D", &[3, 3], &[0, 1, 4, 1, 0, 9, 4, 9, 0]);
    let bytes = MAT.file(&[
        matrix,
        MAT.small("ans", &[1, 1], &[3]),
        MAT.small("list_labels", &[1, 3], &[1, 1, 2]),
    ]);
    let read = read_matrix(&file("a.mat", &bytes), Values::Squared, None).unwrap();
    assert_eq!(
        (read.distances.get(1, 2).0, read.labels.unwrap().join(" ")),
        (3.0, "1 1 2".to_owned())
    );
    assert_refused("a.mat", &bytes, "name it as distance.import");
    assert!(
        read_matrix(&file("a.mat", bytes), Values::Squared, Some("E"))
            .unwrap_err()
            .remedy
            .contains("distance.variable")
    );
}

#[test]
fn what_a_mat_file_only_claims_is_refused_at_once() {
    let whole = MAT.file(&[takes(MAT)]);
    assert_refused("a.mat", &whole[..whole.len() - 9], "declares more than it holds");
    assert_refused(
        "a.mat",
        MAT.file(&[MAT.doubles("x", &[1 << 30, 1 << 30], &[1.0])]),
        "declares more than it holds",
    );
    assert_refused(
        "a.mat",
        MAT.file(&[MAT.array("x", 1, &[1 << 30, 1 << 30], &[])]),
        "declares more than it holds",
    );
    assert_refused(
        "a.mat",
        MAT.file(&[MAT.compressed(&MAT.words(&[14, 1 << 31]))]),
        "would unpack to more than the limit",
    );
    let nested = (0..40).fold(takes(MAT), |inner, _| MAT.cell("c", &[inner]));
    assert_refused("a.mat", MAT.file(&[nested]), "nested past the limit of 32");
    assert_refused("a.mat", [&whole[..124], b"\x00\x02IM"].concat(), "MATLAB 7.3");
    assert_refused("a.mat", MAT.file(&[MAT.array("t", 3, &[1, 1], &[])]), "a MATLAB object");
}

#[test]
fn an_array_is_read_in_either_order_and_byte_order() {
    let big: Vec<_> =
        [1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0].iter().flat_map(|value| value.to_be_bytes()).collect();
    assert_eq!(
        only_recording("a.npy", npy(">f4", "(3, 2)", true, &big)).values,
        array![[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]]
    );
    assert_eq!(only_recording("a.npy", counting("(3,)", 3)).values, array![[0.0], [1.0], [2.0]]);
    let cases = parse("a.npy", counting("(2, 2, 3)", 12)).unwrap();
    assert_eq!(cases[1].recording.values, array![[6.0, 9.0], [7.0, 10.0], [8.0, 11.0]]);
    let padded: Vec<_> =
        [1.0, f64::NAN, 2.0, 3.0].iter().flat_map(|value| value.to_le_bytes()).collect();
    assert_eq!(
        shapes(&parse("a.npy", npy("<f8", "(2, 1, 2)", false, &padded)).unwrap()),
        [("a:1", (1, 1)), ("a:2", (2, 1))]
    );
}

#[test]
fn an_array_that_could_lie_either_way_needs_its_axes() {
    assert_refused("a.npy", counting("(2, 6)", 12), "data.axes");
    let read = |shape, axes: &[ArrayAxis]| {
        parse_with(
            "a.npy",
            counting(shape, 12),
            &Options { axes: axes.into(), ..Options::default() },
        )
    };
    assert_eq!(shapes(&read("(2, 6)", &[ArrayAxis::Channel, ArrayAxis::Frame])), [("a", (6, 2))]);
    assert_eq!(
        shapes(&read("(2, 6)", &[ArrayAxis::Recording, ArrayAxis::Frame])),
        [("a:1", (6, 1)), ("a:2", (6, 1))]
    );
    assert_eq!(
        shapes(&read("(2, 2, 3)", &[ArrayAxis::Frame, ArrayAxis::Channel, ArrayAxis::Channel])),
        [("a", (2, 6))]
    );
}

#[test]
fn coordinates_that_come_before_the_joints_are_marked() {
    let axes = vec![ArrayAxis::Channel, ArrayAxis::Channel, ArrayAxis::Frame];
    let options = Options { axes, ..Options::default() };
    let coordinates = |shape| -> Vec<_> {
        let entries = parse_with("a.npy", counting(shape, 12), &options);
        entries[0].recording.channels.iter().filter_map(|channel| channel.coordinate).collect()
    };
    assert_eq!(coordinates("(3, 2, 2)"), [0, 0, 1, 1, 2, 2]);
    assert!(coordinates("(2, 3, 2)").is_empty());
}

#[test]
fn an_archive_has_recordings_or_channels_and_says_which() {
    let labels = npy("<U2", "(2,)", false, b"u\0\0\0p\0\0\0b\0\0\0\0\0\0\0");
    let entries = parse("a.npz", npz(&[("X", counting("(2, 2, 3)", 12)), ("y", labels)])).unwrap();
    assert_eq!(
        entries.iter().map(|entry| entry.recording.label.clone().unwrap()).collect::<Vec<_>>(),
        ["up", "b"]
    );
    let entries =
        parse("a.npz", npz(&[("walk", counting("(3, 2)", 6)), ("run", counting("(4, 2)", 8))]))
            .unwrap();
    assert_eq!(shapes(&entries), [("a:walk", (3, 2)), ("a:run", (4, 2))]);
    assert_eq!(
        names(&only_recording(
            "a.npz",
            npz(&["frame", "x", "y"].map(|name| (name, counting("(3,)", 3))))
        )),
        ["x", "y"]
    );

    let unclear = npz(&["acc", "gyro"].map(|name| (name, counting("(3, 2)", 6))));
    assert_refused("a.npz", &unclear, "data.variable");
    let read = |names: &[&str]| {
        parse_with(
            "a.npz",
            &unclear,
            &Options {
                variables: names.iter().map(|name| Pattern::new(name)).collect(),
                ..Options::default()
            },
        )
    };
    assert_eq!(names(&read(&["acc", "gyro"])[0].recording), ["acc_0", "acc_1", "gyro_0", "gyro_1"]);
    assert_eq!((read(&["gyro"]).len(), read(&["*"]).len()), (1, 2));
}

#[test]
fn what_a_numpy_file_only_claims_is_refused_at_once() {
    assert_refused(
        "a.npy",
        counting("(4000000000, 4000000000)", 3),
        "shorter than its header says",
    );
    assert_refused("a.npy", npy("|O", "(2,)", false, b"pickle"), "pickled Python objects");
    let mut bomb = npz(&[("x", counting("(3,)", 3))]);
    let directory = bomb.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
    bomb[directory + 24..][..4].copy_from_slice(&(1_u32 << 31).to_le_bytes());
    assert_refused("a.npz", bomb, "would unpack to more than the limit");
}

#[test]
fn parquet_columns_mean_what_they_would_in_csv() {
    let frame = df!("id" => [7, 7, 8, 8], "time_ms" => [0, 20, 0, 20], "x" => [Some(1_i16), None, Some(3), Some(4)], "label" => ["a", "a", "b", "b"]);
    let bytes = parquet(frame.unwrap());
    let entries = parse("a.parquet", &bytes).unwrap();
    assert_eq!(shapes(&entries), [("7", (2, 1)), ("8", (2, 1))]);
    let first = &entries[0].recording;
    assert_eq!(
        (cells(first), first.timing.rate, first.label.as_deref()),
        (vec![Some(1.0), None], Some(50.0), Some("a"))
    );
    assert_refused("a.parquet", &bytes[..bytes.len() - 1], "its end is missing");
}

#[test]
fn matlabs_trials_are_found_by_their_labels_or_refused() {
    let data = |shape: &[u32]| MAT.small("data", shape, &Vec::from_iter(0..132));
    let labels = MAT.small("labels", &[1, 4], &[1, 1, 2, 2]);
    for shape in [[11, 3, 4], [3, 11, 4]] {
        assert_refused("a.mat", MAT.file(&[data(&shape)]), "data.axes");
        let entries = parse("a.mat", MAT.file(&[data(&shape), labels.clone()])).unwrap();
        assert_eq!(shapes(&entries), ["a:1", "a:2", "a:3", "a:4"].map(|id| (id, (11, 3))));
        assert_eq!(entries[1].recording.values[[0, 0]], 33.0);
    }
    let from_python = parse("a.mat", MAT.file(&[data(&[4, 11, 3]), labels])).unwrap();
    assert_eq!((from_python.len(), from_python[0].recording.values.dim()), (4, (11, 3)));
}

#[test]
fn a_compressed_variable_is_never_read_with_wrong_values() {
    let values = Vec::from_iter((0..300).map(|frame| f64::from(frame).sin()));
    let whole = MAT.file(&[MAT.compressed(&MAT.doubles("data", &[100, 3], &values))]);
    let expected = only_recording("a.mat", &whole);
    for kept in 136..whole.len() {
        let mut half_copied = whole.clone();
        half_copied[kept..].fill(0);
        // A stream may also just end, in an element that says so.
        let mut shortened = whole[..kept].to_vec();
        shortened[132..136].copy_from_slice(&(kept as u32 - 136).to_le_bytes());
        for bytes in [half_copied, shortened] {
            let is_whole = bytes == whole;
            let read = parse("a.mat", bytes).map(|mut entries| entries.remove(0).recording);
            assert_eq!(read.ok().as_ref(), is_whole.then_some(&expected), "{kept}");
        }
    }
}

#[test]
fn an_archives_member_that_is_longer_than_it_says_is_refused() {
    let mut bytes = npz(&[("x", [counting("(3,)", 3), vec![0; 9]].concat())]);
    let directory = bytes.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
    bytes[directory + 24] -= 9;
    assert_refused("a.npz", bytes, "not a whole .npz file");
}

#[test]
fn the_outer_levels_of_a_pandas_index_tell_recordings_apart() {
    for [outer, inner] in [["__index_level_0__", "__index_level_1__"], ["bout", "i"]] {
        let frame = df!("x" => [1, 2, 3, 4], outer => ["take1", "take1", "take2", "take2"], inner => [0, 1, 0, 1]);
        let index = format!(r#"{{"index_columns": ["{outer}", "{inner}"]}}"#);
        let mut bytes = Vec::new();
        ParquetWriter::new(&mut bytes)
            .with_key_value_metadata(Some(KeyValueMetadata::from_static(vec![(
                "pandas".into(),
                index,
            )])))
            .finish(&mut frame.unwrap())
            .unwrap();
        let entries = parse("a.parquet", bytes).unwrap();
        assert_eq!(shapes(&entries), [("take1", (2, 1)), ("take2", (2, 1))]);
    }
}

#[test]
fn late_rows_of_an_array_take_their_places() {
    let order = [0, 1, 2, 4, 3, 5, 6, 7];
    let times = MAT.small("time_ms", &[8, 1], &order.map(|frame| 20 * frame));
    let recording = only_recording("a.mat", MAT.file(&[times, MAT.small("x", &[8, 1], &order)]));
    assert!(recording.values.iter().is_sorted() && recording.timing.rate == Some(50.0));
}

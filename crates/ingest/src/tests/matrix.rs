use ndarray::{Array1, Array2, ShapeBuilder, array};
use ndarray_npy::WriteNpyExt;
use nnksc_core::{Result, Seed, Silent};
use polars::prelude::{Column, DataFrame, ParquetWriter};

use super::file;
use super::mutation::mutated;
use crate::{ForeignMatrix, LabelTable, Values, read_matrix};

const TRIANGLE: [f64; 3] = [1.5, 2.0, 3.0];

fn square() -> Array2<f64> {
    array![[0.0, 1.5, 2.0], [1.5, 0.0, 3.0], [2.0, 3.0, 0.0]]
}

fn read(path: &str, bytes: impl AsRef<[u8]>) -> Result<ForeignMatrix> {
    read_matrix(&file(path, bytes), Values::Distance, None)
}

fn npy(array: &impl WriteNpyExt) -> Vec<u8> {
    let mut bytes = Vec::new();
    array.write_npy(&mut bytes).unwrap();
    bytes
}

fn parquet(names: [&str; 3], ids: Option<Column>) -> Vec<u8> {
    let values = square();
    let columns =
        names.iter().zip(values.rows()).map(|(&name, row)| Column::new(name.into(), row.to_vec()));
    let mut frame = DataFrame::new_infer_height(columns.chain(ids).collect()).unwrap();
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).finish(&mut frame).unwrap();
    bytes
}

#[track_caller]
fn assert_read(path: &str, bytes: impl AsRef<[u8]>, ids: &str) {
    let shown = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    let matrix = read(path, bytes).expect(&shown);
    assert_eq!(matrix.distances.triangle(), TRIANGLE, "{shown}");
    assert_eq!(matrix.ids.unwrap_or_default().join(" "), ids, "{shown}");
}

#[test]
fn a_csv_matrix_is_the_same_whichever_tool_wrote_it() {
    for (text, ids) in [
        ("0,1.5,2\n1.5,0,3\n2,3,0", ""),
        ("0 1.5 2\n1.5 0 3\n2 3 0\n", ""),
        ("Distances\r\n\r\n0;1,5;2;\r\n1,5;0;3;\r\n2;3;0;\r\n;;;\r\n", ""),
        ("id,a,b,c\na,0,1.5,2\nb,1.5,0,3\nc,2,3,0", "a b c"),
        (",c,a,b\na,2,0,1.5\nb,3,1.5,0\nc,0,2,3", "a b c"),
        ("# a,b,c\n0,1.5,2\n1.5,0,3\n2,3,0", "a b c"),
        ("a,0,1.5,2\nb,1.5,0,3\nc,2,3,0", "a b c"),
        ("\"a\",\"b\",\"c\"\n\"a\",0,1.5,2\n\"b\",1.5,0,3\n\"c\",2,3,0", "a b c"),
        (",0,1,2\n0,0,1.5,2\n1,1.5,0,3\n2,2,3,0", "0 1 2"),
        ("0,1,2\n0,1.5,2\n1.5,0,3\n2,3,0", "0 1 2"),
        ("7,0,1.5,2\n5,1.5,0,3\n6,2,3,0", "7 5 6"),
        (",0,1,2\n2,0,1.5,2\n0,1.5,0,3\n1,2,3,0", "2 0 1"),
        (",a,b,c\n0,0,1.5,2\n1,1.5,0,3\n2,2,3,0", "a b c"),
        ("\"\",V1,V2,V3\n1,0,1.5,2\n2,1.5,0,3\n3,2,3,0", "1 2 3"),
        ("id,'=a,b,c\n'=a,0,1.5,2\nb,1.5,0,3\nc,2,3,0", "=a b c"),
    ] {
        assert_read("d.csv", text, ids);
    }
}

#[test]
fn npy_and_parquet_give_the_same_matrix() {
    let mut fortran = Array2::zeros((3, 3).f());
    fortran.assign(&square());
    for bytes in [npy(&square()), npy(&fortran), npy(&square().mapv(|value| value as f32))] {
        assert_read("d.npy", bytes, "");
    }
    let ids = |name: &str| Some(Column::new(name.into(), ["a", "b", "c"]));
    assert_read("d.parquet", parquet(["a", "b", "c"], None), "a b c");
    assert_read("d.parquet", parquet(["a", "b", "c"], ids("id")), "a b c");
    assert_read("d.parquet", parquet(["0", "1", "2"], ids("__index_level_0__")), "a b c");
    assert_read(
        "d.parquet",
        parquet(["7", "5", "6"], Some(Column::new("id".into(), [7, 5, 6]))),
        "7 5 6",
    );
}

#[test]
fn squared_values_are_rooted_once_and_rounding_is_forgiven() {
    let bytes = npy(&array![[1e-12, 25.0000001], [24.9999999, -1e-12]]);
    let matrix = read_matrix(&file("d.npy", bytes), Values::Squared, None).unwrap();
    assert_eq!(matrix.distances.triangle(), [5.0]);
}

#[test]
fn what_is_no_distance_matrix_is_refused_with_the_cause() {
    let spoiled = |row, column, value| {
        let mut values = square();
        values[[row, column]] = value;
        npy(&values)
    };
    let whole = npy(&square());
    let text = |text: &str| text.as_bytes().to_vec();
    for (path, bytes, expected) in [
        ("d.npy", npy(&Array2::<f64>::zeros((3, 4))), "not square: it has 3 rows and 4 columns"),
        ("d.npy", npy(&Array1::<f64>::zeros(6)), "not square: its shape is [6]"),
        ("d.npy", spoiled(2, 1, 3.001), "row 3, column 2: the matrix is not symmetric"),
        ("d.npy", spoiled(0, 1, -1.5), "row 1, column 2: the value -1.5 is negative"),
        ("d.npy", spoiled(1, 2, f64::NAN), "row 2, column 3: the value NaN is not finite"),
        ("d.npy", spoiled(1, 2, f64::INFINITY), "the value inf is not finite"),
        ("d.npy", spoiled(1, 1, 1.0), "row 2, column 2: the diagonal holds 1"),
        ("d.npy", whole[..whole.len() - 8].to_vec(), "not a whole .npy file"),
        ("d.npy", super::writers::npy("<c8", "(1, 1)", false, &[0; 8]), "holds complex numbers"),
        ("d.npy", [&whole[..20], &[b'['; 200][..]].concat(), "not that of a plain array"),
        ("d.parquet", whole.clone(), "not a whole Parquet table"),
        ("d.xlsx", whole, "cannot be read from this kind of file"),
        ("d.csv", text(""), "not square"),
        ("d.csv", text("0,1.5,2\n1.5,0,3"), "not square: it has 2 rows and 3 columns"),
        ("d.csv", text("0,1.5\n1.5,0\n2,3"), "not square: it has 3 rows and 2 columns"),
        ("d.csv", text("id,a,b,c\na,0,1.5,2\nb,1.5,0,3"), "not square"),
        ("d.csv", text("0,,\n1.5,0,\n2,3,0"), "line 1, column 2: the value is missing"),
        ("d.csv", text(",1.5,2\n1.5,0,3\n2,3,0"), "line 1, column 1: the value is missing"),
        ("d.csv", text("0,1.5,2\n1.5,0,x\n2,3,0"), "line 2, column 3: \"x\" is not a number"),
        ("d.csv", text(",a,b\na,0,1\nc,1,0"), "the row \"c\" has no column"),
        ("d.csv", text(",a,a\na,0,1\na,1,0"), "the id \"a\" stands twice"),
        (
            "d.csv",
            text(",a,b\na,0,1\nb,2,0"),
            "row \"b\", column \"a\": the matrix is not symmetric",
        ),
    ] {
        let message = read(path, bytes).expect_err(expected).to_string();
        assert!(message.starts_with(path) && message.contains(expected), "{expected}: {message}");
    }
}

fn labelled(ids: &str, table: &str) -> Result<String> {
    let mut matrix = read("d.npy", npy(&square()))?;
    matrix.ids = (!ids.is_empty()).then(|| ids.split(' ').map(String::from).collect());
    let table = LabelTable::for_matrix(
        &file("labels.csv", table),
        (matrix.ids.as_deref(), matrix.size),
        "d.npy".as_ref(),
        &Silent,
    )?;
    let labels = table.labels(&Silent)?.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(format!("{}: {}", table.ids().join(" "), labels.join(" ")))
}

#[test]
fn ids_are_joined_and_a_matrix_without_any_takes_the_tables_order() {
    for (ids, table, expected) in [
        ("rec1 rec10 rec2", "id,label\nrec2,c\nrec1,a\nrec10,b", "rec1 rec10 rec2: a b c"),
        ("0 1 2", "id,label\n2,c\n0,a\n1,b", "0 1 2: a b c"),
        ("0 1 2", "subject,take,label\n1,2,c\n1,0,a\n0,1,b", "0 1 2: a b c"),
        ("01 02 03", "3,c\n1,a\n2,b", "01 02 03: a b c"),
        ("", "id,label\nz,a\ny,action\nx,c", "z y x: a action c"),
        ("", "z,a\ny,action\nx,c", "z y x: a action c"),
        ("", "label\na\nb\nc", "1 2 3: a b c"),
        ("", "subject,label\n1,a\n1,b\n2,c", "1 2 3: a b c"),
        ("0 1 2", "id,label\nz,a\ny,b\nx,c", "z y x: a b c"),
    ] {
        assert_eq!(labelled(ids, table).expect(table), expected);
    }
    for (ids, table, expected) in [
        ("a b c", "id,label\na,x\nb,x\nd,x", "the table lacks \"c\" and adds \"d\""),
        ("a b c", "id,label\na,x\nb,x\nc,x\nd,x", "the table adds \"d\""),
        ("0 1 2", "id,label\n1,x\n2,x\n3,x", "the table lacks \"0\" and adds \"3\""),
        ("", "id,label\na,x\nb,x", "the table has 2 rows, but d.npy has 3"),
        ("", "take,y\na,x\nb,x\nc,x", "the table has 4 rows, but d.npy has 3"),
    ] {
        let message = labelled(ids, table).unwrap_err().to_string();
        assert!(message.starts_with("labels.csv: ") && message.ends_with(expected), "{message}");
    }
}

#[test]
fn mutated_files_give_a_sound_matrix_or_an_error() {
    let samples = [
        ("d.csv", b"id,a,b,c\na,0,1.5,2\nb,1.5,0,3\nc,2,3,0\n".to_vec()),
        ("d.csv", b"0;1,5\n1,5;0".to_vec()),
        ("d.npy", npy(&square())),
    ];
    let mut random = Seed(0).generator();
    for (path, bytes) in samples.iter().cycle().take(6000) {
        if let Ok(ForeignMatrix { size, ids, distances, .. }) =
            read(path, mutated(bytes, &mut random))
        {
            assert!(
                distances
                    .triangle()
                    .iter()
                    .all(|distance| distance.is_finite() && *distance >= 0.0)
            );
            assert!(ids.is_none_or(|ids| ids.len() == size));
        }
    }
}

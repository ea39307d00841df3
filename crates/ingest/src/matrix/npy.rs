use ndarray::Array2;
use ndarray_npy::npy::header::Header;
use ndarray_npy::{ReadNpyError, ReadNpyExt, ReadableElement};
use nnksc_core::{Error, Result};

use super::Grid;

const SAVE: &str = "save it with numpy.save, as an array of floats";
/// Past the header's length, in every version of the format.
const HEADER_TEXT_AT: usize = 12;
/// A plain array's header has two. Its parser takes time exponential in their nesting.
const MAX_BRACKETS: usize = 8;

pub(super) fn parse(bytes: &[u8]) -> Result<Grid> {
    let broken = |cause: &dyn std::fmt::Display| {
        let cause = cause.to_string();
        let cause = cause.lines().next().unwrap_or_default();
        Error::new(format!("this is not a whole .npy file: {cause}"), SAVE)
    };
    let header = bytes.iter().skip(HEADER_TEXT_AT).take_while(|&&byte| byte != b'\n');
    if bytes.starts_with(b"\x93NUMPY")
        && header.filter(|b| b"([{".contains(b)).count() > MAX_BRACKETS
    {
        return Err(Error::new("its header is not that of a plain array", SAVE));
    }
    let Header { shape, type_descriptor, .. } =
        Header::from_reader(&mut &*bytes).map_err(|cause| broken(&cause))?;
    let [rows, columns] = shape[..] else {
        return Err(Error::new(
            format!("the matrix is not square: its shape is {shape:?}"),
            "save a square array; scipy.spatial.distance.squareform makes one of a list of pairs",
        ));
    };
    // The reader would set aside whatever the header claims.
    if rows.saturating_mul(columns) > bytes.len() {
        return Err(broken(&"it is shorter than its header says"));
    }
    let values = read::<f64>(bytes, |value| value)
        .or_else(|| read::<f32>(bytes, f64::from))
        .or_else(|| read::<i64>(bytes, |value| value as f64))
        .or_else(|| read::<i32>(bytes, f64::from))
        .ok_or_else(|| Error::new(format!("its values are of type {type_descriptor}"), SAVE))?;
    Ok(Grid { row_ids: None, column_ids: None, values: values.map_err(|cause| broken(&cause))? })
}

/// `None` when the file holds another type.
fn read<T: ReadableElement + Copy + 'static>(
    bytes: &[u8],
    convert: fn(T) -> f64,
) -> Option<Result<Array2<f64>, ReadNpyError>> {
    match Array2::<T>::read_npy(bytes) {
        Err(ReadNpyError::WrongDescriptor(_)) => None,
        read => Some(read.map(|values| values.mapv_into_any(convert))),
    }
}

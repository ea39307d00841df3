//! Reads decimals and 16-bit floats as plain floats.
//!
//! polars decodes both, but would take minutes longer to build if its columns could hold them.

use polars::io::parquet::read::{_internal::to_deserializer, FileMetadata};
use polars::polars_compute::cast::primitive_to_primitive;
use polars::prelude::{
    ArrayRef, ArrowDataType, ArrowField, Column, PolarsError, PolarsResult, pf16,
};

/// The field with the type to decode it as, if it must be converted.
pub(super) fn to_convert(field: &ArrowField, metadata: &FileMetadata) -> Option<ArrowField> {
    // Without Arrow's own schema in the file, polars takes a half float for two bytes. It exports
    // the type that says otherwise only as text.
    let is_half = || {
        let column = metadata
            .schema()
            .columns()
            .iter()
            .find(|column| column.descriptor.primitive_type.field_info.name == field.name);
        let logical = column.and_then(|column| column.descriptor.primitive_type.logical_type);
        logical.is_some_and(|logical| format!("{logical:?}") == "Float16")
    };
    let dtype = match &field.dtype {
        ArrowDataType::FixedSizeBinary(2) if is_half() => ArrowDataType::Float16,
        dtype if *dtype == ArrowDataType::Float16 || decimal_places(field).is_some() => {
            dtype.clone()
        }
        _ => return None,
    };
    Some(ArrowField { dtype, ..field.clone() })
}

fn decimal_places(field: &ArrowField) -> Option<usize> {
    use ArrowDataType::{Decimal, Decimal32, Decimal64};
    match field.dtype {
        Decimal(_, places) | Decimal32(_, places) | Decimal64(_, places) => Some(places),
        _ => None,
    }
}

pub(super) fn read(
    bytes: &[u8],
    metadata: &FileMetadata,
    field: &ArrowField,
) -> PolarsResult<Column> {
    let lost = || PolarsError::ComputeError(format!("\"{}\" cannot be decoded", field.name).into());
    let divisor = 10_f64.powi(decimal_places(field).unwrap_or(0) as i32);
    let mut values = Vec::new();
    for group in &metadata.row_groups {
        let mut chunks = group.columns_under_root_iter(&field.name).ok_or_else(lost)?;
        let chunk = chunks.next().ok_or_else(lost)?;
        let pages = super::part(bytes, chunk.byte_range()).ok_or_else(lost)?;
        let (arrays, _) =
            to_deserializer(vec![(chunk, pages.to_vec().into())], field.clone(), None)?;
        for array in &arrays {
            let numbers = as_floats(array).ok_or_else(lost)?;
            values.extend(numbers.into_iter().map(|number| Some(number? / divisor)));
        }
    }
    Ok(Column::new(field.name.clone(), values))
}

/// A decimal gives its digits as a whole number.
fn as_floats(array: &ArrayRef) -> Option<Vec<Option<f64>>> {
    let (array, float) = (array.as_any(), &ArrowDataType::Float64);
    let floats = match array.downcast_ref() {
        Some(digits) => primitive_to_primitive::<i128, f64>(digits, float),
        None => primitive_to_primitive::<pf16, f64>(array.downcast_ref()?, float),
    };
    Some(floats.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use parquet::data_type::{DataType, DoubleType, FixedLenByteArrayType, Int32Type};
    use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
    use parquet::schema::parser::parse_message_type;

    /// Writes three rows, of which the second is missing.
    fn write<T: DataType>(group: &mut SerializedRowGroupWriter<&mut Vec<u8>>, values: [T::T; 2]) {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<T>().write_batch(&values, Some(&[1, 0, 1]), None).unwrap();
        column.close().unwrap();
    }

    #[test]
    fn decimals_and_half_floats_are_numbers_in_their_places() {
        let schema = "message table {
            optional int32 small (DECIMAL(5, 3));
            optional double plain;
            optional fixed_len_byte_array(2) wide (DECIMAL(4, 3));
            optional fixed_len_byte_array(2) half (FLOAT16);
        }";
        let schema = Arc::new(parse_message_type(schema).unwrap());
        let mut bytes = Vec::new();
        let mut writer = SerializedFileWriter::new(&mut bytes, schema, Default::default()).unwrap();
        for _ in 0..2 {
            let mut group = writer.next_row_group().unwrap();
            write::<Int32Type>(&mut group, [1500, -250]);
            write::<DoubleType>(&mut group, [1.5, -0.25]);
            for cells in
                [[1500, -250].map(i16::to_be_bytes), [0x3e00, 0xb400].map(u16::to_le_bytes)]
            {
                write::<FixedLenByteArrayType>(&mut group, cells.map(|cell| cell.to_vec().into()));
            }
            group.close().unwrap();
        }
        writer.close().unwrap();

        let frame = super::super::open(&bytes).unwrap();
        assert_eq!(frame.width(), 4);
        for (column, name) in frame.columns().iter().zip(["small", "plain", "wide", "half"]) {
            let values = Vec::from_iter(column.f64().unwrap().iter());
            assert_eq!(column.name().as_str(), name);
            assert_eq!(values, [Some(1.5), None, Some(-0.25)].repeat(2), "{name}");
        }
    }
}

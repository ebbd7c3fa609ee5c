//! One number for a column's values in their order, whatever their layout and batching.
//!
//! A number is its own hash (a float's bits, a decimal's unscaled value, days, microseconds), text
//! is its CRC-32, and a collection or a column folds its members. `jvm/Peer.java` has the same.

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float64Type, Int64Type};
use arrow_array::{Array, RecordBatch};
use arrow_cast::cast;
use arrow_schema::{DataType, TimeUnit};

use crate::Result;

/// The hash of NULL.
pub const NULL: u64 = 0x6e75_6c6c_6e75_6c6c;

/// The hash of a collection with no members.
pub const EMPTY: u64 = 1;

/// The hash of a collection, after one more member.
pub fn fold(hash: u64, member: u64) -> u64 {
    (hash.rotate_left(23) ^ member).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The hash of a collection with these members.
pub fn fold_all(members: impl IntoIterator<Item = u64>) -> u64 {
    members.into_iter().fold(EMPTY, fold)
}

/// The hash of a string.
pub fn of_text(text: &str) -> u64 {
    crc32fast::hash(text.as_bytes()).into()
}

/// The checksum of each column.
pub fn of_batches(batches: &[RecordBatch]) -> Result<Vec<u64>> {
    let mut sums = Vec::new();
    for batch in batches {
        sums.resize(batch.num_columns(), EMPTY);
        for (sum, column) in sums.iter_mut().zip(batch.columns()) {
            *sum = of_values(column)?.into_iter().fold(*sum, fold);
        }
    }
    Ok(sums)
}

fn of_values(array: &dyn Array) -> Result<Vec<u64>> {
    use DataType::*;
    let mut hashes = match array.data_type() {
        Float32 | Float64 => {
            let doubles = cast(array, &Float64)?;
            doubles.as_primitive::<Float64Type>().values().iter().map(|v| v.to_bits()).collect()
        }
        Decimal128(..) => {
            array.as_primitive::<Decimal128Type>().values().iter().map(|&v| v as u64).collect()
        }
        Utf8 | LargeUtf8 | Utf8View => {
            let texts = cast(array, &Utf8View)?;
            texts.as_string_view().iter().map(|text| text.map_or(NULL, of_text)).collect()
        }
        Timestamp(_, zone) => {
            of_integers(&cast(array, &Timestamp(TimeUnit::Microsecond, zone.clone()))?)?
        }
        List(item) | LargeList(item) => {
            let lists = cast(array, &List(item.clone()))?;
            of_collections(lists.as_list::<i32>().offsets(), lists.as_list::<i32>().values())?
        }
        Map(..) => of_collections(array.as_map().offsets(), array.as_map().entries())?,
        Struct(_) => {
            let fields = array.as_struct().columns().iter().map(|field| of_values(field));
            let fields = fields.collect::<Result<Vec<_>>>()?;
            (0..array.len()).map(|row| fold_all(fields.iter().map(|field| field[row]))).collect()
        }
        _ => of_integers(array)?,
    };
    for (row, hash) in hashes.iter_mut().enumerate() {
        if array.is_null(row) {
            *hash = NULL;
        }
    }
    Ok(hashes)
}

fn of_integers(array: &dyn Array) -> Result<Vec<u64>> {
    let integers = cast(array, &DataType::Int64)?;
    Ok(integers.as_primitive::<Int64Type>().values().iter().map(|&v| v as u64).collect())
}

fn of_collections(offsets: &[i32], members: &dyn Array) -> Result<Vec<u64>> {
    let members = of_values(members)?;
    let of_one = |ends: &[i32]| fold_all(members[ends[0] as usize..ends[1] as usize].to_vec());
    Ok(offsets.windows(2).map(of_one).collect())
}

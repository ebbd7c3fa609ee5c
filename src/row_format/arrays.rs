//! The values of arrays in their normal layout, whichever of its variants they have.

use arrow_array::cast::AsArray;
use arrow_array::{Array, BinaryArray, BinaryViewArray, StringArray, StringViewArray};
use arrow_schema::{DataType, TimeUnit};

use crate::error::Result;
use crate::options::WriteOptions;
use crate::report::Faults;
use crate::schema::HiveType;
use crate::values::normalize::timestamp_values;
use crate::values::write::{TextCells, TextFormatter};

/// Hive's text for each value of a primitive array.
pub(crate) fn text_cells(
    data_type: &HiveType,
    array: &dyn Array,
    options: &WriteOptions,
    faults: &mut Faults,
) -> Result<TextCells> {
    let mut cells = TextCells::default();
    TextFormatter::new(data_type, options)?.format(array, 0..array.len(), &mut cells, faults)?;
    Ok(cells)
}

/// A string or binary array.
pub(crate) enum Bytes<'a> {
    Text(&'a StringArray),
    TextView(&'a StringViewArray),
    Binary(&'a BinaryArray),
    BinaryView(&'a BinaryViewArray),
}

impl<'a> Bytes<'a> {
    /// # Panics
    /// If the array is of another type.
    pub fn of(array: &'a dyn Array) -> Self {
        match array.data_type() {
            DataType::Utf8 => Self::Text(array.as_string()),
            DataType::Utf8View => Self::TextView(array.as_string_view()),
            DataType::Binary => Self::Binary(array.as_binary()),
            _ => Self::BinaryView(array.as_binary_view()),
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &'a [u8] {
        match *self {
            Self::Text(array) => array.value(index).as_bytes(),
            Self::TextView(array) => array.value(index).as_bytes(),
            Self::Binary(array) => array.value(index),
            Self::BinaryView(array) => array.value(index),
        }
    }
}

/// Gives the seconds from 1970 and the nanoseconds of each value of a timestamp array.
pub(crate) fn moments(array: &dyn Array) -> impl Fn(usize) -> (i64, u32) {
    let (values, unit) = timestamp_values(array).expect("an array of timestamps");
    move |index| match unit {
        TimeUnit::Nanosecond => split::<1_000_000_000>(values[index]),
        _ => split::<1_000_000>(values[index]),
    }
}

#[inline]
fn split<const PER_SECOND: i64>(count: i64) -> (i64, u32) {
    let nanos = count.rem_euclid(PER_SECOND) * (1_000_000_000 / PER_SECOND);
    (count.div_euclid(PER_SECOND), nanos as u32)
}

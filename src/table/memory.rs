//! Measures batches.

use std::collections::HashSet;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_buffer::Buffer;
use arrow_schema::DataType;

/// The memory that a batch keeps alive. Arrow's own sum counts the input once for each column of
/// views that points into it.
pub(super) fn retained_bytes(batch: &RecordBatch) -> usize {
    let mut seen = HashSet::new();
    let own = |column: &dyn Array| column.get_buffer_memory_size() + size_of::<[usize; 16]>();
    let columns = batch.columns().iter();
    columns.map(|column| own(column) - repeated_bytes(column, &mut seen)).sum()
}

/// The size of those buffers behind views in `array` that were `seen` before.
fn repeated_bytes(array: &dyn Array, seen: &mut HashSet<usize>) -> usize {
    let mut among = |buffers: &[Buffer]| {
        let repeated = buffers.iter().filter(|buffer| !seen.insert(buffer.data_ptr().addr().get()));
        repeated.map(Buffer::capacity).sum()
    };
    match array.data_type() {
        DataType::Utf8View => among(array.as_string_view().data_buffers()),
        DataType::BinaryView => among(array.as_binary_view().data_buffers()),
        DataType::List(_) => repeated_bytes(array.as_list::<i32>().values(), seen),
        DataType::Map(..) => repeated_bytes(array.as_map().entries(), seen),
        DataType::Struct(_) => {
            array.as_struct().columns().iter().map(|field| repeated_bytes(field, seen)).sum()
        }
        _ => 0,
    }
}

//! Measures the memory that batches keep alive.

use std::collections::HashSet;

use arrow_array::RecordBatch;
use arrow_data::ArrayData;

/// What an array takes besides its buffers.
const ARRAY_BYTES: usize = 128;

/// Counts each buffer once. Arrow's own sum counts the input again for each column of views that
/// points into it, and a whole batch again for each slice of it.
#[derive(Default)]
pub(super) struct Meter {
    seen: HashSet<usize>,
}

impl Meter {
    /// What `batch` adds to the batches measured before, which must still be alive.
    pub fn add(&mut self, batch: &RecordBatch) -> usize {
        batch.columns().iter().map(|column| self.add_array(&column.to_data())).sum()
    }

    /// Forgets the batches measured so far.
    pub fn clear(&mut self) {
        self.seen.clear();
    }

    fn add_array(&mut self, array: &ArrayData) -> usize {
        let buffers = array.buffers().iter().chain(array.nulls().map(|nulls| nulls.buffer()));
        let unseen = buffers.filter(|buffer| self.seen.insert(buffer.data_ptr().addr().get()));
        let own: usize = unseen.map(|buffer| buffer.capacity()).sum();
        let children: usize = array.child_data().iter().map(|child| self.add_array(child)).sum();
        ARRAY_BYTES + own + children
    }
}

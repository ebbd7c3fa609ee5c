//! The rows of one partition that wait in the buffered batches.

use arrow_array::RecordBatch;
use arrow_select::interleave::interleave_record_batch;

use super::files::{FileMaker, PartitionFiles};
use crate::error::{Error, Result};

/// Shorter runs are copied together, since each write has a fixed cost.
const LONG_RUN_ROWS: u32 = 256;
const GATHERED_ROWS: usize = 8192;

/// A buffered batch of data columns.
pub(super) struct Buffered {
    pub batch: RecordBatch,
    /// How many rows the task had been given before it.
    pub rows_before: u64,
}

/// Consecutive rows of one buffered batch.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub batch: u32,
    pub start: u32,
    pub rows: u32,
}

pub(super) struct Partition {
    pub files: PartitionFiles,
    runs: Vec<Run>,
    pub pending_rows: u64,
}

impl Partition {
    pub fn new(folder: String) -> Self {
        Self { files: PartitionFiles::new(folder), runs: Vec::new(), pending_rows: 0 }
    }

    pub fn add(&mut self, run: Run) {
        self.pending_rows += u64::from(run.rows);
        self.runs.push(run);
    }

    /// Writes the waiting rows. An error's row counts from the first that the task was given.
    pub fn flush(&mut self, buffered: &[Buffered], maker: &FileMaker, close: bool) -> Result<()> {
        let (runs, rows_before) = (std::mem::take(&mut self.runs), self.files.rows());
        self.pending_rows = 0;
        let mut write = || {
            write_runs(&runs, buffered, |batch| self.files.write(batch, maker, 1))?;
            if close { self.files.close(maker) } else { Ok(()) }
        };
        write().map_err(|error: Error| {
            let mut place = error.place().clone();
            let index = place.row.and_then(|row| row.checked_sub(rows_before + 1));
            let found = index.and_then(|index| rows_of(&runs).nth(index as usize));
            place.row = found.map(|(batch, row)| buffered[batch].rows_before + row as u64 + 1);
            error.at(place)
        })
    }
}

/// Each row's batch and its position there.
fn rows_of(runs: &[Run]) -> impl Iterator<Item = (usize, usize)> {
    let rows = |&Run { batch, start, rows }| {
        (start..start + rows).map(move |row: u32| (batch as usize, row as usize))
    };
    runs.iter().flat_map(rows)
}

fn write_runs(
    runs: &[Run],
    buffered: &[Buffered],
    mut write: impl FnMut(&RecordBatch) -> Result<()>,
) -> Result<()> {
    for runs in runs.chunk_by(|one, next| one.rows.max(next.rows) < LONG_RUN_ROWS) {
        if let [Run { batch, start, rows }] = *runs {
            write(&buffered[batch as usize].batch.slice(start as usize, rows as usize))?;
            continue;
        }
        let mut rows = rows_of(runs).peekable();
        while rows.peek().is_some() {
            // Only the batches in use are passed, since interleaving looks at each one it gets.
            let (mut used, mut indices, mut last) = (Vec::new(), Vec::new(), None);
            for (batch, row) in rows.by_ref().take(GATHERED_ROWS) {
                if last.replace(batch) != Some(batch) {
                    used.push(&buffered[batch].batch);
                }
                indices.push((used.len() - 1, row));
            }
            write(&interleave_record_batch(&used, &indices)?)?;
        }
    }
    Ok(())
}

//! Choosing partitions by their values.

use std::fmt;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, BooleanArray, RecordBatch, RecordBatchOptions};

use super::partition::{self, Values};
use crate::error::{Error, Result};
use crate::options::ReadOptions;
use crate::schema::{Column, arrow_schema};

type Test = dyn Fn(&RecordBatch) -> Result<BooleanArray> + Send + Sync;

/// A test of partition values, made before anything below their folders is listed.
#[derive(Clone)]
pub struct PartitionFilter {
    columns: Vec<String>,
    test: Arc<Test>,
}

impl PartitionFilter {
    /// A filter on these partition columns. `test` gets a batch of just those columns, in this
    /// order, with a row for each folder. It keeps a folder with true, not with false or NULL.
    pub fn new(
        columns: impl IntoIterator<Item = impl Into<String>>,
        test: impl Fn(&RecordBatch) -> Result<BooleanArray> + Send + Sync + 'static,
    ) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), test: Arc::new(test) }
    }

    /// Keeps the partitions whose value of `key` is one of those in `wanted`.
    pub(super) fn any_of(key: &Column, wanted: ArrayRef) -> Self {
        let wanted: Vec<_> = (0..wanted.len()).map(|row| wanted.slice(row, 1).to_data()).collect();
        Self::new([&key.name], move |batch| {
            let is_wanted = |row| wanted.contains(&batch.column(0).slice(row, 1).to_data());
            Ok((0..batch.num_rows()).map(|row| Some(is_wanted(row))).collect())
        })
    }

    /// How many leading keys must be known before the test can be made.
    pub(super) fn depth(&self, keys: &[Column]) -> Result<usize> {
        Ok(self.positions(keys)?.into_iter().max().map_or(0, |last| last + 1))
    }

    fn positions(&self, keys: &[Column]) -> Result<Vec<usize>> {
        self.columns.iter().map(|name| partition::position(keys, name)).collect()
    }

    /// Whether to keep each of these partitions.
    pub(super) fn apply(
        &self,
        keys: &[Column],
        partitions: &[&Values],
        options: &ReadOptions,
    ) -> Result<Vec<bool>> {
        let positions = self.positions(keys)?;
        let columns: Vec<Column> = positions.iter().map(|&at| keys[at].clone()).collect();
        let arrays = positions.iter().map(|&at| partition::column(keys, at, partitions, options));
        let batch = RecordBatch::try_new_with_options(
            arrow_schema(&columns, options),
            arrays.collect::<Result<_>>()?,
            &RecordBatchOptions::new().with_row_count(Some(partitions.len())),
        )?;
        let kept = (self.test)(&batch)?;
        if kept.len() != partitions.len() {
            return Err(Error::invalid("a partition filter must give one answer for each row"));
        }
        Ok(kept.iter().map(|keep| keep == Some(true)).collect())
    }
}

impl fmt::Debug for PartitionFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PartitionFilter").field("columns", &self.columns).finish_non_exhaustive()
    }
}

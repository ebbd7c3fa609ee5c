//! Turns batches into staged files, with bounds on memory and on open files.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

use arrow_array::RecordBatch;

use super::Staged;
use super::files::FileMaker;
use super::grouping::Grouper;
use super::pending::{Buffered, Partition, Run};
use crate::error::{Error, Result};
use crate::table::memory::Meter;
use crate::table::parallel::try_map;
use crate::table::partition::Value;

/// Stages one task's rows. See [`WriteBuilder`](super::WriteBuilder).
pub struct TaskWriter {
    maker: FileMaker,
    grouper: Grouper,
    /// In the order of the grouper's numbers.
    partitions: Vec<Partition>,
    /// The partitions that have rows waiting or a file open.
    active: Vec<usize>,
    buffered: Vec<Buffered>,
    meter: Meter,
    buffered_bytes: usize,
    rows: u64,
    threads: usize,
    max_open_files: usize,
    max_buffered_bytes: usize,
    has_failed: bool,
}

impl TaskWriter {
    pub(super) fn new(
        maker: FileMaker,
        fixed: Vec<Option<Value>>,
        threads: usize,
        max_open_files: usize,
        max_buffered_bytes: usize,
    ) -> Self {
        Self {
            grouper: Grouper::new(maker.table.definition.clone(), fixed, maker.options.clone()),
            maker,
            partitions: Vec::new(),
            active: Vec::new(),
            buffered: Vec::new(),
            meter: Meter::default(),
            buffered_bytes: 0,
            rows: 0,
            threads,
            max_open_files,
            max_buffered_bytes,
            has_failed: false,
        }
    }

    /// Adds rows. The batch has the table's columns, by name in any case and order and in any
    /// compatible layout. It may lack the partition columns whose values are set.
    ///
    /// Rows may be encoded by a later call, so an error's row counts from the first batch's first.
    /// After an error, the task cannot be finished.
    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.require_unfailed()?;
        self.has_failed = true;
        // Rows within a batch are counted in 32 bits.
        const MAX_ROWS: usize = 1 << 20;
        for start in (0..batch.num_rows().max(1)).step_by(MAX_ROWS) {
            self.add(&batch.slice(start, MAX_ROWS.min(batch.num_rows() - start)))?;
        }
        self.has_failed = false;
        Ok(())
    }

    /// Completes the files. They stay hidden until a commit is given the result.
    pub fn finish(mut self) -> Result<Staged> {
        self.require_unfailed()?;
        if self.grouper.is_fixed() {
            self.partitions.iter_mut().try_for_each(|only| only.files.close(&self.maker))?;
        }
        self.flush(0)?;
        let mut staged =
            Staged { id: self.maker.id, files: Vec::new(), report: self.grouper.report };
        for Partition { files, .. } in self.partitions {
            staged.report.merge(&files.report);
            staged.files.extend(files.closed);
        }
        Ok(staged)
    }

    fn require_unfailed(&self) -> Result<()> {
        if self.has_failed {
            return Err(Error::invalid("an earlier error ended this write"));
        }
        Ok(())
    }

    fn add(&mut self, batch: &RecordBatch) -> Result<()> {
        let (data, runs) = self.grouper.group(batch, self.rows)?;
        let rows_before = self.rows;
        self.rows += batch.num_rows() as u64;
        self.partitions.extend(self.grouper.new_folders.drain(..).map(Partition::new));
        if self.grouper.is_fixed() || runs.is_empty() {
            let only = self.partitions.first_mut();
            return only.map_or(Ok(()), |only| only.files.write(&data, &self.maker, self.threads));
        }
        // Batches of different layouts cannot be interleaved.
        if self.buffered.last().is_some_and(|last| last.batch.schema() != data.schema()) {
            self.flush_keeping_files_open()?;
        }
        // The first batch is not counted: it may be a slice of a large one that the caller holds
        // anyway, and writing each slice on its own would give many small files.
        let batch_bytes = self.meter.add(&data) * usize::from(!self.buffered.is_empty());
        self.buffered_bytes += batch_bytes + 2 * runs.len() * size_of::<Run>();
        let (number, mut start) = (self.buffered.len() as u32, 0);
        self.buffered.push(Buffered { batch: data, rows_before });
        for (index, rows) in runs {
            let partition = &mut self.partitions[index];
            if partition.pending_rows == 0 && !partition.files.is_open() {
                self.active.push(index);
            }
            partition.add(Run { batch: number, start, rows });
            start += rows;
        }
        if self.buffered_bytes > self.max_buffered_bytes {
            self.flush_keeping_files_open()?;
        }
        Ok(())
    }

    fn flush_keeping_files_open(&mut self) -> Result<()> {
        // Each thread needs room for a file that it opens, writes and closes at once.
        let passing = if self.active.len() > self.max_open_files { self.workers() } else { 0 };
        self.flush(self.max_open_files - passing)?;
        let mut bytes = 0;
        for &index in &self.active {
            let files = &mut self.partitions[index].files;
            if bytes + files.buffered_bytes() > self.max_buffered_bytes {
                files.close(&self.maker)?;
            }
            bytes += files.buffered_bytes();
        }
        self.active.retain(|&index| self.partitions[index].files.is_open());
        Ok(())
    }

    fn workers(&self) -> usize {
        self.threads.min(self.max_open_files.div_ceil(2))
    }

    /// Writes every waiting row, and leaves files open for the `kept` busiest partitions.
    fn flush(&mut self, kept: usize) -> Result<()> {
        let weight =
            |partition: &Partition| partition.pending_rows << u32::from(partition.files.is_open());
        self.active.sort_by_key(|&index| Reverse(weight(&self.partitions[index])));
        let closing = self.active.split_off(kept.min(self.active.len()));
        // Files are closed before others are opened, so that their number stays within the bound.
        let (open, unopened): (Vec<_>, Vec<_>) =
            closing.into_iter().partition(|&index| self.partitions[index].files.is_open());
        for (indices, close) in [(open, true), (unopened, true), (self.active.clone(), false)] {
            self.flush_each(&indices, close)?;
        }
        self.buffered.clear();
        self.meter.clear();
        self.buffered_bytes = 0;
        Ok(())
    }

    fn flush_each(&mut self, indices: &[usize], close: bool) -> Result<()> {
        /// Fewer rows are written sooner than a thread starts.
        const PARALLEL_ROWS: u64 = 1024;
        let rows: u64 = indices.iter().map(|&index| self.partitions[index].pending_rows).sum();
        let threads = if rows < PARALLEL_ROWS { 1 } else { self.workers() };
        let take = |&index: &usize| {
            Mutex::new(std::mem::replace(
                &mut self.partitions[index],
                Partition::new(String::new()),
            ))
        };
        let taken: Vec<_> = indices.iter().map(take).collect();
        try_map(&taken, threads, |partition| {
            let mut partition = partition.lock().unwrap_or_else(PoisonError::into_inner);
            partition.flush(&self.buffered, &self.maker, close)
        })?;
        for (&index, partition) in indices.iter().zip(taken) {
            self.partitions[index] = partition.into_inner().unwrap_or_else(PoisonError::into_inner);
        }
        Ok(())
    }
}

impl std::fmt::Debug for TaskWriter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TaskWriter").field("rows", &self.rows).finish_non_exhaustive()
    }
}

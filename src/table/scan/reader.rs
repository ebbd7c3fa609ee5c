//! A running scan.

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};

use super::Progress;
use super::pool::{Pool, tasks};
use super::split_reader::{SplitReader, Work};
use crate::error::Result;
use crate::file_format::RejectHandler;
use crate::report::Report;

const BUFFER_BYTES_PER_THREAD: usize = 16 << 20;

enum Engine {
    Inline(Box<SplitReader>),
    Parallel(Pool),
    Ended,
}

/// The batches of a table: files in the order of their paths, and rows in the order of their file.
///
/// It ends after its first error. Dropping it stops its threads.
pub struct Scan {
    engine: Engine,
    schema: SchemaRef,
    progress: Progress,
    rows_left: u64,
    /// The counts that the engine does not hold.
    report: Report,
}

impl Scan {
    pub(super) fn start(
        work: Work,
        threads: usize,
        buffer_bytes: Option<usize>,
        limit: Option<u64>,
        on_reject: Option<RejectHandler>,
        report: Report,
    ) -> Self {
        let work = Arc::new(work);
        let tasks = tasks(&work.splits, work.is_remote());
        let threads = threads.min(tasks.len());
        let max_bytes = buffer_bytes.unwrap_or((threads + 1) * BUFFER_BYTES_PER_THREAD);
        let pool =
            (threads > 1).then(|| Pool::start(&work, tasks, threads, max_bytes, on_reject.clone()));
        let engine = pool.flatten().map(Engine::Parallel).unwrap_or_else(|| {
            let mut reader = SplitReader::new(work.clone(), on_reject, false);
            reader.begin(0..work.splits.len());
            Engine::Inline(Box::new(reader))
        });
        let (schema, progress) = (work.output.schema.clone(), work.progress.clone());
        Self { engine, schema, progress, rows_left: limit.unwrap_or(u64::MAX), report }
    }

    /// The next batch, never empty, or `None` at the end.
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        let mut next = match &mut self.engine {
            Engine::Inline(reader) if self.rows_left > 0 => reader.next_batch(),
            Engine::Parallel(pool) if self.rows_left > 0 => pool.next_batch(),
            _ => Ok(None),
        };
        match &mut next {
            Ok(Some(batch)) if (batch.num_rows() as u64) < self.rows_left => {
                self.rows_left -= batch.num_rows() as u64;
                return next;
            }
            Ok(Some(batch)) => *batch = batch.slice(0, self.rows_left as usize),
            _ => {}
        }
        self.report = self.report();
        self.engine = Engine::Ended;
        next
    }

    /// What was coerced or skipped, up to the last batch returned.
    pub fn report(&self) -> Report {
        let mut report = match &self.engine {
            Engine::Inline(reader) => reader.report(),
            Engine::Parallel(pool) => pool.report(),
            Engine::Ended => Report::default(),
        };
        report.merge(&self.report);
        report
    }

    /// A view of the scan's progress.
    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }
}

impl Iterator for Scan {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().map_err(ArrowError::from).transpose()
    }
}

impl RecordBatchReader for Scan {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}

impl std::fmt::Debug for Scan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scan").field("progress", &self.progress).finish_non_exhaustive()
    }
}

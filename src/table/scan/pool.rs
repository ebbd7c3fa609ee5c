//! Reads splits on several threads.

use std::any::Any;
use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::JoinHandle;

use arrow_array::RecordBatch;

use super::Split;
use super::queue::{OrderedQueue, Taken};
use super::split_reader::{SplitReader, Work};
use crate::error::{Error, Result};
use crate::file_format::{RejectHandler, Rejected};
use crate::report::Report;
use crate::table::memory::Meter;

/// Small files are read in runs of up to this size, so that threads seldom meet.
const TASK_BYTES: u64 = 1 << 20;
/// What it costs to open a file, in bytes of reading.
const LOCAL_OPENING_BYTES: u64 = 16 << 10;
/// Most splits of a file with large row groups are empty, so the next one with rows is far ahead.
const TASKS_AHEAD_PER_THREAD: usize = 64;

enum Event {
    /// With the counts of its task so far.
    Batch(RecordBatch, Report),
    Rejected(Rejected),
    /// With the lines or rows of its last split, and all the counts of its task.
    Ended(Result<u64>, Report),
    Panicked(Box<dyn Any + Send>),
}

/// Groups consecutive splits into tasks.
pub(super) fn tasks(splits: &[Split], is_remote: bool) -> Vec<Range<usize>> {
    let opening_bytes = if is_remote { TASK_BYTES } else { LOCAL_OPENING_BYTES };
    let (mut tasks, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (index, split) in splits.iter().enumerate() {
        bytes += split.size() + opening_bytes;
        // The pieces of one file are kept apart, so that a chosen split size means what it says.
        let is_piece = split.size() < split.file_size;
        if bytes >= TASK_BYTES || is_piece || index + 1 == splits.len() {
            tasks.push(start..index + 1);
            (start, bytes) = (index + 1, 0);
        }
    }
    tasks
}

/// The workers of one scan. Dropping it stops them and waits for them.
pub(super) struct Pool {
    queue: Arc<OrderedQueue<Event>>,
    workers: Vec<JoinHandle<()>>,
    on_reject: Option<RejectHandler>,
    ended: Report,
    current: Report,
    /// For each task that is yet to end, whether it goes on with the file of the one before.
    goes_on: VecDeque<bool>,
    /// The lines or rows of the current file in earlier tasks.
    records_before: u64,
}

impl Pool {
    /// `None` if the system starts no thread at all.
    pub fn start(
        work: &Arc<Work>,
        tasks: Vec<Range<usize>>,
        threads: usize,
        max_bytes: usize,
        on_reject: Option<RejectHandler>,
    ) -> Option<Self> {
        let queue = OrderedQueue::new(tasks.len(), threads * TASKS_AHEAD_PER_THREAD, max_bytes);
        // Unless the scan has every piece of its files, each split must number its own lines.
        let is_whole = has_whole_files(&work.splits);
        let goes_on = |task: &Range<usize>| is_whole && work.splits[task.start].range.start > 0;
        let goes_on = tasks.iter().map(goes_on).collect();
        let (queue, tasks) = (Arc::new(queue), Arc::<[_]>::from(tasks));
        let passes_rejects = on_reject.is_some();
        let spawn = |_| {
            let (queue, work, tasks) = (queue.clone(), work.clone(), tasks.clone());
            let thread = std::thread::Builder::new().name("hive-serde-scan".into());
            let work_on_tasks = move || {
                let claimed = Arc::new(AtomicUsize::new(0));
                let on_reject = passes_rejects.then(|| forward(&queue, &claimed));
                run(SplitReader::new(work, on_reject, is_whole), &queue, &tasks, &claimed);
            };
            thread.spawn(work_on_tasks).ok()
        };
        let workers: Vec<_> = (0..threads).map_while(spawn).collect();
        let (ended, current, records_before) = Default::default();
        let pool = Self { queue, workers, on_reject, ended, current, goes_on, records_before };
        (!pool.workers.is_empty()).then_some(pool)
    }

    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        loop {
            match self.queue.take() {
                Taken::Item(Event::Batch(batch, report)) => {
                    self.current = report;
                    return Ok(Some(batch));
                }
                Taken::Item(Event::Rejected(mut rejected)) => {
                    let faults = rejected.faults.into_iter();
                    rejected.faults =
                        faults.map(|(at, error)| (at, self.renumber(error))).collect();
                    self.on_reject.as_ref().map_or(Ok(()), |handler| handler(rejected))?;
                }
                Taken::Item(Event::Ended(result, report)) => {
                    self.current = report;
                    self.records_before += result.map_err(|error| self.renumber(error))?;
                }
                Taken::Item(Event::Panicked(panic)) => resume_unwind(panic),
                Taken::EndOfTask => {
                    self.ended.merge(&std::mem::take(&mut self.current));
                    self.goes_on.pop_front();
                    if self.goes_on.front() != Some(&true) {
                        self.records_before = 0;
                    }
                }
                Taken::EndOfAll => return Ok(None),
            }
        }
    }

    /// Turns a line or row number within a split into one within its file.
    fn renumber(&self, error: Error) -> Error {
        let mut place = error.place().clone();
        for number in [&mut place.line, &mut place.row].into_iter().flatten() {
            *number += self.records_before;
        }
        error.at(place)
    }

    /// The counts up to the last batch taken, and none of those that the workers have read ahead.
    pub fn report(&self) -> Report {
        let mut report = self.ended.clone();
        report.merge(&self.current);
        report
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.queue.close();
        for worker in self.workers.drain(..) {
            let _ = worker.join();
        }
    }
}

/// Whether each split that starts within a file follows the one that ends there.
fn has_whole_files(splits: &[Split]) -> bool {
    let before = std::iter::once(None).chain(splits.iter().map(Some));
    splits.iter().zip(before).all(|(split, before)| {
        let leads_here =
            |last: &Split| last.path == split.path && last.range.end == split.range.start;
        split.range.start == 0 || before.is_some_and(leads_here)
    })
}

fn run(
    mut reader: SplitReader,
    queue: &OrderedQueue<Event>,
    tasks: &[Range<usize>],
    claimed: &AtomicUsize,
) {
    let mut meter = Meter::default();
    while let Some(number) = queue.claim() {
        claimed.store(number, Relaxed);
        reader.begin(tasks[number].clone());
        let read_all = AssertUnwindSafe(|| {
            while let Some(batch) = reader.next_batch()? {
                meter.clear();
                let bytes = meter.add(&batch);
                if !queue.push(number, Event::Batch(batch, reader.report()), bytes) {
                    break;
                }
            }
            Ok(reader.last_records)
        });
        let last = match catch_unwind(read_all) {
            Ok(result) => Event::Ended(result, reader.report()),
            Err(panic) => Event::Panicked(panic),
        };
        let goes_on = matches!(last, Event::Ended(Ok(_), _));
        queue.end(number, last);
        if !goes_on {
            return;
        }
    }
}

/// A handler that queues each rejected record among the batches of the claimed task.
fn forward(queue: &Arc<OrderedQueue<Event>>, claimed: &Arc<AtomicUsize>) -> RejectHandler {
    const BYTES_PER_FAULT: usize = 1024;
    let (queue, claimed) = (queue.clone(), claimed.clone());
    Arc::new(move |mut rejected: Rejected| {
        // A slice would keep the whole block of input alive.
        rejected.record = rejected.record.to_vec().into();
        let bytes = rejected.record.len() + rejected.faults.len() * BYTES_PER_FAULT;
        match queue.push(claimed.load(Relaxed), Event::Rejected(rejected), bytes) {
            true => Ok(()),
            false => Err(Error::invalid("the scan was dropped")),
        }
    })
}

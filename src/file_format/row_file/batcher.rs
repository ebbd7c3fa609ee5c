//! Blocks in, batches out. It does no I/O, so readers and push decoders share it.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use arrow_array::{BooleanArray, RecordBatch, RecordBatchOptions};
use arrow_select::filter::filter_record_batch;

use super::rejection::Rejector;
use super::step::{self, Room, Stepper};
use crate::diagnosis::{Diagnosis, FirstLines};
use crate::error::Result;
use crate::file_format::{PlacedBlock, ReadPlan};
use crate::options::{ReadOptions, TimeZone};
use crate::report::{Faults, Mode, Report};
use crate::row_format::{Block, RecordKind, SerDe};

/// Keeps a batch within 32-bit offsets, even if decoding triples its text.
const MOST_BATCH_BYTES: usize = 256 << 20;
/// Rows that are left out take memory until the batch ends, so this many more end it early.
const MOST_ROWS_LEFT_OUT: usize = 8192;

/// Turns the blocks of one file or split into batches.
///
/// Every row before an error is returned before it, wherever the batches happen to end.
pub(crate) struct Batcher {
    plan: Arc<ReadPlan>,
    record_kind: RecordKind,
    stepper: Stepper,
    faults: Faults,
    rejector: Rejector,
    /// `Some` until the file's first lines have been seen. No row is decoded before that.
    first_lines: Option<FirstLines>,
    blocks: VecDeque<PlacedBlock>,
    /// Where the next step starts in the first of `blocks`.
    position: usize,
    batch: Pending,
    /// `Some` once no more blocks will come.
    outcome: Option<Result<()>>,
}

/// The rows that the deserializer holds.
#[derive(Default)]
struct Pending {
    rows: usize,
    bytes: usize,
    left_out: Vec<usize>,
    /// The file offset after the last row, if rows are lines.
    text_end: Option<u64>,
}

impl Batcher {
    /// `writer_time_zone` is the zone that the file says it was written in.
    pub fn new(
        serde: &dyn SerDe,
        plan: &Arc<ReadPlan>,
        file_name: &str,
        writer_time_zone: Option<TimeZone>,
    ) -> Result<Self> {
        let options = writer_time_zone.map_or(Cow::Borrowed(&plan.options), |time_zone| {
            Cow::Owned(ReadOptions { time_zone, ..plan.options.clone() })
        });
        let deserializer = serde.deserializer(&plan.table, &plan.projection, &options)?;
        let record_kind = serde.record_kind();
        Ok(Self {
            plan: plan.clone(),
            record_kind,
            stepper: Stepper::new(deserializer, plan.table.columns().len()),
            faults: Faults::new(options.policy),
            rejector: Rejector::new(plan, file_name),
            first_lines: (record_kind != RecordKind::Cells).then(FirstLines::default),
            blocks: VecDeque::new(),
            position: 0,
            batch: Pending::default(),
            outcome: None,
        })
    }

    /// Says that the blocks are a split that may lack the file's first lines, which `read` gives.
    pub fn start_split(
        &mut self,
        is_first: bool,
        read: impl FnOnce() -> Result<FirstLines>,
    ) -> Result<()> {
        self.rejector.is_first_split = is_first;
        if self.first_lines.take().is_some() && (is_first || self.is_checked()) {
            self.begin(read()?)?;
        }
        Ok(())
    }

    fn is_checked(&self) -> bool {
        self.plan.options.policy.mode() == Mode::Checked
    }

    pub fn push(&mut self, placed: PlacedBlock) {
        if self.has_ended() {
            return;
        }
        if let Some(first_lines) = &mut self.first_lines {
            first_lines.add(&placed.block, placed.skipped_lines);
        }
        self.blocks.push_back(placed);
    }

    /// Shows the file's first line, if that has been left out as a header.
    pub fn note_skipped(&mut self, first_line: Option<&[u8]>) {
        if let Some(first_lines) = &mut self.first_lines {
            first_lines.note_skipped(first_line);
        }
    }

    /// Says that no more blocks will come, and why.
    pub fn end(&mut self, outcome: Result<()>) {
        self.outcome.get_or_insert(outcome);
    }

    pub fn has_ended(&self) -> bool {
        self.outcome.is_some()
    }

    pub fn report(&self) -> &Report {
        &self.rejector.report
    }

    pub fn records_passed(&self) -> u64 {
        self.rejector.passed
    }

    /// The next full batch, or the last. `None` asks for more blocks, unless they have ended.
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        self.advance(self.has_ended())
    }

    /// The next batch, full or not.
    pub fn flush(&mut self) -> Result<Option<RecordBatch>> {
        self.advance(true)
    }

    fn advance(&mut self, is_urgent: bool) -> Result<Option<RecordBatch>> {
        self.fill_and_cut(is_urgent).map_err(|error| {
            self.stop(Ok(()));
            self.batch = Pending::default();
            error.in_file(&self.rejector.file_name)
        })
    }

    fn fill_and_cut(&mut self, is_urgent: bool) -> Result<Option<RecordBatch>> {
        let has_ended = self.has_ended();
        let are_enough = |lines: &mut FirstLines| {
            has_ended || lines.is_complete() || is_urgent && !lines.is_empty()
        };
        if let Some(first_lines) = self.first_lines.take_if(are_enough) {
            self.begin(first_lines)?;
        }
        while self.first_lines.is_none() {
            match self.room() {
                Some(room) if !self.blocks.is_empty() => self.step(room)?,
                Some(_) if self.batch.rows == 0 => {
                    let outcome = self.outcome.as_mut().map(|end| std::mem::replace(end, Ok(())));
                    return outcome.transpose().map(|_| None);
                }
                Some(_) if !is_urgent && !self.has_ended() => break,
                _ => match self.cut()? {
                    batch if batch.num_rows() == 0 => {}
                    batch => return Ok(Some(batch)),
                },
            }
        }
        Ok(None)
    }

    fn begin(&mut self, first_lines: FirstLines) -> Result<()> {
        let first_record = if self.record_kind == RecordKind::Text {
            let diagnosis = Diagnosis::of_text(&self.plan.table, first_lines);
            let record = diagnosis.first_data_record(self.plan.options.policy);
            self.rejector.begin(diagnosis)?;
            record
        } else {
            first_lines.first()
        };
        // Hive mode spares later splits the file's head, and its counts must not depend on splits.
        if let Some(record) = first_record.filter(|_| self.is_checked()) {
            self.stepper.deserializer.begin_file(&record);
        }
        Ok(())
    }

    /// What is left of the batch, or `None` if it is full.
    fn room(&self) -> Option<Room> {
        let (options, batch) = (&self.plan.options, &self.batch);
        let most_rows = options.batch_rows.clamp(1, i32::MAX as usize);
        let rows = most_rows + batch.left_out.len().min(MOST_ROWS_LEFT_OUT) - batch.rows;
        let bytes = options.batch_bytes.clamp(1, MOST_BATCH_BYTES).saturating_sub(batch.bytes);
        (rows > 0 && bytes > 0).then_some(Room { rows, bytes })
    }

    fn step(&mut self, room: Room) -> Result<()> {
        let placed = &self.blocks[0];
        let block_end = step::end_of(&placed.block);
        if self.position == 0 {
            // The LF of a CRLF that was cut in two lies between blocks, and counts all the same.
            if self.batch.text_end.take().is_some_and(|end| end + 1 == placed.offset) {
                self.batch.bytes += 1;
                return Ok(());
            }
            self.rejector.pass_lines(placed.skipped_lines);
        }
        let mut verdict = Ok(());
        if self.position < block_end {
            let step = self.stepper.step(&placed.block, self.position, room, &mut self.faults)?;
            let Pending { rows, bytes, left_out, text_end } = &mut self.batch;
            let leave_out = |row| left_out.push(*rows + row);
            verdict = self.rejector.judge(placed, &step, &mut self.faults, leave_out);
            *rows += step.rows;
            *bytes += step.bytes;
            self.position = step.within.end;
            let is_text = placed.is_verbatim && matches!(placed.block, Block::Lines(_));
            *text_end = is_text.then_some(placed.offset + self.position as u64);
        }
        if verdict.is_err() {
            self.stop(verdict);
        } else if self.position >= block_end {
            self.blocks.pop_front();
            self.position = 0;
        }
        Ok(())
    }

    fn stop(&mut self, outcome: Result<()>) {
        self.blocks.clear();
        self.outcome = Some(outcome);
    }

    fn cut(&mut self) -> Result<RecordBatch> {
        let Pending { rows, left_out, .. } = std::mem::take(&mut self.batch);
        let batch = RecordBatch::try_new_with_options(
            self.plan.schema.clone(),
            self.stepper.deserializer.finish()?,
            &RecordBatchOptions::new().with_row_count(Some(rows)),
        )?;
        if left_out.is_empty() {
            return Ok(batch);
        }
        let mut is_kept = vec![true; rows];
        left_out.into_iter().for_each(|row| is_kept[row] = false);
        Ok(filter_record_batch(&batch, &BooleanArray::from(is_kept))?)
    }
}

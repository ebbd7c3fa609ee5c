//! Pulls blocks from a container into a [`Batcher`].

use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;

use super::{Batcher, RowFile};
use crate::diagnosis::FirstLines;
use crate::error::{Error, Result};
use crate::file_format::{BatchReader, BlockReader, ContainerInput, ReadPlan};
use crate::io::Source;
use crate::report::Report;
use crate::row_format::Block;

/// Nearly always holds a file's first lines, and keeps the request to a remote store small.
const HEAD_BYTES: u64 = 2 * FirstLines::MOST_BYTES as u64;
/// An error further into a file than this has no line number, which takes a pass to find.
const MOST_BYTES_COUNTED: u64 = 1 << 30;

struct RowReader {
    blocks: Box<dyn BlockReader>,
    batcher: Batcher,
    /// For a split that is not its file's first: the file, and where the split starts.
    later: Option<(Container, u64)>,
}

/// One file, of which any range can be opened.
struct Container {
    format: RowFile,
    source: Arc<dyn Source>,
    plan: Arc<ReadPlan>,
}

pub(super) fn open(
    format: &RowFile,
    source: &Arc<dyn Source>,
    range: Range<u64>,
    plan: &Arc<ReadPlan>,
) -> Result<Box<dyn BatchReader>> {
    let container =
        Container { format: format.clone(), source: source.clone(), plan: plan.clone() };
    let Range { start, end } = range;
    let blocks = container.open(range)?;
    let mut batcher = Batcher::new(&*format.serde, plan, source.name(), blocks.writer_time_zone())?;
    if start > 0 || end < source.size().unwrap_or(0).min(HEAD_BYTES) {
        batcher.start_split(start == 0 && end > 0, || container.first_lines())?;
    }
    let later = (start > 0 && !plan.numbers_by_split).then_some((container, start));
    Ok(Box::new(RowReader { blocks, batcher, later }))
}

impl Container {
    fn open(&self, range: Range<u64>) -> Result<Box<dyn BlockReader>> {
        self.format.input.open(ContainerInput {
            source: self.source.clone(),
            range,
            table: &self.plan.table,
            projection: &self.plan.projection,
            options: &self.plan.options,
            codecs: &self.format.codecs,
        })
    }

    fn first_lines(&self) -> Result<FirstLines> {
        let read_until = |end| -> Result<FirstLines> {
            let (mut blocks, mut first_lines) = (self.open(0..end)?, FirstLines::default());
            while !first_lines.is_complete()
                && let Some(placed) = blocks.next_block()?
            {
                first_lines.add(&placed.block, placed.skipped_lines);
            }
            first_lines.note_skipped(blocks.first_skipped_line());
            Ok(first_lines)
        };
        let first_lines = read_until(HEAD_BYTES)?;
        if first_lines.is_complete() || self.source.size().is_some_and(|size| size <= HEAD_BYTES) {
            return Ok(first_lines);
        }
        read_until(u64::MAX)
    }

    /// The lines or rows of the splits before `start`.
    fn count_before(&self, start: u64) -> Result<u64> {
        let (mut blocks, mut count) = (self.open(0..start)?, 0);
        while let Some(placed) = blocks.next_block()? {
            count += placed.skipped_lines;
            count += match &placed.block {
                Block::Lines(lines) => lines.iter(0).count(),
                Block::Records(records) => records.spans.len(),
                Block::Cells(cells) => cells.rows,
            } as u64;
        }
        Ok(count)
    }
}

impl RowReader {
    /// Turns a line or row number within a later split into one within the file.
    fn renumber(&self, error: Error) -> Error {
        let mut place = error.place().clone();
        let (Some((container, start)), Some(_)) = (&self.later, place.line.or(place.row)) else {
            return error;
        };
        let before = (*start <= MOST_BYTES_COUNTED).then(|| container.count_before(*start).ok());
        for number in [&mut place.line, &mut place.row] {
            *number = number.zip(before.flatten()).map(|(number, before)| number + before);
        }
        error.at(place)
    }
}

impl BatchReader for RowReader {
    fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        loop {
            let batch = self.batcher.next_batch().map_err(|error| self.renumber(error))?;
            if batch.is_some() || self.batcher.has_ended() {
                return Ok(batch);
            }
            match self.blocks.next_block() {
                Ok(Some(block)) => self.batcher.push(block),
                Ok(None) => self.batcher.end(Ok(())),
                Err(error) => self.batcher.end(Err(error)),
            }
            self.batcher.note_skipped(self.blocks.first_skipped_line());
        }
    }

    fn report(&self) -> &Report {
        self.batcher.report()
    }

    fn records_passed(&self) -> Option<u64> {
        Some(self.batcher.records_passed())
    }
}

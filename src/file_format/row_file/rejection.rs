//! Turns the faults of a step into counts, rows left out, and errors with a place.

use std::sync::Arc;

use super::step::Step;
use crate::diagnosis::{Diagnosis, FirstLines};
use crate::error::{Error, ErrorKind, Place, Result};
use crate::file_format::{PlacedBlock, ReadPlan, Rejected};
use crate::report::{Action, Fault, Faults, Report};
use crate::row_format::{Block, RecordKind, Records};

/// Applies the policy to the rows of one file or split.
pub(super) struct Rejector {
    pub report: Report,
    plan: Arc<ReadPlan>,
    file_name: String,
    diagnosis: Diagnosis,
    /// The lines or rows before the next step, within this split.
    passed: u64,
    is_first_split: bool,
}

/// One row of a step.
struct Row<'a> {
    placed: &'a PlacedBlock,
    records: &'a Records,
    index: usize,
}

impl Rejector {
    pub fn new(plan: &Arc<ReadPlan>, file_name: &str) -> Self {
        Self {
            report: Report::default(),
            plan: plan.clone(),
            file_name: file_name.into(),
            diagnosis: Diagnosis::new(&plan.table, RecordKind::Cells, FirstLines::default()),
            passed: 0,
            is_first_split: true,
        }
    }

    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    pub fn start_midway(&mut self) {
        self.is_first_split = false;
    }

    pub fn pass_lines(&mut self, count: u64) {
        self.passed += count;
    }

    /// Takes what the file's first lines show.
    pub fn begin(&mut self, diagnosis: Diagnosis) -> Result<()> {
        self.diagnosis = diagnosis;
        Ok(())
    }

    /// Drains `faults`, and calls `leave_out` with each row of the step that is not kept. After
    /// an error that is every row from the faulty one on.
    pub fn judge(
        &mut self,
        placed: &PlacedBlock,
        step: &Step,
        faults: &mut Faults,
        mut leave_out: impl FnMut(usize),
    ) -> Result<()> {
        let raised = faults.drain(&mut self.report);
        if !raised.is_empty() {
            let records = step.records(&placed.block);
            for faults in raised.chunk_by(|one, other| one.index == other.index) {
                let index = faults[0].index;
                if let Err(error) = self.dispose(&Row { placed, records: &records, index }, faults)
                {
                    (index..step.rows).for_each(leave_out);
                    return Err(error);
                }
                leave_out(index);
            }
        }
        self.pass_lines(step.rows as u64);
        Ok(())
    }

    /// Skips a row, hands it to the caller's handler, or fails on it.
    fn dispose(&mut self, row: &Row<'_>, faults: &[Fault]) -> Result<()> {
        let policy = self.plan.options.policy;
        if let Some(skip) = faults.iter().find(|fault| policy.action(fault.kind) == Action::Skip) {
            self.report.add(&*skip.column, skip.kind, 1);
            return Ok(());
        }
        let Some(handler) = &self.plan.on_reject else {
            return Err(self.error(row, &faults[0]));
        };
        let mut errors = Vec::new();
        for fault in faults {
            self.report.add(&*fault.column, fault.kind, 1);
            errors.push((fault.column.clone(), self.error(row, fault)));
        }
        let record = row.records.data.slice_ref(row.records.get(row.index));
        handler(Rejected { record, offset: row.offset(), faults: errors })
    }

    fn error(&self, row: &Row<'_>, fault: &Fault) -> Error {
        let record = row.records.get(row.index);
        // Counting the lines before a split is worth it for one error, but not for every split.
        let is_numbered = self.is_first_split || self.plan.on_reject.is_none();
        let number = is_numbered.then_some(self.passed + row.index as u64 + 1);
        let is_line = matches!(row.placed.block, Block::Lines(_));
        let within_record = fault.address.checked_sub(record.as_ptr().addr());
        let within_record =
            within_record.filter(|&at| row.placed.is_verbatim && at <= record.len());
        let place = Place {
            file: Some(self.file_name.clone()),
            offset: Some(row.offset() + within_record.unwrap_or(0) as u64),
            line: number.filter(|_| is_line),
            row: number.filter(|_| !is_line),
            column: Some(fault.path.clone()).filter(|path| !path.is_empty()),
            ..Place::default()
        };
        let error = Error::new(ErrorKind::Data(fault.kind), &*fault.message);
        self.diagnosis.explain(error.at(place).with_text(&fault.text), fault, record)
    }
}

impl Row<'_> {
    /// The record's offset, or that of the compressed block which holds it.
    fn offset(&self) -> u64 {
        let start = self.records.spans[self.index].start;
        self.placed.offset + if self.placed.is_verbatim { start.into() } else { 0 }
    }
}

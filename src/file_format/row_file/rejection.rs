//! Turns the faults of a step into counts, rows left out, and errors with a place.

use std::collections::HashMap;
use std::sync::Arc;

use memchr::memmem;

use super::step::Step;
use crate::diagnosis::Diagnosis;
use crate::error::{Place, Result};
use crate::file_format::{PlacedBlock, ReadPlan, Rejected};
use crate::report::{Action, Fault, FaultKind, Faults, Report};
use crate::row_format::{Block, Records};
use crate::values::charset::Charset;

/// Applies the policy to the rows of one file or split.
pub(super) struct Rejector {
    pub report: Report,
    pub file_name: String,
    pub is_first_split: bool,
    plan: Arc<ReadPlan>,
    diagnosis: Diagnosis,
    /// Whether the diagnosis rejects some records, so that each must be shown to it.
    is_suspect: bool,
    /// The lines or rows before the next step, within this split.
    pub passed: u64,
    /// How many faults the handler was given, by column and then by kind.
    explained: HashMap<String, [u64; FaultKind::ALL.len()]>,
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
            file_name: file_name.into(),
            is_first_split: true,
            plan: plan.clone(),
            diagnosis: Diagnosis::blind(&plan.table),
            is_suspect: false,
            passed: 0,
            explained: HashMap::new(),
        }
    }

    pub fn pass_lines(&mut self, count: u64) {
        self.passed += count;
    }

    /// Takes what the file's first lines show. What is allowed counts once for the file.
    pub fn begin(&mut self, diagnosis: Diagnosis) -> Result<()> {
        let policy = self.plan.options.policy;
        if let Some(error) = diagnosis.file_error(policy) {
            return Err(error);
        }
        for kind in diagnosis.kinds() {
            self.is_suspect |= !policy.allows(kind);
            self.report.add("", kind, (policy.allows(kind) && self.is_first_split).into());
        }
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
        if self.is_suspect || !raised.is_empty() {
            let records = step.records(&placed.block);
            let mut later = &raised[..];
            for index in 0..step.rows {
                let own;
                (own, later) =
                    later.split_at(later.iter().take_while(|f| f.index == index).count());
                if own.is_empty() && !self.is_suspect {
                    continue;
                }
                match self.keeps(&Row { placed, records: &records, index }, own) {
                    Ok(true) => {}
                    Ok(false) => leave_out(index),
                    Err(error) => {
                        (index..step.rows).for_each(leave_out);
                        return Err(error);
                    }
                }
            }
        }
        self.pass_lines(step.rows as u64);
        Ok(())
    }

    /// Keeps a row, skips it, hands it to the caller's handler, or fails on it.
    fn keeps(&mut self, row: &Row<'_>, faults: &[Fault]) -> Result<bool> {
        let (policy, record) = (self.plan.options.policy, row.records.get(row.index));
        if let Some(skip) = faults.iter().find(|fault| policy.action(fault.kind) == Action::Skip) {
            self.report.add(&*skip.column, skip.kind, 1);
            return Ok(false);
        }
        let mut errors = Vec::new();
        // A header or a wrong separator is the cause of whatever else the SerDe finds in the row.
        if let Some(kind) = self.diagnosis.fault_of(record, policy) {
            if self.count("", kind) {
                let error = self.diagnosis.record_error(record, policy);
                errors.extend(error.map(|error| (String::new(), error.at(self.place(row)))));
            }
        } else if faults.is_empty() {
            return Ok(true);
        } else {
            let wanted = if self.plan.on_reject.is_some() { faults.len() } else { 1 };
            let mut faults: Vec<&Fault> = faults[..wanted].iter().collect();
            faults.retain(|fault| self.count(&fault.column, fault.kind));
            let explained = self.diagnosis.fault_errors(&faults, record, row.is_cut_off());
            for (fault, error) in faults.into_iter().zip(explained) {
                errors.push((fault.column.clone(), error.at(self.place_of(row, fault))));
            }
        }
        let Some(handler) = &self.plan.on_reject else { return Err(errors.swap_remove(0).1) };
        let record = row.records.data.slice_ref(record);
        handler(Rejected { record, offset: row.offset(), faults: errors }).map(|()| false)
    }

    /// Counts a fault that rejects its row, and says whether to build its error.
    fn count(&mut self, column: &str, kind: FaultKind) -> bool {
        if self.plan.on_reject.is_none() {
            return true;
        }
        self.report.add(column, kind, 1);
        let explained = &mut self.explained.entry(column.into()).or_default()[kind as usize];
        *explained += 1;
        *explained <= self.plan.explained_faults
    }

    fn place_of(&self, row: &Row<'_>, fault: &Fault) -> Place {
        let record = row.records.get(row.index);
        let mut place = self.place(row);
        // Whether a record is decoded into a copy depends on its neighbours, and its place must not.
        let may_be_copy = matches!(Charset::of(&self.plan.table), Ok(Some(_)));
        let addressed = fault.address.checked_sub(record.as_ptr().addr()).filter(|_| !may_be_copy);
        // A SerDe that worked on a decoded copy leaves only the text to go by.
        let search = || {
            let mut found = memmem::find_iter(record, &fault.text);
            found.next().filter(|_| found.next().is_none())
        };
        if row.placed.is_verbatim
            && let Some(within) = addressed.filter(|&at| at <= record.len()).or_else(search)
        {
            place.offset = Some(row.offset() + within as u64);
        }
        place.column = Some(fault.path.clone()).filter(|path| !path.is_empty());
        place
    }

    fn place(&self, row: &Row<'_>) -> Place {
        // Counting the lines before a split is worth it for one error, but not for every split.
        let is_numbered =
            self.is_first_split || self.plan.numbers_by_split || self.plan.on_reject.is_none();
        let number = is_numbered.then_some(self.passed + row.index as u64 + 1);
        Place {
            file: Some(self.file_name.clone()),
            offset: Some(row.offset()),
            line: number.filter(|_| row.is_line()),
            row: number.filter(|_| !row.is_line()),
            ..Place::default()
        }
    }
}

impl Row<'_> {
    fn is_line(&self) -> bool {
        matches!(self.placed.block, Block::Lines(_))
    }

    /// Only a file's last line can lack its end.
    fn is_cut_off(&self) -> bool {
        self.is_line() && self.records.spans[self.index].end as usize == self.records.data.len()
    }

    /// The record's offset, or that of the compressed block which holds it.
    fn offset(&self) -> u64 {
        let start = self.records.spans[self.index].start;
        self.placed.offset + if self.placed.is_verbatim { start.into() } else { 0 }
    }
}

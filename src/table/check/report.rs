//! What a check found.

use std::collections::BTreeMap;

use memchr::memmem;

use crate::error::{Error, ErrorKind};
use crate::file_format::{ReadPlan, Rejected};
use crate::report::{Action, FaultKind, Policy, Report};

pub(super) const MOST_EXAMPLES: usize = 3;
const MOST_FAILURES: usize = 20;
/// What an example keeps of its record, on each side of the fault.
const CONTEXT_BYTES: usize = 256;

/// Everything that [`ScanBuilder::check`](crate::table::ScanBuilder::check) found. `Display`
/// prints it for a terminal.
#[derive(Debug)]
pub struct CheckReport {
    policy: Policy,
    pub(super) files: u64,
    pub(super) rows: u64,
    rejected_rows: u64,
    /// By column and then by kind.
    faults: Vec<FaultSummary>,
    failures: Vec<Error>,
    /// The file number of each of `failures`.
    failed_files: Vec<usize>,
    failure_count: u64,
    /// By the column's position.
    pub(super) word_counts: BTreeMap<(usize, &'static str), u64>,
    null_words: Vec<NullWord>,
}

/// The faults of one kind in one column.
#[derive(Debug)]
#[non_exhaustive]
pub struct FaultSummary {
    /// The column path without positions, such as `cart[].price`; empty for whole rows.
    pub column: String,
    /// What is wrong.
    pub kind: FaultKind,
    /// How often.
    pub count: u64,
    /// Whether it stops a checked read. If not, it is only counted, and has no examples.
    pub is_error: bool,
    /// The first three places.
    pub examples: Vec<Example>,
}

/// One place of a fault.
#[derive(Debug)]
#[non_exhaustive]
pub struct Example {
    /// The error that a read would give.
    pub error: Error,
    /// The record, or up to 256 bytes of it on each side of the fault. A columnar file has none.
    pub line: Vec<u8>,
    /// The offset in `line` of the offending text.
    pub position: usize,
    file_number: usize,
}

/// A string column in which at least one value in a hundred is a word for NULL.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NullWord {
    /// The column's name.
    pub column: String,
    /// `null`, `NULL` or `\N`.
    pub word: &'static str,
    /// How many values are that word.
    pub count: u64,
}

impl CheckReport {
    /// Whether a checked read would succeed.
    pub fn is_clean(&self) -> bool {
        self.rejected_rows == 0 && self.failure_count == 0
    }

    /// The number of files that are not empty.
    pub fn files(&self) -> u64 {
        self.files
    }

    /// The number of rows that read.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The number of rows that do not.
    pub fn rejected_rows(&self) -> u64 {
        self.rejected_rows
    }

    /// The faults: errors first, those of whole rows before those of columns.
    pub fn faults(&self) -> &[FaultSummary] {
        &self.faults
    }

    /// The first 20 errors that ended a file, such as a cut-off stream, or arose in the listing.
    pub fn failures(&self) -> &[Error] {
        &self.failures
    }

    /// The number of all such errors.
    pub fn failure_count(&self) -> u64 {
        self.failure_count
    }

    /// The string columns that seem to have been written with another null marker.
    pub fn null_words(&self) -> &[NullWord] {
        &self.null_words
    }

    pub(super) fn new(policy: Policy) -> Self {
        Self {
            policy,
            files: 0,
            rows: 0,
            rejected_rows: 0,
            faults: Vec::new(),
            failures: Vec::new(),
            failed_files: Vec::new(),
            failure_count: 0,
            word_counts: BTreeMap::new(),
            null_words: Vec::new(),
        }
    }

    fn summary(&mut self, column: &str, kind: FaultKind) -> &mut FaultSummary {
        let found =
            self.faults.binary_search_by(|fault| (&*fault.column, fault.kind).cmp(&(column, kind)));
        let index = found.unwrap_or_else(|index| {
            let is_error = self.policy.action(kind) == Action::Reject;
            let (column, examples) = (column.into(), Vec::new());
            self.faults.insert(index, FaultSummary { column, kind, count: 0, is_error, examples });
            index
        });
        &mut self.faults[index]
    }

    pub(super) fn add_counts(&mut self, counts: &Report) {
        for (column, kind, count) in counts.iter() {
            self.summary(column, kind).count += count;
        }
    }

    pub(super) fn add_rejected(&mut self, file_number: usize, rejected: Rejected) {
        self.rejected_rows += 1;
        let record = &rejected.record;
        for (column, error) in rejected.faults {
            let ErrorKind::Data(kind) = error.kind() else { continue };
            let examples = &mut self.summary(&column, kind).examples;
            if examples.len() < MOST_EXAMPLES {
                // In compressed or transcoded data the offset is the record's or its block's.
                let exact =
                    error.place().offset.and_then(|offset| offset.checked_sub(rejected.offset));
                let exact = exact.map(|at| at as usize).filter(|&at| at > 0 && at <= record.len());
                let at = exact.or_else(|| memmem::find(record, error.text()?)).unwrap_or(0);
                let start = at.saturating_sub(CONTEXT_BYTES);
                let line = record[start..record.len().min(at + CONTEXT_BYTES)].to_vec();
                examples.push(Example { error, line, position: at - start, file_number });
            }
        }
    }

    pub(super) fn add_failure(&mut self, file_number: usize, error: Error) {
        self.failure_count += 1;
        self.keep_failure(file_number, error);
    }

    fn keep_failure(&mut self, file_number: usize, error: Error) {
        let index = self.failed_files.partition_point(|&number| number <= file_number);
        self.failed_files.insert(index, file_number);
        self.failures.insert(index, error);
        self.failed_files.truncate(MOST_FAILURES);
        self.failures.truncate(MOST_FAILURES);
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.files += other.files;
        self.rows += other.rows;
        self.rejected_rows += other.rejected_rows;
        self.failure_count += other.failure_count;
        for fault in other.faults {
            let own = self.summary(&fault.column, fault.kind);
            own.count += fault.count;
            own.examples.extend(fault.examples);
            own.examples.sort_by_key(|example| example.file_number);
            own.examples.truncate(MOST_EXAMPLES);
        }
        for (file_number, error) in other.failed_files.into_iter().zip(other.failures) {
            self.keep_failure(file_number, error);
        }
        for (key, count) in other.word_counts {
            *self.word_counts.entry(key).or_default() += count;
        }
    }

    pub(super) fn finish(mut self, plan: &ReadPlan) -> Self {
        self.faults.sort_by_key(|fault| !fault.is_error);
        let frequent = self.word_counts.iter().filter(|(_, count)| **count * 100 >= self.rows);
        let null_word = |(&(index, word), &count): (&(usize, _), _)| NullWord {
            column: plan.schema.field(index).name().clone(),
            word,
            count,
        };
        self.null_words = frequent.map(null_word).collect();
        self
    }
}

//! Why data does not fit its table, and what to change.

mod first_lines;

use std::sync::Arc;

pub(crate) use first_lines::FirstLines;

use crate::error::Error;
use crate::report::{Fault, Policy};
use crate::row_format::RecordKind;
use crate::schema::TableDef;

/// What one file's first lines show.
pub(crate) struct Diagnosis {
    first_lines: FirstLines,
}

impl Diagnosis {
    pub fn new(_table: &Arc<TableDef>, _kind: RecordKind, first_lines: FirstLines) -> Self {
        Self { first_lines }
    }

    /// The record whose field count the others must have.
    pub fn first_data_record(&self, _policy: Policy) -> Option<&[u8]> {
        self.first_lines.lines.first().map(|line| &*line.text)
    }

    /// Adds the likely cause and the fix to the error for `fault`.
    pub fn explain(&self, error: Error, fault: &Fault, _record: &[u8]) -> Error {
        error.with_fix(format!("to take Hive's result, allow this kind (--allow {})", fault.kind))
    }
}

//! The traits that turn records into columns and back.

use std::ops::Range;

use arrow_array::ArrayRef;

use super::{Cells, LineEnd, Lines, Records};
use crate::error::{Error, Result};
use crate::options::{ReadOptions, WriteOptions};
use crate::report::Faults;
use crate::schema::{Projection, TableDef};

/// What a SerDe's records are made of, which decides the containers that can hold them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// Text: Hadoop's `Text`.
    Text,
    /// Any bytes: Hadoop's `BytesWritable`.
    Binary,
    /// One cell for each column, as RCFile stores them.
    Cells,
}

/// Hive's `ROW FORMAT SERDE`: records to columns and back, a block at a time. It knows no files.
pub trait SerDe: Send + Sync {
    /// What its records are made of.
    fn record_kind(&self) -> RecordKind {
        RecordKind::Text
    }

    /// The table as this SerDe sees it, if that differs from the DDL: OpenCSVSerde's columns are
    /// all strings.
    fn effective_table(&self, _table: &TableDef) -> Result<Option<TableDef>> {
        Ok(None)
    }

    /// Starts reading one file or split. `projection` selects among the table's data columns.
    fn deserializer(
        &self,
        table: &TableDef,
        projection: &Projection,
        options: &ReadOptions,
    ) -> Result<Box<dyn Deserializer>>;

    /// Starts writing one file.
    fn serializer(&self, table: &TableDef, options: &WriteOptions) -> Result<Box<dyn Serializer>>;
}

/// How much of a [`Lines`] block one call took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Taken {
    /// The number of lines.
    pub rows: usize,
    /// The offset of the first line not taken.
    pub next: usize,
}

/// Builds one batch after another from blocks of records.
///
/// Each call appends exactly one row for each record it takes, however bad, and notes what is
/// wrong in `faults` by the row's index within that call. The caller leaves out or reports the
/// rows that the policy does not keep. An `Err` ends the file.
pub trait Deserializer: Send {
    /// Shows the file's first data record that is not empty, before any rows are appended, even
    /// when reading a later split.
    fn begin_file(&mut self, _first_record: &[u8]) {}

    /// Appends the records at `rows`.
    fn records(&mut self, records: &Records, rows: Range<usize>, faults: &mut Faults)
    -> Result<()>;

    /// Appends at least one and at most `max_rows` lines, from `within.start`, and stops at or soon
    /// after the first line that reaches `within.end`. Override it to find line ends in the same
    /// pass as the fields.
    fn lines(
        &mut self,
        lines: &Lines,
        within: Range<usize>,
        max_rows: usize,
        faults: &mut Faults,
    ) -> Result<Taken> {
        let (records, next) = lines.cut(within, max_rows);
        let rows = records.spans.len();
        self.records(&records, 0..rows, faults)?;
        Ok(Taken { rows, next })
    }

    /// Appends the rows at `rows` of a columnar container.
    fn cells(&mut self, _cells: &Cells, _rows: Range<usize>, _faults: &mut Faults) -> Result<()> {
        Err(Error::invalid("this SerDe reads whole records, but the file holds columns")
            .with_fix("declare ColumnarSerDe or LazyBinaryColumnarSerDe for an RCFile"))
    }

    /// Returns the rows appended since the last call: one array for each projected column.
    fn finish(&mut self) -> Result<Vec<ArrayRef>>;
}

/// Byte strings laid end to end: serialized records, or the cells of one column.
#[derive(Clone, Debug, Default)]
pub struct RecordBuffer {
    /// The bytes.
    pub data: Vec<u8>,
    /// Where each record ends in `data`.
    pub ends: Vec<usize>,
}

/// Where a [`Serializer`] appends rows, in the framing that the container asks for.
#[derive(Clone, Debug)]
pub enum Output {
    /// Each record followed by the line end. A record that holds a line end is a fault.
    Lines(Vec<u8>, LineEnd),
    /// Bare records.
    Records(RecordBuffer),
    /// One buffer of cells for each column.
    Cells(Vec<RecordBuffer>),
}

/// Turns columns into records.
pub trait Serializer: Send {
    /// Appends every row of `columns`, the table's data columns in order, and notes in `faults`,
    /// by row, each value that would not read back equal. The caller discards `output` if the
    /// policy rejects one.
    fn serialize(
        &mut self,
        columns: &[ArrayRef],
        output: &mut Output,
        faults: &mut Faults,
    ) -> Result<()>;

    /// One record that names the columns, for a table that skips header lines.
    fn header(&mut self) -> Vec<u8> {
        Vec::new()
    }
}

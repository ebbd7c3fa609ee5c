//! The trait of whole file formats: a file to batches and back.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use bytes::Bytes;

use crate::error::{Error, Result};
use crate::io::Source;
use crate::options::{ReadOptions, WriteOptions};
use crate::report::Report;
use crate::schema::{Column, Projection, TableDef, arrow_schema};

/// A record that the policy rejects.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rejected {
    /// The record's bytes without their line end; empty in a columnar file.
    pub record: Bytes,
    /// The byte offset of the record, or of the compressed block that holds it.
    pub offset: u64,
    /// Its faults, of which there is at least one, each with its column path without positions.
    pub faults: Vec<(String, Error)>,
}

/// Receives each rejected record. On `Ok` the reader leaves the record out and goes on.
pub type RejectHandler = Arc<dyn Fn(Rejected) -> Result<()> + Send + Sync>;

/// What to read of each file of a table. It is prepared once and shared by all splits.
#[derive(Clone)]
#[non_exhaustive]
pub struct ReadPlan {
    /// The table.
    pub table: Arc<TableDef>,
    /// The data columns wanted, which may be none.
    pub projection: Projection,
    /// The schema of the batches: the projected data columns.
    pub schema: SchemaRef,
    /// The caller's options.
    pub options: ReadOptions,
    /// Without one, the first rejected record is the reader's error.
    pub on_reject: Option<RejectHandler>,
    /// Whether the caller reads all of a file's splits in order, and adds their
    /// [`records_passed`](BatchReader::records_passed) to the line and row numbers of later ones.
    pub numbers_by_split: bool,
    /// A handler gets this many faults of each column and kind in a split. The others are only
    /// counted, which spares building their errors.
    pub(crate) explained_faults: u64,
}

impl ReadPlan {
    /// Resolves `options.columns` among the data columns of `table`, which is the
    /// [effective](FileFormat::effective_table) one.
    pub fn new(table: impl Into<Arc<TableDef>>, options: ReadOptions) -> Result<Self> {
        let table = table.into();
        let (projection, schema) = match &options.columns {
            None => {
                (Projection::all(table.columns().len()), arrow_schema(table.columns(), &options))
            }
            Some(paths) => {
                let projection = Projection::parse(table.columns(), paths)?;
                let schema = arrow_schema(&projection.prune(table.columns()), &options);
                (projection, schema)
            }
        };
        Ok(Self {
            table,
            projection,
            schema,
            options,
            on_reject: None,
            numbers_by_split: false,
            explained_faults: u64::MAX,
        })
    }
}

/// Hive's `STORED AS`: a SerDe in a container, or a format such as ORC that is both.
pub trait FileFormat: Send + Sync {
    /// The table as this format sees it, if that differs from the DDL: an Avro schema defines
    /// the columns.
    fn effective_table(&self, _table: &TableDef) -> Result<Option<TableDef>> {
        Ok(None)
    }

    /// The columns that a file declares, in a format that stores them.
    fn file_columns(&self, _source: Arc<dyn Source>) -> Result<Option<Vec<Column>>> {
        Ok(None)
    }

    /// Whether byte ranges of this file can be read on their own.
    fn is_splittable(&self, file_name: &str, table: &TableDef) -> bool;

    /// Starts reading a split. A whole file is `0..u64::MAX`. Splits that tile a file give each
    /// row exactly once.
    fn open(
        &self,
        source: Arc<dyn Source>,
        range: Range<u64>,
        plan: &Arc<ReadPlan>,
    ) -> Result<Box<dyn BatchReader>>;

    /// What a file's name must end in to be read back, such as `.gz`.
    fn extension(&self, table: &TableDef, options: &WriteOptions) -> Result<String>;

    /// Starts a file. It may format rows on up to `threads` threads.
    fn create(
        &self,
        sink: Box<dyn Write + Send>,
        table: &Arc<TableDef>,
        options: &WriteOptions,
        threads: usize,
    ) -> Result<Box<dyn BatchWriter>>;
}

/// An open file or split.
pub trait BatchReader: Send {
    /// The next batch, never empty, or `None` at the end.
    fn next_batch(&mut self) -> Result<Option<RecordBatch>>;

    /// What was coerced or skipped so far.
    fn report(&self) -> &Report;

    /// The lines or rows passed so far, kept or not, if under [`ReadPlan::numbers_by_split`] the
    /// numbers in errors count from the start of the split.
    fn records_passed(&self) -> Option<u64> {
        None
    }
}

/// A file being written.
pub trait BatchWriter: Send {
    /// Appends rows. The batch holds the table's data columns in order, in any compatible layout.
    /// An error's row counts from the file's first.
    fn write(&mut self, batch: &RecordBatch) -> Result<()>;

    /// As [`write`](Self::write), but bytes that would reach the sink unchanged may go to `bypass`
    /// instead. That saves a copy where the sink only collects bytes for `bypass`. The caller must
    /// have passed on all that the sink has collected.
    fn write_with_bypass(&mut self, batch: &RecordBatch, _bypass: &mut dyn Write) -> Result<()> {
        self.write(batch)
    }

    /// What was coerced so far, if that is known before [`finish`](Self::finish).
    fn report(&self) -> Option<&Report> {
        None
    }

    /// How many bytes of rows are held in memory and not yet in the sink.
    fn buffered_bytes(&self) -> usize {
        0
    }

    /// Ends the file, flushes the sink and returns what was coerced.
    fn finish(self: Box<Self>) -> Result<Report>;
}

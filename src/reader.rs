//! Reads one file of a table, in the manner of arrow-rs.

use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};
use bytes::Bytes;

use crate::error::{Error, Result};
use crate::file_format::row_file::Batcher;
use crate::file_format::text::LineFramer;
use crate::file_format::{BatchReader, FileFormat, ReadPlan, RejectHandler, Rejected};
use crate::io::{FileSource, MemorySource, Source, StreamSource};
use crate::options::{Limits, ReadOptions, SimdLevel, StringLayout, TimeZone, TimestampUnit};
use crate::registry::Registry;
use crate::report::{FaultKind, Mode, Policy, Report};
use crate::schema::TableDef;

/// Configures a [`Reader`] or a [`Decoder`] of one file. Batches hold the table's data columns:
/// partition values are in folder names, not in files.
///
/// Cloning it is cheap, and the way to read many files of one table.
#[derive(Clone)]
pub struct ReaderBuilder {
    table: Arc<TableDef>,
    options: ReadOptions,
    registry: Registry,
    file_name: String,
    on_reject: Option<RejectHandler>,
}

impl ReaderBuilder {
    /// Reads every data column of `table` in [`Mode::Checked`].
    pub fn new(table: impl Into<Arc<TableDef>>) -> Self {
        Self {
            table: table.into(),
            options: ReadOptions::default(),
            registry: Registry::default(),
            file_name: "input".into(),
            on_reject: None,
        }
    }

    /// Replaces all the options, so it goes before the methods that set one.
    pub fn with_options(mut self, options: ReadOptions) -> Self {
        self.options = options;
        self
    }

    /// Sets the mode. Kinds that were allowed one by one in that mode stay allowed.
    pub fn with_mode(mut self, mode: Mode) -> Self {
        if mode != self.options.policy.mode() {
            self.options.policy = Policy::new(mode);
        }
        self
    }

    /// Gives these kinds of fault Hive's result, counted, while the other checks stay on.
    pub fn with_allowed(mut self, kinds: impl IntoIterator<Item = FaultKind>) -> Self {
        self.options.policy = kinds.into_iter().fold(self.options.policy, Policy::allow);
        self
    }

    /// Reads only these columns, in this order, by name or by path (`address.city`). With none,
    /// batches hold only their row counts.
    pub fn with_columns(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.columns = Some(columns.into_iter().map(Into::into).collect());
        self
    }

    /// Sets the most rows in a batch: 8,192 by default.
    pub fn with_batch_size(mut self, rows: usize) -> Self {
        self.options.batch_rows = rows;
        self
    }

    /// Ends a batch with the row that brings its input to this size: 16 MiB by default, and at
    /// most 256 MiB.
    pub fn with_batch_bytes(mut self, bytes: usize) -> Self {
        self.options.batch_bytes = bytes;
        self
    }

    /// Sets the unit of TIMESTAMP columns: microseconds by default.
    pub fn with_timestamp_unit(mut self, unit: TimestampUnit) -> Self {
        self.options.timestamp_unit = unit;
        self
    }

    /// Sets the layout of string and binary columns: views by default.
    pub fn with_string_layout(mut self, layout: StringLayout) -> Self {
        self.options.string_layout = layout;
        self
    }

    /// Sets [`ReadOptions::time_zone`].
    pub fn with_time_zone(mut self, zone: TimeZone) -> Self {
        self.options.time_zone = zone;
        self
    }

    /// Sets the bounds on the input.
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.options.limits = limits;
        self
    }

    /// Uses no SIMD level above this one.
    pub fn with_simd(mut self, level: SimdLevel) -> Self {
        self.options.simd = Some(level);
        self
    }

    /// Looks up the table's SerDe, input format and codecs here.
    pub fn with_registry(mut self, registry: &Registry) -> Self {
        self.registry = registry.clone();
        self
    }

    /// Names a stream or a buffer in errors. For a [`Reader`], the name's extension also picks a
    /// text file's codec.
    pub fn with_file_name(mut self, name: impl Into<String>) -> Self {
        self.file_name = name.into();
        self
    }

    /// Hands each rejected record to `handler`. If that returns `Ok`, the record is left out and
    /// counted, and reading goes on.
    pub fn with_reject_handler(
        mut self,
        handler: impl Fn(Rejected) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.on_reject = Some(Arc::new(handler));
        self
    }

    /// Reads a stream. It needs no buffering.
    pub fn build(mut self, reader: impl Read + Send + 'static) -> Result<Reader> {
        let source = StreamSource::new(std::mem::take(&mut self.file_name), reader);
        self.build_from_source(Arc::new(source), 0..u64::MAX)
    }

    /// Reads a file that is in memory. String views point into `bytes`.
    pub fn build_from_bytes(mut self, bytes: impl Into<Bytes>) -> Result<Reader> {
        let source = MemorySource::new(std::mem::take(&mut self.file_name), bytes.into());
        self.build_from_source(Arc::new(source), 0..u64::MAX)
    }

    /// Reads a local file.
    pub fn build_from_path(self, path: impl AsRef<Path>) -> Result<Reader> {
        self.build_from_source(Arc::new(FileSource::open(path.as_ref())?), 0..u64::MAX)
    }

    /// Reads a split of any file; the whole is `0..u64::MAX`. Ranges that tile a file give each
    /// of its rows exactly once.
    pub fn build_from_source(self, source: Arc<dyn Source>, range: Range<u64>) -> Result<Reader> {
        let format = self.registry.file_format(&self.table)?;
        let plan = self.plan(&*format)?;
        Ok(Reader { batches: format.open(source, range, &plan)?, schema: plan.schema.clone() })
    }

    /// Makes a push decoder for uncompressed `STORED AS TEXTFILE` data.
    pub fn build_decoder(mut self) -> Result<Decoder> {
        let format = self.registry.file_format(&self.table)?;
        let input_format = self.table.input_format_class();
        if !input_format.ends_with("TextInputFormat") {
            let message = format!("a push decoder reads lines of text, not {input_format}");
            return Err(Error::unsupported(message).with_fix("build a Reader instead"));
        }
        let serde = self.registry.serde(self.table.serde_class())?;
        let file_name = std::mem::take(&mut self.file_name);
        let plan = self.plan(&*format)?;
        Ok(Decoder {
            framer: LineFramer::new(&plan.table, &plan.options)?,
            batcher: Batcher::new(&*serde, &plan, &file_name, None)?,
            schema: plan.schema.clone(),
            is_finished: false,
        })
    }

    fn plan(self, format: &dyn FileFormat) -> Result<Arc<ReadPlan>> {
        let table = format.effective_table(&self.table)?.map_or(self.table, Arc::new);
        Ok(Arc::new(ReadPlan { on_reject: self.on_reject, ..ReadPlan::new(table, self.options)? }))
    }
}

/// The batches of one file or split. In a text file, a SequenceFile or an RCFile, every row
/// before an error is returned before it.
pub struct Reader {
    batches: Box<dyn BatchReader>,
    schema: SchemaRef,
}

impl Reader {
    /// The schema of every batch.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// Like [`Iterator::next`], with this crate's [`Error`].
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        self.batches.next_batch()
    }

    /// All the batches that are left.
    pub fn read_all(&mut self) -> Result<Vec<RecordBatch>> {
        std::iter::from_fn(|| self.next_batch().transpose()).collect()
    }

    /// What was coerced or skipped so far.
    pub fn report(&self) -> &Report {
        self.batches.report()
    }
}

impl Iterator for Reader {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().map_err(ArrowError::from).transpose()
    }
}

impl RecordBatchReader for Reader {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}

/// Decodes a text file that arrives in chunks of any size. It does no I/O, so it suits any
/// runtime, and string views point into the chunks.
///
/// Call [`next_batch`](Self::next_batch) until it gives `None` after each [`push`](Self::push),
/// and once more after [`finish`](Self::finish).
pub struct Decoder {
    framer: LineFramer,
    batcher: Batcher,
    schema: SchemaRef,
    is_finished: bool,
}

impl Decoder {
    /// The schema of every batch.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// Adds the file's next bytes. They are dropped after an error.
    ///
    /// # Panics
    /// After [`finish`](Self::finish).
    pub fn push(&mut self, chunk: impl Into<Bytes>) {
        assert!(!self.is_finished, "Decoder::push after Decoder::finish");
        if !self.batcher.has_ended() {
            self.framer.push(chunk.into());
        }
    }

    /// Marks the end of the file, which releases the last batch.
    pub fn finish(&mut self) {
        self.framer.finish();
        self.is_finished = true;
    }

    /// The next full batch, or the file's last. `None` asks for more input or, after
    /// [`finish`](Self::finish), means that the file is over.
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        loop {
            let batch = self.batcher.next_batch()?;
            if batch.is_some() || self.batcher.has_ended() {
                return Ok(batch);
            }
            match self.framer.next_block() {
                Ok(Some(block)) => self.batcher.push(block),
                Ok(None) if self.is_finished => self.batcher.end(Ok(())),
                Ok(None) => return Ok(None),
                Err(error) => self.batcher.end(Err(error)),
            }
            self.batcher.note_skipped(self.framer.first_skipped_line());
        }
    }

    /// Like [`next_batch`](Self::next_batch), but does not wait for a batch to fill: it gives the
    /// rows whose lines have ended. If these are fewer than ten at the start of the file, the
    /// checks for a header and for another separator see only them.
    pub fn flush(&mut self) -> Result<Option<RecordBatch>> {
        self.next_batch()?.map_or_else(|| self.batcher.flush(), |batch| Ok(Some(batch)))
    }

    /// What was coerced or skipped so far.
    pub fn report(&self) -> &Report {
        self.batcher.report()
    }
}

//! The traits of containers, which frame records and know no columns.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use crate::codec::Codecs;
use crate::error::{Error, Result};
use crate::io::Source;
use crate::options::{ReadOptions, TimeZone, WriteOptions};
use crate::row_format::{Block, Output, RecordKind};
use crate::schema::{Projection, TableDef};

/// What an [`InputFormat`] is asked to read.
#[non_exhaustive]
pub struct ContainerInput<'a> {
    /// The file.
    pub source: Arc<dyn Source>,
    /// The split, by Hadoop's rule at the edges. A whole file is `0..u64::MAX`.
    pub range: Range<u64>,
    /// The table, for its properties.
    pub table: &'a TableDef,
    /// The data columns wanted, for a container that can pass over the others.
    pub projection: &'a Projection,
    /// The caller's options.
    pub options: &'a ReadOptions,
    /// The registered codecs.
    pub codecs: &'a Codecs,
}

impl<'a> ContainerInput<'a> {
    /// A whole file, for calling an input format directly.
    pub fn new(
        source: Arc<dyn Source>,
        table: &'a TableDef,
        projection: &'a Projection,
        options: &'a ReadOptions,
        codecs: &'a Codecs,
    ) -> Self {
        Self { source, range: 0..u64::MAX, table, projection, options, codecs }
    }

    /// Gives a file that cannot be split to its first split whole. Returns whether this split can
    /// have any rows.
    pub(super) fn settle_range(&mut self, is_splittable: bool) -> bool {
        let has_rows = !self.range.is_empty() && (is_splittable || self.range.start == 0);
        if !is_splittable {
            self.range.end = u64::MAX;
        }
        has_rows
    }
}

/// Hive's `INPUTFORMAT`: a file to blocks of records.
pub trait InputFormat: Send + Sync {
    /// Whether byte ranges of this file can be read on their own.
    fn is_splittable(&self, _file_name: &str, _table: &TableDef, _codecs: &Codecs) -> bool {
        false
    }

    /// Starts reading. Header and footer lines are the container's to leave out.
    fn open(&self, input: ContainerInput<'_>) -> Result<Box<dyn BlockReader>>;
}

/// A block, and where it was found.
#[derive(Clone, Debug)]
pub struct PlacedBlock {
    /// The rows.
    pub block: Block,
    /// The block's byte offset in the file, or in its decompressed text.
    pub offset: u64,
    /// Whether byte `n` of the block's data is at `offset + n`.
    pub is_verbatim: bool,
    /// How many lines the container left out just before this block, for line numbers. The
    /// rest of a line that belongs to the split before does not count.
    pub skipped_lines: u64,
}

/// An open file or split.
pub trait BlockReader: Send {
    /// The next block, or `None` at the end. A file that is cut short or damaged is an error.
    fn next_block(&mut self) -> Result<Option<PlacedBlock>>;

    /// The start of a text file's first line, once it has been left out as a header. It shows
    /// whether the file is text at all.
    fn first_skipped_line(&self) -> Option<&[u8]> {
        None
    }

    /// The time zone that the file says it was written in.
    fn writer_time_zone(&self) -> Option<TimeZone> {
        None
    }
}

/// A split with no rows.
pub(super) struct NoBlocks;

impl BlockReader for NoBlocks {
    fn next_block(&mut self) -> Result<Option<PlacedBlock>> {
        Ok(None)
    }
}

/// What an [`OutputFormat`] is asked to write.
#[non_exhaustive]
pub struct ContainerOutput<'a> {
    /// Where the bytes go.
    pub sink: Box<dyn Write + Send>,
    /// The table, for its properties.
    pub table: &'a TableDef,
    /// What the SerDe's records are made of.
    pub record_kind: RecordKind,
    /// A record that names the columns, for a table that skips header lines.
    pub header: &'a [u8],
    /// The caller's options.
    pub options: &'a WriteOptions,
    /// The registered codecs.
    pub codecs: &'a Codecs,
}

impl<'a> ContainerOutput<'a> {
    /// A file with an empty header record, for calling an output format directly.
    pub fn new(
        sink: Box<dyn Write + Send>,
        table: &'a TableDef,
        record_kind: RecordKind,
        options: &'a WriteOptions,
        codecs: &'a Codecs,
    ) -> Self {
        Self { sink, table, record_kind, header: &[], options, codecs }
    }
}

/// Hive's `OUTPUTFORMAT`: records to a file.
pub trait OutputFormat: Send + Sync {
    /// What a file's name must end in to be read back, such as `.gz`.
    fn extension(&self, _: &TableDef, _: &WriteOptions, _: &Codecs) -> Result<String> {
        Ok(String::new())
    }

    /// Starts a file.
    fn create(&self, output: ContainerOutput<'_>) -> Result<Box<dyn BlockWriter>>;
}

/// A file being written.
pub trait BlockWriter: Send {
    /// An empty output in the framing that [`write`](Self::write) takes.
    fn new_output(&self) -> Output;

    /// Appends rows.
    fn write(&mut self, rows: &Output) -> Result<()>;

    /// Whether [`write`](Self::write) only hands the text of [`Output::Lines`] to the sink.
    fn is_verbatim(&self) -> bool {
        false
    }

    /// Ends the file and flushes the sink.
    fn finish(self: Box<Self>) -> Result<()>;
}

pub(super) fn wrong_framing() -> Error {
    Error::invalid("the rows are not in the framing of BlockWriter::new_output")
}

//! hive-serde, in its default mode.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchReader};
use bytes::Bytes;
use hive_serde::io::{FileSource, Source};
use hive_serde::{FaultKind, ReadOptions, ReaderBuilder, TableDef, WriteOptions, WriterBuilder};

use super::Engine;
use crate::Result;
use crate::tables::Table;

/// hive-serde.
pub struct Ours {
    /// The table's definition.
    pub definition: Arc<TableDef>,
    /// How to read. Writes take their SIMD level from here too.
    pub options: ReadOptions,
    /// The threads of a file's read or write.
    pub threads: usize,
}

impl Ours {
    /// Sets up for a table, on one thread, allowing short rows where it has them.
    pub fn new(table: &Table) -> Result<Self> {
        let mut options = ReadOptions::default();
        if table.short_rows {
            options.policy = options.policy.allow(FaultKind::FieldCount);
        }
        Ok(Self { definition: Arc::new(table.ddl.parse()?), options, threads: 1 })
    }

    /// Reads a file or a stream, a batch at a time.
    pub fn scan(&self, source: Arc<dyn Source>) -> Result<Box<dyn RecordBatchReader>> {
        if self.threads == 1 {
            return Ok(Box::new(self.reader().build_from_source(source, 0..u64::MAX)?));
        }
        let table =
            hive_serde::table::Table::from_source(TableDef::clone(&self.definition), source)?;
        let scan = table.scan().with_options(self.options.clone()).with_threads(self.threads);
        Ok(Box::new(scan.build()?))
    }

    fn reader(&self) -> ReaderBuilder {
        ReaderBuilder::new(self.definition.clone()).with_options(self.options.clone())
    }
}

impl Engine for Ours {
    fn read_file(&self, path: &Path) -> Result<Vec<RecordBatch>> {
        Ok(self.scan(Arc::new(FileSource::open(path)?))?.collect::<std::result::Result<_, _>>()?)
    }

    fn read_bytes(&self, text: Bytes) -> Result<Vec<RecordBatch>> {
        Ok(self.reader().build_from_bytes(text)?.read_all()?)
    }

    fn write(&self, batches: &[RecordBatch], sink: Box<dyn Write + Send>) -> Result<()> {
        let options = WriteOptions { simd: self.options.simd, ..Default::default() };
        let builder = WriterBuilder::new(self.definition.clone()).with_options(options);
        let mut writer = builder.with_threads(self.threads).build(sink)?;
        batches.iter().try_for_each(|batch| writer.write(batch))?;
        Ok(writer.finish()?)
    }
}

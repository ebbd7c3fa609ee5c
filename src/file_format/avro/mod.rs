//! `STORED AS AVRO`.
//!
//! Avro's encoding is small, and is done here in full: `arrow-avro` reads a file that is cut short
//! without an error, and never returns from a block whose count is too low.

mod codec;
mod container;
mod declared;
mod decode;
mod defaults;
mod encode;
mod generate;
mod read;
mod resolve;
mod schema;
mod write;

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use self::container::Header;
pub(crate) use self::declared::read_schema_file;
use self::declared::{declared_schema, parse_declared};
use super::{BatchReader, BatchWriter, FileFormat, ReadPlan};
use crate::error::{Error, Result};
use crate::io::{Cursor, Source};
use crate::options::{Limits, WriteOptions};
use crate::schema::{Column, TableDef};

const PROLEPTIC_KEY: &str = "writer.proleptic";

/// Hive's `AvroContainerInputFormat`, `AvroContainerOutputFormat` and `AvroSerDe`.
pub(crate) struct AvroFile;

impl FileFormat for AvroFile {
    fn effective_table(&self, table: &TableDef) -> Result<Option<TableDef>> {
        let Some(text) = declared_schema(table)? else { return Ok(None) };
        let table = table.clone().with_columns(parse_declared(&text)?.columns());
        table.check_names()?;
        Ok(Some(table.with_avro_schema(text)))
    }

    fn file_columns(&self, source: Arc<dyn Source>) -> Result<Option<Vec<Column>>> {
        let columns = || {
            let mut input = Cursor::new(source.stream(0..container::HEADER_BYTES)?, 0);
            let header = Header::read(&mut input, &Limits::default())?;
            header.map(|header| Ok(header.schema()?.columns())).transpose()
        };
        columns().map_err(|error: Error| error.in_file(source.name()))
    }

    fn is_splittable(&self, _file_name: &str, _table: &TableDef) -> bool {
        true
    }

    fn open(
        &self,
        source: Arc<dyn Source>,
        range: Range<u64>,
        plan: &Arc<ReadPlan>,
    ) -> Result<Box<dyn BatchReader>> {
        read::open(&*source, range, plan).map_err(|error| error.in_file(source.name()))
    }

    fn extension(&self, table: &TableDef, options: &WriteOptions) -> Result<String> {
        write::Setup::of(table, options).map(|_| ".avro".into())
    }

    fn create(
        &self,
        sink: Box<dyn Write + Send>,
        table: &Arc<TableDef>,
        options: &WriteOptions,
        _threads: usize,
    ) -> Result<Box<dyn BatchWriter>> {
        write::create(sink, table, options)
    }
}

fn damaged(what: impl std::fmt::Display) -> Error {
    Error::corrupt(format!("the Avro file is damaged: {what}"))
}

//! Batches as the bytes of one file.

use std::io::Write as _;
use std::num::NonZero;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::SchemaRef;
use hive_serde::file_format::BatchWriter;
use hive_serde::schema::{StoredAs, arrow_type};
use hive_serde::{
    Error, ReadOptions, Registry, Report, Result, StringLayout, TableDef, TimestampUnit,
    WriteOptions,
};

use super::Sink;
use super::grid::Grid;

#[derive(Clone, Copy)]
pub enum Encoding {
    Grid,
    JsonLines,
    Csv,
    ArrowStream,
    ArrowFile,
    Parquet,
}

impl Encoding {
    /// A file of string views would hold all the text that they point into, once for each column,
    /// and not every program reads them.
    pub fn string_layout(self) -> StringLayout {
        match self {
            Self::Grid | Self::JsonLines | Self::Csv | Self::Parquet => StringLayout::View,
            Self::ArrowStream | Self::ArrowFile => StringLayout::Offsets,
        }
    }
}

pub enum Encoder {
    Grid(Box<Grid>),
    Text(Box<dyn BatchWriter>),
    Parquet(Box<dyn BatchWriter>),
    ArrowStream(Box<StreamWriter<Sink>>),
    ArrowFile(Box<FileWriter<Sink>>),
}

impl Encoder {
    pub fn new(
        encoding: Encoding,
        sink: Sink,
        schema: &SchemaRef,
        options: &WriteOptions,
        threads: usize,
    ) -> Result<Self> {
        let table = TableDef::from_arrow("rows", schema)?;
        let codec = options.compression.as_deref().map(str::to_ascii_lowercase);
        let threads = NonZero::new(threads).or_else(|| std::thread::available_parallelism().ok());
        let threads = threads.map_or(1, NonZero::get);
        let create = |table: TableDef, sink| {
            Registry::default().file_format(&table)?.create(
                sink,
                &Arc::new(table),
                options,
                threads,
            )
        };
        Ok(match encoding {
            Encoding::Grid => Self::Grid(Grid::new(sink, &table, options).into()),
            Encoding::JsonLines => Self::Text(create(
                table.with_source("json", Vec::<(String, String)>::new())?,
                sink,
            )?),
            Encoding::Csv => {
                Self::Text(create(table.with_source("csv", [("header", "true")])?, sink)?)
            }
            Encoding::ArrowStream => Self::ArrowStream(StreamWriter::try_new(sink, schema)?.into()),
            Encoding::ArrowFile => {
                let options = ipc_options(codec.as_deref())?;
                Self::ArrowFile(FileWriter::try_new_with_options(sink, schema, options)?.into())
            }
            Encoding::Parquet => Self::Parquet(create(portable_parquet(table, schema), sink)?),
        })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        match self {
            Self::Grid(grid) => grid.write(batch),
            Self::Text(writer) | Self::Parquet(writer) => writer.write(batch),
            Self::ArrowStream(writer) => Ok(writer.write(batch)?),
            Self::ArrowFile(writer) => Ok(writer.write(batch)?),
        }
    }

    /// Ends the file, and returns what was coerced.
    pub fn finish(self) -> Result<Report> {
        let mut sink = match self {
            Self::Text(writer) | Self::Parquet(writer) => return writer.finish(),
            Self::Grid(grid) => grid.finish()?,
            Self::ArrowStream(writer) => writer.into_inner()?,
            Self::ArrowFile(writer) => writer.into_inner()?,
        };
        sink.flush()?;
        Ok(Report::default())
    }

    /// Lets out the rows before an error, with no mark that says they are all.
    pub fn break_off(self) {
        // The error that is about to be shown matters more than any from here.
        match self {
            Self::Grid(grid) => _ = grid.break_off(),
            Self::Text(writer) => _ = writer.finish(),
            _ => {}
        }
    }
}

/// A file for any program, not only Hive: 64-bit timestamps, and Gregorian dates.
fn portable_parquet(table: TableDef, schema: &SchemaRef) -> TableDef {
    let nanos = ReadOptions { timestamp_unit: TimestampUnit::Nanosecond, ..Default::default() };
    let mut types = table.columns().iter().zip(schema.fields());
    let is_nanos =
        types.all(|(column, field)| arrow_type(&column.data_type, &nanos) == *field.data_type());
    table
        .with_stored_as(StoredAs::Parquet)
        .with_property("hive.parquet.date.proleptic.gregorian", "true")
        .with_property("hive.parquet.write.int64.timestamp", "true")
        .with_property(
            "hive.parquet.timestamp.time.unit",
            if is_nanos { "nanos" } else { "micros" },
        )
}

fn unknown_codec(name: &str, known: &str) -> Error {
    Error::invalid(format!("this format has no codec {name:?}")).with_fix(format!("name {known}"))
}

fn ipc_options(codec: Option<&str>) -> Result<IpcWriteOptions> {
    let compression = match codec {
        None | Some("none") => None,
        Some("lz4") => Some(CompressionType::LZ4_FRAME),
        Some("zstd") => Some(CompressionType::ZSTD),
        Some(other) => return Err(unknown_codec(other, "lz4, zstd or none")),
    };
    Ok(IpcWriteOptions::default().try_with_compression(compression)?)
}

//! A Parquet file of Arrow's own types, with its columns encoded side by side.

use std::sync::{Mutex, PoisonError};
use std::thread;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use hive_serde::{Error, HiveType, Result, TableDef};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use super::Sink;
use super::encoder::unknown_codec;

/// Batches wait until they take this much memory, and then become one row group.
const ROW_GROUP_BYTES: usize = 64 << 20;

pub struct ParquetFile {
    file: SerializedFileWriter<Sink>,
    row_groups: ArrowRowGroupWriterFactory,
    threads: usize,
    waiting: Vec<RecordBatch>,
    waiting_bytes: usize,
}

impl ParquetFile {
    pub fn new(
        sink: Sink,
        schema: &SchemaRef,
        codec: Option<&str>,
        threads: usize,
    ) -> Result<Self> {
        let table = TableDef::from_arrow("rows", schema)?;
        if let Some(column) = table.columns().iter().find(|column| !fits(&column.data_type)) {
            return Err(Error::unsupported(format!("Parquet cannot hold {}", column.data_type))
                .in_column(&column.name)
                .with_fix("write .arrow or .jsonl, or list the other columns in --columns"));
        }
        let properties = WriterProperties::builder().set_compression(compression(codec)?).build();
        let writer = ArrowWriter::try_new(sink, schema.clone(), Some(properties));
        let (file, row_groups) =
            writer.and_then(ArrowWriter::into_serialized_writer).map_err(failed)?;
        Ok(Self { file, row_groups, threads, waiting: Vec::new(), waiting_bytes: 0 })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.waiting_bytes += batch.get_array_memory_size();
        self.waiting.push(batch.clone());
        if self.waiting_bytes >= ROW_GROUP_BYTES {
            self.write_row_group().map_err(failed)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Sink> {
        if !self.waiting.is_empty() {
            self.write_row_group().map_err(failed)?;
        }
        self.file.into_inner().map_err(failed)
    }

    fn write_row_group(&mut self) -> Result<(), ParquetError> {
        let writers =
            self.row_groups.create_column_writers(self.file.flushed_row_groups().len())?;
        let mut columns: Vec<_> = writers.into_iter().map(|writer| (writer, Vec::new())).collect();
        self.waiting_bytes = 0;
        for batch in self.waiting.drain(..) {
            let mut leaves = Vec::new();
            for (field, array) in batch.schema_ref().fields().iter().zip(batch.columns()) {
                leaves.extend(compute_leaves(field, array)?);
            }
            columns.iter_mut().zip(leaves).for_each(|((_, pieces), leaf)| pieces.push(leaf));
        }

        let helpers = self.threads.min(columns.len()).saturating_sub(1);
        let queue = Mutex::new(columns.iter_mut());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let encode = || {
            std::iter::from_fn(next).try_for_each(|(writer, pieces)| {
                pieces.drain(..).try_for_each(|it| writer.write(&it))
            })
        };
        thread::scope(|scope| {
            let helpers: Vec<_> = (0..helpers).map(|_| scope.spawn(encode)).collect();
            encode()?;
            helpers
                .into_iter()
                .try_for_each(|helper| helper.join().expect("encoding does not panic"))
        })?;

        let mut row_group = self.file.next_row_group()?;
        for (writer, _) in columns {
            writer.close()?.append_to_row_group(&mut row_group)?;
        }
        row_group.close().map(drop)
    }
}

fn failed(error: ParquetError) -> Error {
    std::io::Error::from(error).into()
}

fn compression(codec: Option<&str>) -> Result<Compression> {
    Ok(match codec {
        None | Some("snappy") => Compression::SNAPPY,
        Some("zstd") => Compression::ZSTD(Default::default()),
        Some("gzip") => Compression::GZIP(Default::default()),
        Some("lz4") => Compression::LZ4_RAW,
        Some("none") => Compression::UNCOMPRESSED,
        Some(other) => return Err(unknown_codec(other, "snappy, zstd, gzip, lz4 or none")),
    })
}

/// Parquet has no unions and no empty groups, and its intervals have no sign and no nanoseconds.
fn fits(data_type: &HiveType) -> bool {
    match data_type {
        HiveType::Union(_) | HiveType::IntervalDayTime | HiveType::IntervalYearMonth => false,
        HiveType::Array(item) => fits(item),
        HiveType::Map(key, value) => fits(key) && fits(value),
        HiveType::Struct(fields) => {
            !fields.is_empty() && fields.iter().all(|field| fits(&field.data_type))
        }
        _ => true,
    }
}

//! Files that already hold Arrow's types.

use std::fs::File;
use std::io::{BufRead as _, BufReader};

use arrow_ipc::reader::{FileReader, StreamReader};
use hive_serde::{Error, ReadOptions};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::Type;

use super::Rows;
use crate::failure::Outcome;

/// An Arrow IPC file or stream.
pub(super) fn ipc(path: &str) -> Outcome<Rows<'static>> {
    let mut file = BufReader::new(File::open(path)?);
    match file.fill_buf()? {
        [b'A', b'R', b'R', b'O', b'W', b'1', ..] => {
            Ok(Rows::arrow(FileReader::try_new(file, None)?))
        }
        [0xff, 0xff, 0xff, 0xff, ..] => Ok(Rows::arrow(StreamReader::try_new(file, None)?)),
        _ => Err(Error::corrupt("this is not an Arrow IPC file or stream").into()),
    }
}

/// A Parquet file with the units and zones that it was written from. `None` for one from Hive,
/// Spark or Impala, whose timestamps and old dates only the Hive reader gets right.
pub(super) fn parquet(path: &str) -> Outcome<Option<Rows<'static>>> {
    let damaged = |error| Error::corrupt(format!("{error}"));
    let builder = ParquetRecordBatchReaderBuilder::try_new(File::open(path)?).map_err(damaged)?;
    let writer = builder.metadata().file_metadata().created_by().unwrap_or_default();
    let mut columns = builder.parquet_schema().columns().iter();
    let mut marks = builder.metadata().file_metadata().key_value_metadata().into_iter().flatten();
    let is_hybrid =
        marks.any(|it| it.key == "writer.date.proleptic" && it.value.as_deref() == Some("false"));
    if is_hybrid
        || writer.starts_with("parquet-mr")
        || columns.any(|it| it.physical_type() == Type::INT96)
    {
        return Ok(None);
    }
    let reader = builder.with_batch_size(ReadOptions::default().batch_rows).build();
    Ok(Some(Rows::arrow(reader.map_err(damaged)?)))
}

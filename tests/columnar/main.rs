//! Parquet, Avro and what they share with ORC.

#![cfg(all(feature = "parquet", feature = "avro"))]

#[path = "../support/mod.rs"]
mod support;

mod avro_files;
mod conforming;
#[cfg(feature = "orc")]
mod conversions;
mod damage;
mod other_readers;
mod parquet_files;
mod recorded;

use hive_serde::arrow_array::RecordBatch;
use hive_serde::bytes::Bytes;
use hive_serde::schema::arrow_schema;
use hive_serde::{ReadOptions, ReaderBuilder, Result, TableDef, WriterBuilder};
use serde_json::Value;

const FORMATS: [&str; 2] = ["PARQUET", "AVRO"];

/// `storage` is what follows `STORED AS`.
fn table(columns: &str, storage: &str) -> TableDef {
    format!("CREATE TABLE t ({columns}) STORED AS {storage}").parse().unwrap()
}

fn batch(table: &TableDef, rows: &Value) -> RecordBatch {
    let schema = arrow_schema(table.columns(), &ReadOptions::default());
    support::batch_from_json(&schema, rows.as_array().unwrap())
}

fn write_with(builder: WriterBuilder, batches: &[RecordBatch]) -> Result<Bytes> {
    let mut writer = builder.build(Vec::new())?;
    batches.iter().try_for_each(|batch| writer.write(batch))?;
    Ok(writer.into_inner()?.into())
}

fn write(table: &TableDef, rows: &Value) -> Result<Bytes> {
    write_with(WriterBuilder::new(table.clone()), &[batch(table, rows)])
}

fn read_with(builder: ReaderBuilder, file: &Bytes) -> Result<Value> {
    Ok(support::rows(&builder.build_from_bytes(file.clone())?.read_all()?).into())
}

fn read(table: &TableDef, file: &Bytes) -> Result<Value> {
    read_with(ReaderBuilder::new(table.clone()), file)
}

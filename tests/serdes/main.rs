//! Every SerDe but `LazySimpleSerDe`.

#[path = "../support/mod.rs"]
mod support;

mod checked;
mod csv;
mod custom;
mod damaged;
mod recorded;
mod round_trip;
mod samples;

use hive_serde::arrow_array::RecordBatch;
use hive_serde::schema::arrow_schema;
use hive_serde::{Mode, ReadOptions, ReaderBuilder, Result, TableDef, WriterBuilder};
use serde_json::Value;

/// A table with these columns, and then these clauses.
fn table(columns: &str, clauses: &str) -> TableDef {
    format!("CREATE TABLE t ({columns}) {clauses}").parse().unwrap()
}

fn serde(class: &str, properties: &str) -> String {
    match properties {
        "" => format!("ROW FORMAT SERDE '{class}'"),
        _ => format!("ROW FORMAT SERDE '{class}' WITH SERDEPROPERTIES ({properties})"),
    }
}

fn batch(table: &TableDef, rows: &[Value]) -> RecordBatch {
    support::batch_from_json(&arrow_schema(table.columns(), &ReadOptions::default()), rows)
}

fn read(table: &TableDef, file: impl AsRef<[u8]>, mode: Mode) -> Result<Vec<RecordBatch>> {
    let builder = ReaderBuilder::new(table.clone()).with_mode(mode);
    builder.build_from_bytes(file.as_ref().to_vec())?.read_all()
}

fn write(table: &TableDef, batch: &RecordBatch, mode: Mode) -> Result<Vec<u8>> {
    let mut writer = WriterBuilder::new(table.clone()).with_mode(mode).build(Vec::new())?;
    writer.write(batch)?;
    writer.into_inner()
}

//! The reader's batches, errors and advice, `check` and `infer`.

mod advice;
mod batches;
mod check;
mod checked;
mod infer;
mod pitfalls;
mod properties;
#[path = "../support/mod.rs"]
mod support;

use std::sync::Arc;

use hive_serde::io::MemorySource;
use hive_serde::{
    Error, ErrorKind, FaultKind, Mode, Reader, ReaderBuilder, Report, Result, TableDef,
};
use serde_json::Value;

const COMMAS: &str = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','";
const TABS: &str = "ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t'";
const OPEN_CSV: &str = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'";

fn table(columns: &str, clauses: &str) -> TableDef {
    format!("CREATE TABLE t ({columns}) {clauses}").parse().unwrap()
}

fn builder(table: &TableDef, mode: Mode) -> ReaderBuilder {
    ReaderBuilder::new(table.clone()).with_mode(mode)
}

/// All the rows, as one JSON array, and the counts.
fn drain(mut reader: Reader) -> Result<(Value, Report)> {
    let batches = reader.read_all()?;
    Ok((support::rows(&batches).into(), reader.report().clone()))
}

fn read(table: &TableDef, mode: Mode, input: &[u8]) -> Result<(Value, Report)> {
    drain(builder(table, mode).build_from_bytes(input.to_vec())?)
}

/// Reads a file in two splits.
fn read_cut(
    builder: &ReaderBuilder,
    name: &str,
    input: &[u8],
    cut: u64,
) -> Result<(Value, Report)> {
    let source = Arc::new(MemorySource::new(name, input.to_vec()));
    let (mut rows, mut report) = (Vec::new(), Report::default());
    for range in [0..cut, cut..input.len() as u64] {
        let (more, counts) = drain(builder.clone().build_from_source(source.clone(), range)?)?;
        rows.extend_from_slice(more.as_array().unwrap());
        report.merge(&counts);
    }
    Ok((rows.into(), report))
}

/// The error of a checked read, which must be of `kind`.
#[track_caller]
fn failure(table: &TableDef, input: &[u8], kind: FaultKind) -> Error {
    let shown = hive_serde::Printable(input);
    let error = match read(table, Mode::Checked, input) {
        Ok((rows, _)) => panic!("{shown} read as {rows}"),
        Err(error) => error,
    };
    assert_eq!(error.kind(), ErrorKind::Data(kind), "{shown}: {error}");
    error
}

fn write(table: &TableDef, mode: Mode, compression: Option<&str>, rows: Value) -> Result<Vec<u8>> {
    let schema = hive_serde::schema::arrow_schema(table.columns(), &Default::default());
    let batch = support::batch_from_json(&schema, rows.as_array().unwrap());
    let (policy, compression) = (mode.into(), compression.map(Into::into));
    let options = hive_serde::WriteOptions { policy, compression, ..Default::default() };
    let builder = hive_serde::WriterBuilder::new(table.clone()).with_options(options);
    let mut bytes = Vec::new();
    let mut writer = builder.build(&mut bytes)?;
    writer.write(&batch)?;
    writer.finish()?;
    drop(writer);
    Ok(bytes)
}

fn folder_of(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

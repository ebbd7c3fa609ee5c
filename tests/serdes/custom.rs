//! A SerDe of the caller's own, through the one-method adapter.

use std::io::Write;
use std::sync::Mutex;

use hive_serde::arrow_array::RecordBatch;
use hive_serde::row_format::{CustomSerDe, Row, RowBuilder, RowSerDe, SerDe, Value};
use hive_serde::{
    Error, ErrorKind, FaultKind, ReaderBuilder, Registry, Result, TableDef, WriterBuilder,
};
use serde_json::json;

use crate::samples::samples;
use crate::support::assert_rows;
use crate::{batch, serde, table};

/// Fields between the table's `separator`s, each of which may be a list between `+`s.
struct Plain(char);

impl RowSerDe for Plain {
    fn read<'a>(&self, record: &'a [u8], row: &mut RowBuilder<'a>) -> Result<()> {
        let line = str::from_utf8(record)
            .unwrap()
            .strip_prefix('>')
            .ok_or_else(|| Error::invalid("no `>`"))?;
        for (position, field) in line.split(self.0).enumerate() {
            row.set(
                position,
                if field.contains('+') { field.split('+').collect() } else { Value::from(field) },
            );
        }
        Ok(())
    }

    fn write(&self, row: &Row<'_>, record: &mut Vec<u8>) -> Result<()> {
        Ok(write!(record, ">{}{}{}", row.get(0), self.0, row.get(1))?)
    }
}

fn registry(serde: impl SerDe + 'static) -> Registry {
    let mut registry = Registry::default();
    registry.register_serde("example.SerDe", serde);
    registry
}

fn plain(columns: &str) -> (TableDef, Registry) {
    let make = |table: &TableDef| Ok(Plain(table.property("separator").unwrap().parse().unwrap()));
    let properties = "'separator'='/', 'serialization.encoding'='latin1'";
    (table(columns, &serde("example.SerDe", properties)), registry(CustomSerDe::from_table(make)))
}

fn read((table, registry): &(TableDef, Registry), file: &[u8]) -> Result<Vec<RecordBatch>> {
    ReaderBuilder::new(table.clone())
        .with_registry(registry)
        .build_from_bytes(file.to_vec())?
        .read_all()
}

fn write((table, registry): &(TableDef, Registry), rows: &[serde_json::Value]) -> Result<Vec<u8>> {
    let mut writer = WriterBuilder::new(table.clone()).with_registry(registry).build(Vec::new())?;
    writer.write(&batch(table, rows))?;
    writer.into_inner()
}

#[test]
fn text_becomes_the_declared_types() {
    let batches =
        read(&plain("s string, a array<decimal(3,1)>"), b">caf\xe9/1+2.50\n\n>x\n").unwrap();
    assert_rows("plain", &batches, &[json!(["café", ["1.0", "2.5"]]), json!(["x", null])]);
}

#[test]
fn faults_have_their_line_byte_and_path() {
    let fault = |file: &[u8]| {
        let error = read(&plain("s string, a array<int>"), file).unwrap_err();
        (error.kind(), error.place().line, error.place().offset, error.place().column.clone())
    };
    assert_eq!(
        fault(b">x\n>y/1+z"),
        (ErrorKind::Data(FaultKind::Unparsable), Some(2), Some(8), Some("a[1]".into()))
    );
    assert_eq!(fault(b">x\ny"), (ErrorKind::Data(FaultKind::Malformed), Some(2), Some(3), None));
    assert_eq!(fault(b">x\n>y/1+2/3").0, ErrorKind::Data(FaultKind::ExtraFields));
}

#[test]
fn a_checked_write_refuses_what_the_serde_would_misread() {
    let format = plain("n int, s string");
    assert_eq!(write(&format, &[json!([null, "é"])]).unwrap(), b">NULL/\xe9\n");
    for text in [json!("x/y"), json!("x+y"), json!(null)] {
        let error = write(&format, &[json!([1, "x"]), json!([2, text])]).unwrap_err();
        assert_eq!(
            (error.kind(), error.place().row),
            (ErrorKind::Data(FaultKind::Ambiguous), Some(2)),
            "{error}"
        );
    }
}

/// Keeps the rows that it is given, and writes only their numbers.
#[derive(Default)]
struct Shelf(Mutex<Vec<Vec<Value<'static>>>>);

fn owned(value: &Value<'_>) -> Value<'static> {
    match *value {
        Value::Boolean(value) => value.into(),
        Value::Integer(value) => value.into(),
        Value::Float(value) => value.into(),
        Value::Text(ref text) => text.to_string().into(),
        Value::Bytes(ref bytes) => bytes.to_vec().into(),
        Value::Date(days) => Value::Date(days),
        Value::Timestamp { seconds, nanos } => Value::Timestamp { seconds, nanos },
        Value::Array(ref items) => items.iter().map(owned).collect(),
        Value::Map(ref entries) => {
            Value::Map(entries.iter().map(|(key, value)| (owned(key), owned(value))).collect())
        }
        Value::Struct(ref fields) => Value::Struct(fields.iter().map(owned).collect()),
        Value::Union(tag, ref value) => Value::Union(tag, owned(value).into()),
        _ => Value::Null,
    }
}

impl RowSerDe for Shelf {
    fn read<'a>(&self, record: &'a [u8], row: &mut RowBuilder<'a>) -> Result<()> {
        let values =
            self.0.lock().unwrap()[usize::from_be_bytes(record.try_into().unwrap())].clone();
        values.into_iter().enumerate().for_each(|(position, value)| row.set(position, value));
        Ok(())
    }

    fn write(&self, row: &Row<'_>, record: &mut Vec<u8>) -> Result<()> {
        let mut rows = self.0.lock().unwrap();
        record.extend(rows.len().to_be_bytes());
        rows.push(row.iter().map(|(_, value)| owned(value)).collect());
        Ok(())
    }
}

#[test]
fn values_of_every_type_pass_both_ways() {
    let sample = samples(300).into_iter().find(|sample| sample.name == "lazy binary").unwrap();
    let serde = CustomSerDe::new(Shelf::default()).with_binary_records();
    let format = (sample.table.with_serde("example.SerDe"), registry(serde));
    assert_rows(
        "shelf",
        &read(&format, &write(&format, &sample.rows).unwrap()).unwrap(),
        &sample.rows,
    );
}

//! Files that Hive wrote.

use hive_serde::arrow_array::RecordBatch;
use hive_serde::{
    ErrorKind, FaultKind, Mode, ReadOptions, Result, StringLayout, Table, TimestampUnit,
};
use serde_json::Value;

use crate::support::{self, TableCase, table_case, table_cases};

fn scan(case: &TableCase, options: ReadOptions) -> Result<Vec<RecordBatch>> {
    let table = Table::open(case.table(), case.data.to_str().unwrap())?;
    let mut scan = table.scan().with_options(options).build()?;
    std::iter::from_fn(|| scan.next_batch().transpose()).collect()
}

/// The rows with their timestamps cut to microseconds, so that the year 9999 fits beside them.
fn in_micros(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(in_micros).collect(),
        Value::String(text) if text.len() == 29 && text.as_bytes()[19] == b'.' => {
            format!("{}000", &text[..26]).into()
        }
        other => other.clone(),
    }
}

fn check(case: &TableCase, mut options: ReadOptions) {
    options.policy = options.policy.allow(FaultKind::Precision);
    let batches = scan(case, options).unwrap_or_else(|error| panic!("{}: {error}", case.name));
    let expected: Vec<_> = case.rows.iter().map(in_micros).collect();
    support::assert_rows(&case.name, &batches, &expected);
}

#[test]
fn tables_read_as_in_hive() {
    let cases: Vec<_> = ["parquet_", "avro_"].into_iter().flat_map(table_cases).collect();
    assert!(cases.len() >= 4);
    for case in &cases {
        check(case, ReadOptions::default());
        let (policy, string_layout) = (Mode::Hive.into(), StringLayout::Offsets);
        check(case, ReadOptions { policy, string_layout, batch_rows: 2, ..Default::default() });
    }
}

#[test]
fn the_zone_in_the_file_goes_before_the_callers() {
    for name in ["la_hive41_parquet", "la_hive41_avro"] {
        for zone in ["UTC", "Asia/Tokyo"] {
            let time_zone = zone.parse().unwrap();
            check(&table_case(name), ReadOptions { time_zone, ..Default::default() });
        }
    }
}

#[test]
fn the_callers_zone_serves_files_that_name_none() {
    for name in ["la_hive23_parquet", "la_hive23_avro"] {
        let time_zone = "America/Los_Angeles".parse().unwrap();
        check(&table_case(name), ReadOptions { time_zone, ..Default::default() });
    }
}

#[test]
fn int96_neither_wraps_nor_loses_digits() {
    let case = table_case("la_hive41_parquet");
    let error = scan(&case, ReadOptions::default()).unwrap_err();
    assert_eq!((error.kind(), error.place().row), (ErrorKind::Data(FaultKind::Precision), Some(1)));

    let nanos = ReadOptions { timestamp_unit: TimestampUnit::Nanosecond, ..Default::default() };
    let error = scan(&case, nanos.clone()).unwrap_err();
    assert_eq!((error.kind(), error.place().row), (ErrorKind::Data(FaultKind::Overflow), Some(16)));
    assert!(error.fix().unwrap().contains("--timestamp-unit us"));

    let rows =
        support::rows(&scan(&case, ReadOptions { policy: Mode::Hive.into(), ..nanos }).unwrap());
    assert_eq!(rows[..15], case.rows[..15]);
    assert!(rows[15..].iter().all(|row| row[2].is_null()));
}

//! A file read as a table with another schema.

use std::sync::{Arc, Mutex};

use hive_serde::io::MemorySource;
use hive_serde::{ErrorKind, FaultKind, Mode, ReaderBuilder, Registry, WriterBuilder};
use serde_json::{Value, json};

use crate::{FORMATS, batch, read, read_with, support, table, write, write_with};

#[test]
fn columns_and_fields_match_by_name_in_any_case() {
    for format in FORMATS {
        let stored = table("a INT, b ARRAY<STRUCT<x:INT,y:STRING>>, c STRING", format);
        let file =
            write(&stored, &json!([[1, [[2, "y"], null], "c"], [null, null, null]])).unwrap();
        let wanted = table("C STRING, new DATE, B ARRAY<STRUCT<z:INT,Y:STRING>>", format);
        let mut reader = ReaderBuilder::new(wanted).build_from_bytes(file).unwrap();
        let expected = [json!(["c", null, [[null, "y"], null]]), json!([null, null, null])];
        assert_eq!(support::rows(&reader.read_all().unwrap()), expected);
        let missing = FaultKind::MissingFields;
        let counts: Vec<_> = reader.report().iter().collect();
        assert_eq!(counts, [("B[].z", missing, 1), ("new", missing, 2)]);
    }
}

#[test]
fn a_file_with_none_of_the_columns_is_not_read_as_nulls() {
    for format in FORMATS {
        let file = write(&table("a INT", format), &json!([[1]])).unwrap();
        let error = read(&table("b INT", format), &file).unwrap_err();
        assert!(error.likely_cause().unwrap().ends_with("the file's are a"), "{error}");
        let as_hive = ReaderBuilder::new(table("b INT", format)).with_mode(Mode::Hive);
        assert_eq!(read_with(as_hive, &file).unwrap(), json!([[null]]));
    }
    let file = write(&table("a INT", "PARQUET"), &json!([[1]])).unwrap();
    let positional = table("b INT", "PARQUET TBLPROPERTIES ('parquet.column.index.access'='true')");
    assert_eq!(read(&positional, &file).unwrap(), json!([[1]]));
}

#[test]
fn casts_are_exact_or_refused() {
    use FaultKind::{Encoding, Overflow, TooLong, Truncated, Unparsable};
    let cases = [
        ("INT", json!(7), "BIGINT", json!(7), None),
        ("INT", json!(7), "DOUBLE", json!("7.0"), None),
        ("INT", json!(7), "DECIMAL(4,2)", json!("7.00"), None),
        ("INT", json!(7), "STRING", json!("7"), None),
        ("FLOAT", json!("1.5"), "DOUBLE", json!("1.5"), None),
        ("DOUBLE", json!("3.0"), "INT", json!(3), None),
        ("DECIMAL(4,2)", json!("1.25"), "DOUBLE", json!("1.25"), None),
        ("DATE", json!("2020-01-02"), "TIMESTAMP", json!("2020-01-02 00:00:00.000000000"), None),
        ("STRING", json!("2020-01-02"), "DATE", json!("2020-01-02"), None),
        ("STRING", json!("ab   "), "CHAR(3)", json!("ab"), None),
        ("BIGINT", json!(3_000_000_000_i64), "INT", Value::Null, Some(Overflow)),
        ("DOUBLE", json!("1.5"), "INT", json!(1), Some(Truncated)),
        ("DECIMAL(4,2)", json!("1.25"), "DECIMAL(4,1)", json!("1.3"), Some(Truncated)),
        ("STRING", json!("abc"), "VARCHAR(2)", json!("ab"), Some(TooLong)),
        ("STRING", json!("abc"), "INT", Value::Null, Some(Unparsable)),
        ("BINARY", json!("61ff"), "STRING", json!("a\u{fffd}"), Some(Encoding)),
    ];
    for format in FORMATS {
        for (from, value, to, expected, fault) in &cases {
            let of = |item| table(&format!("a ARRAY<{item}>"), format);
            let file = write(&of(from), &json!([[[]], [[null, value]]])).unwrap();
            let (what, expected) =
                (format!("{format}: {from} as {to}"), json!([[[]], [[null, expected]]]));
            let as_hive =
                ReaderBuilder::new(of(to)).with_mode(Mode::Hive).build_from_bytes(file.clone());
            let batches = as_hive.unwrap().read_all().unwrap();
            support::assert_rows(&what, &batches, expected.as_array().unwrap());
            let error = read(&of(to), &file).err();
            assert_eq!(error.as_ref().map(|it| it.kind()), fault.map(ErrorKind::Data), "{what}");
            if let Some(place) = error.as_ref().map(|error| error.place()) {
                assert_eq!((place.row, place.column.as_deref()), (Some(2), Some("a[1]")), "{what}");
            }
        }
        let file = write(&table("a STRUCT<b:BOOLEAN>", format), &json!([[[true]]])).unwrap();
        let error = read(&table("a STRUCT<b:DATE>", format), &file).unwrap_err();
        assert_eq!(
            (error.kind(), error.place().column.as_deref()),
            (ErrorKind::Invalid, Some("a.b"))
        );
    }
}

#[test]
fn rejected_rows_go_to_the_handler() {
    for format in FORMATS {
        let file = write(&table("a INT", format), &json!([[1], [300], [3]])).unwrap();
        let rejected = Arc::new(Mutex::new(Vec::new()));
        let seen = rejected.clone();
        let builder = ReaderBuilder::new(table("a TINYINT", format));
        let builder = builder.with_reject_handler(move |row| {
            seen.lock().unwrap().extend(row.faults.iter().map(|fault| fault.1.place().row));
            Ok(())
        });
        assert_eq!(read_with(builder, &file).unwrap(), json!([[1], [3]]));
        assert_eq!(*rejected.lock().unwrap(), [Some(2)]);

        let builder = ReaderBuilder::new(table("a TINYINT", format));
        let mut reader = builder.build_from_bytes(file).unwrap();
        assert_eq!(reader.next_batch().unwrap().unwrap().num_rows(), 1);
        assert!(reader.next_batch().is_err());
    }
}

#[test]
fn subfields_are_projected() {
    for format in FORMATS {
        let table = table("a INT, m MAP<STRING,STRUCT<x:INT,y:STRING,z:INT>>, b INT", format);
        let file = write(&table, &json!([[1, [["k", [2, "y", 3]], ["l", null]], 4]])).unwrap();
        let some = |paths: &[&str]| {
            read_with(ReaderBuilder::new(table.clone()).with_columns(paths.to_vec()), &file)
                .unwrap()
        };
        assert_eq!(some(&["b", "m.z", "m.x"]), json!([[4, [["k", [3, 2]], ["l", null]]]]));
        assert_eq!(some(&[]), json!([[]]));
    }
}

#[test]
fn splits_give_each_row_once_in_bounded_batches() {
    for format in FORMATS {
        let table = table(
            "a INT, s STRING",
            &format!("{format} TBLPROPERTIES ('parquet.block.size'='9000')"),
        );
        let rows: Vec<_> = (0..6000).map(|at| json!([at, format!("{at:0100}")])).collect();
        let batches: Vec<_> = rows.chunks(500).map(|rows| batch(&table, &rows.into())).collect();
        let file = write_with(WriterBuilder::new(table.clone()), &batches).unwrap();
        let (size, source) = (file.len() as u64, Arc::new(MemorySource::new("f", file)));
        let (mut found, mut filled) = (Vec::new(), 0);
        for start in (0..size).step_by(size as usize / 7) {
            let builder = ReaderBuilder::new(table.clone()).with_batch_bytes(20_000);
            let reader = builder.build_from_source(source.clone(), start..start + size / 7);
            let batches = reader.unwrap().read_all().unwrap();
            assert!(batches.iter().all(|batch| batch.num_rows() <= 200));
            filled += usize::from(!batches.is_empty());
            found.extend(support::rows(&batches));
        }
        assert!(filled > 2 && found == rows, "{format}");
    }
}

#[test]
fn a_file_declares_its_columns() {
    for format in FORMATS {
        let table = table("a BIGINT, t TIMESTAMP, m MAP<STRING,ARRAY<DECIMAL(9,2)>>", format);
        let source = Arc::new(MemorySource::new("f", write(&table, &json!([])).unwrap()));
        let columns = Registry::default().file_format(&table).unwrap().file_columns(source);
        assert_eq!(columns.unwrap().unwrap(), table.columns());
    }
}

#[test]
fn what_would_not_read_back_is_refused_by_name() {
    let ambiguous = ErrorKind::Data(FaultKind::Ambiguous);
    let cases = [
        ("PARQUET", "ARRAY<UNIONTYPE<INT,STRING>>", json!([]), ErrorKind::Unsupported, "a[]"),
        ("AVRO", "MAP<INT,INT>", json!([]), ErrorKind::Unsupported, "a"),
        ("AVRO", "UNIONTYPE<INT,DATE>", Value::Null, ErrorKind::Unsupported, "a"),
        (
            "AVRO",
            "UNIONTYPE<INT,STRING>",
            json!({"tag": 1, "value": null}),
            ErrorKind::Data(FaultKind::NullMarker),
            "a",
        ),
        (
            "AVRO",
            "TIMESTAMP",
            json!("2020-01-01 00:00:00.000001000"),
            ErrorKind::Data(FaultKind::Precision),
            "a",
        ),
        ("AVRO", "DATE", json!("1582-10-10"), ambiguous, "a"),
        ("PARQUET", "TIMESTAMP", json!("1582-10-10 00:00:00.000000000"), ambiguous, "a"),
        (
            "PARQUET",
            "MAP<INT,INT>",
            json!([[1, 2], [1, 3]]),
            ErrorKind::Data(FaultKind::DuplicateKey),
            "a[1]",
        ),
    ];
    for (format, data_type, value, kind, path) in cases {
        let error =
            write(&table(&format!("a {data_type}"), format), &json!([[value]])).unwrap_err();
        assert_eq!((error.kind(), error.place().column.as_deref()), (kind, Some(path)), "{error}");
    }
}

#[test]
fn the_writers_zone_travels_with_the_file() {
    for format in FORMATS {
        let table = table("t TIMESTAMP", format);
        let in_zone = |time: &str| {
            let builder = WriterBuilder::new(table.clone());
            let builder = builder.with_time_zone("America/Los_Angeles".parse().unwrap());
            write_with(builder, &[batch(&table, &json!([[time]]))])
        };
        for time in ["2020-11-01 01:30:00.000000000", "1000-03-01 23:30:00.000000000"] {
            assert_eq!(read(&table, &in_zone(time).unwrap()).unwrap(), json!([[time]]));
        }
        let skipped = in_zone("2020-03-08 02:30:00.000000000").unwrap_err();
        assert_eq!(skipped.kind(), ErrorKind::Data(FaultKind::Ambiguous));
    }
}

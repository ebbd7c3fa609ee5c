//! Other programs read what we write. Each test needs that program, so run it by name:
//! `cargo test --test columnar -- --ignored other_readers::hive`.

use std::path::Path;
use std::process::Command;

use hive_serde::{TableDef, WriterBuilder};
use serde_json::{Value, json};

use crate::{FORMATS, batch, support, table, write_with};

const COLUMNS: &str = "b BOOLEAN, i8 TINYINT, i16 SMALLINT, i32 INT, i64 BIGINT, f FLOAT, x DOUBLE,
    p DECIMAL(9,2), w DECIMAL(38,10), s STRING, v VARCHAR(6), c CHAR(5), raw BINARY, d DATE,
    t TIMESTAMP, l ARRAY<STRING>, m MAP<STRING,ARRAY<BIGINT>>, o STRUCT<n:STRING,d:DATE>,
    r ARRAY<STRUCT<q:INT,t:TIMESTAMP>>";

/// Every type that the format holds, with the earliest day given.
fn sample(format: &str, day: &str) -> (TableDef, Vec<Value>) {
    let (early, late) = (format!("{day} 12:00:00.000000000"), "9999-12-31 12:59:59.999000000");
    let mut rows = vec![
        json!([
            true,
            -128,
            -32768,
            i32::MIN,
            i64::MIN,
            "-1.5",
            "1.0E300",
            "-9999999.99",
            "-9999999999999999999999999999.9999999999",
            "h\u{e9}llo, a longer text",
            "abcdef",
            "ab",
            "00ff",
            day,
            early,
            ["a", null, ""],
            [["k", [1, null]]],
            ["n", day],
            [[1, early], [null, late]]
        ]),
        json!([
            false,
            127,
            32767,
            i32::MAX,
            i64::MAX,
            "NaN",
            "-Infinity",
            "0.01",
            "1.0000000001",
            "",
            "",
            "abcde",
            "",
            "9999-12-31",
            "2020-07-01 01:02:03.456000000",
            ["b"],
            [["k", null]],
            [null, "1970-01-01"],
            [[2, "1969-12-31 23:59:58.500000000"]]
        ]),
        json!(vec![Value::Null; 19]),
    ];
    let (more, values) = match format {
        "AVRO" => (
            "UNIONTYPE<INT,STRING>",
            [json!({"tag": 0, "value": 1}), json!({"tag": 1, "value": "a"})],
        ),
        _ => ("MAP<INT,DECIMAL(3,1)>", [json!([[1, "1.5"]]), json!([[2, null]])]),
    };
    for (row, value) in rows.iter_mut().zip(values.into_iter().chain([Value::Null])) {
        row.as_array_mut().unwrap().push(value);
    }
    (table(&format!("{COLUMNS}, u {more}"), format), rows)
}

fn store(builder: WriterBuilder, table: &TableDef, rows: &[Value], path: &Path) {
    std::fs::write(path, write_with(builder, &[batch(table, &rows.into())]).unwrap()).unwrap();
}

fn assert_same(what: &str, table: &TableDef, expected: &[Value], answer: &Value) {
    let found = answer["rows"].as_array().unwrap_or_else(|| panic!("{what}: {}", answer["error"]));
    support::assert_rows(what, &[batch(table, &expected.into())], found);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn hive() {
    let folder = tempfile::tempdir().unwrap();
    for version in ["2.3", "4.1"] {
        let (mut cases, mut samples) = (Vec::new(), Vec::new());
        for format in FORMATS {
            let mut variants = vec![("none", "UTC"), ("snappy", "UTC")];
            variants.push((if format == "AVRO" { "deflate" } else { "gzip" }, "UTC"));
            variants.extend((version == "4.1").then_some(("zstd", "America/Los_Angeles")));
            for (codec, zone) in variants {
                let (table, rows) = sample(format, "1000-03-01");
                let path = folder.path().join(format!("{version}-{format}-{codec}"));
                let builder = WriterBuilder::new(table.clone()).with_compression(codec);
                store(builder.with_time_zone(zone.parse().unwrap()), &table, &rows, &path);
                let pair = |it: &hive_serde::Column| {
                    json!([it.name, it.data_type.to_string().to_lowercase()])
                };
                let columns: Value = table.columns().iter().map(pair).collect();
                cases.push(json!({"columns": columns, "stored_as": format, "path": path}));
                samples.push((table, rows));
            }
        }
        for (answer, (table, rows)) in
            support::ask(version, "read-file", &cases).iter().zip(samples)
        {
            assert_same(&answer["path"].to_string(), &table, &rows, answer);
        }
    }
}

/// `PYTHON` names an interpreter that has the reader.
fn check_with_python(reader: &str, format: &str, day: &str, codecs: &[&str]) {
    let (folder, (table, rows)) = (tempfile::tempdir().unwrap(), sample(format, day));
    let paths: Vec<_> = codecs.iter().map(|codec| folder.path().join(codec)).collect();
    for (codec, path) in codecs.iter().zip(&paths) {
        store(WriterBuilder::new(table.clone()).with_compression(*codec), &table, &rows, path);
    }
    let output = Command::new(std::env::var("PYTHON").unwrap_or("python3".into()))
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/columnar/read_back.py"))
        .arg(reader)
        .args(&paths)
        .current_dir(&folder)
        .envs([("TZ", "UTC"), ("SPARK_LOCAL_IP", "127.0.0.1")])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let answers: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(answers.len(), codecs.len());
    answers.iter().for_each(|answer| assert_same(reader, &table, &rows, answer));
}

#[test]
#[ignore = "needs pyarrow"]
fn pyarrow() {
    check_with_python(
        "pyarrow",
        "PARQUET",
        "1582-10-15",
        &["none", "snappy", "gzip", "zstd", "lz4"],
    );
}

#[test]
#[ignore = "needs fastavro"]
fn fastavro() {
    check_with_python("fastavro", "AVRO", "1582-10-15", &["none", "deflate", "bzip2", "xz"]);
}

#[test]
#[ignore = "needs pyspark and a JDK"]
fn spark() {
    check_with_python("spark", "PARQUET", "1000-03-01", &["snappy", "zstd"]);
}

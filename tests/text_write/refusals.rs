//! What checked mode refuses, and the like values that it must not.

use hive_serde::{ErrorKind, FaultKind, Limits, Mode, TableDef, WriterBuilder};
use serde_json::{Value, json};

use crate::{batch, table, text, write, write_with};

/// The last of `rows` is refused in checked mode, and counted in Hive mode or when allowed.
#[track_caller]
fn assert_refused(table: &TableDef, rows: Value, kind: FaultKind, path: &str) {
    let batch = batch(table, rows);
    let error = write(table, &batch, Mode::Checked).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Data(kind), "{error}");
    assert_eq!(error.place().row, Some(batch.num_rows() as u64), "{error}");
    assert_eq!(error.place().column.as_deref().unwrap_or(""), path, "{error}");
    assert!(
        error.likely_cause().is_some() && error.fix().unwrap().contains(kind.name()),
        "{error}"
    );
    let allowed = WriterBuilder::new(table.clone()).with_allowed([kind]);
    assert_eq!(write_with(allowed, &batch).unwrap().1.count(kind), 1);
    if kind != FaultKind::Header {
        assert_eq!(write(table, &batch, Mode::Hive).unwrap().1.count(kind), 1);
    }
}

#[track_caller]
fn assert_written(table: &TableDef, rows: Value, expected: &str) {
    assert_eq!(text(table, &batch(table, rows)), expected);
}

#[test]
fn a_separator_is_refused_only_where_a_reader_would_split() {
    let cart = table("id INT, cart ARRAY<STRUCT<sku:INT,name:STRING>>");
    let rows = json!([[1, [[1, "a"]]], [2, null], [3, [[1, null], null, [2, "a:b"]]]]);
    assert_refused(&cart, rows, FaultKind::Separator, "cart[2].name");
    assert_written(&table("a STRING, b INT"), json!([["x|y:z", 1]]), "x|y:z,1\n");

    let map = table("m MAP<STRING,STRING>");
    assert_written(&map, json!([[[["t", "10:30"]]]]), "t:10:30\n");
    assert_refused(&map, json!([[[["a", ""], ["10:30", "t"]]]]), FaultKind::Separator, "m[1].key");
    let union = table("u UNIONTYPE<INT,STRING>");
    assert_written(&union, json!([[{"tag": 1, "value": "a|b"}]]), "1|a|b\n");
    let rows =
        json!([[{"tag": 1, "value": "a"}], [{"tag": 0, "value": 1}], [{"tag": 1, "value": "a,b"}]]);
    assert_refused(&union, rows, FaultKind::Separator, "u.1");

    let rest =
        table("a STRING, b STRING").with_property("serialization.last.column.takes.rest", "true");
    assert_written(&rest, json!([["x", "y,z"]]), "x,y,z\n");
}

#[test]
fn a_separator_inside_a_number_or_the_null_marker() {
    let dashes = table("a INT, b INT").with_property("field.delim", "-");
    assert_refused(&dashes, json!([[1, 2], [3, -4]]), FaultKind::Separator, "b");
    let times = table("a ARRAY<STRUCT<t:TIMESTAMP>>").with_property("escape.delim", "\\");
    assert_refused(
        &times,
        json!([[[["2020-01-02 03:04:05.000000000"]]]]),
        FaultKind::Separator,
        "a[0].t",
    );
    let marker = table("s STRUCT<x:INT,y:INT>").with_property("serialization.null.format", "N|A");
    assert_refused(&marker, json!([[null], [[1, null]]]), FaultKind::Separator, "s.y");
}

#[test]
fn line_ends() {
    let plain = table("id INT, a STRING");
    assert_refused(&plain, json!([[1, "a"], [2, "a\rb"]]), FaultKind::LineBreak, "a");
    assert_written(
        &plain.clone().with_property("escape.delim", "\\"),
        json!([[1, "a\r\nb"]]),
        "1,a\\r\\nb\n",
    );
    let custom = plain.with_property("line.delim", ";;");
    assert_written(&custom, json!([[1, "a\nb;c"], [2, ""]]), "1,a\nb;c;;2,;;");
    assert_refused(&custom, json!([[1, "a;;b"]]), FaultKind::LineBreak, "a");
    assert_refused(&custom, json!([[1, "a"], [2, "a;"]]), FaultKind::LineBreak, "");
}

#[test]
fn values_that_would_read_back_as_null_or_empty() {
    assert_refused(
        &table("s STRING"),
        json!([[null], ["\\M"], ["\\N"]]),
        FaultKind::NullMarker,
        "s",
    );
    assert_written(
        &table("s STRING").with_property("escape.delim", "\\"),
        json!([["\\N"]]),
        "\\\\N\n",
    );
    assert_refused(
        &table("a ARRAY<INT>"),
        json!([[[null, null]], [[null]]]),
        FaultKind::NullMarker,
        "a",
    );
    assert_refused(
        &table("a ARRAY<STRING>"),
        json!([[[]], [["", ""]], [[""]]]),
        FaultKind::Ambiguous,
        "a",
    );
    let empty = table("s STRING, a ARRAY<INT>").with_property("serialization.null.format", "");
    assert_refused(&empty, json!([[null, null], ["", null]]), FaultKind::NullMarker, "s");
    assert_refused(&empty, json!([[null, [1]], [null, []]]), FaultKind::NullMarker, "a");
}

#[test]
fn repeated_keys() {
    let rows = json!([[[["a", 1], ["b", 2]]], [[]], [[["b", 1], ["a", 2], ["b", 3]]]]);
    assert_refused(&table("m MAP<STRING,INT>"), rows, FaultKind::DuplicateKey, "m[2]");
    let many: Vec<_> = (0..5000).chain([17]).map(|key| json!([key, 0])).collect();
    assert_refused(&table("m MAP<INT,INT>"), json!([[many]]), FaultKind::DuplicateKey, "m[5000]");
    let zeros = json!([[[["NaN", 1], ["NaN", 2], ["0.0", 3], ["-0.0", 4]]]]);
    assert_refused(&table("m MAP<DOUBLE,INT>"), zeros.clone(), FaultKind::DuplicateKey, "m[3]");
    assert_written(&table("m MAP<FLOAT,INT>"), zeros, "NaN:1|NaN:2|0.0:3|-0.0:4\n");
    let padded = json!([[[["a", 1], ["a ", 2]]]]);
    assert_refused(&table("m MAP<CHAR(3),INT>"), padded, FaultKind::DuplicateKey, "m[1]");
}

#[test]
fn values_beyond_their_type() {
    assert_refused(&table("v VARCHAR(2)"), json!([["éé"], ["ab "]]), FaultKind::TooLong, "v");
    assert_refused(&table("c CHAR(2)"), json!([["ab  "], ["abc"]]), FaultKind::TooLong, "c");
    assert_refused(
        &table("d DATE"),
        json!([["-9999-01-01"], ["+10000-01-01"]]),
        FaultKind::Overflow,
        "d",
    );
    let rows = json!([["9999-12-31 23:59:59.000000000"], ["+10000-01-01 00:00:00.000000000"]]);
    assert_refused(&table("t TIMESTAMP"), rows, FaultKind::Overflow, "t");
    let latin1 = table("s STRING").with_property("serialization.encoding", "ISO-8859-1");
    assert_refused(&latin1, json!([["é"], ["€"]]), FaultKind::Encoding, "s");
}

#[test]
fn times_that_would_read_back_as_others() {
    let swapped = table("t TIMESTAMP").with_property("timestamp.formats", "yyyy-dd-MM HH:mm:ss");
    let rows = json!([["2020-01-01 00:00:00.000000000"], ["2020-01-02 00:00:00.000000000"]]);
    assert_refused(&swapped, rows, FaultKind::Ambiguous, "t");

    let table = table("t TIMESTAMP WITH LOCAL TIME ZONE");
    let overlap = batch(
        &table,
        json!([["2020-11-01 08:30:00.000000000"], ["2020-11-01 09:30:00.000000000"]]),
    );
    let builder = WriterBuilder::new(table).with_time_zone("America/Los_Angeles".parse().unwrap());
    assert_eq!(write_with(builder, &overlap).unwrap_err().place().row, Some(2));
}

#[test]
fn first_rows_that_a_reader_takes_for_something_else() {
    let people = table("name STRING, city STRING");
    assert_refused(&people, json!([["\u{feff}a", "b"]]), FaultKind::Ambiguous, "name");
    assert_written(&people, json!([["a", "b"], ["\u{feff}a", "b"]]), "a,b\n\u{feff}a,b\n");
    assert_refused(&people, json!([["name", "city"]]), FaultKind::Header, "");
    let headed = people.with_property("skip.header.line.count", "1");
    assert_written(&headed, json!([["\u{feff}a", "b"]]), "name,city\n\u{feff}a,b\n");
}

#[test]
fn a_record_past_the_limit() {
    let table = table("a STRING, b STRING");
    let batch = batch(&table, json!([["1234", "67890"], ["12345", "67890"]]));
    let builder =
        WriterBuilder::new(table).with_limits(Limits { record_bytes: 10, ..Limits::default() });
    let error = write_with(builder, &batch).unwrap_err();
    assert_eq!((error.kind(), error.place().row), (ErrorKind::Limit, Some(2)));
}

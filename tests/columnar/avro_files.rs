//! Declared Avro schemas, their resolution, and codecs.

use hive_serde::bytes::Bytes;
use hive_serde::{ErrorKind, FaultKind, ReaderBuilder, Table, TableDef, WriterBuilder};
use serde_json::{Value, json};

use crate::{batch, read, table, write, write_with};

fn record(fields: Value) -> String {
    json!({"type": "record", "name": "r", "fields": fields}).to_string()
}

fn with_property(key: &str, value: &str) -> TableDef {
    table("ignored INT", "AVRO").with_property(key, value)
}

/// The table as its schema defines it.
fn declared(fields: Value) -> TableDef {
    let table = with_property("avro.schema.literal", &record(fields));
    Table::open(table, "nowhere").unwrap().definition().clone()
}

/// A file of one block, with no marks.
fn by_hand(fields: Value, rows: u8, block: &[u8]) -> Bytes {
    let schema = record(fields);
    let length = [(schema.len() << 1) as u8 | 0x80, (schema.len() >> 6) as u8];
    let header = [&b"Obj\x01\x02\x16avro.schema"[..], &length, schema.as_bytes(), &[0], &[7; 16]];
    [&header.concat()[..], &[rows * 2, block.len() as u8 * 2], block, &[7; 16]].concat().into()
}

#[test]
fn the_schema_defines_the_columns() {
    let table = declared(json!([
        {"name": "e", "type": {"type": "enum", "name": "suit", "symbols": ["A", "B"]}},
        {"name": "again", "type": ["suit", "null"]},
        {"name": "d", "type": {"type": "fixed", "name": "f", "size": 4, "logicalType": "decimal", "precision": 6, "scale": 2}},
        {"name": "u", "type": ["int", "null", "string"]},
        {"name": "t", "type": {"type": "long", "logicalType": "timestamp-micros"}},
    ]));
    let types: Vec<_> =
        table.columns().iter().map(|it| it.data_type.to_string().to_lowercase()).collect();
    assert_eq!(types, ["string", "string", "decimal(6,2)", "uniontype<int,string>", "timestamp"]);
    let row = |e: Value| json!([[e, null, "-1.50", {"tag": 1, "value": "x"}, "2020-01-02 03:04:05.000006000"]]);
    assert_eq!(read(&table, &write(&table, &row(json!("B"))).unwrap()).unwrap(), row(json!("B")));
    for unfit in [json!("C"), Value::Null] {
        let error = write(&table, &row(unfit)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Data(FaultKind::Malformed));
        assert_eq!((error.place().row, error.place().column.as_deref()), (Some(1), Some("e")));
    }
}

#[test]
fn resolution_applies_aliases_defaults_and_promotions() {
    let point = |fields: Value| json!({"type": "record", "name": "p", "fields": fields});
    let old = declared(json!([
        {"name": "was", "type": "int"},
        {"name": "u", "type": ["string", "int"]},
        {"name": "single", "type": "string"},
        {"name": "p", "type": ["null", point(json!([{"name": "x", "type": "int"}]))]},
    ]));
    let rows =
        json!([[1, {"tag": 1, "value": 2}, "s", [3]], [4, {"tag": 0, "value": "t"}, "", null]]);
    let file = write(&old, &rows).unwrap();
    let new = declared(json!([
        {"name": "now", "aliases": ["was"], "type": "long"},
        {"name": "u", "type": ["null", "long", "boolean", "string"]},
        {"name": "single", "type": ["int", "string"]},
        {"name": "p", "type": ["null", point(json!([{"name": "y", "type": "int", "default": 9}]))]},
        {"name": "m", "type": {"type": "map", "values": {"type": "array", "items": "int"}}, "default": {"k": [5]}},
    ]));
    let expected = json!([
        [1, {"tag": 0, "value": 2}, {"tag": 1, "value": "s"}, [9], [["k", [5]]]],
        [4, {"tag": 2, "value": "t"}, {"tag": 1, "value": ""}, null, [["k", [5]]]],
    ]);
    assert_eq!(read(&new, &file).unwrap(), expected);
}

#[test]
fn a_schema_url_is_a_local_file_and_never_another_host() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("r.avsc").display().to_string();
    std::fs::write(&path, format!("\u{feff}{}", record(json!([{"name": "a", "type": "int"}]))))
        .unwrap();
    let open = |url: &str| Table::open(with_property("avro.schema.url", url), "nowhere");
    for url in [path.clone(), format!("file://{path}"), format!("file:{path}")] {
        assert_eq!(open(&url).unwrap().definition().columns()[0].name, "a");
    }
    assert_eq!(open(&format!("{path}x")).err().unwrap().kind(), ErrorKind::NotFound);

    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    for scheme in ["http", "hdfs"] {
        let error = open(&format!("{scheme}://{}/r.avsc", server.local_addr().unwrap())).err();
        assert_eq!(error.unwrap().kind(), ErrorKind::Unsupported);
    }
    assert!(server.accept().is_err());
}

#[test]
fn a_recursive_schema_is_refused() {
    let schema = record(json!([{"name": "next", "type": ["null", "r"]}]));
    let error = Table::open(with_property("avro.schema.literal", &schema), "nowhere").err();
    assert_eq!(error.unwrap().kind(), ErrorKind::Unsupported);
}

#[test]
fn an_old_date_of_an_unknown_calendar_is_refused() {
    let fields = json!([{"name": "d", "type": {"type": "int", "logicalType": "date"}}]);
    // Day -719162.
    let (file, table) = (by_hand(fields, 1, &[0xf3, 0xe4, 0x57]), table("d DATE", "AVRO"));
    assert_eq!(read(&table, &file).unwrap_err().kind(), ErrorKind::Data(FaultKind::Ambiguous));
    for (is_gregorian, date) in [("true", "0001-01-01"), ("false", "0001-01-03")] {
        let table =
            table.clone().with_property("hive.avro.proleptic.gregorian.default", is_gregorian);
        assert_eq!(read(&table, &file).unwrap(), json!([[date]]));
    }
}

#[test]
fn counts_in_a_block_are_not_trusted() {
    let (int, ints) = (json!([{"name": "a", "type": "int"}]), table("a INT", "AVRO"));
    assert_eq!(read(&ints, &by_hand(int.clone(), 2, &[2, 4])).unwrap(), json!([[1], [2]]));
    for rows in [0, 1, 3] {
        let error = read(&ints, &by_hand(int.clone(), rows, &[2, 4])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Corrupt);
    }
    let nulls = json!([{"name": "a", "type": {"type": "array", "items": "null"}}]);
    let file = by_hand(nulls, 1, &[0xfe, 0xff, 0xff, 0xff, 0x07, 0]);
    assert_eq!(read(&table("a ARRAY<INT>", "AVRO"), &file).unwrap_err().kind(), ErrorKind::Corrupt);
}

#[test]
fn every_codec_reads_back_from_a_stream() {
    let (table, rows) = (table("s STRING", "AVRO"), json!([["abc".repeat(999)]]));
    for codec in ["deflate", "snappy", "zstd", "bzip2", "xz"] {
        let builder = WriterBuilder::new(table.clone()).with_compression(codec);
        let file = write_with(builder, &[batch(&table, &rows)]).unwrap();
        assert!(file.len() < 999);
        let reader = ReaderBuilder::new(table.clone()).build(std::io::Cursor::new(file));
        assert_eq!(Value::from(crate::support::rows(&reader.unwrap().read_all().unwrap())), rows);
    }
}

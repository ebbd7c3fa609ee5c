//! A test for each thing that random input found. `testdata/` has Hive's answers.

use hive_serde::schema::arrow_schema;
use hive_serde::{ErrorKind, FaultKind, Mode, ReadOptions, ReaderBuilder, TableDef, WriterBuilder};
use serde_json::json;

use crate::invariants::reading::Reading;
use crate::invariants::round_trip::write;
use crate::support::{batch_from_json, cases};

fn read(file: &str, name: &str, mode: Mode) -> Reading {
    let case = cases(file).into_iter().find(|case| case.name == name).unwrap();
    let builder = ReaderBuilder::new(case.table().unwrap()).with_mode(mode);
    Reading::past_rejects(builder, |builder| Reading::whole(builder, case.input()))
}

#[test]
fn a_union_without_a_tag_is_rejected() {
    let name = "union/without-a-tag-reads-other-bytes";
    assert_eq!(read("hive-faults-read.jsonl", name, Mode::Hive).rejected, [0, 9]);
}

#[test]
fn a_bad_extended_boolean_is_null() {
    let name = "boolean/extended-keeps-the-value-before";
    let rows = [json!([true]), json!([null]), json!([false]), json!([null])];
    read("hive-faults-read.jsonl", name, Mode::Hive).assert_rows(&rows, name);
}

#[test]
fn a_char_key_may_end_in_nul() {
    let name = "map/char-key-ending-in-nul";
    let rows = [json!([[["a", 1], ["a\0", 2]]])];
    read("hive-faults-read.jsonl", name, Mode::Hive).assert_rows(&rows, name);
}

#[test]
fn shift_jis_is_read_as_its_windows_superset() {
    let reading = read("departures-read.jsonl", "encoding/invalid-multi-byte-text", Mode::Checked);
    assert_eq!(reading.rows[0], json!(["ⅰ"]));
    assert_eq!(reading.rejected, [5]);
}

fn table(columns: &str, key: &str, value: &str) -> TableDef {
    format!("CREATE TABLE t ({columns})").parse::<TableDef>().unwrap().with_property(key, value)
}

#[test]
fn a_union_tag_that_is_the_escape_is_refused() {
    let table = table("u UNIONTYPE<BOOLEAN>", "escape.delim", "48");
    let schema = arrow_schema(table.columns(), &ReadOptions::default());
    let batch = batch_from_json(&schema, &[json!([{"tag": 0, "value": true}])]);
    let error = write(WriterBuilder::new(table), &[batch]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Data(FaultKind::Separator));
}

#[test]
fn an_errors_offset_does_not_depend_on_which_rows_were_transcoded() {
    let builder = ReaderBuilder::new(table("s STRING, n INT", "serialization.encoding", "latin1"));
    let text = b"\xe9\x011\nx\x01x\n";
    let alone = Reading::whole(builder.clone().with_batch_size(1), &text[..]);
    assert!(alone.error.is_some());
    alone.assert_same(&Reading::whole(builder, &text[..]), "in one batch");
}

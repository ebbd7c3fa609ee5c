//! What we do in each case that the differential run found. `testdata/` has Hive's answers.

use hive_serde::{Mode, ReaderBuilder};
use serde_json::json;

use crate::invariants::reading::Reading;
use crate::support::cases;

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

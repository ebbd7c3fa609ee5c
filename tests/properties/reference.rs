//! The reference decoder gives Hive's recorded answers.

use hive_serde::ReadOptions;
use hive_serde::schema::arrow_schema;

use crate::invariants::reference::Reference;
use crate::support::{canonical_rows, cases};

/// The reference knows no patterns, and Hive's reader ignores `line.delim`.
const LEFT_OUT: &[&str] = &["timestamp.formats", "line.delim"];
/// Only ASCII digits make a number here.
const EXCEPTIONS: &[&str] = &["separator-property/arabic-digit-is-a-number"];

#[test]
fn the_reference_decoder_gives_hives_recorded_answers() {
    let (mut compared, mut differing) = (0, Vec::new());
    for case in cases("text-read.jsonl") {
        let (Ok(table), Some(rows)) = (case.table(), case.rows()) else { continue };
        if LEFT_OUT.iter().any(|key| case.property(key).is_some())
            || EXCEPTIONS.contains(&&*case.name)
        {
            continue;
        }
        let expected =
            canonical_rows(&arrow_schema(table.columns(), &ReadOptions::default()), rows);
        let (zone, file) = (case.property("hive.local.time.zone").unwrap_or("UTC"), case.input());
        let lines = Reference::new(&table, zone).read(&file);
        if lines.into_iter().map(|line| line.row).collect::<Option<Vec<_>>>() != Some(expected) {
            differing.push(case.name);
        }
        compared += 1;
    }
    assert!(differing.is_empty() && compared > 600, "of {compared} cases: {differing:#?}");
}

//! Hive, this crate in Hive mode and the reference decoder read the same file.

use hive_serde::schema::arrow_schema;
use hive_serde::testing::TextSample;
use hive_serde::{Mode, ReadOptions, ReaderBuilder, TimestampUnit};
use serde_json::{Value, json};

use crate::invariants::LEVELS;
use crate::invariants::reading::{Reading, difference};
use crate::invariants::reference::{Reference, fit_to_unit};
use crate::oracle::{Oracle, case, latin1};
use crate::support::canonical_rows;
use crate::{Tally, sample};

pub fn compare(oracle: &mut Oracle, zone: &str, seed: u64, tally: &mut Tally) {
    let TextSample { table, dialect, text, .. } = sample(seed);
    let unit =
        if seed.is_multiple_of(5) { TimestampUnit::Nanosecond } else { TimestampUnit::Microsecond };
    let options = ReadOptions {
        policy: Mode::Hive.into(),
        timestamp_unit: unit,
        time_zone: zone.parse().unwrap(),
        simd: Some(LEVELS[seed as usize % LEVELS.len()]),
        ..ReadOptions::default()
    };
    let schema = arrow_schema(table.columns(), &options);
    let case_of = |input: &[u8]| {
        let mut case = case(&table, zone);
        case["input"] = json!(latin1(input));
        case
    };
    let mut question = case_of(&text);
    question["row_errors"] = json!(true);
    let answer = oracle.ask(&question);
    let builder = ReaderBuilder::new(table.clone()).with_options(options);
    let ours = Reading::past_rejects(builder, |builder| Reading::whole(builder, text.clone()));
    let Some(hive) = answer["rows"].as_array() else {
        return tally.differ(seed, &format!("Hive fails: {}", answer["error"]), &question);
    };
    // NULL stands for a row on which a reader fails.
    let failed_as_null = |row: &Value| if row.is_array() { row.clone() } else { Value::Null };
    let exact = canonical_rows(&schema, &hive.iter().map(failed_as_null).collect::<Vec<_>>());
    let mut hive = exact.clone();
    let fitted = hive.iter_mut().map(|row| fit_to_unit(row, table.columns(), unit)).sum();
    tally.note("timestamps were compared as Arrow's unit holds them", fitted);
    // The reference is slow, so it takes a share of the tables, and those that need explaining.
    if ours.rows == hive && ours.error.is_none() && !seed.is_multiple_of(17) {
        tally.equal += hive.len();
        return;
    }
    let lines = Reference::new(&table, zone).read(&text);
    if [lines.len(), ours.rows.len() + ours.rejected.len()] != [hive.len(); 2] {
        return tally.differ(seed, &format!("other lines, or {:?}", ours.error), &question);
    }
    let is_multi_byte = matches!(dialect.encoding.as_deref(), Some("GBK" | "Shift_JIS"));
    let mut our_rows = ours.rows.into_iter();
    for ((line, hive), exact) in lines.into_iter().zip(&hive).zip(&exact) {
        let is_rejected = ours.rejected.contains(&(line.offset as u64));
        let ours = if is_rejected { None } else { our_rows.next() }.unwrap_or_default();
        let of_reference = difference(&line.row.unwrap_or_default(), exact);
        let of_reference = of_reference.map(|found| format!("the reference's row{found}"));
        let found = difference(&ours, hive).map(|found| format!("our row{found}"));
        let Some(found) = found.or(of_reference) else {
            tally.equal += 1;
            tally.note("of the equal rows fail in both", usize::from(is_rejected));
            continue;
        };
        if let Some(fault) = line.hive_fault {
            tally.note(format!("rows left out, Hive's fault: {fault}"), 1);
        } else if is_multi_byte && is_invalid_in_java(oracle, case_of(line.bytes)) {
            tally.note("rows left out, a departure: encoding/invalid-multi-byte-text", 1);
        } else {
            return tally.differ(seed, &found, &case_of(line.bytes));
        }
    }
}

/// Whether Java puts U+FFFD anywhere in the case's one line.
fn is_invalid_in_java(oracle: &mut Oracle, mut case: Value) -> bool {
    case["columns"] = json!([["line", "string"]]);
    case["input"] = json!([case["input"]]);
    case["properties"] = json!({
        "serialization.encoding": case["properties"]["serialization.encoding"],
        "serialization.last.column.takes.rest": "true",
    });
    oracle.ask(&case)["rows"][0][0].as_str().is_some_and(|line| line.contains('\u{fffd}'))
}

//! Hive, and this crate in Hive mode, write the same rows.

use std::collections::HashSet;

use hive_serde::testing::BatchSample;
use hive_serde::{HiveType, Mode, WriterBuilder};
use serde_json::{Value, json};

use crate::invariants::LEVELS;
use crate::invariants::round_trip::write;
use crate::oracle::{Oracle, case};
use crate::support::{latin1_bytes, rows};
use crate::{Tally, sample};

pub fn compare(oracle: &mut Oracle, zone: &str, seed: u64, tally: &mut Tally) {
    let BatchSample { table, dialect, batch, .. } = sample(seed);
    let row_type = HiveType::Struct(table.columns().to_vec());
    let all = rows(std::slice::from_ref(&batch));
    let too_long = floats_that_java_prints_long(oracle, &all, &row_type);
    let kept = all.iter().map(|row| {
        let mut reason = None;
        visit(row, &row_type, &mut |value, data_type| {
            reason = reason.or_else(|| reason_to_leave_out(value, data_type, &too_long));
        });
        if let Some(reason) = reason {
            tally.note(format!("rows left out, {reason}"), 1);
        }
        Some(reason.is_none())
    });
    let batch = arrow_select::filter::filter_record_batch(&batch, &kept.collect()).unwrap();
    let batches = [batch];

    let mut question = case(&table, zone);
    question["rows"] = json!(rows(&batches));
    // Hive writes only the first byte of a line end, so it is asked for bare records.
    question["records"] = json!(true);
    let answer = oracle.ask(&question);
    let builder =
        WriterBuilder::new(table).with_mode(Mode::Hive).with_time_zone(zone.parse().unwrap());
    let ours = write(builder.with_simd(LEVELS[seed as usize % LEVELS.len()]), &batches).unwrap();
    let Some(records) = answer["output"].as_array() else {
        return tally.differ(seed, &format!("Hive fails: {}", answer["error"]), &question);
    };
    let mut rest = &ours[..];
    for (index, record) in records.iter().enumerate() {
        let mut line = latin1_bytes(record.as_str().unwrap());
        line.extend(dialect.line_end.as_deref().unwrap_or("\n").bytes());
        let Some(after) = rest.strip_prefix(&line[..]) else {
            let same = line.iter().zip(rest).take_while(|(a, b)| a == b).count();
            let near = |text: &[u8]| {
                text[same.saturating_sub(24)..text.len().min(same + 24)].escape_ascii().to_string()
            };
            question["rows"] = json!([question["rows"][index]]);
            return tally.differ(
                seed,
                &format!("we write {}, Hive {}", near(rest), near(&line)),
                &question,
            );
        };
        rest = after;
        tally.equal += 1;
    }
    if !rest.is_empty() {
        tally.differ(seed, "we write more", &question);
    }
}

/// Shows `see` a value that is not NULL, and all such values within it.
fn visit<'a>(
    value: &'a Value,
    data_type: &'a HiveType,
    see: &mut impl FnMut(&'a Value, &'a HiveType),
) {
    if value.is_null() {
        return;
    }
    see(value, data_type);
    for (index, part) in value.as_array().into_iter().flatten().enumerate() {
        match data_type {
            HiveType::Array(item) => visit(part, item, see),
            HiveType::Struct(fields) => visit(part, &fields[index].data_type, see),
            HiveType::Map(key, item) => {
                visit(&part[0], key, see);
                visit(&part[1], item, see);
            }
            _ => unreachable!("no other type is a JSON array"),
        }
    }
    if let HiveType::Union(members) = data_type {
        visit(&value["value"], &members[value["tag"].as_u64().unwrap() as usize], see);
    }
}

type Floats<'a> = HashSet<(&'a Value, &'a HiveType)>;

/// The floats whose digits from JDK 17 are not the shortest, which are Rust's.
fn floats_that_java_prints_long<'a>(
    oracle: &mut Oracle,
    rows: &'a [Value],
    row_type: &'a HiveType,
) -> Floats<'a> {
    let mut floats = Vec::new();
    for row in rows {
        visit(row, row_type, &mut |value, data_type| {
            if matches!(data_type, HiveType::Float | HiveType::Double) {
                floats.push((value, data_type));
            }
        });
    }
    if floats.is_empty() {
        return Floats::new();
    }
    let pairs: Vec<_> = floats.iter().map(|(value, _)| [value, value]).collect();
    let columns = [["f", "float"], ["d", "double"]];
    let answer = oracle.ask(&json!({"columns": columns, "rows": pairs, "records": true}));
    let digits = |text: &str| {
        let mantissa = text.split(['e', 'E']).next().unwrap();
        mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
    };
    let printed = floats.into_iter().zip(answer["output"].as_array().unwrap());
    let long = printed.filter(|((value, data_type), record)| {
        let (float, double) = record.as_str().unwrap().split_once('\x01').unwrap();
        let java = if **data_type == HiveType::Float { float } else { double };
        digits(java) != digits(value.as_str().unwrap())
    });
    long.map(|(float, _)| float).collect()
}

fn reason_to_leave_out(
    value: &Value,
    data_type: &HiveType,
    too_long: &Floats,
) -> Option<&'static str> {
    match data_type {
        HiveType::Map(..) => {
            let entries = value.as_array()?;
            let keys: HashSet<_> = entries.iter().map(|entry| &entry[0]).collect();
            (keys.len() < entries.len()).then_some("a Java map cannot repeat a key")
        }
        HiveType::Timestamp => {
            let text = value.as_str()?;
            let is_far = text.starts_with(['+', '-']) || text.starts_with("0000");
            (is_far && text.ends_with(".000000000"))
                .then_some("Hive's fault: timestamp/years-beyond-four-digits")
        }
        HiveType::Float | HiveType::Double => too_long
            .contains(&(value, data_type))
            .then_some("a departure: double/jdk17-not-shortest"),
        _ => None,
    }
}

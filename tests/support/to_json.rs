//! Arrow to canonical JSON. It shares no code with the crate under test.

use hive_serde::arrow_array::cast::AsArray;
use hive_serde::arrow_array::types::*;
use hive_serde::arrow_array::{Array, RecordBatch};
use hive_serde::arrow_schema::{DataType, IntervalUnit, Schema, TimeUnit};
use serde_json::{Value, json};

pub const NANOS_PER_SECOND: i128 = 1_000_000_000;
pub const NANOS_PER_DAY: i128 = 86_400 * NANOS_PER_SECOND;

/// Every row of the batches, each as an array.
pub fn rows(batches: &[RecordBatch]) -> Vec<Value> {
    let row = |batch: &RecordBatch, row| batch.columns().iter().map(|c| value(c, row)).collect();
    batches.iter().flat_map(|batch| (0..batch.num_rows()).map(move |at| row(batch, at))).collect()
}

/// Recorded rows with their floats respelled as [`rows`] spells them, so that `==` compares them.
pub fn canonical_rows(schema: &Schema, rows: &[Value]) -> Vec<Value> {
    let row_type = DataType::Struct(schema.fields().clone());
    rows.iter().map(|row| respell(row, &row_type)).collect()
}

/// Panics, naming `what` and the first row that differs, unless the batches hold `expected`.
#[track_caller]
pub fn assert_rows(what: &str, batches: &[RecordBatch], expected: &[Value]) {
    let actual = rows(batches);
    let expected = batches
        .first()
        .map_or(expected.to_vec(), |first| canonical_rows(first.schema_ref(), expected));
    for (index, (actual, expected)) in actual.iter().zip(&expected).enumerate() {
        assert!(actual == expected, "{what}, row {index}:\n  read {actual}\n  want {expected}");
    }
    assert_eq!(actual.len(), expected.len(), "{what}: the number of rows");
}

fn respell(value: &Value, data_type: &DataType) -> Value {
    match (value, data_type) {
        (Value::String(text), DataType::Float32) => float(text.parse::<f32>().unwrap()),
        (Value::String(text), DataType::Float64) => float(text.parse::<f64>().unwrap()),
        (Value::Array(items), DataType::List(item) | DataType::Map(item, _)) => {
            items.iter().map(|value| respell(value, item.data_type())).collect()
        }
        (Value::Array(values), DataType::Struct(fields)) if values.len() == fields.len() => {
            let pairs = values.iter().zip(fields);
            pairs.map(|(value, field)| respell(value, field.data_type())).collect()
        }
        (Value::Object(union), DataType::Union(fields, _)) => {
            let (_, field) = fields.iter().find(|(tag, _)| union["tag"] == *tag).unwrap();
            json!({"tag": union["tag"], "value": respell(&union["value"], field.data_type())})
        }
        _ => value.clone(),
    }
}

/// One value of an array.
pub fn value(array: &dyn Array, row: usize) -> Value {
    if array.is_null(row) {
        return Value::Null;
    }
    let all = |items: &dyn Array| (0..items.len()).map(|index| value(items, index)).collect();
    let hex = |bytes: &[u8]| json!(bytes.iter().map(|b| format!("{b:02x}")).collect::<String>());
    match array.data_type() {
        DataType::Null => Value::Null,
        DataType::Boolean => json!(array.as_boolean().value(row)),
        DataType::Int8 => json!(array.as_primitive::<Int8Type>().value(row)),
        DataType::Int16 => json!(array.as_primitive::<Int16Type>().value(row)),
        DataType::Int32 => json!(array.as_primitive::<Int32Type>().value(row)),
        DataType::Int64 => json!(array.as_primitive::<Int64Type>().value(row)),
        DataType::Float32 => float(array.as_primitive::<Float32Type>().value(row)),
        DataType::Float64 => float(array.as_primitive::<Float64Type>().value(row)),
        DataType::Decimal128(..) => {
            json!(array.as_primitive::<Decimal128Type>().value_as_string(row))
        }
        DataType::Utf8 => json!(array.as_string::<i32>().value(row)),
        DataType::LargeUtf8 => json!(array.as_string::<i64>().value(row)),
        DataType::Utf8View => json!(array.as_string_view().value(row)),
        DataType::Binary => hex(array.as_binary::<i32>().value(row)),
        DataType::LargeBinary => hex(array.as_binary::<i64>().value(row)),
        DataType::BinaryView => hex(array.as_binary_view().value(row)),
        DataType::Date32 => json!(date(array.as_primitive::<Date32Type>().value(row).into())),
        DataType::Timestamp(unit, _) => {
            let count = array.to_data().buffer::<i64>(0)[row];
            let nanos = i128::from(count) * nanos_per(*unit);
            let days = nanos.div_euclid(NANOS_PER_DAY) as i64;
            json!(format!("{} {}", date(days), clock(nanos.rem_euclid(NANOS_PER_DAY))))
        }
        DataType::Interval(IntervalUnit::YearMonth) => {
            let months = i64::from(array.as_primitive::<IntervalYearMonthType>().value(row));
            let sign = if months < 0 { "-" } else { "" };
            json!(format!("{sign}{}-{}", months.abs() / 12, months.abs() % 12))
        }
        DataType::Interval(IntervalUnit::MonthDayNano) => {
            let interval = array.as_primitive::<IntervalMonthDayNanoType>().value(row);
            assert_eq!(interval.months, 0);
            let nanos = i128::from(interval.days) * NANOS_PER_DAY + interval.nanoseconds as i128;
            let (sign, nanos) = (if nanos < 0 { "-" } else { "" }, nanos.abs());
            json!(format!("{sign}{} {}", nanos / NANOS_PER_DAY, clock(nanos % NANOS_PER_DAY)))
        }
        DataType::List(_) => all(&array.as_list::<i32>().value(row)),
        DataType::LargeList(_) => all(&array.as_list::<i64>().value(row)),
        DataType::Map(..) => all(&array.as_map().value(row)),
        DataType::Struct(_) => array.as_struct().columns().iter().map(|c| value(c, row)).collect(),
        DataType::Union(fields, _) => {
            let union = array.as_union();
            let tag = union.type_id(row);
            // The extra, last child stands for a NULL union.
            if tag as usize == fields.len() - 1 {
                return Value::Null;
            }
            json!({"tag": tag, "value": value(union.child(tag), union.value_offset(row))})
        }
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            value(dictionary.values(), dictionary.normalized_keys()[row])
        }
        other => panic!("no canonical JSON for {other}"),
    }
}

pub fn nanos_per(unit: TimeUnit) -> i128 {
    match unit {
        TimeUnit::Second => NANOS_PER_SECOND,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1_000,
        TimeUnit::Nanosecond => 1,
    }
}

/// Rust's shortest spelling, which is Java's for everyday values such as `1.5` and `7.0`.
pub fn float(number: impl std::fmt::Debug) -> Value {
    json!(format!("{number:?}").replace("inf", "Infinity"))
}

pub fn clock(nanos: i128) -> String {
    let (seconds, fraction) = (nanos / NANOS_PER_SECOND, nanos % NANOS_PER_SECOND);
    format!("{:02}:{:02}:{:02}.{fraction:09}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// The days from 1970 to the first day of a month.
pub fn month_start(year: i64, month: i64) -> i64 {
    const BEFORE: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
    let leap_days = |year: i64| year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let passed = leap_days(if month > 2 { year } else { year - 1 }) - leap_days(1969);
    (year - 1970) * 365 + passed + BEFORE[month as usize - 1]
}

pub fn date(days: i64) -> String {
    let latest_year = 1972 + (days * 400).div_euclid(146_097);
    let year = (i64::MIN..=latest_year).rfind(|&year| month_start(year, 1) <= days).unwrap();
    let month = (1..=12).rfind(|&month| month_start(year, month) <= days).unwrap();
    let sign = match year {
        ..0 => "-",
        10_000.. => "+",
        _ => "",
    };
    format!("{sign}{:04}-{month:02}-{:02}", year.abs(), days - month_start(year, month) + 1)
}

//! The columns of lines that are JSON objects.

use std::collections::HashMap;

use jiter::JsonValue;

use super::types::scalar_type;
use crate::schema::{Column, HiveType};

/// An object with more distinct keys than this, below the row, is a map.
const MOST_FIELDS: usize = 100;

/// `None` unless every line that is not blank is an object.
pub(super) fn columns<'a>(lines: impl Iterator<Item = &'a Vec<u8>>) -> Option<Vec<Column>> {
    let parse = |line: &'a Vec<u8>| {
        JsonValue::parse(line, true).ok().filter(|value| matches!(value, JsonValue::Object(_)))
    };
    let rows = lines.filter(|line| !line.trim_ascii().is_empty()).map(parse);
    let rows: Vec<JsonValue> = rows.collect::<Option<_>>()?;
    Some(fields(&rows.iter().collect::<Vec<_>>())).filter(|columns| !columns.is_empty())
}

fn entries<'a>(
    objects: &[&'a JsonValue<'a>],
) -> impl Iterator<Item = (&'a str, &'a JsonValue<'a>)> {
    let entries = objects.iter().filter_map(|value| match value {
        JsonValue::Object(entries) => Some(entries.iter()),
        _ => None,
    });
    entries.flatten().map(|(key, value)| (&**key, value))
}

/// The keys of all the objects in the order of their first use. They match in any letter case.
fn fields<'a>(objects: &[&'a JsonValue<'a>]) -> Vec<Column> {
    let (mut fields, mut places) = (Vec::new(), HashMap::new());
    for (key, value) in entries(objects) {
        let place = *places.entry(key.to_lowercase()).or_insert(fields.len());
        if place == fields.len() {
            fields.push((key, Vec::new()));
        }
        fields[place].1.push(value);
    }
    fields.into_iter().map(|(key, values)| Column::new(key, type_of(&values))).collect()
}

fn type_of<'a>(values: &[&'a JsonValue<'a>]) -> HiveType {
    let values: Vec<_> =
        values.iter().copied().filter(|value| !matches!(value, JsonValue::Null)).collect();
    let are_all = |test: fn(&JsonValue) -> bool| values.iter().all(|value| test(value));
    let is_double = |value: &JsonValue| match value {
        JsonValue::Int(integer) => integer.unsigned_abs() <= 1 << 53,
        _ => matches!(value, JsonValue::Float(_)),
    };
    match values.first() {
        Some(JsonValue::Bool(_)) if are_all(|v| matches!(v, JsonValue::Bool(_))) => {
            HiveType::Boolean
        }
        Some(JsonValue::Int(_)) if are_all(|v| matches!(v, JsonValue::Int(_))) => HiveType::BigInt,
        Some(_) if are_all(is_double) => HiveType::Double,
        Some(_) if are_all(|value| matches!(value, JsonValue::Array(_))) => {
            let items = values.iter().flat_map(|value| match value {
                JsonValue::Array(items) => &items[..],
                _ => &[],
            });
            HiveType::Array(type_of(&items.collect::<Vec<_>>()).into())
        }
        Some(_) if are_all(|value| matches!(value, JsonValue::Object(_))) => {
            match fields(&values) {
                fields if (1..=MOST_FIELDS).contains(&fields.len()) => HiveType::Struct(fields),
                _ => {
                    let members: Vec<_> = entries(&values).map(|(_, value)| value).collect();
                    HiveType::Map(HiveType::String.into(), type_of(&members).into())
                }
            }
        }
        _ => {
            let texts = values.iter().map(|value| match value {
                JsonValue::Str(text) if !text.is_empty() => text.as_bytes(),
                _ => b"text",
            });
            match scalar_type(texts, true) {
                time @ (HiveType::Date | HiveType::Timestamp) => time,
                _ => HiveType::String,
            }
        }
    }
}

//! Canonical JSON to Arrow. It shares no code with the crate under test.

use std::sync::Arc;

use hive_serde::arrow_array::types::*;
use hive_serde::arrow_array::*;
use hive_serde::arrow_buffer::{NullBuffer, OffsetBuffer};
use hive_serde::arrow_schema::{DataType, IntervalUnit, SchemaRef, TimeUnit, UnionFields};
use serde_json::Value;

use super::to_json::{NANOS_PER_DAY, month_start, nanos_per};

/// A batch of rows, each an array. Panics on a value that the schema cannot hold exactly.
pub fn batch_from_json(schema: &SchemaRef, rows: &[Value]) -> RecordBatch {
    let row_type = DataType::Struct(schema.fields().clone());
    let array = array_from_json(&row_type, &rows.iter().collect::<Vec<_>>());
    RecordBatch::from(cast::AsArray::as_struct(&array)).with_schema(schema.clone()).unwrap()
}

/// An array of values. Panics on one that the type cannot hold exactly.
pub fn array_from_json(data_type: &DataType, values: &[&Value]) -> ArrayRef {
    let texts = || values.iter().map(|value| (!value.is_null()).then(|| value.as_str().unwrap()));
    let bytes = || texts().map(|text| text.map(unhex));
    let integer = |value: &Value| value.as_i64().unwrap().into();
    let parsed = |parse: fn(&str) -> i128| move |value: &Value| parse(value.as_str().unwrap());
    let nulls = Some(NullBuffer::from_iter(values.iter().map(|value| !value.is_null())));
    let lists = || values.iter().map(|value| value.as_array().map_or(&[][..], Vec::as_slice));
    let offsets = || OffsetBuffer::from_lengths(lists().map(<[_]>::len));
    let items = |item| array_from_json(item, &lists().flatten().collect::<Vec<_>>());
    match data_type {
        DataType::Null => Arc::new(NullArray::new(values.len())),
        DataType::Boolean => Arc::new(BooleanArray::from_iter(values.iter().map(|v| v.as_bool()))),
        DataType::Int8 => integers::<Int8Type>(data_type, values, integer),
        DataType::Int16 => integers::<Int16Type>(data_type, values, integer),
        DataType::Int32 => integers::<Int32Type>(data_type, values, integer),
        DataType::Int64 => integers::<Int64Type>(data_type, values, integer),
        DataType::Float32 => {
            Arc::new(Float32Array::from_iter(texts().map(|t| t.map(|t| t.parse::<f32>().unwrap()))))
        }
        DataType::Float64 => {
            Arc::new(Float64Array::from_iter(texts().map(|t| t.map(|t| t.parse::<f64>().unwrap()))))
        }
        DataType::Decimal128(_, scale) => integers::<Decimal128Type>(data_type, values, |value| {
            scaled(value.as_str().unwrap(), *scale as usize)
        }),
        DataType::Utf8 => Arc::new(StringArray::from_iter(texts())),
        DataType::Utf8View => Arc::new(StringViewArray::from_iter(texts())),
        DataType::Binary => Arc::new(BinaryArray::from_iter(bytes())),
        DataType::BinaryView => Arc::new(BinaryViewArray::from_iter(bytes())),
        DataType::Date32 => integers::<Date32Type>(data_type, values, parsed(days)),
        DataType::Timestamp(unit, _) => {
            let count = |value: &Value| {
                let (date, time) = value.as_str().unwrap().split_once(' ').unwrap();
                let nanos = days(date) * NANOS_PER_DAY + clock(time);
                assert_eq!(nanos % nanos_per(*unit), 0, "{value} is finer than {unit:?}");
                nanos / nanos_per(*unit)
            };
            match unit {
                TimeUnit::Nanosecond => {
                    integers::<TimestampNanosecondType>(data_type, values, count)
                }
                _ => integers::<TimestampMicrosecondType>(data_type, values, count),
            }
        }
        DataType::Interval(IntervalUnit::YearMonth) => {
            integers::<IntervalYearMonthType>(data_type, values, parsed(months))
        }
        DataType::Interval(IntervalUnit::MonthDayNano) => {
            Arc::new(IntervalMonthDayNanoArray::from_iter(texts().map(|t| t.map(day_time))))
        }
        DataType::List(item) => {
            Arc::new(ListArray::new(item.clone(), offsets(), items(item.data_type()), nulls))
        }
        DataType::Map(entry, sorted) => {
            let entries = cast::AsArray::as_struct(&items(entry.data_type())).clone();
            Arc::new(MapArray::new(entry.clone(), offsets(), entries, nulls, *sorted))
        }
        DataType::Struct(fields) => {
            let children = fields.iter().enumerate().map(|(index, field)| {
                let values: Vec<_> = values.iter().map(|value| &value[index]).collect();
                array_from_json(field.data_type(), &values)
            });
            let (fields, children) = (fields.clone(), children.collect());
            let array = StructArray::try_new_with_length(fields, children, nulls, values.len());
            Arc::new(array.unwrap())
        }
        DataType::Union(fields, _) => union(fields, values),
        other => panic!("no canonical JSON for {other}"),
    }
}

fn integers<T>(data_type: &DataType, values: &[&Value], read: impl Fn(&Value) -> i128) -> ArrayRef
where
    T: ArrowPrimitiveType<Native: TryFrom<i128>>,
{
    let native = |value: &Value| {
        T::Native::try_from(read(value)).unwrap_or_else(|_| panic!("{value} is no {data_type}"))
    };
    let natives = values.iter().map(|value| (!value.is_null()).then(|| native(value)));
    Arc::new(natives.collect::<PrimitiveArray<T>>().with_data_type(data_type.clone()))
}

fn union(fields: &UnionFields, values: &[&Value]) -> ArrayRef {
    let mut members = vec![Vec::new(); fields.len()];
    let (mut tags, mut offsets) = (Vec::new(), Vec::new());
    for value in values {
        let tag = value["tag"].as_u64().map_or(fields.len() - 1, |tag| tag as usize);
        tags.push(tag as i8);
        offsets.push(members[tag].len() as i32);
        members[tag].push(&value["value"]);
    }
    let children = fields.iter().zip(&members);
    let children = children.map(|((_, field), values)| array_from_json(field.data_type(), values));
    let (tags, offsets) = (tags.into(), Some(offsets.into()));
    Arc::new(UnionArray::try_new(fields.clone(), tags, offsets, children.collect()).unwrap())
}

fn unhex(text: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&text[at..at + 2], 16).unwrap();
    (0..text.len()).step_by(2).map(byte).collect()
}

fn scaled(text: &str, scale: usize) -> i128 {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    assert!(fraction.len() <= scale, "{text} has more than {scale} fraction digits");
    format!("{whole}{fraction:0<scale$}").parse().unwrap()
}

fn days(date: &str) -> i128 {
    let parts: Vec<i64> = date.rsplitn(3, '-').map(|part| part.parse().unwrap()).collect();
    (month_start(parts[2], parts[1]) + parts[0] - 1).into()
}

fn clock(time: &str) -> i128 {
    time.split(':').fold(0, |nanos, part| nanos * 60 + scaled(part, 9))
}

fn signed(text: &str, separator: char) -> (i128, i128, &str) {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (first, rest) = digits.split_once(separator).unwrap();
    (sign, first.parse().unwrap(), rest)
}

fn months(text: &str) -> i128 {
    let (sign, years, months) = signed(text, '-');
    sign * (years * 12 + scaled(months, 0))
}

fn day_time(text: &str) -> IntervalMonthDayNano {
    let (sign, days, time) = signed(text, ' ');
    IntervalMonthDayNano::new(0, (sign * days) as i32, (sign * clock(time)) as i64)
}

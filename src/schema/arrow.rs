//! Hive types as Arrow types, and back.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field, IntervalUnit, Schema, SchemaRef, TimeUnit, UnionMode};

use super::{Column, HiveType};
use crate::error::{Error, Result};
use crate::options::{ReadOptions, StringLayout, TimestampUnit};

/// The key of a column's field metadata that holds its Hive type, such as `varchar(20)`.
pub const HIVE_TYPE_KEY: &str = "hive.type";

/// The key of a column's field metadata that holds its comment.
pub const COMMENT_KEY: &str = "comment";

/// The name of the extra, last child that holds a NULL union.
const NULL_MEMBER: &str = "null";

/// The Arrow type that readers give a Hive type.
///
/// Nested fields carry no metadata: the column's Hive type describes them. All are nullable but a
/// map's `entries` and `key`. A union's children are named by their tags, and one more, last
/// child of type `Null` stands for a NULL union.
pub fn arrow_type(data_type: &HiveType, options: &ReadOptions) -> DataType {
    let views = options.string_layout == StringLayout::View;
    let unit = match options.timestamp_unit {
        TimestampUnit::Microsecond => TimeUnit::Microsecond,
        TimestampUnit::Nanosecond => TimeUnit::Nanosecond,
    };
    let child = |name: &str, data_type| Field::new(name, arrow_type(data_type, options), true);
    match data_type {
        HiveType::Void => DataType::Null,
        HiveType::Boolean => DataType::Boolean,
        HiveType::TinyInt => DataType::Int8,
        HiveType::SmallInt => DataType::Int16,
        HiveType::Int => DataType::Int32,
        HiveType::BigInt => DataType::Int64,
        HiveType::Float => DataType::Float32,
        HiveType::Double => DataType::Float64,
        HiveType::Decimal { precision, scale } => DataType::Decimal128(*precision, *scale as i8),
        HiveType::String | HiveType::Varchar(_) | HiveType::Char(_) if views => DataType::Utf8View,
        HiveType::String | HiveType::Varchar(_) | HiveType::Char(_) => DataType::Utf8,
        HiveType::Binary if views => DataType::BinaryView,
        HiveType::Binary => DataType::Binary,
        HiveType::Date => DataType::Date32,
        HiveType::Timestamp => DataType::Timestamp(unit, None),
        HiveType::TimestampLocalTz => DataType::Timestamp(unit, Some("UTC".into())),
        HiveType::IntervalYearMonth => DataType::Interval(IntervalUnit::YearMonth),
        HiveType::IntervalDayTime => DataType::Interval(IntervalUnit::MonthDayNano),
        HiveType::Array(item) => DataType::List(child("item", item).into()),
        HiveType::Map(key, value) => {
            let entry = vec![child("key", key).with_nullable(false), child("value", value)];
            DataType::Map(Field::new_struct("entries", entry, false).into(), false)
        }
        HiveType::Struct(fields) => DataType::Struct(
            fields.iter().map(|field| child(&field.name, &field.data_type)).collect(),
        ),
        HiveType::Union(members) => {
            let members = members.iter().enumerate();
            let members = members.map(|(tag, member)| child(&tag.to_string(), member));
            let children = members.chain([Field::new(NULL_MEMBER, DataType::Null, true)]);
            DataType::Union((0..=i8::MAX).zip(children.map(Arc::new)).collect(), UnionMode::Dense)
        }
    }
}

/// The Arrow field of a table's column, with its Hive type and comment as metadata.
pub fn arrow_field(column: &Column, options: &ReadOptions) -> Field {
    let hive_type = match column.data_type.keyword() {
        Some(keyword) => keyword.to_owned(),
        None => column.data_type.to_string(),
    };
    let mut metadata = HashMap::from([(HIVE_TYPE_KEY.to_owned(), hive_type)]);
    if let Some(comment) = &column.comment {
        metadata.insert(COMMENT_KEY.to_owned(), comment.clone());
    }
    Field::new(&column.name, arrow_type(&column.data_type, options), true).with_metadata(metadata)
}

/// The Arrow schema of some columns.
pub fn arrow_schema(columns: &[Column], options: &ReadOptions) -> SchemaRef {
    let fields = columns.iter().map(|column| arrow_field(column, options));
    Arc::new(Schema::new(fields.collect::<arrow_schema::Fields>()))
}

impl HiveType {
    /// The narrowest Hive type that holds every value of an Arrow type, in any layout.
    pub fn from_arrow(data_type: &DataType) -> Result<Self> {
        use DataType as Arrow;
        let lacking = || Error::unsupported(format!("Hive has no type for Arrow's {data_type}"));
        let child = |field: &Field| Column::from_arrow(field).map(|column| column.data_type);
        Ok(match data_type {
            Arrow::Null => Self::Void,
            Arrow::Boolean => Self::Boolean,
            Arrow::Int8 => Self::TinyInt,
            Arrow::Int16 | Arrow::UInt8 => Self::SmallInt,
            Arrow::Int32 | Arrow::UInt16 => Self::Int,
            Arrow::Int64 | Arrow::UInt32 => Self::BigInt,
            Arrow::UInt64 => Self::Decimal { precision: 20, scale: 0 },
            Arrow::Float16 | Arrow::Float32 => Self::Float,
            Arrow::Float64 => Self::Double,
            Arrow::Decimal32(precision, scale)
            | Arrow::Decimal64(precision, scale)
            | Arrow::Decimal128(precision, scale)
            | Arrow::Decimal256(precision, scale) => match (*precision, u8::try_from(*scale)) {
                (precision @ 1..=38, Ok(scale)) if scale <= precision => {
                    Self::Decimal { precision, scale }
                }
                _ => return Err(lacking()),
            },
            Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View => Self::String,
            Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView | Arrow::FixedSizeBinary(_) => {
                Self::Binary
            }
            Arrow::Date32 | Arrow::Date64 => Self::Date,
            Arrow::Timestamp(_, None) => Self::Timestamp,
            Arrow::Timestamp(_, Some(_)) => Self::TimestampLocalTz,
            Arrow::Interval(IntervalUnit::YearMonth) => Self::IntervalYearMonth,
            Arrow::Interval(_) | Arrow::Duration(_) => Self::IntervalDayTime,
            Arrow::List(item)
            | Arrow::LargeList(item)
            | Arrow::ListView(item)
            | Arrow::LargeListView(item)
            | Arrow::FixedSizeList(item, _) => Self::Array(child(item)?.into()),
            Arrow::Map(entries, _) => match entries.data_type() {
                Arrow::Struct(pair) if pair.len() == 2 => {
                    Self::Map(child(&pair[0])?.into(), child(&pair[1])?.into())
                }
                _ => return Err(lacking()),
            },
            Arrow::Struct(fields) => Self::Struct(
                fields.iter().map(|field| Column::from_arrow(field)).collect::<Result<_>>()?,
            ),
            Arrow::Union(fields, _) => {
                let mut members: Vec<_> = fields.iter().map(|(_, field)| field).collect();
                members.pop_if(|last| last.data_type().is_null());
                Self::Union(members.into_iter().map(|field| child(field)).collect::<Result<_>>()?)
            }
            Arrow::Dictionary(_, values) => Self::from_arrow(values)?,
            Arrow::RunEndEncoded(_, values) => child(values)?,
            Arrow::Time32(_) | Arrow::Time64(_) => return Err(lacking()),
        })
    }
}

impl Column {
    /// The column for an Arrow field. The Hive type in its metadata is used if it still describes
    /// the field, so `VARCHAR(20)` survives a trip through Arrow and a cast is not undone.
    pub fn from_arrow(field: &Field) -> Result<Self> {
        let found = HiveType::from_arrow(field.data_type());
        let found = found.map_err(|error| error.in_column(field.name()))?;
        let shape = |data_type: &HiveType| arrow_type(data_type, &ReadOptions::default());
        let declared = field.metadata().get(HIVE_TYPE_KEY).and_then(|text| text.parse().ok());
        Ok(Self {
            name: field.name().clone(),
            data_type: declared.filter(|it| shape(it) == shape(&found)).unwrap_or(found),
            comment: field.metadata().get(COMMENT_KEY).cloned(),
        })
    }
}

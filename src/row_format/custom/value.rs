//! A value of any Hive type.

use std::borrow::Cow;
use std::fmt;

use crate::row_format::time_text::{DateText, TimestampText};

/// A value that a [`RowSerDe`](super::RowSerDe) reads or writes.
///
/// Reading, a value becomes its column's type as its text would in a delimited file: `Text("7")`
/// and `Integer(7)` both suit an INT, a DECIMAL or a STRING. `Display` gives that text.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// NULL.
    #[default]
    Null,
    /// BOOLEAN.
    Boolean(bool),
    /// TINYINT, SMALLINT, INT or BIGINT.
    Integer(i64),
    /// FLOAT or DOUBLE.
    Float(f64),
    /// STRING, VARCHAR or CHAR, and Hive's text of a DECIMAL or an interval.
    Text(Cow<'a, str>),
    /// BINARY. For any other type, the bytes are text.
    Bytes(Cow<'a, [u8]>),
    /// DATE, in days from 1970.
    Date(i32),
    /// TIMESTAMP, or TIMESTAMP WITH LOCAL TIME ZONE in UTC.
    Timestamp {
        /// The seconds from 1970.
        seconds: i64,
        /// The nanoseconds after them.
        nanos: u32,
    },
    /// ARRAY.
    Array(Vec<Self>),
    /// MAP, as its keys and values.
    Map(Vec<(Self, Self)>),
    /// STRUCT, as its fields in their declared order.
    Struct(Vec<Self>),
    /// UNIONTYPE, as its tag and that member's value.
    Union(u8, Box<Self>),
}

impl Value<'_> {
    /// Whether it is NULL.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Boolean(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Float(value) if value.is_infinite() => {
                f.write_str(if *value < 0.0 { "-Infinity" } else { "Infinity" })
            }
            Self::Float(value) => f.write_str(zmij::Buffer::new().format(*value)),
            Self::Text(text) => text.fmt(f),
            Self::Bytes(bytes) => String::from_utf8_lossy(bytes).fmt(f),
            Self::Date(days) => DateText((*days).into()).fmt(f),
            Self::Timestamp { seconds, nanos } => {
                let whole = seconds.saturating_add((nanos / 1_000_000_000).into());
                TimestampText(whole, nanos % 1_000_000_000).fmt(f)
            }
            Self::Array(parts) | Self::Struct(parts) => {
                f.write_str("[")?;
                (0..)
                    .zip(parts)
                    .try_for_each(|(index, part)| write!(f, "{}{part}", comma(index)))?;
                f.write_str("]")
            }
            Self::Map(entries) => {
                f.write_str("{")?;
                (0..).zip(entries).try_for_each(|(index, (key, value))| {
                    write!(f, "{}{key}:{value}", comma(index))
                })?;
                f.write_str("}")
            }
            Self::Union(tag, value) => write!(f, "{{{tag}:{value}}}"),
        }
    }
}

macro_rules! conversions {
    ($($variant:ident: $($source:ty),+;)*) => {$($(
        impl<'a> From<$source> for Value<'a> {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)*};
}

conversions! {
    Boolean: bool;
    Integer: i8, i16, i32, i64, u16, u32;
    Float: f32, f64;
    Text: &'a str, String, Cow<'a, str>;
    Bytes: &'a [u8], Vec<u8>;
}

impl<'a, T: Into<Self>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Collects the items of an array.
impl<'a, T: Into<Self>> FromIterator<T> for Value<'a> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

//! Types as text, such as `map<string,array<int>>`.

use std::fmt;
use std::str::FromStr;

use super::{Cursor, Identifier, Literal};
use crate::error::{Error, ErrorKind, Result};
use crate::options::Limits;
use crate::schema::{Column, HiveType, NameIndex};

/// Arrow tags a union's children with a signed byte, and the last stands for NULL.
const MOST_UNION_MEMBERS: usize = 127;

/// The types without parameters. A phrase comes before any that it starts with.
const KEYWORDS: &[(&str, HiveType)] = &[
    ("string", HiveType::String),
    ("int", HiveType::Int),
    ("bigint", HiveType::BigInt),
    ("double precision", HiveType::Double),
    ("double", HiveType::Double),
    ("boolean", HiveType::Boolean),
    ("date", HiveType::Date),
    ("timestamp with local time zone", HiveType::TimestampLocalTz),
    ("timestamp", HiveType::Timestamp),
    ("tinyint", HiveType::TinyInt),
    ("smallint", HiveType::SmallInt),
    ("float", HiveType::Float),
    ("binary", HiveType::Binary),
    ("void", HiveType::Void),
    ("interval_year_month", HiveType::IntervalYearMonth),
    ("interval_day_time", HiveType::IntervalDayTime),
    ("interval year to month", HiveType::IntervalYearMonth),
    ("interval day to second", HiveType::IntervalDayTime),
    ("integer", HiveType::Int),
    ("long", HiveType::BigInt),
    ("short", HiveType::SmallInt),
    ("byte", HiveType::TinyInt),
    ("real", HiveType::Float),
    ("timestamp_ntz", HiveType::Timestamp),
    ("timestamp_ltz", HiveType::TimestampLocalTz),
    ("timestamplocaltz", HiveType::TimestampLocalTz),
];

impl HiveType {
    /// Hive's name of a type without parameters.
    pub(crate) fn keyword(&self) -> Option<&'static str> {
        if *self == Self::Double {
            return Some("double");
        }
        KEYWORDS.iter().find(|(_, known)| known == self).map(|(keyword, _)| *keyword)
    }
}

impl FromStr for HiveType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut cursor = Cursor::new(text, &Limits::default());
        let parsed = data_type(&mut cursor)?;
        cursor.expect_end("the end of the type")?;
        Ok(parsed)
    }
}

/// Takes a type.
pub(crate) fn data_type(cursor: &mut Cursor) -> Result<HiveType> {
    nested(cursor, 0)
}

fn nested(cursor: &mut Cursor, depth: usize) -> Result<HiveType> {
    let start = *cursor;
    let Some(kind) = cursor.any_keyword(&["array", "map", "struct", "uniontype"]) else {
        return primitive(cursor);
    };
    if depth == cursor.type_depth_limit {
        let message = format!("the type is nested deeper than the limit of {depth} (type_depth)");
        return Err(start.locate(Error::new(ErrorKind::Limit, message)));
    }
    cursor.expect_symbol('<')?;
    match kind {
        "array" => {
            let item = nested(cursor, depth + 1)?;
            cursor.expect_symbol('>').map(|()| HiveType::Array(item.into()))
        }
        "map" => map(cursor, depth + 1),
        "struct" => fields(cursor, depth + 1).map(HiveType::Struct),
        _ => match cursor.list_until('>', |cursor| nested(cursor, depth + 1))? {
            members if members.len() <= MOST_UNION_MEMBERS => Ok(HiveType::Union(members)),
            _ => Err(start.error(format!("a union has at most {MOST_UNION_MEMBERS} members"))),
        },
    }
}

fn map(cursor: &mut Cursor, depth: usize) -> Result<HiveType> {
    let key = nested(cursor, depth)?;
    cursor.expect_symbol(',')?;
    let value = nested(cursor, depth)?;
    cursor.expect_symbol('>')?;
    Ok(HiveType::Map(key.into(), value.into()))
}

fn fields(cursor: &mut Cursor, depth: usize) -> Result<Vec<Column>> {
    if cursor.symbol('>') {
        return Ok(Vec::new());
    }
    let mut starts = Vec::new();
    let fields = cursor.list_until('>', |cursor| {
        starts.push(*cursor);
        let name = field_name(cursor)?;
        cursor.symbol(':');
        let data_type = nested(cursor, depth)?;
        cursor.keyword("not null");
        let comment = cursor.keyword("comment").then(|| cursor.string("a comment")).transpose()?;
        Ok(Column { name, data_type, comment })
    })?;
    match NameIndex::new(&fields).first_repeat() {
        Some(at) => Err(starts[at].error(format!("two fields are named {:?}", fields[at].name))),
        None => Ok(fields),
    }
}

/// Metastores and older dumps quote no field name, so whatever stands before a colon is one.
fn field_name(cursor: &mut Cursor) -> Result<String> {
    let rest = cursor.rest();
    let end = rest.find([':', ',', '<', '>', '(', '`', '\'', '"', '\n', '*']).unwrap_or(0);
    if end == 0 || !rest[end..].starts_with(':') || rest[..end].contains("--") {
        return cursor.identifier("a field name");
    }
    cursor.advance(end);
    Ok(rest[..end].trim_end().to_owned())
}

fn primitive(cursor: &mut Cursor) -> Result<HiveType> {
    if let Some((_, known)) = KEYWORDS.iter().find(|(keyword, _)| cursor.keyword(keyword)) {
        match known {
            HiveType::Timestamp => _ = cursor.keyword("without time zone"),
            // A metastore appends the session's zone, which is no part of the table.
            HiveType::TimestampLocalTz if cursor.symbol('(') => {
                cursor.string("a time zone")?;
                cursor.expect_symbol(')')?;
            }
            _ => {}
        }
        return Ok(known.clone());
    }
    if cursor.any_keyword(&["decimal", "numeric", "dec"]).is_some() {
        let (mut precision, mut scale) = (10, 0);
        if cursor.symbol('(') {
            precision = cursor.number("a precision", 1..=38)?;
            if cursor.symbol(',') {
                scale = cursor.number("a scale", 0..=precision)?;
            }
            cursor.expect_symbol(')')?;
        }
        return Ok(HiveType::Decimal { precision: precision as u8, scale: scale as u8 });
    }
    if cursor.keyword("varchar") {
        return length(cursor, 65_535).map(HiveType::Varchar);
    }
    if cursor.keyword("char") || cursor.keyword("character") {
        return length(cursor, 255).map(HiveType::Char);
    }
    Err(unknown_type(cursor))
}

fn length(cursor: &mut Cursor, longest: u32) -> Result<u32> {
    if !cursor.symbol('(') {
        return Err(cursor.expected("a length, such as (20)").with_fix("STRING needs no length"));
    }
    let length = cursor.number("a length", 1..=longest)?;
    cursor.expect_symbol(')').map(|()| length)
}

fn unknown_type(cursor: &Cursor) -> Error {
    let others = ["decimal", "varchar", "char", "array", "map", "struct", "uniontype"];
    let known: NameIndex = KEYWORDS.iter().map(|(keyword, _)| *keyword).chain(others).collect();
    let near = match cursor.peek_word().to_ascii_lowercase().as_str() {
        "text" | "str" => Some("string"),
        "datetime" => Some("timestamp"),
        "bool" => Some("boolean"),
        "number" => Some("decimal"),
        word => known.nearest(word),
    };
    let error = cursor.expected("a type");
    match near {
        Some(near) => error.with_fix(format!("did you mean {}?", near.to_uppercase())),
        None => error,
    }
}

/// Prints as a metastore does: `struct<a:int>`. `{:#}` prints DDL: ``STRUCT<`a`: INT>``. Both
/// parse back equal.
impl fmt::Display for HiveType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ddl = f.alternate();
        let word = |f: &mut fmt::Formatter, word: &str| match ddl {
            true => f.write_str(&word.to_ascii_uppercase()),
            false => f.write_str(word),
        };
        let comma = if ddl { ", " } else { "," };
        let members = |f: &mut fmt::Formatter, kind, members: &mut dyn Iterator<Item = &Self>| {
            word(f, kind)?;
            for (index, member) in members.enumerate() {
                f.write_str(if index == 0 { "" } else { comma })?;
                member.fmt(f)?;
            }
            f.write_str(">")
        };
        match self {
            Self::Decimal { precision, scale } => {
                word(f, "decimal").and_then(|()| write!(f, "({precision},{scale})"))
            }
            Self::Varchar(length) => word(f, "varchar").and_then(|()| write!(f, "({length})")),
            Self::Char(length) => word(f, "char").and_then(|()| write!(f, "({length})")),
            Self::Array(item) => members(f, "array<", &mut [&**item].into_iter()),
            Self::Map(key, value) => members(f, "map<", &mut [&**key, &**value].into_iter()),
            Self::Union(types) => members(f, "uniontype<", &mut types.iter()),
            Self::Struct(fields) => {
                word(f, "struct<")?;
                for (index, field) in fields.iter().enumerate() {
                    f.write_str(if index == 0 { "" } else { comma })?;
                    write_field(field, f)?;
                }
                f.write_str(">")
            }
            plain => word(f, plain.keyword().unwrap_or_default()),
        }
    }
}

fn write_field(field: &Column, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let name = &field.name;
    if f.alternate() {
        write!(f, "{}: {:#}", Identifier(name), field.data_type)?;
    } else if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        write!(f, "{name}:{}", field.data_type)?;
    } else {
        write!(f, "{}:{}", Identifier(name), field.data_type)?;
    }
    field.comment.iter().try_for_each(|comment| write!(f, " COMMENT {}", Literal(comment)))
}

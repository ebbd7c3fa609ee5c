//! Avro schemas, and the Hive types that they stand for.

use std::collections::HashMap;

use arrow_schema::TimeUnit;
use serde_json::Value;

use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Column, HiveType};

/// A named type is copied wherever it is used, so a short text could describe a vast tree.
const MOST_TYPES: usize = 500_000;
const DEEPEST: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Schema {
    pub wire: Wire,
    pub logical: Option<Logical>,
}

/// How values are encoded.
#[derive(Clone, Debug)]
pub(super) enum Wire {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
    Fixed(usize),
    Enum(Vec<String>),
    Array(Box<Schema>),
    Map(Box<Schema>),
    Record(Vec<Field>),
    Union(Vec<Schema>),
    /// A file's type as the table's union sees it: each branch with its tag there, or none for
    /// `null`. With one branch and no index, the file's type is no union.
    Resolved {
        branches: Vec<(Schema, Option<usize>)>,
        members: usize,
        has_index: bool,
    },
    /// A field that the file lacks, and its default, encoded.
    Absent(Box<Schema>, Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Logical {
    Date,
    Timestamp { unit: TimeUnit, is_local: bool },
    Decimal { precision: u8, scale: u8 },
    Varchar(u32),
    Char(u32),
}

#[derive(Clone, Debug)]
pub(super) struct Field {
    pub name: String,
    pub aliases: Vec<String>,
    pub comment: Option<String>,
    pub schema: Schema,
    pub default: Option<Value>,
}

impl From<Wire> for Schema {
    fn from(wire: Wire) -> Self {
        Self { wire, logical: None }
    }
}

impl Schema {
    /// Parses the schema of a table or a file, which is a record.
    pub fn parse(text: &str) -> Result<Self> {
        let json = serde_json::from_str(text).map_err(|error| invalid(format!("{error}")))?;
        let schema = Parser::default().schema(&json, "", 0)?;
        match schema.wire {
            Wire::Record(_) => Ok(schema),
            _ => Err(invalid("it must be a record")),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.wire, Wire::Null)
    }

    /// The branches of a union that are not `null`, or else the type itself.
    pub fn members(&self) -> Vec<&Self> {
        match &self.wire {
            Wire::Union(branches) => branches.iter().filter(|it| !it.is_null()).collect(),
            _ => vec![self],
        }
    }

    /// The fields of a record.
    pub fn columns(&self) -> Vec<Column> {
        let Wire::Record(fields) = &self.wire else { return Vec::new() };
        let column = |Field { name, schema, comment, .. }: &Field| Column {
            name: name.clone(),
            data_type: schema.hive_type(),
            comment: comment.clone(),
        };
        fields.iter().map(column).collect()
    }

    pub fn hive_type(&self) -> HiveType {
        match (self.logical, &self.wire) {
            (Some(Logical::Date), _) => HiveType::Date,
            (Some(Logical::Timestamp { .. }), _) => HiveType::Timestamp,
            (Some(Logical::Decimal { precision, scale }), _) => {
                HiveType::Decimal { precision, scale }
            }
            (Some(Logical::Varchar(length)), _) => HiveType::Varchar(length),
            (Some(Logical::Char(length)), _) => HiveType::Char(length),
            (_, Wire::Null) => HiveType::Void,
            (_, Wire::Boolean) => HiveType::Boolean,
            (_, Wire::Int) => HiveType::Int,
            (_, Wire::Long) => HiveType::BigInt,
            (_, Wire::Float) => HiveType::Float,
            (_, Wire::Double) => HiveType::Double,
            (_, Wire::Bytes | Wire::Fixed(_)) => HiveType::Binary,
            (_, Wire::String | Wire::Enum(_)) => HiveType::String,
            (_, Wire::Array(item)) => HiveType::Array(item.hive_type().into()),
            (_, Wire::Map(value)) => {
                HiveType::Map(HiveType::String.into(), value.hive_type().into())
            }
            (_, Wire::Record(_)) => {
                let plain = |column| Column { comment: None, ..column };
                HiveType::Struct(self.columns().into_iter().map(plain).collect())
            }
            (_, Wire::Union(_)) => match &self.members()[..] {
                [] => HiveType::Void,
                [only] => only.hive_type(),
                members => HiveType::Union(members.iter().map(|it| it.hive_type()).collect()),
            },
            (_, Wire::Resolved { branches, members, .. }) => {
                let mut members = vec![HiveType::Void; *members];
                for (branch, tag) in branches {
                    tag.iter().for_each(|&tag| members[tag] = branch.hive_type());
                }
                HiveType::Union(members)
            }
            (_, Wire::Absent(schema, _)) => schema.hive_type(),
        }
    }

    /// The types directly inside a parsed one.
    pub fn children(&self) -> Vec<&Self> {
        match &self.wire {
            Wire::Array(inner) | Wire::Map(inner) => vec![inner],
            Wire::Record(fields) => fields.iter().map(|field| &field.schema).collect(),
            Wire::Union(branches) => branches.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// How many types there are in it, and how deep they nest.
    fn extent(&self) -> (usize, usize) {
        let extents = self.children().into_iter().map(Self::extent);
        let symbols = if let Wire::Enum(symbols) = &self.wire { symbols.len() } else { 0 };
        extents.fold((1 + symbols, 1), |all, child| (all.0 + child.0, all.1.max(child.1 + 1)))
    }
}

fn invalid(problem: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the Avro schema is not valid: {problem}"))
}

#[derive(Default)]
struct Parser {
    /// By full name. `None` while a type's own definition lasts.
    named: HashMap<String, Option<Schema>>,
    copied: usize,
}

impl Parser {
    fn schema(&mut self, json: &Value, namespace: &str, depth: usize) -> Result<Schema> {
        let mut inner = |json: &Value| self.schema(json, namespace, depth + 1);
        if let Value::Array(branches) = json {
            if branches.len() >= i8::MAX as usize || branches.iter().any(Value::is_array) {
                return Err(invalid("a union holds a union, or over 126 types"));
            }
            return Ok(Wire::Union(branches.iter().map(inner).collect::<Result<_>>()?).into());
        }
        let name = match (json, &json["type"]) {
            (Value::String(name), _) | (_, Value::String(name)) => name,
            (_, Value::Null) => return Err(invalid("a type is missing")),
            (_, wrapped) => return inner(wrapped),
        };
        let wire = match name.as_str() {
            "null" => Wire::Null,
            "boolean" => Wire::Boolean,
            "int" => Wire::Int,
            "long" => Wire::Long,
            "float" => Wire::Float,
            "double" => Wire::Double,
            "bytes" => Wire::Bytes,
            "string" => Wire::String,
            "array" => Wire::Array(inner(&json["items"])?.into()),
            "map" => Wire::Map(inner(&json["values"])?.into()),
            "record" | "error" | "enum" | "fixed" if json.is_object() => {
                return self.define(name, json, namespace, depth);
            }
            _ => return self.look_up(name, namespace, depth),
        };
        Ok(Schema { logical: logical(json, &wire), wire })
    }

    fn define(
        &mut self,
        kind: &str,
        json: &Value,
        namespace: &str,
        depth: usize,
    ) -> Result<Schema> {
        let lacking = |what| invalid(format!("a type of the kind {kind} has no {what}"));
        let name = json["name"].as_str().ok_or_else(|| lacking("name"))?;
        let namespace = json["namespace"].as_str().unwrap_or(namespace);
        let (namespace, name) = name.rsplit_once('.').unwrap_or((namespace, name));
        let full_name = format!("{namespace}.{name}");
        self.named.insert(full_name.clone(), None);
        let wire = match kind {
            "enum" => Wire::Enum(texts(&json["symbols"]).ok_or_else(|| lacking("symbols"))?),
            "fixed" => {
                let size = json["size"].as_u64().filter(|&size| size <= i32::MAX as u64);
                Wire::Fixed(size.ok_or_else(|| lacking("size"))? as usize)
            }
            _ => {
                let field = |json: &Value| {
                    let name = json["name"].as_str().ok_or_else(|| lacking("name for a field"))?;
                    let schema = self.schema(&json["type"], namespace, depth + 1);
                    Ok(Field {
                        name: name.into(),
                        aliases: texts(&json["aliases"]).unwrap_or_default(),
                        comment: json["doc"].as_str().filter(|it| !it.is_empty()).map(Into::into),
                        schema: schema.map_err(|error| error.in_column(name))?,
                        default: json.get("default").cloned(),
                    })
                };
                let fields = json["fields"].as_array().ok_or_else(|| lacking("fields"))?;
                Wire::Record(fields.iter().map(field).collect::<Result<_>>()?)
            }
        };
        let schema = Schema { logical: logical(json, &wire), wire };
        self.named.insert(full_name, Some(schema.clone()));
        Ok(schema)
    }

    fn look_up(&mut self, name: &str, namespace: &str, depth: usize) -> Result<Schema> {
        let names = [name.to_owned(), format!("{namespace}.{name}"), format!(".{name}")];
        let schema = match names.iter().find_map(|name| self.named.get(name)) {
            Some(Some(schema)) => schema,
            Some(None) => {
                let message = format!("the Avro type {name} holds itself, as no Hive type can");
                return Err(Error::unsupported(message));
            }
            None => return Err(invalid(format!("there is no type named {name:?}"))),
        };
        let (types, own_depth) = schema.extent();
        self.copied += types;
        if self.copied > MOST_TYPES || depth + own_depth > DEEPEST {
            let message =
                format!("the Avro schema has over {MOST_TYPES} types or {DEEPEST} levels");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(schema.clone())
    }
}

fn texts(json: &Value) -> Option<Vec<String>> {
    json.as_array()?.iter().map(|text| text.as_str().map(Into::into)).collect()
}

/// As the specification says, a logical type that is unknown or unsound is ignored.
fn logical(json: &Value, wire: &Wire) -> Option<Logical> {
    let number = |key: &str| json[key].as_u64().or_else(|| json[key].as_str()?.parse().ok());
    let length =
        |most| number("maxLength").filter(|it| (1..=most).contains(it)).map(|it| it as u32);
    match (json["logicalType"].as_str()?.to_ascii_lowercase().as_str(), wire) {
        ("date", Wire::Int) => Some(Logical::Date),
        ("varchar", Wire::String) => length(65_535).map(Logical::Varchar),
        ("char", Wire::String) => length(255).map(Logical::Char),
        ("decimal", Wire::Bytes | Wire::Fixed(_)) => {
            let (precision, scale) = (number("precision")?, number("scale").unwrap_or(0));
            let decimal = Logical::Decimal { precision: precision as u8, scale: scale as u8 };
            ((1..=38).contains(&precision) && scale <= precision).then_some(decimal)
        }
        (name, Wire::Long) => {
            let unit = match name.trim_start_matches("local-") {
                "timestamp-millis" => TimeUnit::Millisecond,
                "timestamp-micros" => TimeUnit::Microsecond,
                "timestamp-nanos" => TimeUnit::Nanosecond,
                _ => return None,
            };
            Some(Logical::Timestamp { unit, is_local: name.starts_with("local-") })
        }
        _ => None,
    }
}

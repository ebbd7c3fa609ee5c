//! The Avro schema of a table that declares none, in the form that Hive gives it.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::file_format::conform::check_types;
use crate::schema::{Column, HiveType, TableDef};

pub(super) fn schema_text(table: &TableDef) -> Result<String> {
    if let Some(column) = table.columns().iter().find(|column| !is_name(&column.name)) {
        return Err(Error::unsupported("Avro cannot hold this name")
            .in_column(&*column.name)
            .with_fix("use only ASCII letters, digits and underscores, and no digit first"));
    }
    check_types(table.columns(), "Avro", holds)?;
    let name = if is_name(table.name()) { table.name() } else { "row" };
    let namespace = table.database().filter(|name| is_name(name)).unwrap_or("default");
    let fields = fields(table.columns(), &mut 0);
    Ok(json!({"type": "record", "name": name, "namespace": namespace, "fields": fields})
        .to_string())
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn holds(data_type: &HiveType) -> bool {
    match data_type {
        HiveType::IntervalYearMonth | HiveType::IntervalDayTime => false,
        HiveType::Map(key, _) => **key == HiveType::String,
        HiveType::Struct(fields) => fields.iter().all(|field| is_name(&field.name)),
        // Only records may share a kind, and with one member a union is just a nullable type.
        HiveType::Union(members) => {
            let mut kinds = HashSet::from(["null", "union"]);
            let is_new = |kind| kind == "record" || kinds.insert(kind);
            (2..i8::MAX as usize - 1).contains(&members.len())
                && members.iter().map(kind).all(is_new)
        }
        _ => true,
    }
}

fn kind(data_type: &HiveType) -> &'static str {
    use HiveType as Hive;
    match data_type {
        Hive::Void | Hive::IntervalYearMonth | Hive::IntervalDayTime => "null",
        Hive::Boolean => "boolean",
        Hive::TinyInt | Hive::SmallInt | Hive::Int | Hive::Date => "int",
        Hive::BigInt | Hive::Timestamp | Hive::TimestampLocalTz => "long",
        Hive::Float => "float",
        Hive::Double => "double",
        Hive::Decimal { .. } | Hive::Binary => "bytes",
        Hive::String | Hive::Varchar(_) | Hive::Char(_) => "string",
        Hive::Array(_) => "array",
        Hive::Map(..) => "map",
        Hive::Struct(_) => "record",
        Hive::Union(_) => "union",
    }
}

/// Hive keeps names in lower case, and finds an Avro field only by its exact name.
fn fields(columns: &[Column], records: &mut usize) -> Vec<Value> {
    let field = |Column { name, data_type, comment }: &Column| {
        let (name, schema) = (name.to_ascii_lowercase(), nullable(data_type, records));
        let mut field = json!({"name": name, "type": schema, "default": null});
        comment.iter().for_each(|comment| field["doc"] = json!(comment));
        field
    };
    columns.iter().map(field).collect()
}

fn nullable(data_type: &HiveType, records: &mut usize) -> Value {
    let members = match data_type {
        HiveType::Void => return json!("null"),
        HiveType::Union(members) => members,
        _ => std::slice::from_ref(data_type),
    };
    [json!("null")].into_iter().chain(members.iter().map(|it| plain(it, records))).collect()
}

fn plain(data_type: &HiveType, records: &mut usize) -> Value {
    let kind = kind(data_type);
    match data_type {
        HiveType::Date => json!({"type": kind, "logicalType": "date"}),
        HiveType::Timestamp | HiveType::TimestampLocalTz => {
            json!({"type": kind, "logicalType": "timestamp-millis"})
        }
        HiveType::Decimal { precision, scale } => {
            json!({"type": kind, "logicalType": "decimal", "precision": precision, "scale": scale})
        }
        HiveType::Varchar(most) => {
            json!({"type": kind, "logicalType": "varchar", "maxLength": most})
        }
        HiveType::Char(most) => json!({"type": kind, "logicalType": "char", "maxLength": most}),
        HiveType::Array(item) => json!({"type": kind, "items": nullable(item, records)}),
        HiveType::Map(_, value) => json!({"type": kind, "values": nullable(value, records)}),
        HiveType::Struct(own) => {
            // Hive numbers a record after those inside it, and matches those in unions by name.
            let fields = fields(own, records);
            let name = format!("record_{}", std::mem::replace(records, *records + 1));
            json!({"type": kind, "name": name, "namespace": "", "fields": fields})
        }
        _ => json!(kind),
    }
}

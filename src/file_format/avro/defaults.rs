//! A field's default, from JSON to Avro's binary encoding.

use serde_json::Value;

use super::encode::{write_bytes, write_count};
use super::schema::{Schema, Wire};
use crate::file_format::conform::varint;

/// `None` if the value is not of the type.
pub(super) fn encode_default(schema: &Schema, value: &Value, output: &mut Vec<u8>) -> Option<()> {
    // Each code point of the text is one byte.
    let bytes =
        || value.as_str()?.chars().map(|it| it.try_into().ok()).collect::<Option<Vec<u8>>>();
    let float = || value.as_f64().or_else(|| value.as_str()?.parse().ok());
    match &schema.wire {
        Wire::Null => value.as_null()?,
        Wire::Boolean => output.push(value.as_bool()?.into()),
        Wire::Int => varint::write_signed(i32::try_from(value.as_i64()?).ok()?.into(), output),
        Wire::Long => varint::write_signed(value.as_i64()?, output),
        Wire::Float => output.extend((float()? as f32).to_le_bytes()),
        Wire::Double => output.extend(float()?.to_le_bytes()),
        Wire::Bytes => write_bytes(&bytes()?, output),
        Wire::String => write_bytes(value.as_str()?.as_bytes(), output),
        Wire::Fixed(size) => output.extend(bytes().filter(|bytes| bytes.len() == *size)?),
        Wire::Enum(symbols) => write_count(symbols.iter().position(|it| value == it)?, output),
        Wire::Array(item) => {
            for value in value.as_array()? {
                write_count(1, output);
                encode_default(item, value, output)?;
            }
            write_count(0, output);
        }
        Wire::Map(item) => {
            for (key, value) in value.as_object()? {
                write_count(1, output);
                write_bytes(key.as_bytes(), output);
                encode_default(item, value, output)?;
            }
            write_count(0, output);
        }
        Wire::Record(fields) => {
            for field in fields {
                let value = value.as_object()?.get(&field.name).or(field.default.as_ref())?;
                encode_default(&field.schema, value, output)?;
            }
        }
        Wire::Union(branches) => {
            let start = output.len();
            branches.iter().enumerate().find_map(|(index, branch)| {
                output.truncate(start);
                write_count(index, output);
                encode_default(branch, value, output)
            })?;
        }
        Wire::Resolved { .. } | Wire::Absent(..) => return None,
    }
    Some(())
}

//! A slow, obvious decoder of Hive 4.1's delimited text. It shares no parsing with the crate.
//!
//! It is itself checked against Hive: on the recorded cases, and in the differential run.

mod leaves;
mod times;

use std::cell::Cell;

use hive_serde::{Column, HiveType, TableDef};
use serde_json::{Value, json};

pub use times::fit_to_unit;

/// One line of a file.
pub struct Line<'a> {
    pub offset: usize,
    pub bytes: &'a [u8],
    /// The row in canonical JSON, or `None` if Hive fails on it.
    pub row: Option<Value>,
    /// A case of `hive-faults-read.jsonl` that the line repeats, so that Hive's own row is wrong.
    pub hive_fault: Option<&'static str>,
}

pub struct Reference<'a> {
    table: &'a TableDef,
    separators: Vec<u8>,
    escape: Option<u8>,
    null_marker: &'a [u8],
    zone: jiff::tz::TimeZone,
    hive_fault: Cell<Option<&'static str>>,
}

/// A number is that byte; other text gives the low byte of its first UTF-16 unit.
fn byte_of(value: &str) -> Option<u8> {
    value.parse::<i8>().map(|n| n as u8).ok().or(value.encode_utf16().next().map(|n| n as u8))
}

impl<'a> Reference<'a> {
    pub fn new(table: &'a TableDef, zone: &str) -> Self {
        let defaults = (1..=8).chain([11]).chain(14..=26).chain(28..=31).chain(128..=255);
        let mut separators: Vec<u8> = defaults.collect();
        let declared = [
            table.property("field.delim").or(table.property("serialization.format")),
            table.property("collection.delim"),
            table.property("mapkey.delim"),
        ];
        for (level, declared) in declared.into_iter().enumerate() {
            separators[level] = declared.and_then(byte_of).unwrap_or(separators[level]);
        }
        Self {
            table,
            separators,
            escape: table.property("escape.delim").map(|value| byte_of(value).unwrap_or(b'\\')),
            null_marker: table.property("serialization.null.format").unwrap_or("\\N").as_bytes(),
            zone: times::zone(zone).expect("a known zone"),
            hive_fault: Cell::new(None),
        }
    }

    fn is_set(&self, key: &str) -> bool {
        self.table.property(key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub fn read<'t>(&self, file: &'t [u8]) -> Vec<Line<'t>> {
        let custom = self.table.property("textinputformat.record.delimiter");
        let custom = custom.or(self.table.property("line.delim").filter(|end| *end != "\n"));
        let ends = custom.map_or(vec!["\r\n", "\r", "\n"], |end| vec![end]);
        let end_at = |at: usize| ends.iter().find(|end| file[at..].starts_with(end.as_bytes()));
        let mut offset = if file.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let mut lines = Vec::new();
        while offset < file.len() {
            let end = (offset..file.len()).find(|&at| end_at(at).is_some()).unwrap_or(file.len());
            let bytes = &file[offset..end];
            let row = self.fields(&self.to_utf8(bytes), self.table.columns(), 0);
            lines.push(Line { offset, bytes, row, hive_fault: self.hive_fault.take() });
            offset = end + end_at(end).map_or(0, |end| end.len());
        }
        lines
    }

    fn to_utf8(&self, line: &[u8]) -> Vec<u8> {
        let each = |last: u8| -> String {
            line.iter().map(|&byte| if byte <= last { byte.into() } else { '\u{fffd}' }).collect()
        };
        let web = |label: &str| {
            let encoding = encoding_rs::Encoding::for_label(label.as_bytes()).expect("a label");
            encoding.decode_without_bom_handling(line).0.into_owned()
        };
        match self.table.property("serialization.encoding") {
            None | Some("UTF-8") => line.to_vec(),
            Some("ISO-8859-1") => each(0xff).into(),
            Some("US-ASCII") => each(0x7f).into(),
            // The web fills this code page's gaps with control characters, and Java does not.
            Some(label @ "windows-1252") => {
                web(label).replace(|found| ('\u{80}'..'\u{a0}').contains(&found), "\u{fffd}").into()
            }
            Some(label) => web(label).into(),
        }
    }

    /// Cuts text at the separator of a level, into `most` parts or fewer.
    fn split<'t>(&self, text: &'t [u8], level: usize, most: usize) -> Vec<&'t [u8]> {
        let (mut parts, mut start, mut at) = (Vec::new(), 0, 0);
        while at < text.len() && parts.len() + 1 < most {
            if text[at] == self.separators[level] {
                parts.push(&text[start..at]);
                start = at + 1;
            } else if Some(text[at]) == self.escape {
                at += 1;
            }
            at += 1;
        }
        parts.push(&text[start..]);
        parts
    }

    fn items<'t>(&self, text: &'t [u8], level: usize) -> Vec<&'t [u8]> {
        if text.is_empty() { Vec::new() } else { self.split(text, level, usize::MAX) }
    }

    fn fields(&self, text: &[u8], fields: &[Column], level: usize) -> Option<Value> {
        let takes_rest = self.is_set("serialization.last.column.takes.rest");
        let parts = self.split(text, level, if takes_rest { fields.len() } else { usize::MAX });
        let field = |(index, field): (usize, &Column)| {
            self.value(parts.get(index).copied(), &field.data_type, level + 1)
        };
        fields.iter().enumerate().map(field).collect()
    }

    fn value(&self, text: Option<&[u8]>, data_type: &HiveType, level: usize) -> Option<Value> {
        let Some(text) = text.filter(|text| *text != self.null_marker) else {
            return Some(Value::Null);
        };
        match data_type {
            HiveType::Array(item) => {
                let items = self.items(text, level).into_iter();
                items.map(|text| self.value(Some(text), item, level + 1)).collect()
            }
            HiveType::Map(key, value) => self.map(text, key, value, level),
            HiveType::Struct(fields) => self.fields(text, fields, level),
            HiveType::Union(members) => {
                let parts = self.split(text, level, 2);
                let mut tag = parts[0];
                while tag.len() >= 2 && Some(tag[0]) == self.escape {
                    tag = &tag[2..];
                }
                let (Some(&value), false) = (parts.get(1), tag.is_empty()) else {
                    self.hive_fault.set(Some("union/without-a-tag-reads-other-bytes"));
                    return None;
                };
                let tag = usize::try_from(leaves::integer::<i8>(tag)?).ok()?;
                let value = self.value(Some(value), members.get(tag)?, level + 1)?;
                Some(json!({"tag": tag, "value": value}))
            }
            _ => Some(self.leaf(text, data_type).unwrap_or_default()),
        }
    }

    fn map(&self, text: &[u8], keys: &HiveType, values: &HiveType, level: usize) -> Option<Value> {
        let (mut entries, mut seen) = (Vec::new(), Vec::new());
        for entry in self.items(text, level) {
            let parts = self.split(entry, level + 1, 2);
            let key = self.value(Some(parts[0]), keys, level + 2)?;
            if matches!(keys, HiveType::Char(_))
                && key.as_str().is_some_and(|it| it.ends_with('\0'))
            {
                self.hive_fault.set(Some("map/char-key-ending-in-nul"));
            }
            let identity = match keys {
                HiveType::String => json!(self.unescape(parts[0])),
                HiveType::Float | HiveType::Double if key == "NaN" => json!(entries.len()),
                HiveType::Double if key == "-0.0" => json!("0.0"),
                _ => key.clone(),
            };
            if !key.is_null() && !seen.contains(&identity) {
                seen.push(identity);
                entries.push(json!([key, self.value(parts.get(1).copied(), values, level + 2)?]));
            }
        }
        Some(entries.into())
    }

    fn unescape(&self, text: &[u8]) -> Vec<u8> {
        let (mut bytes, mut plain) = (text.iter().copied(), Vec::new());
        while let Some(byte) = bytes.next() {
            let escaped = if Some(byte) == self.escape { bytes.next() } else { None };
            plain.push(match escaped {
                Some(b'n') => b'\n',
                Some(b'r') => b'\r',
                other => other.unwrap_or(byte),
            });
        }
        plain
    }
}

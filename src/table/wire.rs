//! The text form of what passes between processes: splits, staged writes and journals.
//!
//! A first line names the kind of message and its version. Each further line is a row of fields,
//! separated by tabs and escaped as folder names are. A last line proves that none is missing.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::{FromStr, Split};

use super::escape::{escape_into, unescape};
use crate::error::{Error, Result};

const END: &str = "end\n";

fn heading(kind: &str) -> String {
    format!("hive-serde {kind} 1\n")
}

/// A message being built.
pub(super) struct Message(String);

impl Message {
    pub fn new(kind: &str) -> Self {
        Self(heading(kind))
    }

    pub fn row(&mut self, fields: &[&dyn Display]) {
        for field in fields {
            escape_into(&field.to_string(), &mut self.0);
            self.0.push('\t');
        }
        self.0.push('\n');
    }

    pub fn finish(self) -> Vec<u8> {
        (self.0 + END).into_bytes()
    }
}

/// The fields of one row, taken from left to right.
pub(super) struct Row<'a> {
    kind: &'a str,
    fields: Split<'a, char>,
}

impl<'a> Row<'a> {
    pub fn text(&mut self) -> Result<Cow<'a, str>> {
        self.fields.next().map(unescape).ok_or_else(|| damaged(self.kind))
    }

    pub fn parse<T: FromStr>(&mut self) -> Result<T> {
        self.text()?.parse().map_err(|_| damaged(self.kind))
    }
}

/// The rows of a message of this kind.
pub(super) fn rows<'a>(kind: &'a str, bytes: &'a [u8]) -> Result<impl Iterator<Item = Row<'a>>> {
    let text = std::str::from_utf8(bytes).ok();
    let body = text.and_then(|text| text.strip_prefix(&heading(kind))?.strip_suffix(END));
    let lines = body.ok_or_else(|| damaged(kind))?.split_terminator("\t\n");
    Ok(lines.map(move |line| Row { kind, fields: line.split('\t') }))
}

pub(super) fn damaged(kind: &str) -> Error {
    Error::corrupt(format!("this is not a {kind} that this version of hive-serde wrote"))
}

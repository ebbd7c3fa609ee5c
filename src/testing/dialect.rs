//! Random ways to spell delimited text.

use arbitrary::{Arbitrary, Result, Unstructured};

use super::dice::Dice;
use super::schema::{NESTED_LEVELS, columns};
use crate::schema::{Column, TableDef};

/// Bytes that values, null markers and UTF-8 characters also hold.
const ODD_BYTES: &[u8] = b",|:\t;~\x01\x02\x03\x04\0 -.+01eENnr\\\"/=\x7f\x80\xa9\xc3\xfe\xff\n\r";
const NULL_MARKERS: &[&str] =
    &["", "NULL", "null", "\\N", "-", "0", "\\", "a,b", "∅", "<no value>"];
const LINE_ENDS: &[&str] = &["~", "\u{1e}", "\r", "\r\n", "||", "|~|", "<end>\n", "aab", "§", "\0"];
const ENCODINGS: &[&str] =
    &["ISO-8859-1", "windows-1252", "US-ASCII", "GBK", "Shift_JIS", "UTF-16LE"];

/// The properties that say how a table spells delimited text. The default is Hive's.
///
/// A random one is often an everyday dialect, and otherwise may have equal separators, an escape
/// that is a separator, or separators that are digits or not ASCII.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dialect {
    /// `field.delim`, `collection.delim` and `mapkey.delim`.
    pub separators: [u8; 3],
    /// `escape.delim`.
    pub escape: Option<u8>,
    /// `serialization.null.format`.
    pub null_marker: String,
    /// `line.delim`. `None` is LF when writing, and LF, CR or CRLF when reading.
    pub line_end: Option<String>,
    /// `serialization.encoding`. `None` is UTF-8.
    pub encoding: Option<String>,
    /// `serialization.escape.crlf`.
    pub escapes_line_breaks: bool,
    /// `serialization.last.column.takes.rest`.
    pub last_takes_rest: bool,
    /// `hive.lazysimple.extended_boolean_literal`.
    pub extended_booleans: bool,
    /// `hive.serialization.extend.nesting.levels`: 24 separator levels and not 8.
    pub has_more_levels: bool,
}

impl Default for Dialect {
    fn default() -> Self {
        Self {
            separators: [1, 2, 3],
            escape: None,
            null_marker: "\\N".into(),
            line_end: None,
            encoding: None,
            escapes_line_breaks: false,
            last_takes_rest: false,
            extended_booleans: false,
            has_more_levels: false,
        }
    }
}

impl<'a> Arbitrary<'a> for Dialect {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        let dice = &mut Dice::new(source);
        let mut separators = *dice.pick(&[b"\x01\x02\x03", b",|#", b"\t,;", b"|,:"]);
        let mut escape = dice.chance(128).then_some(b'\\');
        if dice.chance(96) {
            for at in 0..3 {
                let odd = dice.pick(ODD_BYTES);
                let kept = separators[at];
                separators[at] = dice.pick(&[kept, kept, odd, odd, separators[(at + 1) % 3]]);
            }
            let (odd, clash) = (dice.pick(ODD_BYTES), dice.pick(&separators));
            escape = dice.pick(&[escape, escape, Some(odd), Some(clash)]);
        }
        Ok(Self {
            separators,
            escape,
            null_marker: if dice.chance(80) { dice.pick(NULL_MARKERS) } else { "\\N" }.into(),
            line_end: dice.chance(40).then(|| dice.pick(LINE_ENDS).into()),
            encoding: dice.chance(28).then(|| dice.pick(ENCODINGS).into()),
            escapes_line_breaks: dice.chance(96),
            last_takes_rest: dice.chance(32),
            extended_booleans: dice.chance(16),
            has_more_levels: dice.chance(32),
        })
    }
}

impl Dialect {
    /// A text table in this dialect. It has a property only where that is not Hive's default.
    pub fn table(&self, columns: Vec<Column>) -> TableDef {
        let byte = |byte: u8| byte.cast_signed().to_string();
        let separator = |at: usize| {
            Some(self.separators[at]).filter(|&found| usize::from(found) != at + 1).map(byte)
        };
        let flag = |is_set: bool| is_set.then(|| "true".to_owned());
        let properties = [
            ("field.delim", separator(0)),
            ("collection.delim", separator(1)),
            ("mapkey.delim", separator(2)),
            ("escape.delim", self.escape.map(byte)),
            ("serialization.null.format", Some(self.null_marker.clone()).filter(|it| it != "\\N")),
            ("line.delim", self.line_end.clone()),
            ("serialization.encoding", self.encoding.clone()),
            ("serialization.escape.crlf", flag(self.escapes_line_breaks)),
            ("serialization.last.column.takes.rest", flag(self.last_takes_rest)),
            ("hive.lazysimple.extended_boolean_literal", flag(self.extended_booleans)),
            ("hive.serialization.extend.nesting.levels", flag(self.has_more_levels)),
        ];
        let set = properties.into_iter().filter_map(|(key, value)| Some((key, value?)));
        set.fold(TableDef::new("sample", columns), |table, (key, value)| {
            table.with_serde_property(key, value)
        })
    }

    /// The separator of a nesting level under 24, where the row is level 0.
    pub(super) fn separator(&self, level: usize) -> u8 {
        const FIXED: &[u8] =
            b"\x04\x05\x06\x07\x08\x0b\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1c\x1d";
        self.separators.get(level).copied().unwrap_or_else(|| FIXED[level - 3])
    }

    /// Bytes that mean something in this dialect.
    pub(super) fn special(&self, dice: &mut Dice) -> Vec<u8> {
        match dice.within(0..=7) {
            0..=2 => vec![self.separator(dice.within(0..=4))],
            3 | 4 => vec![self.escape.unwrap_or(b'\\'); dice.within(1..=3)],
            5 => self.null_marker.clone().into(),
            6 => self.line_end.as_deref().unwrap_or("\n").into(),
            _ => dice.pick(&["\r", "\r\n", "\\N", "\\n", "\u{feff}", "\0"]).into(),
        }
    }

    pub(super) fn random_columns(&self, dice: &mut Dice) -> Vec<Column> {
        columns(dice, if self.has_more_levels { 23 } else { NESTED_LEVELS })
    }
}

//! Random delimited text.

use std::fmt;

use arbitrary::{Arbitrary, Result, Unstructured};

use super::Dialect;
use super::dice::Dice;
use super::spellings::spelling;
use crate::schema::{Column, HiveType, TableDef};
use crate::values::charset::Charset;

/// A lone continuation, a cut character, an overlong one, a surrogate and one past U+10FFFF.
const BAD_UTF8: &[&[u8]] = &[
    b"\x80",
    b"\xff",
    b"\xe2\x82",
    b"\xf0\x9f\x98",
    b"\xc0\x80",
    b"\xed\xa0\x80",
    b"\xf4\x90\x80\x80",
];

/// A text table and a file for it.
///
/// About a third of the files are as Hive would write them. The others have some or many misspelt
/// values, missing and extra fields, stray separators and escapes, and invalid UTF-8.
#[derive(Clone)]
#[non_exhaustive]
pub struct TextSample {
    /// The table.
    pub table: TableDef,
    /// The dialect that its properties declare.
    pub dialect: Dialect,
    /// The file.
    pub text: Vec<u8>,
}

impl fmt::Debug for TextSample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\nb\"{}\"", self.table, self.text.escape_ascii())
    }
}

impl<'a> Arbitrary<'a> for TextSample {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        let dialect = Dialect::arbitrary(source)?;
        let columns = dialect.random_columns(&mut Dice::new(source));
        Ok(Self::of(source, columns, dialect))
    }
}

impl TextSample {
    /// A random file for columns and a dialect of your own.
    ///
    /// # Panics
    /// If a column needs more than 24 separator levels.
    pub fn of(source: &mut Unstructured<'_>, columns: Vec<Column>, dialect: Dialect) -> Self {
        let mut maker =
            LineMaker { dice: Dice::for_values(source), dialect: &dialect, line: Vec::new() };
        let charset = dialect.encoding.as_deref().and_then(|name| Charset::for_name(name).ok()?);
        let usual_end = maker.dice.pick(&["\n", "\n", "\n", "\r\n"]);
        let is_ended = !maker.dice.chance(48);
        let mut text = if maker.dice.is_awkward() { "\u{feff}".into() } else { Vec::new() };
        let mut rows = maker.dice.row_count();
        while rows > 0 {
            maker.line.clear();
            maker.fields(&columns, 0);
            rows = if maker.dice.is_spent() { 0 } else { rows - 1 };
            match charset {
                Some(charset) => drop(charset.encode(&maker.line, &mut text)),
                None => text.extend(&maker.line),
            }
            if maker.dice.is_awkward() {
                let start = text.len().saturating_sub(maker.line.len());
                maker.damage(&mut text, start);
            }
            let odd_end = maker.dice.is_awkward().then(|| maker.dice.pick(&["\r", "\r\n", "\n\n"]));
            if rows > 0 || is_ended {
                text.extend(dialect.line_end.as_deref().or(odd_end).unwrap_or(usual_end).bytes());
            }
        }
        Self { table: dialect.table(columns), dialect, text }
    }
}

struct LineMaker<'a, 'b> {
    dice: Dice<'a, 'b>,
    dialect: &'a Dialect,
    line: Vec<u8>,
}

impl LineMaker<'_, '_> {
    fn joined(&mut self, count: usize, level: usize, mut part: impl FnMut(&mut Self, usize)) {
        for index in 0..count {
            if index > 0 {
                self.line.push(self.dialect.separator(level));
            }
            part(self, index);
        }
    }

    fn fields(&mut self, fields: &[Column], level: usize) {
        let is_ragged = self.dice.is_awkward();
        let count = if is_ragged { self.dice.within(0..=fields.len() + 2) } else { fields.len() };
        self.joined(count, level, |maker, index| {
            let field = fields.get(index).map_or(&HiveType::String, |field| &field.data_type);
            maker.value(field, level + 1);
        });
    }

    fn value(&mut self, data_type: &HiveType, level: usize) {
        if self.dice.is_null() || *data_type == HiveType::Void && !self.dice.is_awkward() {
            return self.line.extend(self.dialect.null_marker.bytes());
        }
        match data_type {
            HiveType::Array(item) => {
                let count = self.dice.item_count();
                self.joined(count, level, |maker, _| maker.value(item, level + 1));
            }
            HiveType::Map(key, value) => {
                let (count, mut last_key) = (self.dice.item_count(), 0..0);
                self.joined(count, level, |maker, _| {
                    let start = maker.line.len();
                    match maker.dice.is_awkward().then(|| maker.dice.chance(64)) {
                        None => maker.primitive(key),
                        Some(false) => maker.line.extend_from_within(last_key.clone()),
                        Some(true) => maker.line.extend(maker.dialect.null_marker.bytes()),
                    }
                    last_key = start..maker.line.len();
                    maker.line.push(maker.dialect.separator(level + 1));
                    maker.value(value, level + 2);
                });
            }
            HiveType::Struct(fields) => self.fields(fields, level),
            HiveType::Union(members) => {
                let tag = self.dice.within(0..=members.len() - 1);
                self.line.extend(tag.to_string().bytes().chain([self.dialect.separator(level)]));
                self.value(&members[tag], level + 1);
            }
            _ => self.primitive(data_type),
        }
    }

    fn primitive(&mut self, data_type: &HiveType) {
        let text = spelling(&mut self.dice, data_type, self.dialect);
        let (HiveType::String | HiveType::Varchar(_) | HiveType::Char(_), Some(escape)) =
            (data_type, self.dialect.escape)
        else {
            return self.line.extend(text);
        };
        for byte in text {
            match byte {
                b'\n' => self.line.extend([escape, b'n']),
                b'\r' => self.line.extend([escape, b'r']),
                4..=8 => self.line.extend([escape, byte]),
                _ if byte == escape || self.dialect.separators.contains(&byte) => {
                    self.line.extend([escape, byte]);
                }
                _ => self.line.push(byte),
            }
        }
    }

    /// Changes the bytes from `start` on, with no regard for what they mean.
    fn damage(&mut self, text: &mut Vec<u8>, start: usize) {
        let dice = &mut self.dice;
        let at = dice.within(start..=text.len());
        let (replaced, bytes) = match dice.within(0..=7) {
            0..=2 => (0, self.dialect.special(dice)),
            3 => (0, dice.pick(BAD_UTF8).to_vec()),
            4 => (1, vec![dice.within(0..=u8::MAX)]),
            5 => (dice.within(1..=40), Vec::new()),
            6 => (0, self.dialect.special(dice).repeat(dice.within(30..=70))),
            _ => (0, text[at..].to_vec()),
        };
        text.splice(at..(at + replaced).min(text.len()), bytes);
    }
}

//! Lines that are cut in another way than their table declares.

use super::Advice;
use super::first_lines::Line;
use super::layout::{Family, Layout, Splitter, is_quoted, literal};
use super::values::{is_text, printed_as_json};
use crate::schema::{Column, HiveType, TableDef, classes};

/// The separators in common use, the least likely to be part of a value first.
pub(crate) const COMMON_SEPARATORS: [u8; 5] = [1, b'\t', b'|', b';', b','];

/// Another way to read a file's lines.
pub(super) struct Misfit {
    pub splitter: Splitter,
    pub advice: Advice,
}

/// Judges a file against its table.
pub(super) struct Judge<'a> {
    pub table: &'a TableDef,
    pub layout: &'a Layout,
    /// The file's first lines of data, which a later split may lack.
    pub lines: &'a [Line],
}

impl Judge<'_> {
    pub fn columns(&self) -> &[Column] {
        self.table.columns()
    }

    pub fn own(&self) -> &Splitter {
        &self.layout.splitter
    }

    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.lines.iter().map(Line::text)
    }

    /// Looks for what would turn the file into junk rows, perhaps with no other fault.
    pub fn misfit(&self) -> Option<Misfit> {
        let first = self.texts().next()?;
        if self.own().quote.is_none() && self.texts().any(|line| line.contains(&b'"')) {
            if let Some(advice) = self.json(first) {
                return Some(Misfit { splitter: self.own().clone(), advice });
            } else if self.is_quoted_csv(first) {
                return Some(self.blame(Splitter::quoted(&self.own().separator)));
            }
        }
        self.other_splitter(first).map(|splitter| self.blame(splitter))
    }

    /// Most lines must agree, so that one odd value raises no alarm.
    fn most_have(&self, count: usize, splitter: &Splitter) -> bool {
        self.texts().filter(|line| splitter.count(line) == count).count() * 2 > self.lines.len()
    }

    fn other_splitter(&self, first: &[u8]) -> Option<Splitter> {
        let (count, width) = (self.own().count(first), self.columns().len());
        if count >= width {
            let fits =
                |whole: &Splitter| whole.count(first) == width && self.most_have(width, whole);
            return self.declared_in_full().filter(|whole| width > 1 && fits(whole));
        }
        // Nothing but a separator looks like 01 or a tab, so a line that has some is just short.
        if count > 1 && self.own().separator[0].is_ascii_control()
            || self.most_have(width, self.own())
        {
            return None;
        }
        self.candidates(first).find(|splitter| {
            let other = splitter.count(first);
            // The commoner a character is in prose, the closer the fit must be.
            let fits = match splitter.separator[..] {
                [1 | b'\t' | b'|'] if count == 1 => other > 1,
                [b',' | b';'] if count == 1 => other >= width,
                [b' ' | b':'] => other == width && width > 3 && self.lines.len() > 1,
                _ => other == width,
            };
            fits && self.most_have(other, splitter)
        })
    }

    /// A `field.delim` of several characters, of which Hive takes only the first.
    fn declared_in_full(&self) -> Option<Splitter> {
        let declared = self.table.property("field.delim")?;
        let is_cut = declared.chars().nth(1).is_some() && declared.parse::<i8>().is_err();
        (is_cut && self.layout.family == Family::Delimited)
            .then(|| Splitter::plain(declared.as_bytes()))
    }

    /// Other ways to cut `line`, the likeliest first.
    pub fn candidates(&self, line: &[u8]) -> impl Iterator<Item = Splitter> {
        let own = self.own();
        let singles =
            COMMON_SEPARATORS.into_iter().chain(*b"~^: ").filter(|byte| line.contains(byte));
        let singles = singles.map(|byte| {
            let quoted = Splitter::quoted(&[byte]);
            if quoted.fields(line).any(is_quoted) { quoted } else { Splitter::plain(&[byte]) }
        });
        let all = self.declared_in_full().into_iter().chain(long_separator(line)).chain(singles);
        all.filter(|splitter| splitter.separator != own.separator)
    }

    pub fn blame(&self, splitter: Splitter) -> Misfit {
        let (found, own) = (literal(&splitter.separator), literal(&self.own().separator));
        let cause = if splitter.separator == self.own().separator {
            "this is quoted CSV, and delimited text has no quoting".into()
        } else if Some(&splitter) == self.declared_in_full().as_ref() {
            format!("Hive takes only the first character of the separator {found}")
        } else if splitter.quote.is_some() {
            format!("this is quoted CSV with fields separated by {found}, not by {own}")
        } else {
            format!("the fields are separated by {found}, not by {own}")
        };
        Misfit { advice: Advice::new(cause, self.layout.clause_for(&splitter)), splitter }
    }

    /// Whether quotes hide a separator in the first line, or wrap every string.
    fn is_quoted_csv(&self, first: &[u8]) -> bool {
        let (quoted, width) = (Splitter::quoted(&self.own().separator), self.columns().len());
        let quoted_in = |line| quoted.fields(line).filter(|field| is_quoted(field)).count();
        if !matches!(quoted.separator[..], [b',' | b';' | b'\t' | b'|'])
            || quoted.count(first) != width
            || quoted_in(first) == 0
        {
            return false;
        }
        if self.own().count(first) != width {
            return !self.layout.last_takes_rest;
        }
        let is_bare_string = |(field, column): (&[u8], &Column)| {
            is_text(&column.data_type) && !field.is_empty() && !is_quoted(field)
        };
        width > 1
            && self.texts().map(quoted_in).sum::<usize>() > 1
            && !self.texts().any(|line| quoted.fields(line).zip(self.columns()).any(is_bare_string))
    }

    /// Whole lines of JSON, or collections as Hive's shell prints them.
    fn json(&self, first: &[u8]) -> Option<Advice> {
        if self.is_json_row(first) {
            let fix = format!("declare ROW FORMAT SERDE '{}'", classes::JSON_SERDE);
            return Some(Advice::new("each line is a JSON object", fix));
        }
        let is_printed = |(field, column): (&[u8], &Column)| {
            let opens = match &column.data_type {
                HiveType::Array(_) => field.starts_with(b"[\"") || field.starts_with(b"[{\""),
                HiveType::Map(..) => field.starts_with(b"{\""),
                HiveType::Struct(fields) => fields.len() > 1 && field.starts_with(b"{\""),
                _ => false,
            };
            let closes = matches!(field, [.., b']' | b'}']) || self.own().separator == b",";
            opens && closes && !field.contains(&2)
        };
        let has_printed = |line| self.own().fields(line).zip(self.columns()).any(is_printed);
        self.texts().any(has_printed).then(printed_as_json)
    }

    fn is_json_row(&self, line: &[u8]) -> bool {
        let is_cut = self.own().separator[0].is_ascii_control() && self.own().count(line) > 1;
        if !matches!(line, [b'{', .., b'}']) || self.columns().len() == 1 || is_cut {
            return false;
        }
        let line = String::from_utf8_lossy(line).to_lowercase();
        let is_key =
            |column: &Column| line.contains(&format!("\"{}\":", column.name.to_lowercase()));
        self.columns().iter().take(64).any(is_key)
    }
}

/// The separator of several characters, such as `||` or `~|~`, that a line seems to have.
pub(crate) fn long_separator(line: &[u8]) -> Option<Splitter> {
    let runs = || line.split(|byte| !b"|;,~^#:@$*!\t".contains(byte)).filter(|run| run.len() > 1);
    let splitter = Splitter::plain(runs().min_by_key(|run| run.len())?);
    // `a,,b,c` has an empty field, not a separator of two commas.
    let is_repeat = splitter.separator.iter().all(|byte| *byte == splitter.separator[0]);
    let has_single = splitter.fields(line).any(|field| field.contains(&splitter.separator[0]));
    (!is_repeat || !has_single && !b",;\t".contains(&splitter.separator[0])).then_some(splitter)
}

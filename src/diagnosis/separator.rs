//! Lines that are cut in another way than their table declares.

use super::Advice;
use super::first_lines::Line;
use super::layout::{Family, Layout, Splitter, is_quoted, literal};
use super::values::{is_collection, is_number, is_text, printed_as_json};
use crate::schema::{Column, HiveType, TableDef, classes};

/// The separators in common use, the least likely to be part of a value first.
pub(crate) const COMMON_SEPARATORS: [u8; 5] = [1, b'\t', b'|', b';', b','];

/// Another way to read a file's lines.
pub(super) struct Misfit {
    pub splitter: Splitter,
    pub advice: Advice,
}

/// Judges lines against a table.
pub(super) struct Judge<'a> {
    pub table: &'a TableDef,
    pub layout: &'a Layout,
}

impl Judge<'_> {
    fn columns(&self) -> &[Column] {
        self.table.columns()
    }

    /// Looks for what would turn a file into junk rows, perhaps with no other fault. It needs the
    /// agreement of most of `lines`, so that one odd value raises no alarm.
    pub fn misfit(&self, lines: &[Line]) -> Option<Misfit> {
        let first = lines.first()?.text();
        let (own, width) = (&self.layout.splitter, self.columns().len());
        let count = own.count(first);
        let has_quotes = || lines.iter().any(|line| memchr::memchr(b'"', line.text()).is_some());
        if own.quote.is_none() && has_quotes() {
            let misfit = self.json(lines).or_else(|| self.quoted(lines));
            if misfit.is_some() {
                return misfit;
            }
        }
        let fits_most = |splitter: &Splitter, count: usize| {
            lines.iter().filter(|line| splitter.count(line.text()) == count).count() * 2
                > lines.len()
        };
        if count > width {
            let whole = self.declared_in_full()?;
            return (whole.count(first) == width && fits_most(&whole, width))
                .then(|| self.blame(whole));
        }
        if count == width {
            let whole = self.declared_in_full().filter(|whole| whole.count(first) == width);
            return whole
                .filter(|whole| width > 1 && fits_most(whole, width))
                .map(|w| self.blame(w));
        }
        // Nothing but a separator looks like 01 or a tab, so a line that has some is just short.
        if count > 1 && own.separator[0].is_ascii_control() || fits_most(own, width) {
            return None;
        }
        let fits = |splitter: &Splitter| {
            let other = splitter.count(first);
            let is_sure = match splitter.separator[..] {
                [1 | b'\t' | b'|'] if count == 1 => other > 1,
                [b',' | b';'] if count == 1 => other >= width,
                [b' ' | b':'] => other == width && width > 3 && lines.len() > 1,
                _ => other == width,
            };
            is_sure && fits_most(splitter, other)
        };
        self.candidates(first).find(fits).map(|splitter| self.blame(splitter))
    }

    /// A `field.delim` of several characters, of which Hive takes only the first.
    fn declared_in_full(&self) -> Option<Splitter> {
        let declared = self.table.property("field.delim")?;
        let is_cut = declared.chars().nth(1).is_some() && declared.parse::<i8>().is_err();
        (is_cut && self.layout.family == Family::Delimited)
            .then(|| Splitter::plain(declared.as_bytes()))
    }

    /// Other ways to cut `line`, the likeliest first.
    fn candidates(&self, line: &[u8]) -> impl Iterator<Item = Splitter> {
        let own = &self.layout.splitter;
        let singles =
            COMMON_SEPARATORS.into_iter().chain(*b"~^: ").filter(|byte| line.contains(byte));
        let singles = singles.map(|byte| {
            let quoted = Splitter::quoted(&[byte]);
            if quoted.fields(line).any(is_quoted) { quoted } else { Splitter::plain(&[byte]) }
        });
        let all = self.declared_in_full().into_iter().chain(long_separator(line)).chain(singles);
        all.filter(|splitter| splitter.separator != own.separator)
    }

    fn blame(&self, splitter: Splitter) -> Misfit {
        let (found, own) = (literal(&splitter.separator), literal(&self.layout.splitter.separator));
        let cause = if splitter.separator == self.layout.splitter.separator {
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

    /// Quotes that hide a separator in the first line, or that wrap every string.
    fn quoted(&self, lines: &[Line]) -> Option<Misfit> {
        let (own, width) = (&self.layout.splitter, self.columns().len());
        if !matches!(own.separator[..], [b',' | b';' | b'\t' | b'|']) {
            return None;
        }
        let quoted = Splitter::quoted(&own.separator);
        let first = lines[0].text();
        let quoted_in = |line: &Line| quoted.fields(line.text()).filter(|f| is_quoted(f)).count();
        let wraps_strings = |line: &Line| {
            let mut pairs = quoted.fields(line.text()).zip(self.columns());
            pairs.all(|(field, column)| {
                is_quoted(field) || field.is_empty() || !is_text(&column.data_type)
            })
        };
        let is_csv = quoted.count(first) == width
            && quoted_in(&lines[0]) > 0
            && (own.count(first) != width && !self.layout.last_takes_rest
                || width > 1
                    && lines.iter().all(wraps_strings)
                    && lines.iter().map(quoted_in).sum::<usize>() > 1);
        is_csv.then(|| self.blame(quoted))
    }

    /// Whole lines of JSON, or collections as Hive's shell prints them.
    fn json(&self, lines: &[Line]) -> Option<Misfit> {
        let (own, first) = (&self.layout.splitter, lines[0].text());
        let names_a_column = || {
            let line = String::from_utf8_lossy(first).to_lowercase();
            let mut names = self.columns().iter().take(64).map(|column| column.name.to_lowercase());
            names.any(|name| line.contains(&format!("\"{name}\":")))
        };
        let is_printed = |line: &Line| {
            own.fields(line.text()).zip(self.columns()).any(|(field, column)| {
                let is_closed = matches!(field, [.., b']' | b'}']) || own.separator == b",";
                is_closed
                    && !field.contains(&2)
                    && match column.data_type {
                        HiveType::Array(_) => {
                            field.starts_with(b"[\"") || field.starts_with(b"[{\"")
                        }
                        HiveType::Map(..) => field.starts_with(b"{\""),
                        HiveType::Struct(ref fields) => {
                            fields.len() > 1 && field.starts_with(b"{\"")
                        }
                        _ => false,
                    }
            })
        };
        let is_object = matches!(first, [b'{', .., b'}'])
            && self.columns().len() > 1
            && (own.count(first) == 1 || !own.separator[0].is_ascii_control());
        let advice = if is_object && names_a_column() {
            let fix = format!("declare ROW FORMAT SERDE '{}'", classes::JSON_SERDE);
            Advice::new("each line is a JSON object", fix)
        } else if self
            .table
            .property("collection.delim")
            .or(self.table.property("colelction.delim"))
            .is_none()
            && self.columns().iter().any(|column| is_collection(&column.data_type))
            && lines.iter().any(is_printed)
        {
            printed_as_json()
        } else {
            return None;
        };
        Some(Misfit { splitter: own.clone(), advice })
    }

    /// Why a record that has failed has the wrong number of fields, if it has.
    pub fn field_count(&self, record: &[u8], lines: &[Line], is_cut_off: bool) -> Option<Advice> {
        let (own, width) = (&self.layout.splitter, self.columns().len());
        let count = own.count(record);
        let usual = lines.first().map_or(width, |line| own.count(line.text()));
        if count == usual && (count <= width || self.layout.last_takes_rest) {
            return None;
        }
        let quoted = Splitter::quoted(&own.separator);
        let is_open = |field: &[u8]| field.starts_with(b"\"") && !is_quoted(field);
        if own.quote.is_none()
            && count > width
            && quoted.count(record) == usual.min(width)
            && quoted.fields(record).any(is_quoted)
        {
            return Some(self.blame(quoted).advice);
        }
        if count < width
            && self.layout.family != Family::Csv
            && quoted.fields(record).last().is_some_and(is_open)
        {
            return Some(Advice::new(
                "a quoted value goes on past a line break, and Hive cuts lines before fields",
                "read it as standard CSV: USING csv in place of the ROW FORMAT and STORED AS clauses",
            ));
        }
        let is_likely = |splitter: &Splitter| {
            splitter.count(record) == width && width > 1 && !b": ".contains(&splitter.separator[0])
        };
        if let Some(splitter) = self.candidates(record).find(is_likely) {
            return Some(self.blame(splitter).advice);
        }
        Some(if count > usual.min(width) {
            self.too_many(record, lines)
        } else {
            too_few(record, is_cut_off)
        })
    }

    fn too_many(&self, record: &[u8], lines: &[Line]) -> Advice {
        let (own, columns) = (&self.layout.splitter, self.columns());
        let (fields, separator): (Vec<_>, _) =
            (own.fields(record).collect(), literal(&own.separator));
        if fields.len() <= columns.len() {
            return Advice::new(
                "the file's first data line is shorter than this one",
                "complete or remove that line; if it is a title, set 'skip.header.line.count'",
            );
        }
        let mut pairs = fields.iter().zip(columns);
        if pairs.any(|(field, column)| {
            is_collection(&column.data_type) && matches!(field, [b'[' | b'{', ..])
        }) {
            return printed_as_json();
        }
        let is_digits = |field: &[u8]| {
            let digits = field.strip_prefix(b"-").unwrap_or(field);
            !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
        };
        let is_uniform = lines.iter().all(|line| own.count(line.text()) == fields.len());
        let cut_number = fields.windows(2).zip(columns).find(|(pair, column)| {
            let has_fraction = matches!(
                column.data_type,
                HiveType::Float | HiveType::Double | HiveType::Decimal { .. }
            );
            is_number(&column.data_type)
                && is_digits(pair[0])
                && (has_fraction && is_digits(pair[1])
                    || !is_uniform
                        && is_digits(
                            pair[1]
                                .split(|&byte| byte == b'.')
                                .next()
                                .filter(|group| group.len() == 3)
                                .unwrap_or_default(),
                        ))
        });
        if let (Some((_, column)), b",") = (cut_number, &own.separator[..]) {
            return Advice::new(
                format!(
                    "a decimal comma or a thousands separator cuts the number in {}",
                    column.name
                ),
                "write numbers as 1234.5",
            );
        }
        if is_uniform && !lines.is_empty() {
            let partitions = self.table.partition_columns().len();
            let hint = if fields.len() == columns.len() + partitions {
                "; partition values belong in folder names"
            } else {
                ""
            };
            return Advice::new(
                format!(
                    "the file has {} columns and the table {}, or a value holds {separator}{hint}",
                    fields.len(),
                    columns.len()
                ),
                "declare the missing columns, or escape or quote the separators inside values",
            );
        }
        let fix = match columns.last() {
            _ if own.quote.is_some() => "put such values in quotes",
            Some(last) if is_text(&last.data_type) && self.layout.family == Family::Delimited => {
                "write the file with ESCAPED BY '\\\\' or another separator; if it is the last column's value, set 'serialization.last.column.takes.rest'='true'"
            }
            _ => "write the file with ESCAPED BY '\\\\' or another separator",
        };
        let is_escaped = own.escape.is_none()
            && Splitter { escape: Some(b'\\'), ..own.clone() }.count(record) == columns.len();
        if is_escaped {
            return Advice::new(
                format!("a backslash escapes {separator} inside a value"),
                "declare ESCAPED BY '\\\\'",
            );
        }
        Advice::new(format!("a value holds the separator {separator}, unescaped"), fix)
    }
}

fn too_few(record: &[u8], is_cut_off: bool) -> Advice {
    if !record.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()) {
        Advice::new("the line holds no data, but is not empty", "remove it")
    } else if is_cut_off {
        Advice::new(
            "the file ends in the middle of a row, or with a footer",
            "copy the file again; for a footer, set 'skip.footer.line.count'",
        )
    } else {
        Advice::new(
            "a line break inside a value, a row without its last fields, or a footer",
            "write line breaks as \\n, with ESCAPED BY '\\\\' and 'serialization.escape.crlf'='true'; for a footer, set 'skip.footer.line.count'",
        )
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

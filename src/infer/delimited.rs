//! The separator, quoting, header, null marker and columns of delimited text and CSV.

use std::collections::{BTreeMap, HashSet};

use super::sample::Sample;
use super::types::{Typist, identifier, scalar_type};
use crate::diagnosis::{
    COMMON_SEPARATORS, Splitter, is_null_word, is_quoted, is_title, long_separator,
};
use crate::error::{Error, Result};
use crate::schema::{Column, HiveType, StoredAs, TableDef, classes};

const SKIPPED_LINES: &str = "skip.header.line.count";
/// A header is looked for among this many lines.
const MOST_TITLES: usize = 10;
/// A separator is chosen by this many lines.
const JUDGED_LINES: usize = 1000;

type Row<'a> = Vec<&'a [u8]>;

/// Completes `table`, and removes the header from the samples.
pub(super) fn infer(
    mut table: TableDef,
    samples: &mut [Sample],
    is_whole: bool,
) -> Result<TableDef> {
    let splitter = choose_splitter(&table, &samples[0].lines)?;
    table = with_splitter(table, &splitter);
    if splitter.quote.is_some() {
        samples.iter_mut().for_each(|sample| sample.lines = join_quoted(&sample.lines, &splitter));
    }
    let is_csv = table.serde_class() == classes::CSV_SERDE;
    let declared_header =
        table.property("header").filter(|_| is_csv).map(|on| on.eq_ignore_ascii_case("true"));
    let may_have_header =
        table.stored_as() != Some(StoredAs::RcFile) && table.property(SKIPPED_LINES).is_none();
    let mut header = Vec::new();
    if declared_header == Some(true) {
        header = super::sample::csv_header(&table, &samples[0])?;
    } else if may_have_header
        && declared_header.is_none()
        && let Some(index) = find_header(samples, &splitter)
    {
        header = samples[0].lines[index].clone();
        for sample in &mut *samples {
            sample.lines.drain(..sample.lines.len().min(index + 1));
        }
        table = table.with_property(SKIPPED_LINES, (index + 1).to_string());
    }
    let names = if header.is_empty() { Vec::new() } else { cut(&header, &splitter) };
    let lines = samples.iter().flat_map(|sample| &sample.lines).filter(|line| !line.is_empty());
    let rows: Vec<Row> = lines.map(|line| cut(line, &splitter)).collect();
    let mut columns = transpose(&rows, names.len());
    // Some programs end every field with the separator, the last too.
    if columns.len() > 2
        && names.get(columns.len() - 1).is_none_or(|name| name.is_empty())
        && splitter.separator != [1]
    {
        columns.pop_if(|last| last.iter().all(|value| value.is_empty()));
    }
    let marker_key = if is_csv { "nullValue" } else { "serialization.null.format" };
    let default_marker = if is_csv { "" } else { "\\N" };
    if table.property(marker_key).is_none()
        && let Some(marker) = null_marker(&columns).filter(|marker| marker != default_marker)
    {
        table = table.with_serde_property(marker_key, marker);
    }
    let typist = Typist {
        null_marker: table.property(marker_key).unwrap_or(default_marker).as_bytes(),
        is_whole,
        nests: splitter.quote.is_none() && table.property("collection.delim").is_none(),
    };
    let mut taken = table.partition_columns().iter().map(|key| key.name.to_lowercase()).collect();
    let column = |(index, values): (usize, &Vec<&[u8]>)| {
        Column::new(name(names.get(index), index, &mut taken), typist.type_of(values, 2))
    };
    let columns = columns.iter().enumerate().map(column).collect();
    Ok(table.with_columns(columns))
}

/// The commonest field count of `lines`, and how many lines have it.
fn usual_count(lines: &[Vec<u8>], splitter: &Splitter) -> (usize, usize) {
    let mut tally = BTreeMap::new();
    for line in lines.iter().filter(|line| !line.is_empty()) {
        *tally.entry(splitter.count(line)).or_insert(0) += 1;
    }
    tally.into_iter().max_by_key(|&(count, lines)| (count > 1, lines)).unwrap_or((1, 0))
}

fn choose_splitter(table: &TableDef, lines: &[Vec<u8>]) -> Result<Splitter> {
    let is_open = table.serde_class() == classes::LAZY_SIMPLE_SERDE
        && table.property("field.delim").is_none();
    if table.stored_as() == Some(StoredAs::RcFile) {
        return Ok(Splitter::plain(&[1]));
    } else if !is_open {
        return Splitter::of(table).ok_or_else(|| {
            Error::unsupported(format!("the columns of {} cannot be inferred", table.serde_class()))
        });
    }
    let best = |lines: &[Vec<u8>], candidates: Vec<Splitter>| {
        let score = |splitter: Splitter| {
            let joined = splitter.quote.map(|_| join_quoted(lines, &splitter));
            let lines = joined.as_deref().unwrap_or(lines);
            let (count, agreeing) = usual_count(lines, &splitter);
            let filled = lines.iter().filter(|line| !line.is_empty()).count().max(1);
            let is_likely = splitter.separator == [1]
                || agreeing * 2 > filled
                || filled - agreeing < 3 && agreeing > 1;
            let is_rare_in_text =
                splitter.separator.len() > 1 || splitter.separator[0].is_ascii_control();
            let rank =
                (splitter.separator == [1], agreeing * 10_000 / filled, is_rare_in_text, count);
            (count > 1 && is_likely).then_some((rank, splitter))
        };
        // Of equals, the first.
        candidates
            .into_iter()
            .rev()
            .filter_map(score)
            .max_by_key(|(rank, _)| *rank)
            .map(|best| best.1)
    };
    let judged = &lines[..lines.len().min(JUDGED_LINES)];
    let long = judged.iter().rev().find_map(|line| long_separator(line));
    let separators =
        long.map(|long| long.separator).into_iter().chain(COMMON_SEPARATORS.map(|byte| vec![byte]));
    let candidates = separators.flat_map(|separator| variants(&separator, judged)).collect();
    // Quotes or escapes may first appear further down.
    let found = best(judged, candidates)
        .and_then(|found| best(lines, variants(&found.separator, lines)).or(Some(found)));
    Ok(found.unwrap_or_else(|| Splitter::plain(&[1])))
}

/// The ways to cut at one separator that `lines` give a reason for, the preferred first.
fn variants(separator: &[u8], lines: &[Vec<u8>]) -> Vec<Splitter> {
    let (quoted, plain) = (Splitter::quoted(separator), Splitter::plain(separator));
    let fields = || {
        lines.iter().flat_map(|line| quoted.fields(line)).filter(|field| field.starts_with(b"\""))
    };
    let has_quotes = separator != [1] && separator.len() == 1 && fields().next().is_some() && {
        let joined = join_quoted(lines, &quoted);
        let mut fields = joined.iter().flat_map(|line| quoted.fields(line));
        fields.all(|field| !field.starts_with(b"\"") || is_quoted(field))
    };
    let has_escapes = separator.len() == 1 && lines.iter().any(|line| line.contains(&b'\\'));
    let escaped = has_escapes.then(|| Splitter { escape: Some(b'\\'), ..plain.clone() });
    [has_quotes.then_some(quoted), Some(plain), escaped].into_iter().flatten().collect()
}

/// Joins the lines that a quoted value spans.
fn join_quoted(lines: &[Vec<u8>], splitter: &Splitter) -> Vec<Vec<u8>> {
    let is_odd =
        |text: &[u8]| text.iter().filter(|&&byte| Some(byte) == splitter.quote).count() % 2 == 1;
    let (mut records, mut is_open) = (Vec::<Vec<u8>>::new(), false);
    for line in lines {
        match records.last_mut().filter(|_| is_open) {
            Some(record) => {
                record.push(b'\n');
                record.extend_from_slice(line);
                is_open = !is_odd(line);
            }
            None => {
                let last = splitter.fields(line).last().unwrap_or_default();
                is_open =
                    last.first() == splitter.quote.as_ref() && is_odd(last) && !is_quoted(last);
                records.push(line.clone());
            }
        }
    }
    records
}

fn with_splitter(table: TableDef, splitter: &Splitter) -> TableDef {
    let separator = String::from_utf8_lossy(&splitter.separator);
    match splitter {
        _ if table.serde_class() != classes::LAZY_SIMPLE_SERDE
            || table.property("field.delim").is_some() =>
        {
            table
        }
        Splitter { quote: Some(_), .. } => {
            let table = table.with_serde(classes::CSV_SERDE).with_serde_property("sep", separator);
            match table.stored_as() {
                Some(StoredAs::TextFile) => {
                    table.with_formats(classes::CSV_INPUT_FORMAT, classes::CSV_OUTPUT_FORMAT)
                }
                _ => table,
            }
        }
        _ if separator.len() > 1 => table
            .with_serde(classes::MULTI_DELIMIT_SERDE)
            .with_serde_property("field.delim", separator),
        Splitter { escape, .. } => {
            let table = table.with_serde_property("field.delim", separator);
            if escape.is_some() { table.with_serde_property("escape.delim", "\\") } else { table }
        }
    }
}

/// A line's fields, without their quotes.
fn cut<'a>(line: &'a [u8], splitter: &Splitter) -> Row<'a> {
    let unquote = |field: &'a [u8]| match (field, splitter.quote) {
        ([first, inside @ .., last], Some(quote)) if *first == quote && *last == quote => inside,
        _ => field,
    };
    splitter.fields(line).map(unquote).collect()
}

fn transpose<'a>(rows: &'a [Row], least_width: usize) -> Vec<Vec<&'a [u8]>> {
    let mut columns =
        vec![Vec::new(); rows.iter().map(Vec::len).fold(least_width.max(1), usize::max)];
    for row in rows {
        columns.iter_mut().zip(row).for_each(|(column, value)| column.push(*value));
    }
    columns
}

/// The index of the line that names the columns. Skipping a row would lose it, so this asks for
/// evidence: words above a column of numbers, or the same first line in every file.
fn find_header(samples: &[Sample], splitter: &Splitter) -> Option<usize> {
    let lines = &samples[0].lines[..samples[0].lines.len().min(JUDGED_LINES)];
    let width = usual_count(lines, splitter).0;
    let is_above = |line: &Vec<u8>| line.is_empty() || is_title(line, width, splitter);
    let index = lines.iter().take(MOST_TITLES).position(|line| !is_above(line))?;
    let names = cut(&lines[index], splitter);
    let mut distinct = HashSet::new();
    let is_name = |name: &[u8]| {
        let is_word = String::from_utf8_lossy(name).contains(char::is_alphabetic);
        is_word
            && !is_null_word(name)
            && !name.iter().any(|byte| (1..=8).contains(byte))
            && scalar_type([name].into_iter(), true) == HiveType::String
    };
    if !names.iter().all(|name| name.is_empty() || is_name(name) && distinct.insert(name)) {
        return None;
    }
    let rows: Vec<Row> = lines[index + 1..].iter().map(|line| cut(line, splitter)).collect();
    let has_digit = |text: &[u8]| text.iter().any(u8::is_ascii_digit) || text.contains(&b'@');
    let stands_out = |(name, values): (&&[u8], Vec<&[u8]>)| {
        let mut values = values
            .into_iter()
            .filter(|value| !value.trim_ascii().is_empty() && !is_null_word(value));
        let is_typed = scalar_type(values.clone(), true) != HiveType::String;
        !name.is_empty()
            && (is_typed || !has_digit(name) && values.clone().count() > 1 && values.all(has_digit))
    };
    let is_in_every_file = samples.len() > 1
        && samples.iter().all(|sample| sample.lines.get(index) == Some(&lines[index]))
        && samples.iter().any(|sample| sample.lines.get(index + 1) != lines.get(index + 1));
    (is_in_every_file || names.iter().zip(transpose(&rows, 0)).any(stands_out)).then_some(index)
}

/// The word that stands for NULL. One such as `NA` counts only if it is never among strings, where
/// it could be a value.
fn null_marker(columns: &[Vec<&[u8]>]) -> Option<String> {
    let mut words = BTreeMap::<&[u8], (usize, bool)>::new();
    for values in columns {
        let nulls = || values.iter().filter(|value| is_null_word(value));
        let others = values.iter().copied().filter(|value| !is_null_word(value));
        let is_typed = nulls().next().is_some() && scalar_type(others, true) != HiveType::String;
        for word in nulls() {
            let (count, is_doubtful) = words.entry(word).or_default();
            *count += 1;
            *is_doubtful |= !is_typed && !matches!(*word, b"\\N" | b"NULL" | b"null");
        }
    }
    let sure = words.into_iter().filter(|(_, (_, is_doubtful))| !is_doubtful);
    let (word, _) = sure.max_by_key(|&(word, (count, _))| (word == b"\\N", count))?;
    Some(String::from_utf8_lossy(word).into())
}

/// A column's name, which differs from those `taken`.
fn name(header: Option<&&[u8]>, index: usize, taken: &mut HashSet<String>) -> String {
    let given = header.map(|name| identifier(&String::from_utf8_lossy(name)));
    let mut name =
        given.filter(|name| !name.is_empty()).unwrap_or_else(|| format!("col{}", index + 1));
    while !taken.insert(name.clone()) {
        name = format!("{name}_{}", index + 1);
    }
    name
}

//! Column names and titles above the data.

use std::collections::HashSet;

use super::first_lines::Line;
use super::layout::Splitter;
use super::{Advice, is_null_word};
use crate::schema::{Column, HiveType};

const LONGEST_NAME: usize = 256;

/// The first of `lines` that holds the column names.
pub(super) fn find(lines: &[Line], columns: &[Column], own: Option<&Splitter>) -> Option<usize> {
    if own.is_some_and(|splitter| names_most(lines.first(), columns, splitter)) {
        return Some(0);
    }
    // Further down, one word alone is more likely a value.
    let searched = if columns.len() > 1 { lines.len() } else { 1 };
    lines.iter().take(searched).position(|line| names_all(line.text(), columns))
}

/// The letters and digits of a name, in lower case.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// Whether a line is the column names in order, whatever separates them.
pub(super) fn names_all(line: &[u8], columns: &[Column]) -> bool {
    let initial = |text: &[u8]| {
        let first = text.iter().find(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        first.map(|byte| byte.to_ascii_lowercase().min(0x80))
    };
    // Nearly every line of data ends here.
    if line.starts_with(b"{")
        || columns.first().is_none_or(|column| initial(line) != initial(column.name.as_bytes()))
    {
        return false;
    }
    let line = String::from_utf8_lossy(line);
    let Some(rest) = columns.iter().try_fold(&*line, |rest, column| after_name(rest, &column.name))
    else {
        return false;
    };
    // Partition columns may follow.
    let more = rest.trim_start_matches(['"', ' ']).starts_with([',', ';', '|', '\t', '\x01']);
    letters(rest).next().is_none() || more && columns.len() > 1
}

fn after_name<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let mut wanted = letters(name).peekable();
    wanted.peek()?;
    for (at, character) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
        if !character.to_lowercase().all(|lower| wanted.next() == Some(lower)) {
            return None;
        }
        if wanted.peek().is_none() {
            let rest = &text[at + character.len_utf8()..];
            return (!rest.starts_with(char::is_alphanumeric)).then_some(rest);
        }
    }
    None
}

/// A header's field without the `table.` that Hive's shell puts before it.
fn unqualified(field: &[u8]) -> &str {
    let field = std::str::from_utf8(field).unwrap_or_default();
    field
        .split_once('.')
        .filter(|(_, name)| name.starts_with(char::is_alphabetic))
        .map_or(field, |p| p.1)
}

/// Whether a line has most of the names in their places, or nothing but names in any order.
fn names_most(line: Option<&Line>, columns: &[Column], splitter: &Splitter) -> bool {
    let Some(line) = line else { return false };
    let fields = || splitter.fields(line.text());
    let is_name = |field: &[u8], column: &Column| {
        (1..=LONGEST_NAME).contains(&field.len())
            && !field[0].is_ascii_digit()
            && letters(unqualified(field)).eq(letters(&column.name))
            && letters(&column.name).next().is_some()
    };
    let in_place = fields().zip(columns).filter(|(field, column)| is_name(field, column)).count();
    if in_place >= 2 && in_place * 2 > columns.len() {
        return true;
    }
    let first = fields().next().unwrap_or_default();
    if !columns.iter().any(|column| is_name(first, column)) {
        return false;
    }
    let mut names: HashSet<String> = columns.iter().map(|c| letters(&c.name).collect()).collect();
    let mut is_new_name = |field| names.remove(&letters(unqualified(field)).collect::<String>());
    splitter.count(line.text()) >= 2 && fields().all(&mut is_new_name)
}

/// Whether a line above a header of `width` fields is a title and not a row.
pub(crate) fn is_title(line: &[u8], width: usize, splitter: &Splitter) -> bool {
    let filled = splitter.fields(line).filter(|field| !field.trim_ascii().is_empty()).count();
    splitter.count(line) != width || filled * 2 <= width
}

/// What to do about the header at `lines[index]`.
pub(super) fn advice(
    lines: &[Line],
    index: usize,
    is_below_rows: bool,
    columns: &[Column],
    splitter: Option<&Splitter>,
) -> Advice {
    if is_below_rows {
        return repeated();
    }
    let Line { number, .. } = lines[index];
    let above = if index > 0 { ", below a title" } else { "" };
    let advice = Advice::new(format!("line {number} is a header{above}"), skip_lines(number));
    let place_of = |field| {
        columns.iter().position(|column| letters(unqualified(field)).eq(letters(&column.name)))
    };
    let fields = splitter.into_iter().flat_map(|splitter| splitter.fields(lines[index].text()));
    if fields.take(256).enumerate().all(|(at, field)| place_of(field).is_none_or(|to| to == at)) {
        return advice;
    }
    advice.and(Advice::new(
        "its names are not in the table's order, and Hive matches fields by position",
        "declare the columns in the header's order",
    ))
}

pub(super) fn repeated() -> Advice {
    Advice::new(
        "the header stands among the rows, as when files are joined end to end",
        "remove that line, or keep the files apart: 'skip.header.line.count' applies to each",
    )
}

fn skip_lines(count: u64) -> String {
    format!("set the table property 'skip.header.line.count'='{count}'")
}

/// For a file that has failed: how many of its first lines look like a title or a header, although
/// they lack the column names, and what to do about them.
pub(super) fn preamble(
    lines: &[Line],
    columns: &[Column],
    splitter: &Splitter,
) -> Option<(usize, Advice)> {
    let width = splitter.count(lines.last()?.text());
    let is_data = |line: &Line| {
        let pairs = || splitter.fields(line.text()).map(<[u8]>::trim_ascii).zip(columns);
        let mut numbers = pairs().filter(|(field, column)| {
            starts_with_digit(&column.data_type) && !field.is_empty() && !is_null_word(field)
        });
        let is_number = |field: &[u8]| {
            field.iter().find(|byte| byte.is_ascii_alphanumeric()).is_some_and(u8::is_ascii_digit)
        };
        let first = numbers.next();
        splitter.count(line.text()) == width
            && first.is_none_or(|first| is_number(first.0) || numbers.any(|n| is_number(n.0)))
    };
    let count = lines.iter().position(is_data).filter(|&count| count > 0)?;
    let is_short = |line: &Line| splitter.count(line.text()) * 2 <= width;
    let is_full = |line: &Line| splitter.count(line.text()) == width;
    let is_plausible = width >= columns.len()
        && lines[count..].iter().all(is_data)
        && lines[..count].iter().all(|line| is_short(line) || is_full(line));
    let cause = match lines[count - 1].number {
        1 => "line 1 is a header or a title".into(),
        last => format!("the lines up to {last} are a header or a title"),
    };
    is_plausible.then(|| (count, Advice::new(cause, skip_lines(lines[count - 1].number))))
}

fn starts_with_digit(data_type: &HiveType) -> bool {
    super::values::is_number(data_type) || super::values::is_time(data_type)
}

//! A column of any type to cells.

use std::ops::Range;

use arrow_array::{Array, ListArray, MapArray, StructArray, UnionArray};
use arrow_buffer::NullBuffer;
use arrow_buffer::bit_chunk_iterator::BitChunks;
use arrow_schema::TimeUnit;
use fearless_simd::dispatch;

use super::guard::{Guard, Surroundings};
use super::keys::KeyCheck;
use super::spelling::Spelling;
use super::text::TextRules;
use crate::error::{Error, Result};
use crate::report::{FaultKind, Faults};
use crate::schema::{Column, HiveType};
use crate::simd::write_join::{Joint, Span};
use crate::values::normalize::{locate_item, timestamp_values};
use crate::values::write::{TextCells, TextFormatter, downcast};

/// Writes the values at one place in a column's type.
pub(super) struct Encoder {
    shape: Shape,
    guard: Guard,
}

enum Shape {
    Scalar(TextFormatter),
    Text(TextFormatter, Box<TextRules>),
    Array { item: Box<Encoder>, separator: u8 },
    Map { parts: Box<[Encoder; 2]>, joints: [Joint; 2], keys: KeyCheck, entries: Guard },
    Struct { fields: Vec<(String, Encoder)>, joints: Vec<Joint> },
    Union { members: Vec<(String, Encoder)>, separator: u8 },
}

impl Encoder {
    pub fn new(data_type: &HiveType, around: &Surroundings, spelling: &Spelling) -> Result<Self> {
        let separators = &spelling.dialect.separators[around.level..];
        let part = |data_type, is_ended| {
            Self::new(data_type, &around.inside(spelling, is_ended), spelling)
        };
        let (shape, own_bytes) = match data_type {
            HiveType::Array(item) => {
                let mut item = part(item, true)?;
                // Items that lie end to end are then an array already.
                if let Shape::Struct { joints, .. } = &mut item.shape {
                    *joints.last_mut().expect("a struct has fields") = Joint::new(separators[0]);
                }
                (
                    Shape::Array { item: item.into(), separator: separators[0] },
                    separators[..1].to_vec(),
                )
            }
            HiveType::Map(key, value) => {
                let entry = around.inside(spelling, true);
                let part =
                    |it, is_ended| Self::new(it, &entry.inside(spelling, is_ended), spelling);
                let parts = Box::new([part(key, true)?, part(value, false)?]);
                let joints = [Joint::new(separators[1]), Joint::new(separators[0])];
                let entries = Guard::new(&entry, &separators[1..2], false, spelling);
                let keys = KeyCheck::new(key);
                (
                    Shape::Map { parts, joints, keys, entries: entries.without_nulls() },
                    separators[..2].to_vec(),
                )
            }
            HiveType::Struct(columns) if columns.is_empty() => {
                return Err(Error::invalid("a struct must have a field"));
            }
            HiveType::Struct(columns) => {
                let mut fields = Vec::new();
                for Column { name, data_type, .. } in columns {
                    let is_last = fields.len() + 1 == columns.len();
                    let takes_rest = is_last && spelling.dialect.last_takes_rest;
                    fields.push((name.clone(), part(data_type, !takes_rest)?));
                }
                let joints = vec![Joint::new(separators[0]); fields.len()];
                (Shape::Struct { fields, joints }, separators[..1].to_vec())
            }
            HiveType::Union(types) => {
                let member =
                    |(tag, member): (usize, _)| Ok((tag.to_string(), part(member, false)?));
                let members = types.iter().enumerate().map(member).collect::<Result<_>>()?;
                let own_bytes = [&separators[..1], b"0123456789"].concat();
                (Shape::Union { members, separator: separators[0] }, own_bytes)
            }
            _ => {
                let formatter = TextFormatter::new(data_type, &spelling.options)?;
                match formatter.alphabet() {
                    Some(alphabet) => (Shape::Scalar(formatter), alphabet),
                    None => (
                        Shape::Text(formatter, TextRules::new(around, spelling).into()),
                        Vec::new(),
                    ),
                }
            }
        };
        let has_others = match &shape {
            Shape::Text(..) | Shape::Array { .. } => true,
            Shape::Struct { fields, .. } if fields.len() == 1 => true,
            Shape::Scalar(_) => false,
            _ => spelling.dialect.null_marker.iter().any(|byte| own_bytes.contains(byte)),
        };
        Ok(Self { guard: Guard::new(around, &own_bytes, has_others, spelling), shape })
    }

    /// Appends one cell for each of `rows`. `hidden` are the NULLs of an enclosing struct.
    pub fn encode(
        &mut self,
        array: &dyn Array,
        rows: Range<usize>,
        hidden: Option<&NullBuffer>,
        spelling: &Spelling,
        cells: &mut TextCells,
        faults: &mut Faults,
    ) -> Result<()> {
        let (first, guard) = (cells.len(), &self.guard);
        if rows.is_empty() {
            return Ok(());
        }
        match &mut self.shape {
            Shape::Scalar(formatter) => {
                formatter.format(array, rows.clone(), cells, faults)?;
                check_timestamps(array, rows.clone(), spelling, cells, faults);
            }
            Shape::Text(formatter, rules) => {
                formatter.format_then(
                    array,
                    rows.clone(),
                    cells,
                    faults,
                    &mut |cells, first, faults| {
                        let start = cells.spans()[first].range().start;
                        rules.apply(cells, first, spelling, faults)?;
                        guard.check_strings(cells, first, cells.text_from(start), spelling, faults);
                        Ok(())
                    },
                )?;
            }
            Shape::Array { item, separator } => {
                let lists = downcast::<ListArray>(array)?;
                let (offsets, values) = (lists.value_offsets(), lists.values());
                let items = offsets[rows.start] as usize..offsets[rows.end] as usize;
                let work =
                    |faults: &mut Faults| item.encode(values, items, None, spelling, cells, faults);
                faults.in_items(|item| locate_item(offsets, item), work)?;
                let is_joined = matches!(item.shape, Shape::Struct { .. })
                    && !cells.spans()[first..].contains(&cells.null());
                if !is_joined {
                    cells.join(spelling.level, first, &mut [Joint::new(*separator)])?;
                }
                collect(offsets, rows.clone(), first, spelling, cells, faults);
            }
            Shape::Map { parts, joints, keys, entries } => {
                let maps = downcast::<MapArray>(array)?;
                let (offsets, [key, value]) = (maps.value_offsets(), &mut **parts);
                let items = offsets[rows.start] as usize..offsets[rows.end] as usize;
                let work = |faults: &mut Faults| {
                    faults.in_field("key", |faults| {
                        key.encode(maps.keys(), items.clone(), None, spelling, cells, faults)
                    })?;
                    keys.check(cells, first, &offsets[rows.start..=rows.end], faults);
                    faults.in_field("value", |faults| {
                        value.encode(maps.values(), items.clone(), None, spelling, cells, faults)
                    })?;
                    cells.join(spelling.level, first, joints)?;
                    entries.check_values(cells, first, items.start, spelling, faults);
                    Ok::<_, Error>(())
                };
                faults.in_items(|item| locate_item(offsets, item), work)?;
                collect(offsets, rows.clone(), first, spelling, cells, faults);
            }
            Shape::Struct { fields, joints } => {
                let structs = downcast::<StructArray>(array)?;
                check_parts(fields.len() == structs.num_columns())?;
                for ((name, field), values) in fields.iter_mut().zip(structs.columns()) {
                    faults.in_field(name, |faults| {
                        field.encode(values, rows.clone(), structs.nulls(), spelling, cells, faults)
                    })?;
                }
                cells.join(spelling.level, first, joints)?;
            }
            Shape::Union { members, separator } => {
                unions(
                    members,
                    *separator,
                    downcast(array)?,
                    rows.clone(),
                    spelling,
                    cells,
                    faults,
                )?;
            }
        }
        match self.shape {
            Shape::Text(..) => {}
            Shape::Scalar(_) => guard.check_values(cells, first, rows.start, spelling, faults),
            _ => {
                put_nulls(array.nulls(), rows.clone(), first, cells);
                guard.check_values(cells, first, rows.start, spelling, faults);
            }
        }
        let is_shown = |row: &usize| hidden.is_none_or(|hidden| hidden.is_valid(*row));
        let nulls = rows.clone().filter(|row| cells.is_null(first + row - rows.start));
        guard.check_nulls(nulls.filter(is_shown), spelling, faults);
        Ok(())
    }
}

fn check_parts(are_right: bool) -> Result<()> {
    are_right
        .then_some(())
        .ok_or_else(|| Error::invalid("the array is not in its type's normal layout"))
}

/// Hive tries `timestamp.formats` first, so they may give its own spelling another meaning.
#[inline]
fn check_timestamps(
    array: &dyn Array,
    rows: Range<usize>,
    spelling: &Spelling,
    cells: &TextCells,
    faults: &mut Faults,
) {
    let Some(formats) = &spelling.timestamp_formats else { return };
    let Some((values, unit)) = timestamp_values(array) else { return };
    let is_instant = matches!(array.data_type(), arrow_schema::DataType::Timestamp(_, Some(_)));
    let nanos_per_tick = if unit == TimeUnit::Nanosecond { 1 } else { 1000 };
    for row in rows.clone().filter(|&row| array.is_valid(row)) {
        let text = cells.get(cells.len() - (rows.end - row));
        let read = match is_instant {
            true => formats.parse_instant(text, &spelling.options.time_zone),
            false => formats.parse(text),
        };
        let read =
            read.map(|(seconds, nanos)| i128::from(seconds) * 1_000_000_000 + i128::from(nanos));
        if read.is_some_and(|read| read != i128::from(values[row]) * nanos_per_tick) {
            let message = || "the table's timestamp.formats would read this as another time".into();
            faults.note(FaultKind::Ambiguous, row, text, message);
        }
    }
}

/// Replaces the cells from `first` on, which are items that lie end to end with a separator after
/// each, by one cell for each of the collections at `rows`.
fn collect(
    offsets: &[i32],
    rows: Range<usize>,
    first: usize,
    spelling: &Spelling,
    cells: &mut TextCells,
    faults: &mut Faults,
) {
    let offsets = &offsets[rows.start..=rows.end];
    let count = cells.len() - first;
    let last = cells.spans()[first..].last().copied().unwrap_or(cells.null());
    let (items, collections) = cells.grow(1 + rows.len())[first..].split_at_mut(count + 1);
    items[count] = Span::new(last.range().end + 1, 0);
    let has_lone_empty_item = dispatch!(spelling.level, _ => {
        let (mut start, mut found) = (items[0].start, false);
        for (collection, &offset) in collections.iter_mut().zip(&offsets[1..]) {
            let end = items[(offset - offsets[0]) as usize].start;
            *collection = Span { start, len: (end - start).saturating_sub(1) };
            (start, found) = (end, found | (end - start == 1));
        }
        found
    });
    cells.move_down(first + count + 1, first);
    for index in 0..if has_lone_empty_item { rows.len() } else { 0 } {
        if offsets[index + 1] - offsets[index] == 1 && cells.get(first + index).is_empty() {
            faults.note(FaultKind::Ambiguous, rows.start + index, b"", || {
                "an array of one empty item is written as nothing, and would read back empty".into()
            });
        }
    }
}

fn put_nulls(nulls: Option<&NullBuffer>, rows: Range<usize>, first: usize, cells: &mut TextCells) {
    let Some(nulls) = nulls.filter(|nulls| nulls.null_count() > 0) else { return };
    let words = BitChunks::new(nulls.validity(), nulls.offset() + rows.start, rows.len());
    let null = cells.null();
    for (spans, word) in cells.spans_mut()[first..].chunks_mut(64).zip(words.iter_padded()) {
        let mut absent = !word & u64::MAX >> (64 - spans.len());
        while absent != 0 {
            spans[absent.trailing_zeros() as usize] = null;
            absent &= absent - 1;
        }
    }
}

fn unions(
    members: &mut [(String, Encoder)],
    separator: u8,
    array: &UnionArray,
    rows: Range<usize>,
    spelling: &Spelling,
    cells: &mut TextCells,
    faults: &mut Faults,
) -> Result<()> {
    let ids = array.fields().iter().map(|(id, _)| id as usize);
    check_parts(array.is_dense() && ids.eq(0..=members.len()))?;
    let (first, tags) = (cells.len(), &array.type_ids()[rows.clone()]);
    // For each tag: its text, and its next cell.
    let mut sources = Vec::with_capacity(members.len());
    for (tag, (name, member)) in (0..).zip(members) {
        let own_rows = || rows.clone().filter(|row| tags[row - rows.start] == tag);
        let start = own_rows().next().map_or(0, |row| array.value_offset(row));
        let values = start..start + tags.iter().filter(|&&other| other == tag).count();
        check_parts(values.end <= array.child(tag).len())?;
        let work = |faults: &mut Faults| {
            sources.push((cells.store(name.as_bytes())?, cells.len() - first));
            member.encode(array.child(tag), values, None, spelling, cells, faults)
        };
        let locate = |index| own_rows().nth(index - start).expect("each value has a row");
        faults.in_subset(locate, |faults| faults.in_field(name, work))?;
        if name.bytes().any(|digit| digit == separator || Some(digit) == spelling.dialect.escape) {
            for row in own_rows() {
                let message = || "the union's tag holds its separator or the escape".into();
                faults.note(FaultKind::Separator, row, name.as_bytes(), message);
            }
        }
    }
    let (count, null) = (cells.len() - first, cells.null());
    let (values, parts) = cells.grow(2 * tags.len())[first..].split_at_mut(count);
    for (index, &tag) in tags.iter().enumerate() {
        (parts[index], parts[tags.len() + index]) = match sources.get_mut(tag as usize) {
            Some((text, next)) => (*text, values[std::mem::replace(next, *next + 1)]),
            None => (null, null),
        };
    }
    cells.move_down(first + count, first);
    cells.join(spelling.level, first, &mut [Joint::new(separator); 2])?;
    for (span, &tag) in cells.spans_mut()[first..].iter_mut().zip(tags) {
        if tag as usize == sources.len() {
            *span = null;
        }
    }
    Ok(())
}

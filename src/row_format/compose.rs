//! Writes nested arrays in any [`Spelling`], a column at a time: the mirror of [`tree`](super::tree).

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBuffer;

use super::padded::{Padded, SHORT};
use super::tree::{At, Duplicates, keep_distinct};
use super::{Output, RecordBuffer, Serializer};
use crate::error::{Error, Result};
use crate::report::{FaultKind, Faults, Mode};
use crate::schema::{Column, HiveType};
use crate::values::charset::Charset;
use crate::values::normalize::locate_item;

/// The rows written at once, few enough for their cells to stay in the cache.
const CHUNK_ROWS: usize = 256;

/// The bytes of each value of an array.
pub(super) struct Encoded {
    data: Vec<u8>,
    /// 0, and then where each value ends.
    bounds: Vec<usize>,
    nulls: Option<NullBuffer>,
}

impl Encoded {
    /// Calls `write` for each value of `array` that is not NULL. A NULL gets the bytes `null`.
    #[inline]
    pub fn of(array: &dyn Array, null: &[u8], write: impl FnMut(usize, &mut Vec<u8>)) -> Self {
        Self::new(array.len(), array.logical_nulls(), null, write)
    }

    #[inline]
    pub fn new(
        len: usize,
        nulls: Option<NullBuffer>,
        null: &[u8],
        mut write: impl FnMut(usize, &mut Vec<u8>),
    ) -> Self {
        let nulls = nulls.filter(|nulls| nulls.null_count() > 0);
        let (mut data, mut bounds) =
            (Vec::with_capacity(16 * len + SHORT), Vec::with_capacity(len + 1));
        bounds.push(0);
        bounds.extend((0..len).map(|index| {
            if nulls.as_ref().is_none_or(|nulls| nulls.is_valid(index)) {
                write(index, &mut data);
            } else if !null.is_empty() {
                data.extend_from_slice(null);
            }
            data.len()
        }));
        data.extend_from_slice(&[0; SHORT]);
        Self { data, bounds, nulls }
    }

    #[inline]
    pub fn is_valid(&self, index: usize) -> bool {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(index))
    }

    /// The values at `indices`, end to end.
    #[inline]
    pub fn bytes(&self, indices: Range<usize>) -> &[u8] {
        &self.data[self.bounds[indices.start]..self.bounds[indices.end]]
    }

    pub fn nulls(&self) -> Option<NullBuffer> {
        self.nulls.clone()
    }

    pub fn ends(&self) -> &[usize] {
        &self.bounds[1..]
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Padded<'_> {
        Padded::new(&self.data, self.bounds[index]..self.bounds[index + 1])
    }

    #[inline(always)]
    pub fn append(&self, index: usize, output: &mut Vec<u8>) {
        self.get(index).append(output);
    }
}

/// How a format writes values. Each method gives one encoded value for each of `array`'s.
pub(super) trait Spelling {
    fn primitives(
        &self,
        data_type: &HiveType,
        array: &dyn Array,
        faults: &mut Faults,
    ) -> Result<Encoded>;

    fn keys(
        &self,
        data_type: &HiveType,
        array: &dyn Array,
        faults: &mut Faults,
    ) -> Result<Encoded> {
        self.primitives(data_type, array, faults)
    }

    fn arrays(&self, array: &dyn Array, offsets: &[i32], items: &Encoded) -> Encoded;

    fn maps(&self, array: &dyn Array, offsets: &[i32], entries: [&Encoded; 2]) -> Encoded;

    fn structs(&self, array: &dyn Array, columns: &[Column], fields: &[Encoded]) -> Encoded;

    /// Appends a union that is not NULL, given its tag and its index in `member`. Says why, if it
    /// would not read back.
    fn union(
        &self,
        tag: usize,
        member: &Encoded,
        index: usize,
        output: &mut Vec<u8>,
    ) -> Option<&'static str>;

    /// The bytes of a NULL union.
    const NULL: &[u8];
}

/// The items of the collection at `index`.
#[inline]
pub(super) fn items_of(offsets: &[i32], index: usize) -> Range<usize> {
    offsets[index] as usize..offsets[index + 1] as usize
}

/// Offsets that start at 0, and the part of a child that they cover.
fn rebased(offsets: &[i32]) -> (Vec<i32>, impl Fn(&ArrayRef) -> ArrayRef) {
    let (first, last) = (offsets[0], offsets[offsets.len() - 1]);
    let part = move |child: &ArrayRef| child.slice(first as usize, (last - first) as usize);
    (offsets.iter().map(|offset| offset - first).collect(), part)
}

/// Encodes a slice of an array in the normal layout of `data_type`.
pub(super) fn encode<S: Spelling>(
    spelling: &S,
    data_type: &HiveType,
    array: &dyn Array,
    faults: &mut Faults,
) -> Result<Encoded> {
    Ok(match data_type {
        HiveType::Array(item) => {
            let list = array.as_list::<i32>();
            let (offsets, part) = rebased(list.offsets());
            let items = faults.in_items(
                |item| locate_item(&offsets, item),
                |faults| encode(spelling, item, &part(list.values()), faults),
            )?;
            spelling.arrays(array, &offsets, &items)
        }
        HiveType::Map(key, value) => {
            let map = array.as_map();
            let (offsets, part) = rebased(map.offsets());
            let (keys, values) = (part(map.keys()), part(map.values()));
            let (keys, values) = faults.in_items(
                |item| locate_item(&offsets, item),
                |faults| {
                    keep_distinct(&keys, &offsets, Duplicates::FirstWins, faults);
                    let keys = faults.in_field("key", |faults| spelling.keys(key, &keys, faults));
                    (
                        keys,
                        faults.in_field("value", |faults| encode(spelling, value, &values, faults)),
                    )
                },
            );
            spelling.maps(array, &offsets, [&keys?, &values?])
        }
        HiveType::Struct(columns) => spelling.structs(
            array,
            columns,
            &encode_fields(spelling, columns, array.as_struct().columns(), faults)?,
        ),
        HiveType::Union(types) => unions(spelling, types, array, faults)?,
        _ => spelling.primitives(data_type, array, faults)?,
    })
}

/// Encodes the fields of a struct or a row.
pub(super) fn encode_fields(
    spelling: &impl Spelling,
    columns: &[Column],
    arrays: &[ArrayRef],
    faults: &mut Faults,
) -> Result<Vec<Encoded>> {
    each_field(columns, arrays, faults, |data_type, array, faults| {
        encode(spelling, data_type, array, faults)
    })
}

/// Calls `encode` for each field, in its scope.
pub(super) fn each_field<T>(
    columns: &[Column],
    arrays: &[ArrayRef],
    faults: &mut Faults,
    mut encode: impl FnMut(&HiveType, &dyn Array, &mut Faults) -> Result<T>,
) -> Result<Vec<T>> {
    let field = |(column, array): (&Column, &ArrayRef)| {
        faults.in_field(&column.name, |faults| encode(&column.data_type, array, faults))
    };
    columns.iter().zip(arrays).map(field).collect()
}

fn unions<S: Spelling>(
    spelling: &S,
    types: &[HiveType],
    array: &dyn Array,
    faults: &mut Faults,
) -> Result<Encoded> {
    let union = array.as_union();
    let tag_at = |index| union.type_id(index) as usize;
    let mut members = Vec::new();
    for (tag, data_type) in types.iter().enumerate() {
        let rows: Vec<usize> = (0..union.len()).filter(|&row| tag_at(row) == tag).collect();
        let first = rows.first().map_or(0, |&row| union.value_offset(row));
        let values = union.child(tag as i8).slice(first, rows.len());
        let encode = |faults: &mut Faults| encode(spelling, data_type, &values, faults);
        members.push((first, faults.in_subset(|index| rows[index], encode)?));
    }
    let nulls = (0..union.len()).map(|row| tag_at(row) < types.len()).collect();
    Ok(Encoded::new(union.len(), Some(nulls), S::NULL, |row, output| {
        let (first, member) = &members[tag_at(row)];
        if let Some(loss) =
            spelling.union(tag_at(row), member, union.value_offset(row) - first, output)
        {
            faults.note(FaultKind::Ambiguous, row, b"", || loss.into());
        }
    }))
}

/// Calls `work` for each run of a few rows, with the indices of its faults put right.
pub(super) fn in_chunks(
    columns: &[ArrayRef],
    faults: &mut Faults,
    mut work: impl FnMut(&[ArrayRef], usize, &mut Faults) -> Result<()>,
) -> Result<()> {
    let rows = columns.first().map_or(0, |column| column.len());
    for first in (0..rows).step_by(CHUNK_ROWS) {
        let len = CHUNK_ROWS.min(rows - first);
        let chunk: Vec<_> = columns.iter().map(|column| column.slice(first, len)).collect();
        faults.in_subset(|row| first + row, |faults| work(&chunk, len, faults))?;
    }
    Ok(())
}

/// Writes the records of a few rows.
pub(super) trait RecordWriter: Send {
    /// Whether the container keeps the line ends inside a record.
    const QUOTES_LINE_ENDS: bool = false;

    /// Calls [`Framer::record`] once for each of `rows` rows.
    fn write(
        &mut self,
        columns: &[ArrayRef],
        rows: usize,
        framer: &mut Framer<'_>,
        faults: &mut Faults,
    ) -> Result<()>;

    /// A record that names the columns, in UTF-8.
    fn header(&self) -> Vec<u8> {
        Vec::new()
    }
}

/// Puts records into an [`Output`], in the table's character set.
pub(super) struct Framer<'a> {
    output: &'a mut Output,
    charset: Option<Charset>,
    checks_line_ends: bool,
}

impl Framer<'_> {
    /// Adds the record of the row at `index`, which `write` appends.
    #[inline]
    pub fn record(&mut self, index: usize, faults: &mut Faults, write: impl FnOnce(&mut Vec<u8>)) {
        let data = match self.output {
            Output::Lines(data, _) | Output::Records(RecordBuffer { data, .. }) => data,
            Output::Cells(_) => unreachable!("the serializer refuses cells"),
        };
        let start = data.len();
        write(data);
        if let Some(charset) = self.charset {
            let utf8 = data.split_off(start);
            if !charset.encode(&utf8, data) {
                let message = || format!("{} lacks a character of the row", charset.name());
                faults.note(FaultKind::Encoding, index, &utf8, message);
            }
        }
        match self.output {
            Output::Lines(data, line_end) => {
                let length = data.len() - start;
                data.extend_from_slice(line_end.written());
                let (line, record) = (&data[start..], &data[start..start + length]);
                if self.checks_line_ends
                    && line_end.find(line).is_some_and(|end| end.start < length)
                {
                    let advice = [
                        "a reader would end the row there",
                        "store the table AS SEQUENCEFILE, or declare it USING csv",
                    ];
                    At { faults, index }.note_advised(
                        FaultKind::LineBreak,
                        record,
                        || "the row holds a line end".into(),
                        advice,
                    );
                }
            }
            Output::Records(RecordBuffer { data, ends }) => ends.push(data.len()),
            Output::Cells(_) => {}
        }
    }
}

struct RecordSerializer<W> {
    writer: W,
    charset: Option<Charset>,
}

pub(super) fn serializer<W: RecordWriter + 'static>(
    writer: W,
    charset: Option<Charset>,
) -> Box<dyn Serializer> {
    Box::new(RecordSerializer { writer, charset })
}

impl<W: RecordWriter> Serializer for RecordSerializer<W> {
    fn serialize(
        &mut self,
        columns: &[ArrayRef],
        output: &mut Output,
        faults: &mut Faults,
    ) -> Result<()> {
        if matches!(output, Output::Cells(_)) {
            return Err(Error::invalid(
                "this SerDe writes whole records, but the file holds columns",
            )
            .with_fix("declare ColumnarSerDe or LazyBinaryColumnarSerDe for an RCFile"));
        }
        // In checked mode the text container turns the whole file into UTF-16 or UTF-32.
        let is_whole_file =
            matches!(output, Output::Lines(..)) && faults.policy().mode() == Mode::Checked;
        let charset = self.charset.filter(|charset| !(charset.is_wide() && is_whole_file));
        let framer = &mut Framer { output, charset, checks_line_ends: !W::QUOTES_LINE_ENDS };
        in_chunks(columns, faults, |chunk, rows, faults| {
            self.writer.write(chunk, rows, framer, faults)
        })
    }

    fn header(&mut self) -> Vec<u8> {
        let (utf8, mut encoded) = (self.writer.header(), Vec::new());
        let Some(charset) = self.charset.filter(|charset| !charset.is_wide()) else { return utf8 };
        charset.encode(&utf8, &mut encoded);
        encoded
    }
}

/// Appends the fields of one row, with a separator between them.
#[inline]
pub(super) fn join(fields: &[Encoded], row: usize, separator: &[u8], output: &mut Vec<u8>) {
    for (position, field) in fields.iter().enumerate() {
        match separator {
            _ if position == 0 => {}
            [byte] => output.push(*byte),
            _ => output.extend_from_slice(separator),
        }
        field.append(row, output);
    }
}

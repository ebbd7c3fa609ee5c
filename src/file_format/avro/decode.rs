//! Avro's binary encoding to arrays, a row at a time. What nobody wants is only passed over.

use std::mem::take;
use std::sync::Arc;

use arrow_array::Array as _;
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Date32Array, Decimal128Array, Float32Array, Float64Array,
    Int32Array, Int64Array, ListArray, MapArray, NullArray, StructArray, UnionArray, make_array,
};
use arrow_buffer::{NullBufferBuilder, OffsetBuffer};
use arrow_schema::{DataType, Field, Fields};

use super::schema::{Logical, Schema, Wire};
use crate::error::Result;
use crate::file_format::conform::{field_of, varint};
use crate::schema::Selection;

/// What is left of a block. Every method gives `None` if the bytes make no sense.
pub(super) struct Input<'a> {
    pub bytes: &'a [u8],
    /// How many more items there may be. One of type `null` takes no bytes, but does take time.
    pub items: u64,
}

impl<'a> Input<'a> {
    #[inline(always)]
    fn long(&mut self) -> Option<i64> {
        varint::read_signed(&mut self.bytes)
    }

    #[inline(always)]
    fn index(&mut self) -> Option<usize> {
        self.long()?.try_into().ok()
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes.split_off(..N)?.try_into().ok()
    }

    /// Bytes of a fixed size, or else after their length.
    #[inline(always)]
    fn bytes(&mut self, size: Option<usize>) -> Option<&'a [u8]> {
        let length = size.or_else(|| self.index())?;
        self.bytes.split_off(..length)
    }

    /// Calls `item` for each item of an array or a map, and counts them.
    #[inline(always)]
    fn each(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<usize> {
        let mut total = 0;
        while let count @ (..=-1 | 1..) = self.long()? {
            if count < 0 {
                self.long()?;
            }
            self.items = self.items.checked_sub(count.unsigned_abs())?;
            total += count.unsigned_abs() as usize;
            (0..count.unsigned_abs()).try_for_each(|_| item(self))?;
        }
        Some(total)
    }

    fn skip(&mut self, schema: &Schema) -> Option<()> {
        match &schema.wire {
            Wire::Null | Wire::Absent(..) => Some(()),
            Wire::Boolean | Wire::Int | Wire::Long | Wire::Enum(_) => self.long().map(drop),
            Wire::Float => self.bytes(Some(4)).map(drop),
            Wire::Double => self.bytes(Some(8)).map(drop),
            Wire::Bytes | Wire::String => self.bytes(None).map(drop),
            Wire::Fixed(size) => self.bytes(Some(*size)).map(drop),
            Wire::Array(item) => self.each(|input| input.skip(item)).map(drop),
            Wire::Map(value) => {
                self.each(|input| input.bytes(None).and_then(|_| input.skip(value))).map(drop)
            }
            Wire::Record(fields) => fields.iter().try_for_each(|field| self.skip(&field.schema)),
            Wire::Union(branches) => branches.get(self.index()?).and_then(|it| self.skip(it)),
            Wire::Resolved { branches, has_index, .. } => {
                let index = if *has_index { self.index()? } else { 0 };
                self.skip(&branches.get(index)?.0)
            }
        }
    }
}

/// Where each collection or string ends.
#[derive(Default)]
struct Ends {
    ends: Vec<i32>,
    total: usize,
}

impl Ends {
    #[inline(always)]
    fn push(&mut self, length: usize) -> Option<()> {
        self.total += length;
        self.ends.push(self.total.try_into().ok()?);
        Some(())
    }

    fn finish(&mut self) -> OffsetBuffer<i32> {
        self.total = 0;
        OffsetBuffer::new([0].into_iter().chain(self.ends.drain(..)).collect())
    }
}

#[derive(Default)]
struct Strings {
    ends: Ends,
    bytes: Vec<u8>,
}

impl Strings {
    #[inline(always)]
    fn push(&mut self, value: &[u8]) -> Option<()> {
        self.bytes.extend_from_slice(value);
        self.ends.push(value.len())
    }

    fn finish(&mut self, nulls: Option<arrow_buffer::NullBuffer>) -> Result<ArrayRef> {
        let bytes = renew(&mut self.bytes).into();
        Ok(Arc::new(BinaryArray::try_new(self.ends.finish(), bytes, nulls)?))
    }
}

/// Takes the values, and leaves room for a few more than as many.
fn renew<T>(values: &mut Vec<T>) -> Vec<T> {
    std::mem::replace(values, Vec::with_capacity(values.len() + values.len() / 16))
}

enum Values {
    Null,
    Boolean(Vec<bool>),
    Int(Vec<i32>),
    Long(Vec<i64>),
    Float(Vec<f32>),
    Double(Vec<f64>),
    Decimal(Vec<i128>, Option<usize>),
    Bytes(Strings, Option<usize>),
    Enum(Strings, Vec<String>),
    Array(Ends, Box<Column>),
    Map(Ends, Strings, Box<Column>),
    Record(Vec<(String, Column)>),
    Union(Box<Union>),
    Absent(Box<Column>, Vec<u8>),
    Skipped(Box<Schema>),
}

struct Union {
    /// The last holds the NULLs.
    members: Vec<Column>,
    tag_of_branch: Vec<usize>,
    has_index: bool,
    tags: Vec<i8>,
    offsets: Vec<i32>,
}

impl Union {
    fn note(&mut self, tag: usize) -> Option<&mut Column> {
        self.tags.push(tag.try_into().ok()?);
        self.offsets.push(self.members[tag].nulls.len().try_into().ok()?);
        Some(&mut self.members[tag])
    }
}

/// The values of one type.
pub(super) struct Column {
    values: Values,
    logical: Option<Logical>,
    /// In a union with one type besides `null`: its number of branches, and that type's index.
    optional: Option<(usize, usize)>,
    nulls: NullBufferBuilder,
}

impl Column {
    fn of(values: Values, logical: Option<Logical>) -> Self {
        Self { values, logical, optional: None, nulls: NullBufferBuilder::new(0) }
    }

    pub fn new(schema: &Schema, wanted: &Selection) -> Self {
        let size = if let Wire::Fixed(size) = schema.wire { Some(size) } else { None };
        let inner = |schema| Box::new(Self::new(schema, wanted));
        let values = match &schema.wire {
            _ if matches!(schema.logical, Some(Logical::Decimal { .. })) => {
                Values::Decimal(Vec::new(), size)
            }
            Wire::Null => Values::Null,
            Wire::Boolean => Values::Boolean(Vec::new()),
            Wire::Int => Values::Int(Vec::new()),
            Wire::Long => Values::Long(Vec::new()),
            Wire::Float => Values::Float(Vec::new()),
            Wire::Double => Values::Double(Vec::new()),
            Wire::Bytes | Wire::String | Wire::Fixed(_) => Values::Bytes(Strings::default(), size),
            Wire::Enum(symbols) => Values::Enum(Strings::default(), symbols.clone()),
            Wire::Array(item) => Values::Array(Ends::default(), inner(item)),
            Wire::Map(value) => Values::Map(Ends::default(), Strings::default(), inner(value)),
            Wire::Absent(schema, default) => Values::Absent(inner(schema), default.clone()),
            Wire::Record(fields) => {
                let field = |(index, field): (usize, &super::schema::Field)| {
                    let wanted = match wanted {
                        Selection::All => Some(wanted),
                        Selection::Fields(some) => {
                            let found = some.fields.binary_search_by_key(&index, |it| it.0);
                            found.ok().map(|at| &some.fields[at].1)
                        }
                    };
                    let skipped = || Self::of(Values::Skipped(field.schema.clone().into()), None);
                    (
                        field.name.clone(),
                        wanted.map_or_else(skipped, |it| Self::new(&field.schema, it)),
                    )
                };
                Values::Record(fields.iter().enumerate().map(field).collect())
            }
            Wire::Union(branches) => match schema.members().len() {
                count @ 0..=1 => {
                    let index = branches.iter().position(|it| !it.is_null()).unwrap_or(usize::MAX);
                    let only = if count == 0 {
                        Self::of(Values::Null, None)
                    } else {
                        *inner(&branches[index])
                    };
                    return Self { optional: Some((branches.len(), index)), ..only };
                }
                count => {
                    let mut tags = 0..;
                    let tagged = branches
                        .iter()
                        .map(|it| (it, if it.is_null() { None } else { tags.next() }));
                    Self::union(tagged, count, true)
                }
            },
            Wire::Resolved { branches, members, has_index } => {
                Self::union(branches.iter().map(|it| (&it.0, it.1)), *members, *has_index)
            }
        };
        Self::of(values, schema.logical)
    }

    fn union<'a>(
        branches: impl Iterator<Item = (&'a Schema, Option<usize>)>,
        count: usize,
        has_index: bool,
    ) -> Values {
        let mut members: Vec<_> = (0..=count).map(|_| Self::of(Values::Null, None)).collect();
        let place = |(branch, tag): (&Schema, Option<usize>)| {
            tag.inspect(|&tag| members[tag] = Self::new(branch, &Selection::All)).unwrap_or(count)
        };
        let tag_of_branch = branches.map(place).collect();
        let (tags, offsets) = (Vec::new(), Vec::new());
        Values::Union(Union { members, tag_of_branch, has_index, tags, offsets }.into())
    }

    /// Appends the next value. Only what nests costs a call.
    #[inline(always)]
    pub fn read(&mut self, input: &mut Input<'_>) -> Option<()> {
        if let Some((branches, own)) = self.optional {
            match input.index()? {
                index if index == own => {}
                index if index < branches => return self.push_null(),
                _ => return None,
            }
        }
        self.nulls.append_non_null();
        match &mut self.values {
            Values::Boolean(values) => values.push(input.array().filter(|it| *it <= [1])? == [1]),
            Values::Int(values) => values.push(input.long()?.try_into().ok()?),
            Values::Long(values) => values.push(input.long()?),
            Values::Float(values) => values.push(f32::from_le_bytes(input.array()?)),
            Values::Double(values) => values.push(f64::from_le_bytes(input.array()?)),
            Values::Decimal(values, size) => values.push(decimal(input.bytes(*size)?)),
            Values::Bytes(values, size) => values.push(input.bytes(*size)?)?,
            _ => self.read_other(input)?,
        }
        Some(())
    }

    fn read_other(&mut self, input: &mut Input<'_>) -> Option<()> {
        match &mut self.values {
            Values::Enum(values, symbols) => values.push(symbols.get(input.index()?)?.as_bytes()),
            Values::Array(ends, items) => ends.push(input.each(|input| items.read(input))?),
            Values::Map(ends, keys, values) => ends.push(input.each(|input| {
                keys.push(input.bytes(None)?)?;
                values.read(input)
            })?),
            Values::Record(fields) => fields.iter_mut().try_for_each(|field| field.1.read(input)),
            Values::Union(union) => {
                let branch = if union.has_index { input.index()? } else { 0 };
                union.note(*union.tag_of_branch.get(branch)?)?.read(input)
            }
            Values::Absent(column, bytes) => column.read(&mut Input { bytes, items: u64::MAX }),
            Values::Skipped(schema) => input.skip(schema),
            _ => Some(()),
        }
    }

    fn push_null(&mut self) -> Option<()> {
        self.nulls.append_null();
        match &mut self.values {
            Values::Null | Values::Skipped(_) => {}
            Values::Boolean(values) => values.push(false),
            Values::Int(values) => values.push(0),
            Values::Long(values) => values.push(0),
            Values::Float(values) => values.push(0.0),
            Values::Double(values) => values.push(0.0),
            Values::Decimal(values, _) => values.push(0),
            Values::Bytes(values, _) | Values::Enum(values, _) => values.ends.push(0)?,
            Values::Array(ends, _) | Values::Map(ends, ..) => ends.push(0)?,
            Values::Record(fields) => fields.iter_mut().try_for_each(|it| it.1.push_null())?,
            Values::Union(union) => union.note(union.members.len() - 1)?.push_null()?,
            Values::Absent(column, _) => column.push_null()?,
        }
        Some(())
    }

    /// Takes the values so far. Text comes as bytes, and a struct has only its wanted fields.
    pub fn finish(&mut self) -> Result<ArrayRef> {
        let (len, nulls) = (self.nulls.len(), self.nulls.finish());
        Ok(match &mut self.values {
            Values::Null | Values::Skipped(_) => Arc::new(NullArray::new(len)),
            Values::Boolean(values) => Arc::new(BooleanArray::new(renew(values).into(), nulls)),
            Values::Int(values) if self.logical == Some(Logical::Date) => {
                Arc::new(Date32Array::new(renew(values).into(), nulls))
            }
            Values::Int(values) => Arc::new(Int32Array::new(renew(values).into(), nulls)),
            Values::Long(values) => {
                match (Int64Array::new(renew(values).into(), nulls), self.logical) {
                    (ticks, Some(Logical::Timestamp { unit, is_local })) => {
                        let layout = DataType::Timestamp(unit, (!is_local).then(|| "UTC".into()));
                        make_array(ticks.into_data().into_builder().data_type(layout).build()?)
                    }
                    (values, _) => Arc::new(values),
                }
            }
            Values::Float(values) => Arc::new(Float32Array::new(renew(values).into(), nulls)),
            Values::Double(values) => Arc::new(Float64Array::new(renew(values).into(), nulls)),
            Values::Decimal(values, _) => {
                let mut decimals = Decimal128Array::new(renew(values).into(), nulls);
                if let Some(Logical::Decimal { precision, scale }) = self.logical {
                    decimals = decimals.with_precision_and_scale(precision, scale as i8)?;
                }
                Arc::new(decimals)
            }
            Values::Bytes(values, _) | Values::Enum(values, _) => values.finish(nulls)?,
            Values::Array(ends, items) => {
                let items = items.finish()?;
                Arc::new(ListArray::try_new(
                    field_of("item", &items).into(),
                    ends.finish(),
                    items,
                    nulls,
                )?)
            }
            Values::Map(ends, keys, values) => {
                let (keys, values) = (keys.finish(None)?, values.finish()?);
                let key = field_of("key", &keys).with_nullable(false);
                let pair = Fields::from(vec![key, field_of("value", &values)]);
                let entries = StructArray::try_new(pair.clone(), vec![keys, values], None)?;
                let entry = Field::new_struct("entries", pair, false).into();
                Arc::new(MapArray::try_new(entry, ends.finish(), entries, nulls, false)?)
            }
            Values::Record(columns) => {
                let (mut fields, mut children) = (Vec::new(), Vec::new());
                for (name, column) in columns {
                    let child = column.finish()?;
                    if !matches!(column.values, Values::Skipped(_)) {
                        fields.push(field_of(name, &child));
                        children.push(child);
                    }
                }
                Arc::new(StructArray::try_new_with_length(fields.into(), children, nulls, len)?)
            }
            Values::Union(union) => {
                let members =
                    union.members.iter_mut().map(Self::finish).collect::<Result<Vec<_>>>()?;
                let fields = (0..=i8::MAX)
                    .zip(&members)
                    .map(|(tag, it)| (tag, field_of(&tag.to_string(), it).into()));
                let (tags, offsets) =
                    (take(&mut union.tags).into(), take(&mut union.offsets).into());
                Arc::new(UnionArray::try_new(fields.collect(), tags, Some(offsets), members)?)
            }
            Values::Absent(column, _) => column.finish()?,
        })
    }
}

/// A number that 128 bits cannot hold comes out beyond every precision.
#[inline(always)]
fn decimal(bytes: &[u8]) -> i128 {
    let sign = bytes.first().map_or(0, |&first| first as i8 >> 7);
    if bytes.len() <= 8 {
        return bytes.iter().fold(i64::from(sign), |value, &it| value << 8 | i64::from(it)).into();
    }
    let shifted = |value: i128, &byte: &u8| Some(value.checked_mul(256)? | i128::from(byte));
    bytes.iter().try_fold(sign.into(), shifted).unwrap_or(i128::MAX)
}

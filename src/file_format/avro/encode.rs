//! Arrays to Avro's binary encoding, a row at a time.

use arrow_array::cast::AsArray as _;
use arrow_array::types::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, BooleanArray, UnionArray};
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;

use super::schema::{Field, Schema, Wire};
use crate::file_format::conform::varint;
use crate::report::{FaultKind, Faults};
use crate::row_format::arrays::Bytes;
use crate::values::normalize::timestamp_values;

#[inline]
pub(super) fn write_count(count: usize, output: &mut Vec<u8>) {
    varint::write((count as u64) << 1, output);
}

#[inline]
pub(super) fn write_bytes(bytes: &[u8], output: &mut Vec<u8>) {
    write_count(bytes.len(), output);
    output.extend_from_slice(bytes);
}

/// Where a batch's rows go.
pub(super) struct Output<'a> {
    pub bytes: &'a mut Vec<u8>,
    pub faults: &'a mut Faults,
    pub row: usize,
    /// The items of arrays and maps so far.
    pub items: u64,
}

enum Values<'a> {
    Null,
    Boolean(&'a BooleanArray),
    Int8(&'a [i8]),
    Int16(&'a [i16]),
    Int32(&'a [i32]),
    Int64(&'a [i64]),
    Float(&'a [f32]),
    Double(&'a [f64]),
    Decimal(&'a [i128]),
    Bytes(Bytes<'a>),
    /// A map has keys.
    Items(&'a [i32], Option<Bytes<'a>>, Box<Encoder<'a>>),
    Record(Vec<Encoder<'a>>),
    Union(&'a UnionArray, Vec<Encoder<'a>>),
}

/// One array, as the `Storer` returns it, and the type that it is written as.
pub(super) struct Encoder<'a> {
    values: Values<'a>,
    nulls: Option<NullBuffer>,
    wire: &'a Wire,
    /// In a union, the index of the values' branch and that of `null`.
    branch: Option<usize>,
    null_branch: Option<usize>,
    is_member: bool,
    path: String,
}

impl<'a> Encoder<'a> {
    /// The encoders of a record's fields.
    pub fn fields(fields: &'a [Field], arrays: &'a [ArrayRef], path: &str) -> Vec<Self> {
        let dot = if path.is_empty() { "" } else { "." };
        let pairs = fields.iter().zip(arrays);
        pairs
            .map(|(it, array)| Self::new(&it.schema, array, format!("{path}{dot}{}", it.name)))
            .collect()
    }

    fn new(schema: &'a Schema, array: &'a dyn Array, path: String) -> Self {
        let Wire::Union(branches) = &schema.wire else {
            return Self::plain(&schema.wire, array, path);
        };
        let null_branch = branches.iter().position(Schema::is_null);
        let mut members = branches.iter().enumerate().filter(|it| !it.1.is_null());
        let member = |(index, branch): (usize, &'a Schema), array: &'a dyn Array| Self {
            branch: Some(index),
            null_branch,
            ..Self::plain(&branch.wire, array, path.clone())
        };
        let values = match array.as_union_opt() {
            Some(unions) => {
                let child = |(tag, it)| Self { is_member: true, ..member(it, unions.child(tag)) };
                Values::Union(unions, (0..).zip(members).map(child).collect())
            }
            None => match members.next() {
                Some(only) => return member(only, array),
                None => Values::Null,
            },
        };
        let nulls = matches!(values, Values::Null).then(|| NullBuffer::new_null(array.len()));
        Self {
            values,
            nulls,
            wire: &schema.wire,
            branch: None,
            null_branch,
            is_member: false,
            path,
        }
    }

    fn plain(wire: &'a Wire, array: &'a dyn Array, path: String) -> Self {
        fn of<T: ArrowPrimitiveType>(array: &dyn Array) -> &[T::Native] {
            array.as_primitive::<T>().values()
        }
        let values = match (wire, array.data_type()) {
            (Wire::Array(item), _) => {
                let lists = array.as_list::<i32>();
                let items = Self::new(item, lists.values(), format!("{path}[]"));
                Values::Items(lists.offsets(), None, items.into())
            }
            (Wire::Map(value), _) => {
                let maps = array.as_map();
                let values = Self::new(value, maps.values(), format!("{path}[].value"));
                Values::Items(maps.offsets(), Some(Bytes::of(maps.keys())), values.into())
            }
            (Wire::Record(own), _) => {
                Values::Record(Self::fields(own, array.as_struct().columns(), &path))
            }
            (_, DataType::Null) => Values::Null,
            (_, DataType::Boolean) => Values::Boolean(array.as_boolean()),
            (_, DataType::Int8) => Values::Int8(of::<Int8Type>(array)),
            (_, DataType::Int16) => Values::Int16(of::<Int16Type>(array)),
            (_, DataType::Int32) => Values::Int32(of::<Int32Type>(array)),
            (_, DataType::Date32) => Values::Int32(of::<Date32Type>(array)),
            (_, DataType::Int64) => Values::Int64(of::<Int64Type>(array)),
            (_, DataType::Timestamp(..)) => {
                Values::Int64(timestamp_values(array).map_or(&[], |it| it.0))
            }
            (_, DataType::Float32) => Values::Float(of::<Float32Type>(array)),
            (_, DataType::Float64) => Values::Double(of::<Float64Type>(array)),
            (_, DataType::Decimal128(..)) => Values::Decimal(of::<Decimal128Type>(array)),
            _ => Values::Bytes(Bytes::of(array)),
        };
        let nulls = array.nulls().cloned();
        Self { values, nulls, wire, branch: None, null_branch: None, is_member: false, path }
    }

    #[cold]
    fn refuse(&self, kind: FaultKind, text: &[u8], problem: &str, output: &mut Output<'_>) {
        let note = |faults: &mut Faults| faults.note(kind, output.row, text, || problem.into());
        output.faults.in_field(&self.path, note);
    }

    fn write_null(&self, output: &mut Output<'_>) {
        let Some(branch) = self.null_branch else {
            return self.refuse(
                FaultKind::Malformed,
                b"",
                "the Avro schema allows no NULL here",
                output,
            );
        };
        if self.is_member {
            let problem = "Avro cannot tell a union's NULL member from a NULL union";
            self.refuse(FaultKind::NullMarker, b"", problem, output);
        }
        write_count(branch, output.bytes);
    }

    pub fn write(&self, index: usize, output: &mut Output<'_>) {
        if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(index)) {
            return self.write_null(output);
        }
        let bytes = &mut *output.bytes;
        self.branch.into_iter().for_each(|branch| write_count(branch, bytes));
        match &self.values {
            Values::Null => {}
            Values::Boolean(values) => bytes.push(values.value(index).into()),
            Values::Int8(values) => varint::write_signed(values[index].into(), bytes),
            Values::Int16(values) => varint::write_signed(values[index].into(), bytes),
            Values::Int32(values) => varint::write_signed(values[index].into(), bytes),
            Values::Int64(values) => varint::write_signed(values[index], bytes),
            Values::Float(values) => bytes.extend_from_slice(&values[index].to_le_bytes()),
            Values::Double(values) => bytes.extend_from_slice(&values[index].to_le_bytes()),
            Values::Decimal(values) => self.write_decimal(values[index], output),
            Values::Bytes(values) => self.write_text(values.get(index), output),
            Values::Items(offsets, keys, items) => {
                let range = offsets[index] as usize..offsets[index + 1] as usize;
                if !range.is_empty() {
                    write_count(range.len(), bytes);
                    output.items += range.len() as u64;
                }
                for item in range {
                    keys.iter().for_each(|keys| write_bytes(keys.get(item), output.bytes));
                    items.write(item, output);
                }
                write_count(0, output.bytes);
            }
            Values::Record(fields) => fields.iter().for_each(|field| field.write(index, output)),
            Values::Union(unions, members) => match members.get(unions.type_id(index) as usize) {
                Some(member) => member.write(unions.value_offset(index), output),
                None => self.write_null(output),
            },
        }
    }

    fn write_decimal(&self, value: i128, output: &mut Output<'_>) {
        let unused = ((value ^ value >> 127).leading_zeros() as usize - 1) / 8;
        let digits = &value.to_be_bytes()[unused..];
        match *self.wire {
            Wire::Fixed(size) if size < digits.len() => {
                self.refuse(
                    FaultKind::Malformed,
                    b"",
                    "the decimal is over its fixed size",
                    output,
                );
            }
            Wire::Fixed(size) => {
                output.bytes.extend(std::iter::repeat_n((value >> 127) as u8, size - digits.len()));
                output.bytes.extend_from_slice(digits);
            }
            _ => write_bytes(digits, output.bytes),
        }
    }

    fn write_text(&self, value: &[u8], output: &mut Output<'_>) {
        let problem = match self.wire {
            Wire::Fixed(size) if value.len() == *size => {
                return output.bytes.extend_from_slice(value);
            }
            Wire::Fixed(_) => "the value is not of the Avro type's fixed size",
            Wire::Enum(symbols) => match symbols.iter().position(|it| it.as_bytes() == value) {
                Some(index) => return write_count(index, output.bytes),
                None => "the value is not among the Avro enum's symbols",
            },
            _ => return write_bytes(value, output.bytes),
        };
        self.refuse(FaultKind::Malformed, value, problem, output);
    }
}

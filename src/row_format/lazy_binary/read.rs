//! LazyBinary to columns.

use std::ops::Range;

use arrow_array::ArrayRef;
use arrow_array::types::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type,
    IntervalMonthDayNano, IntervalMonthDayNanoType, IntervalYearMonthType,
};
use bytes::Bytes;

use super::EMPTY_STRING;
use super::clock::Clock;
use super::wire::{self, Extent};
use crate::error::Result;
use crate::io::vint;
use crate::options::ReadOptions;
use crate::report::{FaultKind, Faults};
use crate::row_format::padded::Padded;
use crate::row_format::tree::{At, Duplicates, Encoding, Input, Leaf, Node, Rows};
use crate::row_format::{Cells, Deserializer, Records};
use crate::schema::{Column, HiveType, Projection, TableDef};
use crate::values::calendar::SECONDS_PER_DAY;
use crate::values::julian::from_hybrid;

const DAMAGED: &str = "the bytes are not LazyBinary of the declared type";

pub(super) struct BinaryDeserializer {
    rows: Rows<Vec<Extent>>,
    clock: Option<Clock>,
}

impl BinaryDeserializer {
    pub fn new(table: &TableDef, projection: &Projection, options: &ReadOptions) -> Result<Self> {
        let extents =
            |fields: &[Column]| fields.iter().map(|it| Extent::of(&it.data_type)).collect();
        let rows = Rows::new(table.columns(), projection, options, &extents)?;
        Ok(Self { rows, clock: Clock::of(&options.time_zone) })
    }
}

/// An empty record or cell is NULL.
fn cells_of(spans: &[Range<u32>]) -> Vec<Cell> {
    spans
        .iter()
        .map(|span| if span.is_empty() { ABSENT } else { Cell(span.start, span.end) })
        .collect()
}

impl Deserializer for BinaryDeserializer {
    fn records(
        &mut self,
        records: &Records,
        rows: Range<usize>,
        faults: &mut Faults,
    ) -> Result<()> {
        let block = Binary { data: &records.data, clock: self.clock.as_ref() };
        // Strings are copied out from among the other bytes, to be checked for UTF-8 all at once.
        self.rows.append(&block, &cells_of(&records.spans[rows]), (&Bytes::new(), 0..0), faults)
    }

    fn cells(&mut self, cells: &Cells, rows: Range<usize>, faults: &mut Faults) -> Result<()> {
        self.rows.append_columns((&Bytes::new(), 0..0), faults, |position, node, input, faults| {
            let Some(Some(column)) = cells.columns.get(position) else {
                faults.count(FaultKind::MissingFields, rows.len() as u64);
                let block = Binary { data: &[], clock: self.clock.as_ref() };
                return node.decode(&block, &vec![ABSENT; rows.len()], input, faults);
            };
            if let Node::Leaf(leaf) = node
                && let HiveType::String | HiveType::Varchar(_) | HiveType::Char(_) = leaf.data_type
            {
                let is_string = leaf.data_type == HiveType::String;
                return leaf.own_texts((column, rows.clone()), input, faults, |span| match &column
                    .data[span.start as usize..span.end as usize]
                {
                    [] => None,
                    EMPTY_STRING if is_string => Some(span.start..span.start),
                    _ => Some(span),
                });
            }
            let block = Binary { data: &column.data, clock: self.clock.as_ref() };
            node.decode(&block, &cells_of(&column.spans[rows.clone()]), input, faults)
        })
    }

    fn finish(&mut self) -> Result<Vec<ArrayRef>> {
        self.rows.finish()
    }
}

/// Where a value starts, after its length or size, and ends.
#[derive(Clone, Copy)]
struct Cell(u32, u32);

const ABSENT: Cell = Cell(u32::MAX, 0);

struct Binary<'a> {
    data: &'a [u8],
    clock: Option<&'a Clock>,
}

/// The values of a struct or a collection that are still to be taken.
struct Parts<'a> {
    rest: &'a [u8],
    /// The offset of the end of `rest`.
    end: u32,
}

impl Parts<'_> {
    #[inline(always)]
    fn next(&mut self, extent: Extent) -> Option<Cell> {
        let (prefix, length) = extent.measure(self.rest)?;
        self.rest = &self.rest[prefix + length..];
        let end = self.end - self.rest.len() as u32;
        Some(Cell(end - length as u32, end))
    }

    /// Takes a count, a presence bit for each of that many times `N` values, and those present.
    #[inline]
    fn each<const N: usize>(
        &mut self,
        extents: [Extent; N],
        mut visit: impl FnMut([Cell; N]),
    ) -> Option<()> {
        let count = usize::try_from(i32::try_from(vint::read(&mut self.rest)?).ok()?).ok()?;
        let presence = self.rest.split_off(..(count * N).div_ceil(8))?;
        for index in 0..count {
            let mut cells = [ABSENT; N];
            for (part, cell) in cells.iter_mut().enumerate() {
                let bit = index * N + part;
                if presence[bit / 8] >> (bit % 8) & 1 != 0 {
                    *cell = self.next(extents[part])?;
                }
            }
            visit(cells);
        }
        self.rest.is_empty().then_some(())
    }
}

impl<'a> Binary<'a> {
    #[inline(always)]
    fn bytes(&self, cell: Cell) -> Option<&'a [u8]> {
        self.data.get(cell.0 as usize..cell.1 as usize)
    }

    /// Reads a value that is not NULL. Where `read` fails, the bytes are damaged or of another type.
    #[inline(always)]
    fn parts<T>(
        &self,
        cell: Cell,
        at: &mut At<'_>,
        read: impl FnOnce(&mut Parts<'a>) -> Option<T>,
    ) -> Option<T> {
        let bytes = self.bytes(cell)?;
        let value = read(&mut Parts { rest: bytes, end: cell.1 });
        if value.is_none() {
            let advice = [
                "the file has other types or another SerDe, or is damaged",
                "declare the table as it was written",
            ];
            at.note_advised(FaultKind::Malformed, bytes, || DAMAGED.into(), advice);
        }
        value
    }

    /// As [`parts`](Self::parts), for a primitive, which must fill its cell.
    #[inline(always)]
    fn whole<T>(
        &self,
        cell: Cell,
        at: &mut At<'_>,
        read: impl FnOnce(&mut &'a [u8]) -> Option<T>,
    ) -> Option<T> {
        self.parts(cell, at, |parts| read(&mut parts.rest).filter(|_| parts.rest.is_empty()))
    }

    /// As [`whole`](Self::whole), kept out of the loops that read most values as one word.
    #[inline(always)]
    fn any<T>(
        &self,
        cell: Cell,
        at: &mut At<'_>,
        read: fn(&mut &'a [u8]) -> Option<T>,
    ) -> Option<T> {
        #[inline(never)]
        fn apart<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        self.bytes(cell).and_then(|_| apart(|| self.whole(cell, at, read)))
    }

    /// A cell of up to eight bytes, as the top of a big-endian word, and its length.
    #[inline(always)]
    fn word(&self, cell: Cell) -> Option<(u64, u32)> {
        let word = self.data.get(cell.0 as usize..)?.first_chunk()?;
        Some((u64::from_be_bytes(*word), cell.1 - cell.0)).filter(|(_, length)| *length <= 8)
    }

    #[inline(always)]
    fn fixed<const N: usize>(&self, cell: Cell, at: &mut At<'_>) -> Option<[u8; N]> {
        self.parts(cell, at, |parts| parts.rest.try_into().ok())
    }

    /// Hive keeps the low bits of a number that was written for a wider type.
    #[inline(always)]
    fn vint(&self, cell: Cell, bits: u32, at: &mut At<'_>) -> Option<i64> {
        let value = self
            .word(cell)
            .and_then(wire::short_vint)
            .or_else(|| self.any(cell, at, vint::read))?;
        if value << (64 - bits) >> (64 - bits) != value {
            at.note(FaultKind::Overflow, b"", || format!("{value} does not fit {bits} bits"));
        }
        Some(value)
    }

    fn day_time(&self, cell: Cell, at: &mut At<'_>) -> Option<IntervalMonthDayNano> {
        self.whole(cell, at, |bytes| {
            let (seconds, nanos) = (vint::read(bytes)?, i32::try_from(vint::read(bytes)?).ok()?);
            let days = i32::try_from(seconds / SECONDS_PER_DAY).ok()?;
            let nanos = seconds % SECONDS_PER_DAY * 1_000_000_000 + i64::from(nanos);
            Some(IntervalMonthDayNano::new(0, days, nanos))
        })
    }
}

/// Every power of ten that 128 bits hold.
static POWERS: [i128; 39] = {
    let (mut powers, mut exponent) = ([1; 39], 1);
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// Brings a decimal to its column's scale. Hive leaves out trailing zeros.
fn rescale(
    (unscaled, stored): (i128, i64),
    precision: u8,
    scale: u8,
    at: &mut At<'_>,
) -> Option<i128> {
    let shift = i64::from(scale).saturating_sub(stored);
    let power = POWERS[shift.unsigned_abs().min(38) as usize];
    let value = match (shift, i64::try_from(unscaled)) {
        (0..=18, Ok(small)) => Some(i128::from(small) * i128::from(power as i64)),
        (0.., _) => unscaled.checked_mul(power),
        _ => {
            let dropped = unscaled % power;
            at.faults.count(FaultKind::Rounded, (dropped != 0).into());
            let rounds_up = dropped.abs() >= power / 2;
            Some(if shift < -38 {
                0
            } else {
                unscaled / power + i128::from(rounds_up) * dropped.signum()
            })
        }
    };
    let limit = POWERS[usize::from(precision.min(38))].unsigned_abs();
    let value = value.filter(|value| value.unsigned_abs() < limit);
    value.or_else(|| at.null(FaultKind::Overflow, b"", "the value is out of range for its DECIMAL"))
}

impl Encoding for Binary<'_> {
    type Cell = Cell;
    type Layout = Vec<Extent>;

    const ABSENT: Cell = ABSENT;

    fn duplicates(&self) -> Duplicates {
        Duplicates::FirstWins
    }

    fn primitives(
        &self,
        leaf: &mut Leaf,
        cells: &[Cell],
        input: &mut Input<'_>,
        faults: &mut Faults,
    ) -> Result<ArrayRef> {
        Ok(match leaf.data_type {
            HiveType::Boolean => leaf.booleans(cells, faults, |cell, at| {
                self.parts(cell, at, |parts| {
                    matches!(parts.rest, [0 | 1]).then(|| parts.rest[0] == 1)
                })
            }),
            HiveType::TinyInt => leaf.values::<Int8Type, _>(cells, faults, |cell, at| {
                self.fixed(cell, at).map(i8::from_be_bytes)
            }),
            HiveType::SmallInt => leaf.values::<Int16Type, _>(cells, faults, |cell, at| {
                self.fixed(cell, at).map(i16::from_be_bytes)
            }),
            HiveType::Int | HiveType::BigInt => {
                leaf.integers(cells, faults, |cell, bits, at| self.vint(cell, bits, at))
            }
            HiveType::Float => leaf.values::<Float32Type, _>(cells, faults, |cell, at| {
                self.fixed(cell, at).map(f32::from_be_bytes)
            }),
            HiveType::Double => leaf.values::<Float64Type, _>(cells, faults, |cell, at| {
                self.fixed(cell, at).map(f64::from_be_bytes)
            }),
            HiveType::Decimal { precision, scale } => {
                let limit = POWERS[usize::from(precision.min(38))].unsigned_abs();
                leaf.values::<Decimal128Type, _>(cells, faults, |cell, at| {
                    let short = self.word(cell).and_then(wire::short_decimal);
                    let scaled = short.and_then(|(unscaled, stored)| {
                        let power =
                            POWERS[usize::from(scale.checked_sub(stored).filter(|&it| it < 19)?)];
                        let value = unscaled.checked_mul(power as i64)?;
                        (u128::from(value.unsigned_abs()) < limit).then_some(value.into())
                    });
                    scaled.or_else(|| {
                        rescale(self.any(cell, at, wire::read_decimal)?, precision, scale, at)
                    })
                })
            }
            HiveType::Date => leaf.values::<Date32Type, _>(cells, faults, |cell, at| {
                let days = self.vint(cell, 32, at)? as i32;
                Some(if self.clock.is_some() { from_hybrid(days.into()) as i32 } else { days })
            }),
            HiveType::Timestamp | HiveType::TimestampLocalTz => {
                let clock = self.clock.filter(|_| leaf.data_type == HiveType::Timestamp);
                leaf.timestamps(cells, faults, |cell, at| {
                    let (seconds, nanos) = self.whole(cell, at, wire::read_timestamp)?;
                    Some((clock.map_or(seconds, |clock| clock.wall_clock(seconds)), nanos))
                })
            }
            HiveType::IntervalYearMonth => {
                leaf.values::<IntervalYearMonthType, _>(cells, faults, |cell, at| {
                    Some(self.vint(cell, 32, at)? as i32)
                })
            }
            HiveType::IntervalDayTime => {
                leaf.values::<IntervalMonthDayNanoType, _>(cells, faults, |cell, at| {
                    self.day_time(cell, at)
                })
            }
            HiveType::Binary => leaf.binaries(cells, faults, |cell, output, _| {
                self.bytes(cell).map(|bytes| output.extend_from_slice(bytes))
            }),
            _ => leaf.texts(cells, input, faults, |cell, texts, _| {
                if self.bytes(cell).is_some() {
                    texts.push_copy(Padded::new(self.data, cell.0 as usize..cell.1 as usize));
                }
            })?,
        })
    }

    #[inline]
    fn items(
        &self,
        cell: Cell,
        item: &HiveType,
        items: &mut Vec<Cell>,
        at: &mut At<'_>,
    ) -> Option<()> {
        self.parts(cell, at, |parts| parts.each([Extent::of(item)], |[cell]| items.push(cell)))
    }

    #[inline]
    fn entries(
        &self,
        cell: Cell,
        types: [&HiveType; 2],
        mut entry: impl FnMut(Cell, Cell),
        at: &mut At<'_>,
    ) -> Option<()> {
        self.parts(cell, at, |parts| {
            parts.each(types.map(Extent::of), |[key, value]| entry(key, value))
        })
    }

    #[inline]
    fn fields(
        &self,
        cell: Cell,
        extents: &Vec<Extent>,
        mut set: impl FnMut(usize, Cell) -> Cell,
        at: &mut At<'_>,
    ) -> Option<()> {
        let (is_short, extra) = self.parts(cell, at, |parts| {
            let mut present = 0;
            for (group, extents) in extents.chunks(8).enumerate() {
                let Some(&presence) = parts.rest.split_off_first() else {
                    return Some((true, &[][..]));
                };
                present = u32::from(presence);
                for (bit, &extent) in extents.iter().enumerate() {
                    if present & 1 != 0 {
                        set(8 * group + bit, parts.next(extent)?);
                    }
                    present >>= 1;
                }
            }
            // Presence bytes of zero are NULL fields, which lose nothing.
            let has_extra = present != 0 || parts.rest.iter().any(|&byte| byte != 0);
            Some((false, if has_extra { parts.rest } else { &[] }))
        })?;
        if is_short {
            at.faults.count(FaultKind::MissingFields, 1);
        } else if !extra.is_empty() {
            at.note(FaultKind::ExtraFields, extra, || {
                "bytes follow the last declared field".into()
            });
        }
        Some(())
    }

    fn member(&self, cell: Cell, members: &[HiveType], at: &mut At<'_>) -> Option<(usize, Cell)> {
        self.parts(cell, at, |parts| {
            let tag = usize::from(*parts.rest.split_off_first()?);
            let extent = Extent::of(members.get(tag)?);
            // Hive writes nothing for a NULL member.
            Some((tag, if parts.rest.is_empty() { ABSENT } else { parts.next(extent)? }))
        })
    }
}

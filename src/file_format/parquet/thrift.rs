//! Enough of Thrift's compact protocol to check the lengths in a footer or a page header before
//! the `parquet` crate allocates by them, and to write a page header with a checksum.

use crate::file_format::conform::varint;

const I32: u8 = 5;
const STRUCT: u8 = 12;
/// Parquet's own structs nest less than half as deep.
const DEEPEST: usize = 16;

/// Passes over a struct, and gives `found` each 32-bit integer with the field ids that lead to it.
/// `None` if the bytes end early or make no sense.
pub(super) fn walk(input: &mut &[u8], found: &mut impl FnMut(&[i16], i32)) -> Option<()> {
    value(input, STRUCT, &mut Vec::with_capacity(DEEPEST), found)
}

fn value(
    input: &mut &[u8],
    kind: u8,
    path: &mut Vec<i16>,
    found: &mut impl FnMut(&[i16], i32),
) -> Option<()> {
    let length = match kind {
        1 | 2 => 0,
        3 => 1,
        4 | 6 => varint::read(input).map(|_| 0)?,
        I32 => return varint::read_signed(input).map(|number| found(path, number as i32)),
        7 => 8,
        8 => varint::read(input)?,
        9 | 10 => {
            let head = *input.split_off_first()?;
            let count = if head >> 4 == 15 { varint::read(input)? } else { (head >> 4).into() };
            // In a list a boolean takes a byte, so every item takes one at least.
            return match head & 15 {
                9 | 10 => None,
                kind => (0..count).try_for_each(|_| value(input, kind.max(3), path, found)),
            };
        }
        STRUCT if path.len() < DEEPEST => {
            let mut id = 0_i16;
            while let head @ 1.. = *input.split_off_first()? {
                id = match head >> 4 {
                    0 => varint::read_signed(input)? as i16,
                    step => id.checked_add(step.into())?,
                };
                path.push(id);
                value(input, head & 15, path, found)?;
                path.pop();
            }
            0
        }
        _ => return None,
    };
    input.split_off(..usize::try_from(length).ok()?).map(drop)
}

/// Appends a struct of the 32-bit fields 1, 2, ..., and last a struct of such fields with `id`.
pub(super) fn write_header(fields: &[i32], id: u8, inner: &[i32], output: &mut Vec<u8>) {
    let numbers = |numbers: &[i32], output: &mut Vec<u8>| {
        for &number in numbers {
            output.push(1 << 4 | I32);
            varint::write_signed(number.into(), output);
        }
    };
    numbers(fields, output);
    output.push((id - fields.len() as u8) << 4 | STRUCT);
    numbers(inner, output);
    output.extend([0, 0]);
}

//! Hadoop's variable-length integers (`WritableUtils.writeVLong`).
//!
//! A first byte of -112..=127 is the value. -113..=-120 announces 1 to 8 big-endian bytes, and
//! -121..=-128 the same of the value's complement.

/// The length in bytes of the number that starts with `first`.
#[inline]
pub(crate) fn length(first: u8) -> usize {
    match first as i8 {
        -112.. => 1,
        first @ -120.. => (-111 - first) as usize,
        first => (-119 - first) as usize,
    }
}

/// Takes a number off the front of `input`, or returns `None` if it is cut short.
#[inline]
pub(crate) fn read(input: &mut &[u8]) -> Option<i64> {
    let (&first, rest) = input.split_first()?;
    if first as i8 >= -112 {
        *input = rest;
        return Some(i64::from(first as i8));
    }
    let (digits, rest) = rest.split_at_checked(length(first) - 1)?;
    *input = rest;
    let value = digits.iter().fold(0, |value, &digit| value << 8 | i64::from(digit));
    Some(if (first as i8) < -120 { !value } else { value })
}

/// Appends a number.
#[inline(always)]
pub(crate) fn write(value: i64, output: &mut Vec<u8>) {
    if (-112..=127).contains(&value) {
        return output.push(value as u8);
    }
    let (magnitude, base) = if value < 0 { (!value, -120) } else { (value, -112) };
    let unused = magnitude.leading_zeros() as usize / 8;
    // Copying all nine bytes and cutting some off is quicker than a copy of varying length.
    let end = output.len() + 9 - unused;
    output.push((base - (8 - unused as i8)) as u8);
    output.extend_from_slice(&(magnitude << (8 * unused)).to_be_bytes());
    output.truncate(end);
}

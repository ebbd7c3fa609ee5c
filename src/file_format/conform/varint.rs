//! Integers in seven bits a byte, the lowest first, as Thrift and Avro write them.

#[inline]
pub(crate) fn read(input: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *input.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

/// The sign is in the lowest bit.
#[inline]
pub(crate) fn read_signed(input: &mut &[u8]) -> Option<i64> {
    read(input).map(|value| (value >> 1) as i64 ^ -((value & 1) as i64))
}

#[inline]
pub(crate) fn write(mut value: u64, output: &mut Vec<u8>) {
    while value >= 0x80 {
        output.push(value as u8 | 0x80);
        value >>= 7;
    }
    output.push(value as u8);
}

#[inline]
pub(crate) fn write_signed(value: i64, output: &mut Vec<u8>) {
    write((value << 1 ^ value >> 63) as u64, output);
}

//! The shortcut for doubles with few digits, such as prices and measurements.
//!
//! No two decimals of up to 15 digits are the same double. So if rounding a double to seven places
//! gives it back, those digits without their trailing zeros are the shortest.

use fearless_simd::Simd;

use super::TextCells;
use super::cells::Slots;
use crate::error::Result;
use crate::simd::write_digits::{significant_bits, spell_groups};
use crate::simd::write_join::Span;

const UNITS: f64 = 1e7;
/// Adding this rounds a number to a whole one, which is then the low bits of the sum.
const ROUNDER: f64 = (3_u64 << 51) as f64;
const POINT: u32 = 7;
const TEMPLATE: &[u8; 32] = b"0000000.000000000000000.00000000";

#[inline(always)]
fn magnitude(bits: i64) -> f64 {
    f64::from_bits(bits.cast_unsigned()).abs()
}

#[inline(always)]
fn units(value: f64) -> f64 {
    value * UNITS + ROUNDER - ROUNDER
}

/// Whether all doubles, given by their bits, have at most seven places and need no exponent.
#[inline(always)]
pub(super) fn are_short(numbers: &[i64]) -> bool {
    let is_short = |bits: i64| {
        let value = magnitude(bits);
        (units(value) / UNITS == value) & (value < 1e7) & ((value >= 1e-3) | (value == 0.0))
    };
    if numbers.first().is_some_and(|&first| !is_short(first)) {
        return false;
    }
    let mut misfits = 0_u64;
    for &number in numbers {
        misfits |= u64::from(!is_short(number));
    }
    misfits == 0
}

/// Appends doubles that [`are_short`].
#[inline(always)]
pub(super) fn short_doubles<S: Simd>(
    simd: S,
    numbers: &[i64],
    cells: &mut TextCells,
) -> Result<()> {
    // A sign may need the byte before a slot. The last byte of each slot is free for that.
    let (bytes, ahead) = (numbers.len() * 16, cells.ahead);
    let Slots { base, text, spans } = cells.slots(numbers.len(), 16 + bytes)?;
    let group = |whole: f64| ((whole * 10.0 + ROUNDER).to_bits() & 0xffff_ffff).to_le_bytes();
    for (slot, &number) in text[16..].as_chunks_mut::<16>().0.iter_mut().zip(numbers) {
        let value = magnitude(number);
        let whole = value - (0.5 - 0.5 / UNITS) + ROUNDER - ROUNDER;
        slot[..8].copy_from_slice(&group(whole));
        slot[8..].copy_from_slice(&group(units(value) - whole * UNITS));
    }
    spell_groups(simd, &mut text[16..16 + bytes.next_multiple_of(32)], TEMPLATE, ahead);
    let (slots, mut start) = (text[16..].as_chunks::<16>().0, base as u32 + 16);
    for ((slot, span), &number) in slots.iter().zip(spans.iter_mut()).zip(numbers) {
        // There is a digit on each side of the point.
        let digits = significant_bits(simd, slot) | 0b101 << (POINT - 1);
        let first = start + digits.trailing_zeros() - u32::from(number < 0);
        *span = Span { start: first, len: start + 32 - digits.leading_zeros() - first };
        start += 16;
    }
    super::integers::put_signs(numbers, Slots { base, text, spans });
    Ok(())
}

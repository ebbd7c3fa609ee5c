//! The shortcut for doubles with few digits, such as prices and measurements.
//!
//! No two decimals of up to 15 digits are the same double. So if rounding a double to seven places
//! gives it back, those digits without their trailing zeros are the shortest.

use fearless_simd::Simd;

use super::TextCells;
use super::cells::Slots;
use super::floats::floats;
use super::picked::at_least;
use crate::error::Result;
use crate::simd::write_ahead::Ahead;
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

/// Whether a double has at most seven places and needs no exponent.
#[inline(always)]
fn is_short(bits: i64) -> bool {
    let value = magnitude(bits);
    (units(value) / UNITS == value) & (value < 1e7) & ((value >= 1e-3) | (value == 0.0))
}

/// Appends the doubles whose bits are in `numbers`, which it overwrites.
#[inline(always)]
pub(super) fn doubles<S: Simd>(simd: S, numbers: &mut [i64], cells: &mut TextCells) -> Result<()> {
    let (first, sample) = (cells.len(), &numbers[..numbers.len().min(8)]);
    let are_mostly_short = sample.iter().filter(|&&bits| is_short(bits)).count() * 2 > sample.len();
    let (mut scratch, mut count) = (std::mem::take(&mut cells.long_rows), numbers.len());
    let long = at_least(&mut scratch, numbers.len());
    if are_mostly_short {
        as_if_short(simd, numbers, cells)?;
        // Marking first, and listing after, lets the marking use vectors.
        for (mark, &bits) in long.iter_mut().zip(&*numbers) {
            *mark = u32::from(!is_short(bits));
        }
        count = 0;
        for index in 0..long.len() {
            if long[index] != 0 {
                (long[count], numbers[count]) = (index as u32, numbers[index]);
                count += 1;
            }
        }
        cells.ahead = Ahead::default();
    }
    floats::<S, true>(simd, &mut numbers[..count], cells)?;
    if are_mostly_short {
        let (spans, mended) = cells.spans_mut()[first..].split_at_mut(numbers.len());
        for (&index, &span) in long.iter().zip(&*mended) {
            spans[index as usize] = span;
        }
        cells.move_down(cells.len(), first + numbers.len());
    }
    cells.long_rows = scratch;
    Ok(())
}

/// Appends a cell for each double, which is right if it [`is_short`].
#[inline(always)]
fn as_if_short<S: Simd>(simd: S, numbers: &[i64], cells: &mut TextCells) -> Result<()> {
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

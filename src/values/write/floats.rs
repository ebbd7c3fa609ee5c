//! FLOAT and DOUBLE as Java prints them: the shortest digits that read back equal.
//!
//! A value is `significand * 2^q`. Scaled by the power of ten that puts `2^q` in 0.1..1, its
//! neighbours lie less than 1 away. If a whole number is nearer than half that, it gives the
//! shortest digits; otherwise one more digit is needed, and enough. The few values for which that
//! arithmetic is too close to call go to `zmij`.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use super::TextCells;
use super::cells::Slots;
use crate::error::Result;
use crate::simd::write_digits::{ZEROS, significant_end, spell_groups};
use crate::simd::write_join::Span;

const LOWEST_Q: i32 = -1075;
const LOWEST_EXPONENT: i32 = -324;
/// The exponents that stand for no number.
const INFINITY: i32 = 309;
const NAN: i32 = 310;
const SEVENTEEN_DIGITS: u64 = 10_u64.pow(16);

const fn floor_log10_of_power_of_two(q: i32) -> i32 {
    (q * 315_653) >> 20
}

/// Each `2^q`, scaled into 0.1..1, in units of 2^-128. The error is under 2^-114 of the value.
static SCALED_STEPS: [u128; 2048] = {
    const fn is_same_decade(index: usize, other: usize) -> bool {
        floor_log10_of_power_of_two(index as i32 + LOWEST_Q)
            == floor_log10_of_power_of_two(other as i32 + LOWEST_Q)
    }
    let half = (-1 - LOWEST_Q) as usize;
    let mut steps = [1 << 127; 2048];
    let mut index = half + 1;
    while index < 2048 {
        let below = steps[index - 1];
        steps[index] = if is_same_decade(index, index - 1) { below * 2 } else { below / 5 };
        index += 1;
    }
    index = half;
    while index > 0 {
        let above = steps[index];
        steps[index - 1] = if is_same_decade(index, index - 1) { above / 2 } else { above * 5 };
        index -= 1;
    }
    steps
};

/// How the digits are laid out, for one decimal exponent.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Layout {
    /// What follows the `E`.
    exponent: [u8; 4],
    /// The length of that with the `E`, or 0 for plain notation.
    suffix_len: u8,
    /// Where the point goes in a slot whose first digit is at 9.
    point: u8,
    start: u8,
    /// The bits of the digits that stand before the point.
    whole_bits: u8,
}

static LAYOUTS: [Layout; 1024] = {
    let scientific = Layout { exponent: [0; 4], suffix_len: 1, point: 9, start: 8, whole_bits: 8 };
    let mut layouts = [scientific; 1024];
    let mut exponent = LOWEST_EXPONENT;
    while exponent < INFINITY {
        let layout = &mut layouts[(exponent - LOWEST_EXPONENT) as usize];
        if exponent >= -3 && exponent < 7 {
            layout.suffix_len = 0;
            layout.point = (9 + exponent) as u8;
            layout.start = if exponent < 0 { layout.point - 1 } else { 8 };
            layout.whole_bits = layout.point.saturating_sub(8) * 8;
        } else {
            let mut rest = exponent.unsigned_abs();
            let mut at = (exponent < 0) as usize + rest.ilog10() as usize + 1;
            layout.exponent[0] = b'-';
            layout.suffix_len = at as u8 + 1;
            while rest > 0 {
                at -= 1;
                layout.exponent[at] = b'0' + (rest % 10) as u8;
                rest /= 10;
            }
        }
        exponent += 1;
    }
    layouts
};

/// Seventeen digits and the exponent of the first, unless the value is one for the library.
/// `magnitude` is its bits without the sign.
#[inline(always)]
fn shortest<const IS_DOUBLE: bool>(magnitude: u64) -> Option<(u64, i32)> {
    /// Well above the error of `fraction`, even after it is multiplied by ten.
    const MARGIN: u64 = 256;
    let (fraction_bits, bias, highest) = if IS_DOUBLE { (52, 1075, 2047) } else { (23, 150, 255) };
    // Zero is laid out as one is.
    let is_zero = magnitude == 0;
    let magnitude = select_unpredictable(is_zero, (highest / 2) << fraction_bits, magnitude);
    let (stored, biased) = (magnitude & ((1 << fraction_bits) - 1), magnitude >> fraction_bits);
    if !(1..highest).contains(&biased) {
        return None;
    }
    let (significand, q) = (u128::from(stored | 1 << fraction_bits), biased as i32 - bias);

    let step = SCALED_STEPS[(q - LOWEST_Q) as usize];
    let scaled = significand * (step >> 64) + ((significand * u128::from(step as u64)) >> 64);
    let (whole, fraction, half_step) = ((scaled >> 64) as u64, scaled as u64, (step >> 65) as u64);
    let (above, rounds_up) = fraction.overflowing_add(half_step);
    let tenths = u128::from(fraction) * 10 + (1 << 63);

    let is_close = |value: u64| value.wrapping_add(MARGIN) < 2 * MARGIN;
    // A power of two has a nearer neighbour below than above, which matters unless it is whole.
    let is_lopsided = stored | u64::from(is_close(fraction)) == 0;
    if is_close(above)
        || is_close(fraction.wrapping_sub(half_step))
        || is_close(tenths as u64)
        || is_lopsided
    {
        return None;
    }

    let last = select_unpredictable(above < 2 * half_step, 0, (tenths >> 64) as u64);
    let mut digits = (whole + u64::from(rounds_up)) * 10 + last;
    let mut exponent = floor_log10_of_power_of_two(q) + 16;
    if !IS_DOUBLE {
        (digits, exponent) = (digits * 100_000_000, exponent - 8);
    }
    for _ in 0..if IS_DOUBLE { 1 } else { 2 } {
        let is_short = digits < SEVENTEEN_DIGITS;
        digits = select_unpredictable(is_short, digits * 10, digits);
        exponent -= i32::from(is_short);
    }
    Some((select_unpredictable(is_zero, 0, digits), exponent))
}

#[cold]
#[inline(never)]
fn shortest_by_library<F>(value: F, is_normal: bool) -> (u64, i32)
where
    F: zmij::Float + Into<f64> + std::fmt::LowerExp + Copy,
{
    if !value.into().is_finite() {
        return (0, if value.into().is_nan() { NAN } else { INFINITY });
    }
    let (digits, exponent) = digits_of(zmij::Buffer::new().format_finite(value));
    if !is_normal && digits.is_multiple_of(SEVENTEEN_DIGITS) {
        // Java always prints two digits, so it takes the nearest two: 4.9E-324, not 5.0E-324.
        return digits_of(&format!("{value:.1e}"));
    }
    (digits, exponent)
}

/// Takes a positive number such as `0.015` or `1.5e+20` apart.
fn digits_of(text: &str) -> (u64, i32) {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits = whole.bytes().chain(fraction.bytes());
    let digits = digits.fold(0, |digits, digit| digits * 10 + u64::from(digit - b'0'));
    let exponent = exponent.parse::<i32>().unwrap_or(0) - fraction.len() as i32;
    (digits * 10_u64.pow(16 - digits.ilog10()), exponent + digits.ilog10() as i32)
}

/// Puts the digits in `slot`, and leaves in `number` its sign and the index of its layout.
#[inline(always)]
fn put_groups((digits, exponent): (u64, i32), slot: &mut [u8; 32], number: &mut i64) {
    let (fifteen, seven) = (digits / 100, digits / 10_000_000_000);
    let groups = [0, seven, fifteen - seven * 100_000_000, digits % 100 * 1_000_000];
    slot.copy_from_slice(groups.map(u64::to_le_bytes).as_flattened());
    *number = *number & i64::MIN | i64::from((exponent - LOWEST_EXPONENT) as u32);
}

/// Appends the floats whose bits are in `numbers`, sign-extended. It overwrites `numbers`.
///
/// ```text
/// spelled  00000000 01234500 00000000 00000000
/// laid out 0000000- 123.4500 E
///                 ^^^^^^^^
/// ```
#[inline(always)]
pub(super) fn floats<S: Simd, const IS_DOUBLE: bool>(
    simd: S,
    numbers: &mut [i64],
    cells: &mut TextCells,
) -> Result<()> {
    let (first, bytes, ahead) = (cells.len(), numbers.len() * 32, cells.ahead);
    let Slots { base, text, spans } = cells.slots(numbers.len(), bytes)?;
    let slots = &mut text.as_chunks_mut::<32>().0[..numbers.len()];
    let magnitude =
        |number: i64| (number & if IS_DOUBLE { i64::MAX } else { i32::MAX.into() }) as u64;
    let (mut index, mut has_non_finite) = (0, false);
    loop {
        // With no call in it, this loop keeps its constants in registers.
        while let Some(number) = numbers.get_mut(index)
            && let Some(decimal) = shortest::<IS_DOUBLE>(magnitude(*number))
        {
            put_groups(decimal, &mut slots[index], number);
            index += 1;
        }
        let Some(number) = numbers.get_mut(index) else { break };
        let (double, float) =
            (f64::from_bits(magnitude(*number)), f32::from_bits(magnitude(*number) as u32));
        let decimal = match IS_DOUBLE {
            true => shortest_by_library(double, double.is_normal()),
            false => shortest_by_library(float, float.is_normal()),
        };
        put_groups(decimal, &mut slots[index], number);
        has_non_finite |= decimal.1 >= INFINITY;
        index += 1;
    }
    spell_groups(simd, &mut text[..bytes], &ZEROS, ahead);
    let slots = text.as_chunks_mut::<32>().0.iter_mut().zip(spans).zip(&*numbers);
    for (index, ((slot, span), &number)) in slots.enumerate() {
        let layout = &LAYOUTS[number as usize & 1023];
        let (point, start) = (usize::from(layout.point & 15), usize::from(layout.start));
        let end = (significant_end(simd, slot, &ZEROS) as usize).max(point + 2).min(26);
        let group = &mut slot.as_chunks_mut::<8>().0[1];
        let (word, fraction) = (u64::from_le_bytes(*group), u64::MAX << (layout.whole_bits & 63));
        *group = (word >> 8 & !fraction | word & fraction).to_le_bytes();
        slot[point] = b'.';
        slot[start.wrapping_sub(1) & 15] = b'-';
        slot[end] = b'E';
        slot[end + 1..end + 5].copy_from_slice(&layout.exponent);
        let start = start - usize::from(number < 0);
        *span = Span::new(base + index * 32 + start, end + usize::from(layout.suffix_len) - start);
    }
    if has_non_finite {
        name_the_non_finite(numbers, first, cells)?;
    }
    Ok(())
}

fn name_the_non_finite(numbers: &[i64], first: usize, cells: &mut TextCells) -> Result<()> {
    for (index, &number) in numbers.iter().enumerate() {
        match number as i32 + LOWEST_EXPONENT {
            NAN => cells.replace(first + index, b"NaN")?,
            INFINITY if number < 0 => cells.replace(first + index, b"-Infinity")?,
            INFINITY => cells.replace(first + index, b"Infinity")?,
            _ => {}
        }
    }
    Ok(())
}

//! Numbers to ASCII digits, four groups of eight at a time.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x32, u16x16, u32x8, u64x4};

use super::write_ahead::Ahead;

/// What [`spell_groups`] takes for plain digits.
pub(crate) const ZEROS: [u8; 32] = [b'0'; 32];

/// Replaces each little-endian `u64` below 10^8 in `groups` by its eight digits. Bytes after the
/// last whole vector are left alone. Meanwhile it fetches `ahead`, as it has no need of memory.
///
/// Each digit is added to its byte of `template`. So a template of `0` gives the digit, and a
/// caller who leaves a digit zero gets any punctuation there:
///
/// ```text
/// groups    20240030 05000000
/// template  0000-00- 00000000
/// result    2024-03- 05000000
/// ```
#[inline(always)]
pub(crate) fn spell_groups<S: Simd>(
    simd: S,
    groups: &mut [u8],
    template: &[u8; 32],
    mut ahead: Ahead,
) {
    let template = u8x32::from_slice(simd, template);
    for vector in groups.as_chunks_mut::<32>().0 {
        ahead.step();
        // Each step halves the lanes, with the quotient in the lower half, which is stored first.
        // The mask shows the compiler that a 32-bit multiplication will do.
        let eights = u8x32::from_slice(simd, vector).bitcast::<u64x4<S>>() & 0xffff_ffff;
        let high = (eights * 109_951_163) >> 40;
        let fours: u32x8<S> = (high | ((eights - high * 10_000) << 32)).bitcast();
        let high = (fours * 5243) >> 19;
        let twos: u16x16<S> = ((fours << 16) - high * ((100 << 16) - 1)).bitcast();
        let high = (twos * 103) >> 10;
        let digits: u8x32<S> = ((twos << 8) - high * ((10 << 8) - 1)).bitcast();
        (digits + template).store_slice(vector);
    }
    ahead.finish();
}

/// The offset after the last byte of `text` that differs from `template`'s, or 0.
#[inline(always)]
pub(crate) fn significant_end<S: Simd>(simd: S, text: &[u8; 32], template: &[u8; 32]) -> u32 {
    let same = u8x32::from_slice(simd, text).simd_eq(u8x32::from_slice(simd, template));
    32 - (same.to_bitmask() as u32).leading_ones()
}

/// How many of the 32 bytes of `text` are zeros before any other digit.
#[inline(always)]
pub(crate) fn leading_zeros<S: Simd>(simd: S, text: &[u8]) -> usize {
    (u8x32::from_slice(simd, text).simd_eq(b'0').to_bitmask() as u32).trailing_ones() as usize
}

/// One bit for each byte of `text` that is not the digit zero.
#[inline(always)]
pub(crate) fn significant_bits<S: Simd>(simd: S, text: &[u8; 16]) -> u32 {
    u8x16::from_slice(simd, text).simd_eq(b'0').to_bitmask() as u32 ^ 0xffff
}

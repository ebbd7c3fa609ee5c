//! STRING, VARCHAR, CHAR and BINARY.
//!
//! The cells of a run of strings lie in order and close together, so that one search of the text
//! from the first to the last finds all that need escaping.

use arrow_array::{StringArray, StringViewArray};
use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::TextCells;
use super::cells::Slots;
use super::picked::Picked;
use crate::error::Result;
use crate::simd::write_ahead::{Ahead, prefetch};
use crate::simd::write_join::Span;
use crate::simd::write_splice::{INLINE_BYTES, PREFETCH_DISTANCE, locate_view};

#[inline(always)]
pub(super) fn with_offsets(
    array: &StringArray,
    picked: &Picked,
    cells: &mut TextCells,
) -> Result<()> {
    let offsets = &array.value_offsets()[picked.rows.start..=picked.rows.end];
    let source = &array.value_data()[offsets[0] as usize..offsets[offsets.len() - 1] as usize];
    let Slots { base, text, spans } = cells.slots(picked.len(), source.len())?;
    text[..source.len()].copy_from_slice(source);
    Ahead::after(array.value_offsets(), &picked.rows).finish();
    let shift = (base as u32).wrapping_sub(offsets[0] as u32);
    let between = |start: i32, end: i32| Span {
        start: shift.wrapping_add(start as u32),
        len: (end - start) as u32,
    };
    match picked.valid {
        None => {
            for ((span, &start), &end) in spans.iter_mut().zip(offsets).zip(&offsets[1..]) {
                *span = between(start, end);
            }
        }
        Some(valid) => {
            for (span, &row) in spans.iter_mut().zip(valid) {
                *span = between(offsets[row as usize], offsets[row as usize + 1]);
            }
        }
    }
    Ok(())
}

#[inline(always)]
pub(super) fn with_views<S: Simd>(
    simd: S,
    array: &StringViewArray,
    picked: &Picked,
    cells: &mut TextCells,
) -> Result<()> {
    let (bytes, longest) = measure(simd, array, picked);
    let ahead = Ahead::after(array.views(), &picked.rows);
    if longest as usize <= INLINE_BYTES {
        copy_inline(array, picked, cells.slots(picked.len(), picked.len() * 16)?, ahead);
        return Ok(());
    }
    let slots = cells.slots(picked.len(), bytes.try_into().unwrap_or(usize::MAX))?;
    match longest {
        0..=32 => copy_views::<32>(array, picked, slots, ahead),
        _ => copy_views::<64>(array, picked, slots, ahead),
    }
    Ok(())
}

/// Bounds on the sum of the lengths, and on the greatest.
#[inline(always)]
fn measure<S: Simd>(simd: S, array: &StringViewArray, picked: &Picked) -> (u64, u32) {
    let views = &array.views()[picked.rows.clone()];
    let add = |(bytes, longest): (u64, u32), len: u32| (bytes + u64::from(len), longest.max(len));
    if let Some(valid) = picked.valid.filter(|valid| valid.len() < views.len() / 4) {
        return valid.iter().map(|&row| views[row as usize] as u32).fold((0, 0), add);
    }
    // Measuring whole views, NULLs too, is faster than picking their lengths out.
    let words =
        &array.views().inner().typed_data::<u32>()[picked.rows.start * 4..picked.rows.end * 4];
    let (pairs, rest) = words.as_chunks::<8>();
    let mut longest = u32x8::splat(simd, rest.first().map_or(0, |&len| len));
    for pair in pairs {
        longest = longest.max(u32x8::from_slice(simd, pair));
    }
    match longest[0].max(longest[4]) {
        short @ 0..=64 => (u64::from(short) * picked.len() as u64, short),
        _ => views.iter().map(|&view| view as u32).fold((0, 0), add),
    }
}

/// Copies whole views, with their lengths blanked so that no search stops at them.
#[inline(always)]
fn copy_inline(array: &StringViewArray, picked: &Picked, slots: Slots, mut ahead: Ahead) {
    let Slots { base, text, spans } = slots;
    let views = array.views().inner().as_chunks::<16>().0;
    let (mut slots, mut start) = (text.as_chunks_mut::<16>().0.iter_mut(), base as u32 + 4);
    picked.zip(
        views,
        spans,
        #[inline(always)]
        |span, view| {
            ahead.step();
            if let Some(slot) = slots.next() {
                *slot = *view;
                slot[..4].fill(0);
            }
            *span = Span { start, len: u32::from_le_bytes([view[0], view[1], view[2], view[3]]) };
            start += 16;
        },
    );
    ahead.finish();
}

/// Copies `WIDTH` bytes for each value that they cover.
#[inline(always)]
fn copy_views<const WIDTH: usize>(
    array: &StringViewArray,
    picked: &Picked,
    slots: Slots,
    mut ahead: Ahead,
) {
    let Slots { base, text, spans } = slots;
    let mut at = 0;
    picked.zip(
        array.views(),
        spans,
        #[inline(always)]
        |span, view| {
            let (len, (source, offset)) = (*view as u32 as usize, locate_view(array, view));
            ahead.step();
            prefetch(source.as_ptr().addr() + offset + PREFETCH_DISTANCE);
            match source.get(offset..offset + WIDTH) {
                Some(wide) if len <= WIDTH => text[at..at + WIDTH].copy_from_slice(wide),
                _ => copy_exactly(&source[offset..offset + len], &mut text[at..]),
            }
            *span = Span::new(base + at, len);
            at += len;
        },
    );
    ahead.finish();
}

#[inline(never)]
fn copy_exactly(value: &[u8], target: &mut [u8]) {
    target[..value.len()].copy_from_slice(value);
}

/// Pads the cells from `first` on with spaces, to `length` code points.
pub(super) fn pad(first: usize, length: usize, cells: &mut TextCells) -> Result<()> {
    let spans = &cells.spans()[first..];
    let (Some(head), Some(tail)) = (spans.first(), spans.last()) else { return Ok(()) };
    let all = &cells.text()[head.range().start..tail.range().end];
    let (is_ascii, bytes) = (all.is_ascii(), all.len() + spans.len() * length);
    let (old, Slots { base, text, spans }) = cells.rewrite(first, bytes)?;
    let mut at = 0;
    for span in spans {
        let value = &old[span.range()];
        let starts_character = |byte: &&u8| **byte & 0xc0 != 0x80;
        let count =
            if is_ascii { value.len() } else { value.iter().filter(starts_character).count() };
        let len = value.len() + length.saturating_sub(count);
        if len <= 32 {
            text[at..at + 32].copy_from_slice(&old[span.start as usize..][..32]);
            text[at + value.len()..][..32].fill(b' ');
        } else {
            text[at..at + value.len()].copy_from_slice(value);
            text[at + value.len()..at + len].fill(b' ');
        }
        *span = Span::new(base + at, len);
        at += len;
    }
    Ok(())
}

pub(super) fn base64<'a>(
    values: impl Iterator<Item = &'a [u8]>,
    is_padded: bool,
    cells: &mut TextCells,
) -> Result<()> {
    let engine = if is_padded { &STANDARD } else { &STANDARD_NO_PAD };
    for value in values {
        let Slots { base, text, spans } = cells.slots(1, value.len().div_ceil(3) * 4)?;
        let len = engine.encode_slice(value, text).expect("four bytes were set aside for three");
        spans[0] = Span::new(base, len);
    }
    Ok(())
}

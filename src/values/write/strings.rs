//! STRING, VARCHAR, CHAR and BINARY.
//!
//! The cells of a run of strings lie in order and close together, so that one search of the text
//! from the first to the last finds all that need escaping.

use std::hint::select_unpredictable;

use arrow_array::{StringArray, StringViewArray};
use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};

use super::TextCells;
use super::cells::Slots;
use super::picked::Picked;
use crate::error::Result;
use crate::simd::write_join::Span;

/// The most bytes that a view holds itself.
const INLINE_BYTES: usize = 12;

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
pub(super) fn with_views(
    array: &StringViewArray,
    picked: &Picked,
    cells: &mut TextCells,
) -> Result<()> {
    let (mut bytes, mut longest) = (0_u64, 0);
    // Measuring the NULLs too is faster, and they are nearly always empty.
    match picked.valid.filter(|valid| valid.len() < picked.rows.len() / 4) {
        Some(valid) => {
            for &row in valid {
                let len = array.views()[picked.rows.start + row as usize] as u32;
                (bytes, longest) = (bytes + u64::from(len), longest.max(len));
            }
        }
        None => {
            for &view in &array.views()[picked.rows.clone()] {
                (bytes, longest) = (bytes + u64::from(view as u32), longest.max(view as u32));
            }
        }
    }
    let slots = cells.slots(picked.len(), bytes.try_into().unwrap_or(usize::MAX))?;
    match longest as usize {
        0..=INLINE_BYTES => copy_inline(array.views(), picked, slots),
        13..=32 => copy_views::<32>(array, picked, slots),
        _ => copy_views::<64>(array, picked, slots),
    }
    Ok(())
}

#[inline(always)]
fn copy_inline(views: &[u128], picked: &Picked, Slots { base, text, spans }: Slots) {
    let mut at = 0;
    picked.zip(
        views,
        spans,
        #[inline(always)]
        |span, view| {
            let len = *view as u32 as usize;
            text[at..at + INLINE_BYTES].copy_from_slice(&view.to_le_bytes()[4..]);
            *span = Span::new(base + at, len);
            at += len;
        },
    );
}

/// Copies `WIDTH` bytes for each value that they cover, from its view or its buffer alike.
#[inline(always)]
fn copy_views<const WIDTH: usize>(array: &StringViewArray, picked: &Picked, slots: Slots) {
    let Slots { base, text, spans } = slots;
    let (views, buffers) = (array.views(), array.data_buffers());
    let mut at = 0;
    picked.zip(
        views,
        spans,
        #[inline(always)]
        |span, view| {
            let len = *view as u32 as usize;
            let is_inline = len <= INLINE_BYTES;
            let own_offset = std::ptr::from_ref(view).addr() - views.as_ptr().addr() + 4;
            let offset = select_unpredictable(is_inline, own_offset, (view >> 96) as usize);
            let index = select_unpredictable(is_inline, 0, (view >> 64) as u32 as usize);
            let buffer = buffers.get(index).unwrap_or(views.inner());
            let source = select_unpredictable(is_inline, views.inner(), buffer).as_slice();
            match source.get(offset..offset + WIDTH) {
                Some(wide) if len <= WIDTH => text[at..at + WIDTH].copy_from_slice(wide),
                _ => text[at..at + len].copy_from_slice(&source[offset..offset + len]),
            }
            *span = Span::new(base + at, len);
            at += len;
        },
    );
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

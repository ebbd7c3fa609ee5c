//! Leaves out NULLs before formatting and puts them back after, so that no kernel meets one.

use std::ops::Range;

use arrow_buffer::NullBuffer;

use super::TextCells;
use crate::simd::write_ahead::prefetch;

/// The rows of a run that are not NULL.
pub(super) struct Picked<'a> {
    pub rows: Range<usize>,
    /// Their offsets from the run's start, unless they are all of it.
    pub valid: Option<&'a [u32]>,
}

impl<'a> Picked<'a> {
    #[inline(always)]
    pub fn new(rows: Range<usize>, nulls: Option<&NullBuffer>, scratch: &'a mut Vec<u32>) -> Self {
        let Some(nulls) = nulls.filter(|nulls| nulls.null_count() > 0) else {
            return Self { rows, valid: None };
        };
        prefetch(nulls.validity().as_ptr().addr() + (nulls.offset() + rows.end + rows.len()) / 8);
        let valid = at_least(scratch, rows.len() + 64 + 8);
        let words = arrow_buffer::bit_chunk_iterator::BitChunks::new(
            nulls.validity(),
            nulls.offset() + rows.start,
            rows.len(),
        );
        let mut count = 0;
        for (index, word) in words.iter().enumerate() {
            count += list_bits(word, 64, index as u32 * 64, &mut valid[count..]);
        }
        let (base, bits) = (words.chunk_len() as u32 * 64, words.remainder_len());
        count += list_bits(words.remainder_bits(), bits, base, &mut valid[count..]);
        Self { valid: (count < rows.len()).then_some(&valid[..count]), rows }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.valid.map_or(self.rows.len(), <[u32]>::len)
    }

    /// The index in the array of a picked row.
    #[inline(always)]
    pub fn row(&self, index: usize) -> usize {
        self.rows.start + self.valid.map_or(index, |valid| valid[index] as usize)
    }

    /// Calls `visit` with each of `targets` and the picked value at its position.
    #[inline(always)]
    pub fn zip<T, U>(&self, values: &[T], targets: &mut [U], mut visit: impl FnMut(&mut U, &T)) {
        let values = &values[self.rows.clone()];
        match self.valid {
            None => {
                for (target, value) in targets.iter_mut().zip(values) {
                    visit(target, value);
                }
            }
            Some(valid) => {
                for (target, &row) in targets.iter_mut().zip(valid) {
                    visit(target, &values[row as usize]);
                }
            }
        }
    }

    /// The picked values, converted, in `scratch`.
    #[inline(always)]
    pub fn gather<'s, T: Copy>(
        &self,
        values: &[T],
        scratch: &'s mut Vec<i64>,
        mut convert: impl FnMut(T) -> i64,
    ) -> &'s mut [i64] {
        let numbers = at_least(scratch, self.len());
        self.zip(values, numbers, |number, &value| *number = convert(value));
        numbers
    }

    /// Turns the last cells, one for each picked row, into one for each row of the run.
    #[inline(always)]
    pub fn spread(&self, cells: &mut TextCells) {
        let Some(valid) = self.valid else { return };
        let (first, null, rows) = (cells.len() - valid.len(), cells.null(), self.rows.len());
        let spans = &mut cells.grow(rows)[first..];
        spans.copy_within(..valid.len(), rows);
        let (spread, dense) = spans.split_at_mut(rows);
        spread.fill(null);
        for (&row, &span) in valid.iter().zip(&*dense) {
            spread[row as usize] = span;
        }
        cells.move_down(cells.len(), first + rows);
    }
}

#[inline(always)]
pub(super) fn at_least<T: Clone + Default>(scratch: &mut Vec<T>, len: usize) -> &mut [T] {
    if scratch.len() < len {
        scratch.resize(len, T::default());
    }
    &mut scratch[..len]
}

/// The positions of the set bits of each byte.
static SET_BITS: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut count) = (byte, 0);
        while rest != 0 {
            table[byte][count] = rest.trailing_zeros() as u8;
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        byte += 1;
    }
    table
};

/// Lists the set bits among the first `bits` of `word`, a byte at a time and without a branch.
#[inline(always)]
fn list_bits(word: u64, bits: usize, base: u32, positions: &mut [u32]) -> usize {
    let positions = &mut positions[..72];
    let mut count = 0;
    for (index, byte) in word.to_le_bytes().into_iter().enumerate().take(bits.div_ceil(8)) {
        let mut listed = [base + index as u32 * 8; 8];
        for (position, &bit) in listed.iter_mut().zip(&SET_BITS[usize::from(byte)]) {
            *position += u32::from(bit);
        }
        positions[count..count + 8].copy_from_slice(&listed);
        count += byte.count_ones() as usize;
    }
    count
}

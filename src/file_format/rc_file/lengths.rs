//! The lengths of a column's cells: numbers, of which `n < 0` repeats the last `!n` more times.

use std::ops::Range;

use bytes::{Buf, Bytes};

use crate::io::vint;
use crate::row_format::Records;

/// Cuts a column into cells, some rows at a time.
pub(super) struct CellCutter {
    data: Bytes,
    lengths: Bytes,
    /// Where the next cell starts.
    position: usize,
    last_length: usize,
    repeats_left: usize,
}

impl CellCutter {
    pub(super) fn new(data: Bytes, lengths: Bytes) -> Self {
        Self { data, lengths, position: 0, last_length: 0, repeats_left: 0 }
    }

    /// The next `rows` cells, or `None` if the lengths do not fit the data.
    pub(super) fn cut(&mut self, rows: usize) -> Option<Records> {
        let (mut lengths, mut length) = (&self.lengths[..], self.last_length as u64);
        let (mut end, mut repeats) = (0_u64, self.repeats_left);
        let mut spans: Vec<Range<u32>> = vec![0..0; rows];
        let mut row = 0;
        while row < rows {
            if repeats == 0 {
                let number = i32::try_from(vint::read(&mut lengths)?).ok()?;
                (length, repeats) =
                    if number < 0 { (length, !number as usize) } else { (number as u64, 1) };
            }
            // A run of no cells leaves its span to be overwritten.
            let step = usize::from(repeats > 0);
            spans[row] = end as u32..(end + length) as u32;
            end += length * step as u64;
            (row, repeats) = (row + step, repeats - step);
        }
        let end = self.position.checked_add(usize::try_from(end).ok()?)?;
        let data = (end <= self.data.len()).then(|| self.data.slice(self.position..end))?;
        self.lengths.advance(self.lengths.len() - lengths.len());
        (self.position, self.last_length, self.repeats_left) = (end, length as usize, repeats);
        Some(Records { data, spans })
    }

    /// Whether the cells cut so far are all that the column holds.
    pub(super) fn is_used_up(&self) -> bool {
        self.position == self.data.len() && self.repeats_left == 0 && self.lengths.is_empty()
    }
}

/// Appends the lengths of the cells that start at `start` and end at `ends`.
pub(super) fn write_lengths(mut start: usize, ends: &[usize], output: &mut Vec<u8>) {
    let (mut last, mut repeats) = (usize::MAX, 0_i64);
    for &end in ends {
        let length = end - std::mem::replace(&mut start, end);
        if length == last {
            repeats += 1;
            continue;
        }
        if repeats > 0 {
            vint::write(!std::mem::take(&mut repeats), output);
        }
        vint::write(length as i64, output);
        last = length;
    }
    if repeats > 0 {
        vint::write(!repeats, output);
    }
}

/// How many cells a list of lengths stands for, or `None` if it is cut short.
pub(super) fn count_cells(mut lengths: &[u8]) -> Option<usize> {
    let mut count = 0_usize;
    while !lengths.is_empty() {
        let number = vint::read(&mut lengths)?;
        count = count.checked_add(if number < 0 { usize::try_from(!number).ok()? } else { 1 })?;
    }
    Some(count)
}

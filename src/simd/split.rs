//! Finds the separators of lines, structs and collections.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};

use super::masks::{FLATTEN_ROOM, Hidden, equal, flatten, flatten_sparse, load, room};
use super::spans::{Spans, low_bits, set_bits};

/// The separator of one nesting level, and the escape that can hide it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separator {
    byte: u8,
    escape: Option<u8>,
}

impl Separator {
    pub fn new(byte: u8, escape: Option<u8>) -> Self {
        // Hive tests for the separator first, so at its own level it never acts as the escape.
        Self { byte, escape: escape.filter(|&escape| escape != byte) }
    }

    /// Shows `visit` the separators of `cell`, 64 bytes at a time, while it returns true. It is
    /// called at least once, with the offset of the mask's first bit.
    #[inline(always)]
    fn scan<S: Simd>(
        self,
        simd: S,
        data: &[u8],
        cell: Range<usize>,
        mut visit: impl FnMut(u32, u64) -> bool,
    ) {
        let (mut start, mut hidden) = (cell.start, Hidden::default());
        loop {
            let bytes = load(simd, data, start);
            let mut found = equal(bytes, self.byte) & low_bits(cell.end - start);
            if let Some(escape) = self.escape {
                found &= !hidden.next(equal(bytes, escape));
            }
            let go_on = visit(start as u32, found);
            start += 64;
            if !go_on || start >= cell.end {
                return;
            }
        }
    }
}

/// The bytes of a cell; none for one that is absent or not `present`.
#[inline(always)]
fn extent([before, end]: [u32; 2], present: bool) -> Range<usize> {
    let start = if present { before.wrapping_add(1).min(end) } else { end };
    start as usize..end as usize
}

/// The offsets that bound the fields of some rows, as [`Spans`] reads them.
#[derive(Debug, Default)]
pub(crate) struct FieldIndex {
    /// For each row, the offset before it, its separators and its end.
    pub entries: Vec<u32>,
    /// The index in `entries` of each row's end.
    pub row_ends: Vec<u32>,
    pub rows: usize,
    /// Whether a row's end also serves as the offset before the next, as it does for lines.
    pub shares_ends: bool,
    /// Whether some line ended in CRLF, so that the next starts a byte later than its entry says.
    pub has_crlf: bool,
    is_sparse: bool,
}

impl FieldIndex {
    /// The entries of one row: one more than its fields.
    #[inline]
    pub fn row(&self, row: usize) -> &[u32] {
        let first = match row.checked_sub(1) {
            Some(previous) => self.row_ends[previous] as usize + usize::from(!self.shares_ends),
            None => 0,
        };
        &self.entries[first..=self.row_ends[row] as usize]
    }

    /// Copies the entries of each row's first `fields` fields, making those it lacks absent. With
    /// `takes_rest`, the last of them runs to the row's end.
    pub fn even_out(&self, fields: usize, takes_rest: bool, evened: &mut Vec<u32>) {
        const PIECE: usize = 8;
        let stride = fields + 1;
        evened.resize(self.rows * stride + PIECE, 0);
        let mut first = 0;
        for (row, &last) in self.row_ends[..self.rows].iter().enumerate() {
            let (source, target) = (&self.entries[first..], &mut evened[row * stride..]);
            let count = last as usize - first;
            // Whole pieces are copied, past the row's end if need be: the next row overwrites that.
            let pieces = stride.div_ceil(PIECE);
            match source.as_chunks::<PIECE>().0.get(..pieces) {
                Some(source) => target
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(source)
                    .for_each(|(to, from)| *to = *from),
                None => target[..=count.min(fields)].copy_from_slice(&source[..=count.min(fields)]),
            }
            if count < fields || takes_rest {
                target[count.min(fields)..stride].fill(source[count]);
            }
            first = last as usize + usize::from(!self.shares_ends);
        }
    }

    /// Indexes the lines of `data` that start inside `within`, up to `max_rows`, and returns where
    /// the next one starts. `line_end` is the one byte that ends a line, or else LF, CR or CRLF do.
    pub fn index_lines(
        &mut self,
        level: Level,
        data: &[u8],
        within: Range<usize>,
        max_rows: usize,
        separator: Separator,
        line_end: Option<u8>,
    ) -> usize {
        (self.shares_ends, self.has_crlf) = (true, false);
        let scan = LineScan { data, within: within.clone(), max_rows, separator, line_end };
        dispatch!(level, simd => match self.is_sparse {
            true => scan.run::<_, true>(simd, self),
            false => scan.run::<_, false>(simd, self),
        });
        let last = self.row_ends[self.rows - 1] as usize;
        let end = self.entries[last] as usize;
        self.is_sparse = last * 28 < end - within.start;
        let is_crlf = line_end.is_none() && data[end..].starts_with(b"\r\n");
        data.len().min(end + 1 + usize::from(is_crlf))
    }

    /// Indexes each cell as a row of its own. `present` has a word for each group of cells; a cell
    /// without its bit gets `fields` absent ones.
    pub fn index_cells(
        &mut self,
        level: Level,
        data: &[u8],
        cells: Spans<'_>,
        present: &[u64],
        separator: Separator,
        fields: usize,
    ) {
        (self.shares_ends, self.has_crlf, self.rows) = (false, false, cells.len());
        self.row_ends.resize(cells.len(), 0);
        let (entries, mut used) = (&mut self.entries, 0);
        dispatch!(level, simd => for (index, row_end) in self.row_ends.iter_mut().enumerate() {
            let [before, end] = cells.pair(index);
            if present[index / 64] >> (index % 64) & 1 == 0 {
                entries.resize(entries.len().max(used + fields), 0);
                entries[used..used + fields].fill(end);
                used += fields;
            } else {
                room::<_, 1>(entries, used)[0] = before;
                used += 1;
                separator.scan(simd, data, extent([before, end], true), #[inline(always)] |base, found| {
                    flatten_sparse(simd, found, base, room(entries, used));
                    used += found.count_ones() as usize;
                    true
                });
            }
            room::<_, 1>(entries, used)[0] = end;
            *row_end = used as u32;
            used += 1;
        });
    }
}

struct LineScan<'a> {
    data: &'a [u8],
    within: Range<usize>,
    max_rows: usize,
    separator: Separator,
    line_end: Option<u8>,
}

impl LineScan<'_> {
    #[inline(always)]
    fn run<S: Simd, const SPARSE: bool>(&self, simd: S, index: &mut FieldIndex) {
        let Self { data, ref within, max_rows, separator, line_end } = *self;
        let (mut entries, mut row_ends) =
            (std::mem::take(&mut index.entries), std::mem::take(&mut index.row_ends));
        // A custom line end takes the place of both LF and CR, and so never follows a CR.
        let (feed, carriage) = line_end.map_or((b'\n', b'\r'), |byte| (byte, byte));
        let joins = if line_end.is_none() { u64::MAX } else { 0 };
        room::<_, 1>(&mut entries, 0)[0] = (within.start as u32).wrapping_sub(1);
        let (mut used, mut rows, mut start) = (1, 0, within.start);
        let (mut hidden, mut after_return, mut any_joined) = (Hidden::default(), 0, 0);
        loop {
            let bytes = load(simd, data, start);
            let (feeds, returns) = (equal(bytes, feed), equal(bytes, carriage));
            let joined = feeds & (returns << 1 | after_return) & joins;
            after_return = returns >> 63;
            any_joined |= joined;
            let mut fields = equal(bytes, separator.byte);
            if let Some(escape) = separator.escape {
                fields &= !hidden.next(equal(bytes, escape) & !(feeds | returns));
            }
            let mut ends = feeds | returns;
            let left = data.len() - start;
            if left < 64 {
                (fields, ends) = (fields & low_bits(left), ends & low_bits(left));
                // The last line of a file needs no terminator.
                if data.last().is_some_and(|&last| last != feed && last != carriage) {
                    ends |= 1 << left;
                }
            }
            let all = (fields | ends) & !joined;
            ends &= !joined;
            let out = room::<_, FLATTEN_ROOM>(&mut entries, used);
            if SPARSE {
                flatten_sparse(simd, all, start as u32, out);
            } else {
                flatten(simd, all, start as u32, out);
            }
            // Most masks hold at most two line ends, so two are stored without asking.
            let out = room::<_, 64>(&mut row_ends, rows);
            let rank = |ends: u64| used as u32 + (all & !ends & ends.wrapping_sub(1)).count_ones();
            let second = ends & ends.wrapping_sub(1);
            (out[0], out[1]) = (rank(ends), rank(second));
            let later = second & second.wrapping_sub(1);
            for (entry, bit) in out[2..].iter_mut().zip(set_bits(later)) {
                *entry = rank(1 << bit);
            }
            used += all.count_ones() as usize;
            rows += ends.count_ones() as usize;
            start += 64;
            if rows >= max_rows || left < 64 || (start >= within.end && ends != 0) {
                break;
            }
        }
        (index.entries, index.row_ends) = (entries, row_ends);
        (index.rows, index.has_crlf) = (rows.min(max_rows), any_joined != 0);
    }
}

/// The items of some arrays, or the entries of some maps.
#[derive(Debug, Default)]
pub(crate) struct Items {
    pairs: Vec<[u32; 2]>,
    /// For each collection, the number of items in it and all before it.
    pub ends: Vec<u32>,
}

impl Items {
    pub fn spans(&self) -> Spans<'_> {
        Spans::of_pairs(&self.pairs[..self.ends.last().map_or(0, |&end| end as usize)])
    }

    /// The collection that holds an item, and the item's position in it.
    pub fn locate(&self, item: usize) -> (usize, usize) {
        let collection = self.ends.partition_point(|&end| end as usize <= item);
        (collection, item - self.range(collection).start)
    }

    /// The items of one collection.
    #[inline]
    pub fn range(&self, collection: usize) -> Range<usize> {
        let start = collection.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        start as usize..self.ends[collection] as usize
    }

    /// Cuts each cell at every separator. An empty cell, or one not `present`, has no items.
    pub fn split(
        &mut self,
        level: Level,
        data: &[u8],
        cells: Spans<'_>,
        present: &[u64],
        separator: Separator,
    ) {
        self.ends.resize(cells.len(), 0);
        let (mut pairs, mut used) = (std::mem::take(&mut self.pairs), 0);
        dispatch!(level, simd => for (index, items_end) in self.ends.iter_mut().enumerate() {
            let [before, end] = cells.pair(index);
            let cell = extent([before, end], present[index / 64] >> (index % 64) & 1 != 0);
            room::<_, 1>(&mut pairs, used)[0][0] = before;
            separator.scan(simd, data, cell.clone(), #[inline(always)] |base, mut found| {
                let out = room::<_, 66>(&mut pairs, used).as_flattened_mut();
                used += found.count_ones() as usize;
                // Each separator ends one item and precedes the next. Eight are stored at a time,
                // found or not, so that short collections take no branch.
                for eight in out[1..].as_chunks_mut::<16>().0 {
                    for both in eight.as_chunks_mut::<2>().0 {
                        *both = [base.wrapping_add(found.trailing_zeros()); 2];
                        found &= found.wrapping_sub(1);
                    }
                    if found == 0 {
                        break;
                    }
                }
                true
            });
            pairs[used][1] = end;
            used += usize::from(!cell.is_empty());
            *items_end = used as u32;
        });
        self.pairs = pairs;
    }
}

/// Cuts each cell at its first separator, into the offset before it, the separator and its end. A
/// cell with none has an absent second part.
pub(crate) fn split_once(
    level: Level,
    data: &[u8],
    cells: Spans<'_>,
    separator: Separator,
    parts: &mut Vec<[u32; 3]>,
) {
    parts.resize(cells.len(), [0; 3]);
    dispatch!(level, simd => for (index, part) in parts.iter_mut().enumerate() {
        let [before, end] = cells.pair(index);
        let mut first = end;
        separator.scan(simd, data, extent([before, end], true), #[inline(always)] |base, found| {
            first = end.min(base + found.trailing_zeros());
            found == 0
        });
        *part = [before, first, end];
    });
}

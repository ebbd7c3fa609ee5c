//! The offsets of the fields of some rows or structs.

/// The offsets that bound the fields of some rows, as [`Spans`](super::Spans) reads them.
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
}

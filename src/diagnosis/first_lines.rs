//! The start of a file, gathered the same way however its bytes arrive.

use bytes::Bytes;

use crate::row_format::Block;
use crate::values::charset::Charset;

/// A record that is not empty.
pub(super) struct Line {
    /// The line in the file, from 1.
    pub number: u64,
    pub raw: Bytes,
    decoded: Option<Vec<u8>>,
}

impl Line {
    /// The record in UTF-8, once a table that declares another encoding has had it decoded.
    pub fn text(&self) -> &[u8] {
        self.decoded.as_deref().unwrap_or(&self.raw)
    }

    pub fn decode(&mut self, charset: &Charset) {
        charset.decode(&self.raw, self.decoded.insert(Vec::new()));
    }
}

/// A file's first records that are not empty, after those that the table skips.
#[derive(Default)]
pub(crate) struct FirstLines {
    pub(super) lines: Vec<Line>,
    /// The start of the file's very first line, if the table skips it.
    pub(super) skipped: Option<Vec<u8>>,
    passed: u64,
    bytes: usize,
}

impl FirstLines {
    pub const MOST_LINES: usize = 10;
    /// The record that reaches this many bytes is the last.
    pub const MOST_BYTES: usize = 64 << 10;

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn first(&self) -> Option<Bytes> {
        self.lines.first().map(|line| line.raw.clone())
    }

    pub fn is_complete(&self) -> bool {
        self.lines.len() == Self::MOST_LINES || self.bytes >= Self::MOST_BYTES
    }

    pub fn note_skipped(&mut self, first_line: Option<&[u8]>) {
        self.skipped = self.skipped.take().or_else(|| first_line.map(Into::into));
    }

    /// Takes what it still lacks from the file's next block.
    pub fn add(&mut self, block: &Block, skipped_lines: u64) {
        self.passed += skipped_lines;
        match block {
            Block::Lines(lines) => {
                self.extend(lines.iter(0).map(|(line, _)| lines.data.slice(line)));
            }
            Block::Records(records) => {
                let all = (0..records.spans.len()).map(|index| records.get(index));
                self.extend(all.map(|record| records.data.slice_ref(record)));
            }
            Block::Cells(_) => self.bytes = Self::MOST_BYTES,
        }
    }

    fn extend(&mut self, mut records: impl Iterator<Item = Bytes>) {
        while !self.is_complete()
            && let Some(text) = records.next()
        {
            self.passed += 1;
            self.bytes += text.len() + 1;
            if !text.is_empty() {
                self.lines.push(Line { number: self.passed, raw: text, decoded: None });
            }
        }
    }
}

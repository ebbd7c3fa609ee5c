//! A text file's bytes to blocks of data lines, with no I/O.

use bytes::Bytes;

use super::cutter::Cutter;
use super::whole_file_charset;
use crate::error::Result;
use crate::file_format::PlacedBlock;
use crate::file_format::margins::{Margins, Trimmer};
use crate::options::ReadOptions;
use crate::row_format::LineEnd;
use crate::schema::TableDef;
use crate::values::charset::WideDecoder;

/// Takes a text file in chunks of any size, and gives blocks of whole lines without the
/// byte-order mark, the header and the footer.
///
/// Blocks are slices of the chunks. Only a line that straddles two chunks is copied. UTF-16
/// and UTF-32 become UTF-8 first, unless the policy allows faults of encoding; offsets then count
/// the UTF-8.
#[derive(Debug)]
pub struct LineFramer {
    decoder: Option<WideDecoder>,
    cutter: Cutter,
    trimmer: Trimmer,
}

impl LineFramer {
    /// A framer at the start of one of the table's files.
    pub fn new(table: &TableDef, options: &ReadOptions) -> Result<Self> {
        Self::starting_at(0, Margins::of(table)?, table, options)
    }

    pub(super) fn starting_at(
        offset: u64,
        margins: Margins,
        table: &TableDef,
        options: &ReadOptions,
    ) -> Result<Self> {
        let cutter = Cutter::new(LineEnd::of(table)?, options.limits.longest_record(), offset);
        let decoder = whole_file_charset(table, options.policy)?.and_then(|it| it.wide_decoder());
        Ok(Self { decoder, cutter, trimmer: Trimmer::new(margins) })
    }

    /// Adds the file's next bytes.
    pub fn push(&mut self, chunk: Bytes) {
        let Some(decoder) = &mut self.decoder else { return self.cutter.push(chunk) };
        let mut utf8 = Vec::new();
        decoder.decode(&chunk, &mut utf8);
        self.cutter.push(utf8.into());
    }

    /// Marks the end of the file, which releases a last line that has no line end.
    pub fn finish(&mut self) {
        if let Some(mut decoder) = self.decoder.take() {
            let mut utf8 = Vec::new();
            decoder.finish(&mut utf8);
            self.cutter.push(utf8.into());
        }
        self.cutter.finish();
    }

    /// The next block, never empty. `None` means that more input is needed or, after
    /// [`finish`](Self::finish), that the file is over.
    pub fn next_block(&mut self) -> Result<Option<PlacedBlock>> {
        loop {
            if let Some(block) = self.trimmer.pop() {
                return Ok(Some(block));
            }
            match self.cutter.next_block()? {
                Some(block) => self.trimmer.push(block),
                None if self.cutter.is_finished() => {
                    self.trimmer.finish();
                    return Ok(self.trimmer.pop());
                }
                None => return Ok(None),
            }
        }
    }

    pub(crate) fn first_skipped_line(&self) -> Option<&[u8]> {
        self.trimmer.first_skipped.as_deref()
    }

    pub(super) fn is_in_header(&self) -> bool {
        self.trimmer.is_in_header()
    }
}

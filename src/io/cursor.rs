//! A position in a file's chunks.

use std::io::{self, BufRead, Read};

use bytes::{Buf, Bytes};

use super::{CHUNK_BYTES, Chunks};
use crate::error::Result;

/// Reads [`Chunks`] in pieces of any size, copying only those that straddle two chunks.
pub(crate) struct Cursor {
    chunks: std::iter::Fuse<Chunks>,
    current: Bytes,
    /// What is left of a chunk whose start was joined to `current`.
    rest: Bytes,
    offset: u64,
}

impl Cursor {
    /// `offset` is where in the file the chunks start.
    pub(crate) fn new(chunks: Chunks, offset: u64) -> Self {
        Self { chunks: chunks.fuse(), current: Bytes::new(), rest: Bytes::new(), offset }
    }

    /// The offset of the next byte.
    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }

    /// At least `length` of the next bytes, or all that are left. Memory grows only as they come.
    pub(crate) fn peek(&mut self, length: usize) -> Result<&Bytes> {
        if self.current.is_empty() && length > 0 {
            self.current = self.next_chunk()?;
        }
        if self.current.len() < length {
            let mut joined = Vec::with_capacity(length.min(2 * CHUNK_BYTES));
            joined.extend_from_slice(&std::mem::take(&mut self.current));
            while joined.len() < length {
                self.rest = self.next_chunk()?;
                let piece = self.rest.split_to(self.rest.len().min(length - joined.len()));
                if piece.is_empty() {
                    break;
                }
                joined.extend_from_slice(&piece);
            }
            self.current = joined.into();
        }
        Ok(&self.current)
    }

    /// Passes over bytes that [`peek`](Self::peek) has shown, and returns them.
    pub(crate) fn take_peeked(&mut self, length: usize) -> Bytes {
        self.offset += length as u64;
        self.current.split_to(length)
    }

    /// Empty only at the end of the file.
    fn next_chunk(&mut self) -> Result<Bytes> {
        while self.rest.is_empty() {
            let Some(chunk) = self.chunks.next() else { break };
            self.rest = chunk?;
        }
        Ok(std::mem::take(&mut self.rest))
    }
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl BufRead for Cursor {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.peek(1)?)
    }

    fn consume(&mut self, length: usize) {
        self.current.advance(length);
        self.offset += length as u64;
    }
}

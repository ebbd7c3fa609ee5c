//! A position in a file's chunks.

use std::io::{self, BufRead, Read};

use bytes::{Buf, Bytes};

use super::Chunks;
use crate::error::Result;

/// Reads [`Chunks`] in pieces of any size.
pub(crate) struct Cursor {
    chunks: std::iter::Fuse<Chunks>,
    current: Bytes,
    offset: u64,
}

impl Cursor {
    /// `offset` is where in the file the chunks start.
    pub(crate) fn new(chunks: Chunks, offset: u64) -> Self {
        Self { chunks: chunks.fuse(), current: Bytes::new(), offset }
    }

    /// The bytes at hand, of which there are none only at the end of the file.
    pub(crate) fn peek(&mut self) -> Result<&Bytes> {
        while self.current.is_empty() {
            let Some(chunk) = self.chunks.next() else { break };
            self.current = chunk?;
        }
        Ok(&self.current)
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
        Ok(self.peek()?)
    }

    fn consume(&mut self, length: usize) {
        self.current.advance(length);
        self.offset += length as u64;
    }
}

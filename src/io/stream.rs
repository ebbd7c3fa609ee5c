//! Bytes that can be read only once.

use std::io::Read;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;

use super::source::{not_seekable, read_up_to};
use super::{CHUNK_BYTES, Chunks, Source};
use crate::error::Result;

/// Any [`Read`], such as standard input. It can be read once, from its start.
pub struct StreamSource {
    name: String,
    chunks: Mutex<Option<Chunks>>,
}

impl StreamSource {
    /// `name` stands in errors, and its extension picks a text file's codec.
    pub fn new(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        let name = name.into();
        Self { chunks: Mutex::new(Some(chunks_of(reader, name.clone()))), name }
    }
}

impl Source for StreamSource {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> Option<u64> {
        None
    }

    fn stream(&self, expected: Range<u64>) -> Result<Chunks> {
        let mut chunks = self.chunks.lock().unwrap_or_else(PoisonError::into_inner);
        chunks.take_if(|_| expected.start == 0).ok_or_else(|| not_seekable(&self.name))
    }

    fn read(&self, _range: Range<u64>) -> Result<Bytes> {
        Err(not_seekable(&self.name))
    }
}

pub(super) fn chunks_of(mut reader: impl Read + Send + 'static, name: String) -> Chunks {
    let mut is_over = false;
    Box::new(std::iter::from_fn(move || {
        if is_over {
            return None;
        }
        let chunk = read_up_to(&mut reader, CHUNK_BYTES).map_err(|error| error.in_file(&name));
        is_over = !chunk.as_ref().is_ok_and(|chunk| chunk.len() == CHUNK_BYTES);
        Some(chunk)
    }))
}

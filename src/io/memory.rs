//! A file held in memory.

use std::ops::Range;

use bytes::Bytes;

use super::source::check_range;
use super::{Chunks, Source};
use crate::error::Result;

/// Bytes in memory. They are never copied, so string views point into them.
#[derive(Clone, Debug)]
pub struct MemorySource {
    name: String,
    data: Bytes,
}

impl MemorySource {
    /// `name` stands in errors, and its extension picks a text file's codec.
    pub fn new(name: impl Into<String>, data: impl Into<Bytes>) -> Self {
        Self { name: name.into(), data: data.into() }
    }
}

impl Source for MemorySource {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> Option<u64> {
        Some(self.data.len() as u64)
    }

    fn stream(&self, expected: Range<u64>) -> Result<Chunks> {
        let start = expected.start.min(self.data.len() as u64) as usize;
        Ok(Box::new(std::iter::once(Ok(self.data.slice(start..)))))
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        check_range(&self.name, &range, self.data.len() as u64)?;
        Ok(self.data.slice(range.start as usize..range.end as usize))
    }
}

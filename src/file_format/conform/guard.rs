//! Keeps a damaged file from taking the caller down.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::io::{MemorySource, Source};

/// Runs `work`, and turns its panic into an error. What `work` changed must not be used after one.
pub(crate) fn guard<T>(format: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no reason");
        Err(Error::corrupt(format!("the {format} data cannot be decoded: {text}")))
    })
}

/// `source` and its size. A stream is read into memory, because its footer comes last.
pub(crate) fn whole_file(source: Arc<dyn Source>) -> Result<(Arc<dyn Source>, u64)> {
    if let Some(size) = source.size() {
        return Ok((source, size));
    }
    let mut bytes = Vec::new();
    for chunk in source.stream(0..u64::MAX)? {
        bytes.extend_from_slice(&chunk?);
    }
    let size = bytes.len() as u64;
    Ok((Arc::new(MemorySource::new(source.name(), bytes::Bytes::from(bytes))), size))
}

//! One readable file.

use std::io::Read;
use std::ops::Range;

use bytes::Bytes;

use crate::error::{Error, Result};

/// How much is read at once: few system calls, yet still in the CPU's cache when it is parsed.
pub(crate) const CHUNK_BYTES: usize = 512 << 10;

/// Consecutive pieces of a file. Arrays may point into them.
pub type Chunks = Box<dyn Iterator<Item = Result<Bytes>> + Send>;

/// A file, in memory, on a disk or in a remote store; or a stream that can be read once.
pub trait Source: Send + Sync {
    /// The path or URL. It names the file in errors, and its extension picks a text file's codec.
    fn name(&self) -> &str;

    /// The size in bytes, or `None` for a stream.
    fn size(&self) -> Option<u64>;

    /// The bytes from `expected.start` to the end of the file. The caller expects to stop a little
    /// past `expected.end`, so that is how much to ask a store for at first.
    fn stream(&self, expected: Range<u64>) -> Result<Chunks>;

    /// Exactly the bytes of `range`.
    fn read(&self, range: Range<u64>) -> Result<Bytes>;
}

/// Reads `length` bytes, or all that are left, into a fresh buffer of the size that they need.
pub(super) fn read_up_to(reader: impl Read, length: usize) -> Result<Bytes> {
    // `read_to_end` fills spare capacity without zeroing it first.
    let mut buffer = Vec::with_capacity(length);
    reader.take(length as u64).read_to_end(&mut buffer)?;
    buffer.shrink_to_fit();
    Ok(buffer.into())
}

/// Refuses a range that does not lie inside a file of `size` bytes.
pub(crate) fn check_range(name: &str, range: &Range<u64>, size: u64) -> Result<()> {
    if range.start <= range.end && range.end <= size {
        return Ok(());
    }
    let message = format!("bytes {range:?} are wanted of a file of {size} bytes");
    Err(Error::corrupt(message).in_file(name))
}

/// The error for going back or ahead in a stream.
pub(super) fn not_seekable(name: &str) -> Error {
    Error::unsupported("a stream can be read only once, from its start")
        .in_file(name)
        .with_fix("save it to a file and read that")
}

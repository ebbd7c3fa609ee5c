//! One readable file.

use std::ops::Range;

use bytes::Bytes;

use crate::error::Result;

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

//! Where a file's bytes come from.

mod cursor;
mod decompress;
mod file;
mod memory;
mod pool;
mod source;
mod stream;
pub(crate) mod vint;

pub(crate) use cursor::Cursor;
pub(crate) use decompress::decompress;
pub use file::FileSource;
pub use memory::MemorySource;
pub(crate) use source::CHUNK_BYTES;
#[cfg(feature = "object-store")]
pub(crate) use source::check_range;
pub use source::{Chunks, Source};
pub use stream::StreamSource;

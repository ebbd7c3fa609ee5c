//! Compression.

#[cfg(feature = "compression")]
mod built_in;
mod catalogue;
mod traits;

pub use catalogue::Codecs;
pub use traits::{Codec, Compressor, Decompressor};

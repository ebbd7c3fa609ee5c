//! Compression.

mod catalogue;
mod traits;

pub use catalogue::Codecs;
pub use traits::{Codec, Compressor, Decompressor};

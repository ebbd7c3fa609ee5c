//! What a codec must do.

use std::io::BufRead;

use crate::error::Result;

/// Hadoop's `CompressionCodec`: one stream format, for whole text files and for the pieces of a
/// SequenceFile or RCFile.
pub trait Codec: Send + Sync {
    /// The short name, such as `gzip`.
    fn name(&self) -> &str;

    /// The Java class that a container's header names.
    fn class_name(&self) -> &str;

    /// What a compressed text file's name ends in, such as `.gz`.
    fn extension(&self) -> &str;

    /// A decompressor that refuses to hold a block of more than `block_limit` bytes.
    fn decompressor(&self, block_limit: usize) -> Result<Box<dyn Decompressor>>;

    /// A compressor.
    fn compressor(&self) -> Result<Box<dyn Compressor>>;
}

/// Decompresses one input after another.
pub trait Decompressor: Send {
    /// Appends the next piece to `output`: about as much as its spare capacity holds, or one of
    /// the format's blocks.
    ///
    /// Returns `false`, perhaps with a last piece, once `input` is used up; the next call then
    /// starts a new input. Input that ends in the middle of a stream is an error.
    fn read(&mut self, input: &mut dyn BufRead, output: &mut Vec<u8>) -> Result<bool>;
}

/// Compresses one stream after another.
pub trait Compressor: Send {
    /// Takes all of `input`, and appends to `output` whatever is ready.
    fn write(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<()>;

    /// Appends the end of the stream. The next call starts a new stream.
    fn finish(&mut self, output: &mut Vec<u8>) -> Result<()>;
}

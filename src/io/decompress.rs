//! A compressed file's chunks, decompressed.

use std::io::BufRead;

use super::pool::BufferPool;
use super::{CHUNK_BYTES, Chunks, Cursor};
use crate::codec::Decompressor;
use crate::error::Result;

/// Small files get small buffers: chunks start at this size and grow.
const FIRST_CHUNK_BYTES: usize = 64 << 10;

/// The decompressed form of `compressed`. An error's offset counts decompressed bytes.
pub(crate) fn decompress(compressed: Chunks, mut decompressor: Box<dyn Decompressor>) -> Chunks {
    let mut input = Cursor::new(compressed, 0);
    let pool = BufferPool::default();
    let (mut produced, mut has_more) = (0, true);
    Box::new(std::iter::from_fn(move || {
        has_more.then(|| {
            let capacity = produced.clamp(FIRST_CHUNK_BYTES as u64, CHUNK_BYTES as u64);
            let mut chunk = pool.take(capacity as usize);
            let outcome = fill(decompressor.as_mut(), &mut input, &mut chunk);
            produced += chunk.len() as u64;
            has_more = matches!(outcome, Ok(true));
            outcome.map_err(|error| error.at_offset(produced))?;
            Ok(pool.lend(chunk))
        })
    }))
}

/// Reads until another piece like the last would not fit. Returns whether more may follow.
fn fill(
    decompressor: &mut dyn Decompressor,
    input: &mut dyn BufRead,
    chunk: &mut Vec<u8>,
) -> Result<bool> {
    let capacity = chunk.capacity();
    loop {
        let before = chunk.len();
        let has_more = decompressor.read(input, chunk)?;
        if !has_more || 2 * chunk.len() - before >= capacity {
            return Ok(has_more);
        }
    }
}

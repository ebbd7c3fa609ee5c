//! The Rust engines, each set up once for a table so that only its work is timed.

mod arrow_csv;
mod ours;

use std::io::{self, Write};
use std::path::Path;

use arrow_array::RecordBatch;
use bytes::Bytes;

use crate::Result;
pub use arrow_csv::ArrowCsv;
pub use ours::Ours;

/// A reader and writer of one table.
pub trait Engine {
    /// Reads a whole file into memory.
    fn read_file(&self, path: &Path) -> Result<Vec<RecordBatch>>;

    /// Reads text that is already in memory.
    fn read_bytes(&self, text: Bytes) -> Result<Vec<RecordBatch>>;

    /// Writes rows as text.
    fn write(&self, batches: &[RecordBatch], sink: Box<dyn Write + Send>) -> Result<()>;
}

/// A sink that drops its bytes, but not before they have been made.
pub struct Discard;

impl Write for Discard {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(std::hint::black_box(bytes).len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! Where a text file's bytes go, compressed or not.

use std::io::Write;

use crate::codec::Compressor;
use crate::error::Result;

/// A writer with an optional compressor before it.
pub(crate) struct Sink {
    writer: Box<dyn Write + Send>,
    compressor: Option<Box<dyn Compressor>>,
    compressed: Vec<u8>,
}

impl Sink {
    pub(crate) fn new(
        writer: Box<dyn Write + Send>,
        compressor: Option<Box<dyn Compressor>>,
    ) -> Self {
        Self { writer, compressor, compressed: Vec::new() }
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let Some(compressor) = &mut self.compressor else {
            return Ok(self.writer.write_all(bytes)?);
        };
        self.compressed.clear();
        compressor.write(bytes, &mut self.compressed)?;
        Ok(self.writer.write_all(&self.compressed)?)
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        if let Some(compressor) = &mut self.compressor {
            self.compressed.clear();
            compressor.finish(&mut self.compressed)?;
            self.writer.write_all(&self.compressed)?;
        }
        Ok(self.writer.flush()?)
    }
}

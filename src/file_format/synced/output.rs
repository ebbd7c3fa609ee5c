//! Writes the parts of a SequenceFile or an RCFile.

use std::io::Write;

use super::{Header, Layout, SYNC_BYTES};
use crate::codec::{Codec, Compressor};
use crate::error::{Error, Result};
use crate::file_format::ContainerOutput;
use crate::report::Mode;
use crate::schema::TableDef;

/// A file being written. Small parts gather in `buffer` until [`drain`](Self::drain).
pub(in crate::file_format) struct FileOutput {
    pub buffer: Vec<u8>,
    sink: Box<dyn Write + Send>,
    compressor: Option<Box<dyn Compressor>>,
    sync_mark: [u8; SYNC_BYTES],
}

impl FileOutput {
    /// Starts with the header.
    pub fn new(
        output: ContainerOutput<'_>,
        layout: Layout,
        codec: Option<&dyn Codec>,
    ) -> Result<Self> {
        if let Some(codec) = codec.filter(|_| output.options.policy.mode() == Mode::Checked) {
            check_hive_reads(&layout, codec)?;
        }
        let header = Header::new(layout, codec.map(|codec| codec.class_name().to_owned()));
        let mut buffer = Vec::new();
        header.write(&mut buffer);
        let compressor = codec.map(|codec| codec.compressor()).transpose()?;
        Ok(Self { buffer, sink: output.sink, compressor, sync_mark: header.sync_mark })
    }

    pub fn is_compressed(&self) -> bool {
        self.compressor.is_some()
    }

    pub fn sync(&mut self) {
        self.buffer.extend(self.sync_mark);
    }

    /// Adds a length in four bytes.
    pub fn length(&mut self, length: usize) {
        self.buffer.extend((length as u32).to_be_bytes());
    }

    /// Replaces `piece` by its compressed form, if the file is compressed. `spare` is scratch space.
    pub fn pack(&mut self, piece: &mut Vec<u8>, spare: &mut Vec<u8>) -> Result<()> {
        if let Some(compressor) = &mut self.compressor {
            spare.clear();
            compressor.write(piece, spare)?;
            compressor.finish(spare)?;
            piece.clear();
            piece.extend_from_slice(spare);
        }
        Ok(())
    }

    /// Adds a piece of any size, and leaves it empty.
    pub fn append(&mut self, piece: &mut Vec<u8>) -> Result<()> {
        const WORTH_A_WRITE: usize = 64 << 10;
        if self.buffer.len() + piece.len() < WORTH_A_WRITE {
            self.buffer.append(piece);
            return Ok(());
        }
        self.drain()?;
        self.sink.write_all(piece)?;
        piece.clear();
        Ok(())
    }

    pub fn drain(&mut self) -> Result<()> {
        self.sink.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.drain()?;
        Ok(self.sink.flush()?)
    }
}

/// Refuses the codecs that Hive writes in a container and then cannot read.
fn check_hive_reads(layout: &Layout, codec: &dyn Codec) -> Result<()> {
    let (message, other) = match (codec.name(), layout) {
        ("bzip2", Layout::Columnar { .. }) => {
            ("Hive reads a bzip2 RCFile as having no rows", "gzip")
        }
        ("lzop", _) => ("Hive reads lzop only as a text file", "lzo"),
        _ => return Ok(()),
    };
    Err(Error::invalid(message).with_fix(format!("use {other}, or Hive mode to write it anyway")))
}

/// A size in bytes that a table's property may give.
pub(in crate::file_format) fn size_property(
    table: &TableDef,
    key: &str,
    default: usize,
) -> Result<usize> {
    table.property(key).map_or(Ok(default), |text| {
        let size = text.trim().parse();
        size.map_err(|_| Error::invalid(format!("{key} is {text:?}, not a number of bytes")))
    })
}

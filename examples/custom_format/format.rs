//! A container in which each record follows its length in four big-endian bytes.

use std::io::{BufWriter, Write};

use hive_serde::bytes::BytesMut;
use hive_serde::file_format::{
    BlockReader, BlockWriter, ContainerInput, ContainerOutput, InputFormat, OutputFormat,
    PlacedBlock,
};
use hive_serde::io::Chunks;
use hive_serde::row_format::{Block, Output, RecordBuffer, Records};
use hive_serde::{Error, ErrorKind, Result};

/// Serves as both `INPUTFORMAT` and `OUTPUTFORMAT`. Its files cannot be split.
pub struct LengthPrefixed;

impl InputFormat for LengthPrefixed {
    fn open(&self, input: ContainerInput<'_>) -> Result<Box<dyn BlockReader>> {
        // The split that holds the first byte reads the whole file.
        let chunks = match input.range.contains(&0) {
            true => input.source.stream(0..u64::MAX)?,
            false => Box::new(std::iter::empty()),
        };
        let limit = input.options.limits.record_bytes.min(1 << 30);
        Ok(Box::new(Reader { chunks, limit, unread: BytesMut::new(), offset: 0 }))
    }
}

struct Reader {
    chunks: Chunks,
    limit: usize,
    unread: BytesMut,
    /// Where `unread` starts in the file.
    offset: u64,
}

impl BlockReader for Reader {
    fn next_block(&mut self) -> Result<Option<PlacedBlock>> {
        let (mut spans, mut end) = (Vec::new(), 0);
        while end < 1 << 20 {
            let length =
                self.unread[end..].first_chunk().map(|it| u32::from_be_bytes(*it) as usize);
            if length.is_some_and(|length| length > self.limit) {
                let error = Error::new(ErrorKind::Limit, "a record is longer than the limit");
                return Err(error.at_offset(self.offset + end as u64));
            }
            if let Some(length) = length.filter(|length| end + 4 + length <= self.unread.len()) {
                end += 4 + length;
                spans.push((end - length) as u32..end as u32);
            } else if let Some(chunk) = self.chunks.next() {
                self.unread.extend_from_slice(&chunk?);
            } else if end > 0 {
                break;
            } else if self.unread.is_empty() {
                return Ok(None);
            } else {
                return Err(Error::corrupt("the file ends inside a record").at_offset(self.offset));
            }
        }
        let data = self.unread.split_to(end).freeze();
        let offset = self.offset;
        self.offset += end as u64;
        let block = Block::Records(Records { data, spans });
        Ok(Some(PlacedBlock { block, offset, is_verbatim: true, skipped_lines: 0 }))
    }
}

impl OutputFormat for LengthPrefixed {
    fn create(&self, output: ContainerOutput<'_>) -> Result<Box<dyn BlockWriter>> {
        Ok(Box::new(Writer(BufWriter::new(output.sink))))
    }
}

struct Writer(BufWriter<Box<dyn Write + Send>>);

impl BlockWriter for Writer {
    fn new_output(&self) -> Output {
        Output::Records(RecordBuffer::default())
    }

    fn write(&mut self, rows: &Output) -> Result<()> {
        let Output::Records(records) = rows else { unreachable!("records were asked for") };
        let mut start = 0;
        for &end in &records.ends {
            let length =
                u32::try_from(end - start).map_err(|_| Error::invalid("a record is too long"))?;
            self.0.write_all(&length.to_be_bytes())?;
            self.0.write_all(&records.data[start..end])?;
            start = end;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        Ok(self.0.flush()?)
    }
}

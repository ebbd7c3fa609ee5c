//! Hadoop's `BlockCompressorStream`: a run's plain size, then blocks, each after its stored size,
//! until they add up to it.

use std::io::BufRead;
use std::marker::PhantomData;

use super::blocks::{BlockFormat, Frames, compress_block, decompress_block, read_u32, with_block};
use crate::codec::Decompressor;
use crate::error::{Error, Result};

/// How the frame formats of the `lz4` command and of most Snappy tools begin. They share their
/// extensions with Hadoop's, which cannot read them.
const FOREIGN_STARTS: [u32; 2] = [0x0422_4d18, 0xff06_0000];

pub(super) struct HadoopReader<F> {
    limit: usize,
    /// What the current run has yet to give.
    left_in_run: usize,
    format: PhantomData<F>,
}

impl<F> HadoopReader<F> {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, left_in_run: 0, format: PhantomData }
    }
}

impl<F: BlockFormat> Decompressor for HadoopReader<F> {
    fn read(&mut self, input: &mut dyn BufRead, output: &mut Vec<u8>) -> Result<bool> {
        while self.left_in_run == 0 {
            if input.fill_buf()?.is_empty() {
                return Ok(false);
            }
            let size = read_u32(F::NAME, input)?;
            if FOREIGN_STARTS.contains(&size) {
                let message = format!("this is the {} frame format, not Hadoop's", F::NAME);
                return Err(Error::unsupported(message)
                    .with_cause("a command-line tool compressed it; Hive cannot read it either")
                    .with_fix("decompress it with the same tool"));
            }
            self.left_in_run = size as usize;
        }
        let stored = read_u32(F::NAME, input)? as usize;
        self.left_in_run -= with_block(F::NAME, input, stored, self.limit, |block| {
            decompress_block::<F>(block, self.left_in_run, self.limit, output)
        })?;
        Ok(true)
    }
}

#[derive(Default)]
pub(super) struct HadoopFrames<F> {
    format: F,
    has_blocks: bool,
}

impl<F: BlockFormat> Frames for HadoopFrames<F> {
    fn write_block(&mut self, block: &[u8], output: &mut Vec<u8>) -> Result<()> {
        self.has_blocks = true;
        output.extend((block.len() as u32).to_be_bytes());
        let size_at = output.len();
        output.extend([0; 4]);
        let stored = compress_block(&mut self.format, block, output)? as u32;
        output[size_at..size_at + 4].copy_from_slice(&stored.to_be_bytes());
        Ok(())
    }

    fn end_stream(&mut self, output: &mut Vec<u8>) {
        if !std::mem::take(&mut self.has_blocks) {
            output.extend([0; 4]);
        }
    }
}

//! The `lzop` command's file format: a header, LZO blocks with checksums, and a zero.

use std::io::BufRead;

use super::blocks::{
    Frames, Lzo, compress_block, decompress_block, read_array, read_u32, with_block,
};
use super::damaged;
use crate::codec::Decompressor;
use crate::error::{Error, Result};

const NAME: &str = "lzop";
const MAGIC: [u8; 9] = *b"\x89LZO\0\r\n\x1a\n";
/// The version from which the header has the layout read here. It dates from 1997.
const LAYOUT_VERSION: u16 = 0x0940;
/// Version, library version, version needed, method, level, flags, mode, time, name length.
const FIXED_HEADER_BYTES: usize = 2 + 2 + 2 + 1 + 1 + 4 + 4 + 8 + 1;

const PLAIN_ADLER: u32 = 0x1;
const STORED_ADLER: u32 = 0x2;
const EXTRA_FIELD: u32 = 0x40;
const PLAIN_CRC: u32 = 0x100;
const STORED_CRC: u32 = 0x200;
const MULTIPART: u32 = 0x400;
const FILTER: u32 = 0x800;
const HEADER_CRC: u32 = 0x1000;

fn adler(bytes: &[u8]) -> u32 {
    simd_adler32::adler32(&bytes)
}

fn crc(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

/// The Adler-32 and CRC-32 that a block states.
#[derive(Default)]
struct Checksums(Option<u32>, Option<u32>);

impl Checksums {
    fn read(input: &mut dyn BufRead, has_adler: bool, has_crc: bool) -> Result<Self> {
        let mut read_if = |is_there: bool| is_there.then(|| read_u32(NAME, input)).transpose();
        Ok(Self(read_if(has_adler)?, read_if(has_crc)?))
    }

    fn check(&self, bytes: &[u8]) -> Result<()> {
        let is_sound = self.0.is_none_or(|sum| sum == adler(bytes))
            && self.1.is_none_or(|sum| sum == crc(bytes));
        if is_sound { Ok(()) } else { Err(damaged(NAME, "a checksum does not match")) }
    }
}

pub(super) struct LzopReader {
    limit: usize,
    /// The header's flags, while inside a stream.
    flags: Option<u32>,
}

impl LzopReader {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, flags: None }
    }
}

/// Returns the flags.
fn read_header(input: &mut dyn BufRead) -> Result<u32> {
    if read_array(NAME, input)? != MAGIC {
        return Err(damaged(NAME, "the header is missing"));
    }
    let fixed: [u8; FIXED_HEADER_BYTES] = read_array(NAME, input)?;
    let version = u16::from_be_bytes([fixed[0], fixed[1]]);
    let flags = u32::from_be_bytes([fixed[8], fixed[9], fixed[10], fixed[11]]);
    if version < LAYOUT_VERSION || flags & (EXTRA_FIELD | MULTIPART | FILTER) != 0 {
        let message = format!("lzop version {version:#x} with flags {flags:#x} is not supported");
        return Err(Error::unsupported(message).with_fix("decompress the file with lzop"));
    }
    let name_length = fixed[FIXED_HEADER_BYTES - 1].into();
    let header =
        with_block(NAME, input, name_length, usize::MAX, |name| Ok([&fixed, name].concat()))?;
    Checksums::read(input, flags & HEADER_CRC == 0, flags & HEADER_CRC != 0)?.check(&header)?;
    Ok(flags)
}

impl Decompressor for LzopReader {
    fn read(&mut self, input: &mut dyn BufRead, output: &mut Vec<u8>) -> Result<bool> {
        let flags = match self.flags {
            Some(flags) => flags,
            None if input.fill_buf()?.is_empty() => return Ok(false),
            None => *self.flags.insert(read_header(input)?),
        };
        let plain = read_u32(NAME, input)? as usize;
        if plain == 0 {
            self.flags = None;
            return Ok(true);
        }
        let stored = read_u32(NAME, input)? as usize;
        let plain_sums = Checksums::read(input, flags & PLAIN_ADLER != 0, flags & PLAIN_CRC != 0)?;
        let stored_sums = match stored < plain {
            true => Checksums::read(input, flags & STORED_ADLER != 0, flags & STORED_CRC != 0)?,
            false => Checksums::default(),
        };
        let start = output.len();
        with_block(NAME, input, stored, self.limit, |block| {
            stored_sums.check(block)?;
            if stored < plain {
                decompress_block::<Lzo>(block, plain, self.limit, output)?;
            } else {
                output.extend_from_slice(block);
            }
            Ok(())
        })?;
        if output.len() - start != plain {
            return Err(damaged(NAME, "a block is not of its stated size"));
        }
        plain_sums.check(&output[start..])?;
        Ok(true)
    }
}

#[derive(Default)]
pub(super) struct LzopFrames {
    lzo: Lzo,
    has_header: bool,
}

impl LzopFrames {
    fn begin_stream(&mut self, output: &mut Vec<u8>) {
        if std::mem::replace(&mut self.has_header, true) {
            return;
        }
        const VERSIONS: [u16; 3] = [0x1010, 0x2050, LAYOUT_VERSION];
        const LZO1X_AND_LEVEL: [u8; 2] = [1, 5];
        const FILE_MODE: u32 = 0o100_644;
        output.extend(MAGIC);
        let start = output.len();
        output.extend(VERSIONS.into_iter().flat_map(u16::to_be_bytes));
        output.extend(LZO1X_AND_LEVEL);
        output.extend([PLAIN_ADLER, FILE_MODE].into_iter().flat_map(u32::to_be_bytes));
        output.resize(start + FIXED_HEADER_BYTES, 0);
        output.extend(adler(&output[start..]).to_be_bytes());
    }
}

impl Frames for LzopFrames {
    fn write_block(&mut self, block: &[u8], output: &mut Vec<u8>) -> Result<()> {
        self.begin_stream(output);
        let plain = block.len() as u32;
        let size_at = output.len() + 4;
        output.extend([plain, plain, adler(block)].into_iter().flat_map(u32::to_be_bytes));
        let start = output.len();
        let stored = compress_block(&mut self.lzo, block, output)? as u32;
        if stored < plain {
            output[size_at..size_at + 4].copy_from_slice(&stored.to_be_bytes());
        } else {
            output.truncate(start);
            output.extend_from_slice(block);
        }
        Ok(())
    }

    fn end_stream(&mut self, output: &mut Vec<u8>) {
        self.begin_stream(output);
        self.has_header = false;
        output.extend([0; 4]);
    }
}

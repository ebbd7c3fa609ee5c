//! The formats whose libraries do their own framing: gzip, zlib, bzip2 and zstd.

use std::io::BufRead;

use flate2::{FlushCompress, FlushDecompress};
use zstd::stream::raw::{CParameter, DParameter, InBuffer, Operation, OutBuffer};

use super::{cannot_compress, cut_short, damaged};
use crate::codec::{Compressor, Decompressor};
use crate::error::Result;

const DEFLATE_WINDOW_BITS: u8 = 15;
/// The least spare capacity that a library is given to write into.
const LEAST_ROOM: usize = 256;
const SWEPT_BYTES: usize = 1 << 20;

/// What one call of a library did.
struct Step {
    consumed: usize,
    ended_stream: bool,
}

/// A library's decoder. After the end of one stream it is ready for another.
trait Decode: Send {
    fn decode(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<Step, String>;
}

/// Reads streams laid end to end as one.
struct Streams<D> {
    name: &'static str,
    decoder: D,
    is_inside_stream: bool,
}

fn streams(name: &'static str, decoder: impl Decode + 'static) -> Box<dyn Decompressor> {
    Box::new(Streams { name, decoder, is_inside_stream: false })
}

impl<D: Decode> Decompressor for Streams<D> {
    fn read(&mut self, input: &mut dyn BufRead, output: &mut Vec<u8>) -> Result<bool> {
        output.reserve(1);
        if output.is_empty() {
            // A reused buffer lies in the parsing core's cache. One sweep takes it back faster
            // than a decoder's small writes do.
            output.resize(output.capacity().min(SWEPT_BYTES), 0);
            output.clear();
        }
        while output.len() < output.capacity() {
            let available = input.fill_buf()?;
            if available.is_empty() && !self.is_inside_stream {
                return Ok(false);
            }
            let before = output.len();
            let step = self.decoder.decode(available, output);
            let step = step.map_err(|detail| damaged(self.name, detail))?;
            if step.consumed == 0 && output.len() == before && !step.ended_stream {
                return Err(cut_short(self.name));
            }
            input.consume(step.consumed);
            self.is_inside_stream = !step.ended_stream;
        }
        Ok(true)
    }
}

/// A library's encoder. With no input it works towards the end of the stream, after which it is
/// ready for another.
trait Encode: Send {
    fn encode(&mut self, input: Option<&[u8]>, output: &mut Vec<u8>) -> Result<Step>;
}

struct Encoder<E>(E);

impl<E: Encode> Compressor for Encoder<E> {
    fn write(&mut self, mut input: &[u8], output: &mut Vec<u8>) -> Result<()> {
        while !input.is_empty() {
            output.reserve(LEAST_ROOM + input.len() / 4);
            input = &input[self.0.encode(Some(input), output)?.consumed..];
        }
        Ok(())
    }

    fn finish(&mut self, output: &mut Vec<u8>) -> Result<()> {
        loop {
            output.reserve(LEAST_ROOM);
            if self.0.encode(None, output)?.ended_stream {
                return Ok(());
            }
        }
    }
}

struct Inflate {
    state: flate2::Decompress,
    is_gzip: bool,
}

pub(super) fn inflater(name: &'static str) -> Box<dyn Decompressor> {
    let is_gzip = name == "gzip";
    let state = match is_gzip {
        true => flate2::Decompress::new_gzip(DEFLATE_WINDOW_BITS),
        false => flate2::Decompress::new(true),
    };
    streams(name, Inflate { state, is_gzip })
}

impl Decode for Inflate {
    fn decode(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<Step, String> {
        let before = self.state.total_in();
        let status = self.state.decompress_vec(input, output, FlushDecompress::None);
        let status =
            status.map_err(|error| error.message().unwrap_or("invalid data").to_owned())?;
        let consumed = (self.state.total_in() - before) as usize;
        let ended_stream = status == flate2::Status::StreamEnd;
        match (ended_stream, self.is_gzip) {
            // `reset` cannot ask for a gzip header.
            (true, true) => self.state = flate2::Decompress::new_gzip(DEFLATE_WINDOW_BITS),
            (true, false) => self.state.reset(true),
            (false, _) => {}
        }
        Ok(Step { consumed, ended_stream })
    }
}

pub(super) fn deflater(name: &str) -> Box<dyn Compressor> {
    let level = flate2::Compression::default();
    Box::new(Encoder(match name {
        "gzip" => flate2::Compress::new_gzip(level, DEFLATE_WINDOW_BITS),
        _ => flate2::Compress::new(level, true),
    }))
}

impl Encode for flate2::Compress {
    fn encode(&mut self, input: Option<&[u8]>, output: &mut Vec<u8>) -> Result<Step> {
        let before = self.total_in();
        let flush = if input.is_some() { FlushCompress::None } else { FlushCompress::Finish };
        let status = self.compress_vec(input.unwrap_or_default(), output, flush);
        let ended_stream = status.map_err(cannot_compress)? == flate2::Status::StreamEnd;
        let consumed = (self.total_in() - before) as usize;
        if ended_stream {
            self.reset();
        }
        Ok(Step { consumed, ended_stream })
    }
}

pub(super) fn bzip2_decompressor(name: &'static str) -> Box<dyn Decompressor> {
    streams(name, bzip2::Decompress::new(false))
}

impl Decode for bzip2::Decompress {
    fn decode(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<Step, String> {
        let before = self.total_in();
        let status = self.decompress_vec(input, output).map_err(|error| error.to_string())?;
        let consumed = (self.total_in() - before) as usize;
        let ended_stream = status == bzip2::Status::StreamEnd;
        if ended_stream {
            *self = Self::new(false);
        }
        Ok(Step { consumed, ended_stream })
    }
}

/// The library cannot reset its state, so each stream makes its own.
struct Bzip2(Option<bzip2::Compress>);

pub(super) fn bzip2_compressor() -> Box<dyn Compressor> {
    Box::new(Encoder(Bzip2(None)))
}

impl Encode for Bzip2 {
    fn encode(&mut self, input: Option<&[u8]>, output: &mut Vec<u8>) -> Result<Step> {
        let state =
            self.0.get_or_insert_with(|| bzip2::Compress::new(bzip2::Compression::best(), 0));
        let before = state.total_in();
        let action = if input.is_some() { bzip2::Action::Run } else { bzip2::Action::Finish };
        let status = state.compress_vec(input.unwrap_or_default(), output, action);
        let ended_stream = status.map_err(cannot_compress)? == bzip2::Status::StreamEnd;
        let consumed = (state.total_in() - before) as usize;
        if ended_stream {
            self.0 = None;
        }
        Ok(Step { consumed, ended_stream })
    }
}

pub(super) fn zstd_decompressor(name: &'static str, limit: usize) -> Result<Box<dyn Decompressor>> {
    let mut decoder = zstd::stream::raw::Decoder::new()?;
    decoder.set_parameter(DParameter::WindowLogMax(limit.ilog2().min(30)))?;
    Ok(streams(name, decoder))
}

impl Decode for zstd::stream::raw::Decoder<'static> {
    fn decode(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<Step, String> {
        let (mut input, filled) = (InBuffer::around(input), output.len());
        let wanted = self.run(&mut input, &mut OutBuffer::around_pos(output, filled));
        let wanted = wanted.map_err(|error| error.to_string())?;
        Ok(Step { consumed: input.pos(), ended_stream: wanted == 0 })
    }
}

pub(super) fn zstd_compressor() -> Result<Box<dyn Compressor>> {
    let mut encoder = zstd::stream::raw::Encoder::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
    encoder.set_parameter(CParameter::ChecksumFlag(true))?;
    Ok(Box::new(Encoder(encoder)))
}

impl Encode for zstd::stream::raw::Encoder<'static> {
    fn encode(&mut self, input: Option<&[u8]>, output: &mut Vec<u8>) -> Result<Step> {
        let filled = output.len();
        let mut output = OutBuffer::around_pos(output, filled);
        let Some(input) = input else {
            let unwritten = self.finish(&mut output, true).map_err(cannot_compress)?;
            return Ok(Step { consumed: 0, ended_stream: unwritten == 0 });
        };
        let mut input = InBuffer::around(input);
        self.run(&mut input, &mut output).map_err(cannot_compress)?;
        Ok(Step { consumed: input.pos(), ended_stream: false })
    }
}

//! The framing of compressed streams.

use std::io::BufReader;

use arbitrary::{Arbitrary, Result, Unstructured};
use hive_serde::Registry;
use hive_serde::codec::Codec;

use super::damage::Damage;

pub const CODECS: &[&str] = &["snappy", "lz4", "lzo", "lzop", "gzip", "deflate", "zstd", "bzip2"];

#[derive(Debug)]
pub struct CodecInput {
    codec: &'static str,
    chunk_size: usize,
    cut: u16,
    damage: Damage,
    /// Each becomes a stream, and the streams are joined.
    parts: Vec<Vec<u8>>,
}

impl<'a> Arbitrary<'a> for CodecInput {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        let (codec, chunk_size) = (*source.choose(CODECS)?, *source.choose(&[4096, 1, 7])?);
        let (cut, damage, count) =
            (source.arbitrary()?, source.arbitrary()?, source.int_in_range(1..=2)?);
        let part = |_| {
            let (times, len) = (source.int_in_range(1..=40)?, source.int_in_range(0..=200)?);
            Ok(source.bytes(source.len().min(len))?.repeat(times))
        };
        let parts = (0..count).map(part).collect::<Result<_>>()?;
        Ok(Self { codec, chunk_size, cut, damage, parts })
    }
}

impl CodecInput {
    /// A stream gives back its bytes in chunks of any size; a cut one gives no others; a damaged
    /// one causes no panic.
    pub fn check(&self) {
        let codec = Registry::default().codecs().get(self.codec).unwrap();
        let (mut compressor, mut file) = (codec.compressor().unwrap(), Vec::new());
        for part in &self.parts {
            compressor.write(part, &mut file).unwrap();
            compressor.finish(&mut file).unwrap();
        }
        let plain = self.parts.concat();
        assert!(self.decompress(&*codec, &file).unwrap() == plain);
        if let Ok(start) =
            self.decompress(&*codec, &file[..usize::from(self.cut) % (file.len() + 1)])
        {
            assert!(
                [&[][..], &self.parts[0], &plain].contains(&&start[..]),
                "a cut goes unnoticed"
            );
        }
        drop(self.decompress(&*codec, &self.damage.apply(&file)));
    }

    fn decompress(&self, codec: &dyn Codec, file: &[u8]) -> hive_serde::Result<Vec<u8>> {
        let mut decompressor = codec.decompressor(1 << 20)?;
        let (mut input, mut plain) = (BufReader::with_capacity(self.chunk_size, file), Vec::new());
        loop {
            plain.reserve(4096);
            if !decompressor.read(&mut input, &mut plain)? {
                return Ok(plain);
            }
        }
    }
}

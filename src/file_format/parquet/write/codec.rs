//! Compresses pages.

use std::io::{self, Write as _};

use parquet::basic::Compression;

use crate::error::{Error, Result};
use crate::options::WriteOptions;
use crate::schema::TableDef;

#[derive(Clone, Copy)]
pub(super) enum PageCodec {
    None,
    Snappy,
    Gzip,
    Zstd,
    Lz4,
}

impl PageCodec {
    pub fn of(table: &TableDef, options: &WriteOptions) -> Result<Self> {
        let name = options.compression.as_deref().or_else(|| table.property("parquet.compression"));
        let name = name.unwrap_or("snappy");
        let short = name.rsplit('.').next().unwrap_or(name).trim().to_ascii_lowercase();
        Ok(match short.trim_end_matches("codec") {
            "none" | "uncompressed" => Self::None,
            "snappy" => Self::Snappy,
            "gzip" | "gz" => Self::Gzip,
            "zstd" | "zst" | "zstandard" => Self::Zstd,
            "lz4" | "lz4_raw" => Self::Lz4,
            _ => {
                return Err(Error::invalid(format!("Parquet cannot be compressed with {name:?}"))
                    .with_fix("choose snappy, zstd, gzip, lz4 or none"));
            }
        })
    }

    pub fn declared(self) -> Compression {
        match self {
            Self::None => Compression::UNCOMPRESSED,
            Self::Snappy => Compression::SNAPPY,
            Self::Gzip => Compression::GZIP(Default::default()),
            Self::Zstd => Compression::ZSTD(Default::default()),
            Self::Lz4 => Compression::LZ4_RAW,
        }
    }
}

/// A codec, and the memory that it reuses from page to page.
pub(super) struct PageCompressor {
    pub codec: PageCodec,
    snappy: snap::raw::Encoder,
    zstd: Option<zstd::bulk::Compressor<'static>>,
    output: Vec<u8>,
}

impl PageCompressor {
    pub fn new(codec: PageCodec) -> Self {
        Self { codec, snappy: snap::raw::Encoder::new(), zstd: None, output: Vec::new() }
    }

    pub fn compress<'a>(&'a mut self, page: &'a [u8]) -> io::Result<&'a [u8]> {
        let Self { codec, snappy, zstd, output } = self;
        // No codec's worst case is above Snappy's, but for a header.
        let room = snap::raw::max_compress_len(page.len()) + 128;
        if output.len() < room && !matches!(codec, PageCodec::None) {
            output.resize(room, 0);
        }
        let length = match codec {
            PageCodec::None => return Ok(page),
            PageCodec::Snappy => snappy.compress(page, output)?,
            PageCodec::Lz4 => {
                lz4_flex::block::compress_into(page, output).map_err(io::Error::other)?
            }
            PageCodec::Zstd => {
                let zstd = match zstd {
                    Some(zstd) => zstd,
                    None => {
                        zstd.insert(zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?)
                    }
                };
                zstd.compress_to_buffer(page, &mut output[..])?
            }
            PageCodec::Gzip => {
                output.clear();
                let mut gzip = flate2::write::GzEncoder::new(&mut *output, Default::default());
                gzip.write_all(page)?;
                gzip.finish()?.len()
            }
        };
        Ok(&output[..length])
    }
}

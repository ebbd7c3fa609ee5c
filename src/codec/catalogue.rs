//! Finds a codec by class, name, extension or table property.

use std::sync::Arc;

use super::{Codec, Compressor, Decompressor};
use crate::error::{Error, Result};
use crate::options::WriteOptions;
use crate::schema::TableDef;

/// The codecs that files may use, by Java class name, short name and extension.
///
/// The default holds gzip, deflate, bzip2, zstd, snappy, lz4, lzo and lzop.
#[derive(Clone, Default)]
pub struct Codecs {
    registered: Vec<Arc<dyn Codec>>,
}

impl Codecs {
    /// Adds a codec, which goes before any other of the same class, name or extension.
    pub fn register(&mut self, codec: impl Codec + 'static) {
        self.registered.insert(0, Arc::new(codec));
    }

    /// The codec of a Java class, short name or extension, in any letter case.
    pub fn get(&self, name: &str) -> Result<Arc<dyn Codec>> {
        let found = self.find(|codec| {
            let simple_class = codec.class_name().rsplit('.').next().unwrap_or_default();
            let names = [codec.name(), codec.class_name(), simple_class];
            names.iter().any(|known| known.eq_ignore_ascii_case(name.trim()))
        });
        let extension = format!(".{}", name.trim().trim_start_matches('.'));
        let found =
            found.or_else(|| self.find(|it| it.extension().eq_ignore_ascii_case(&extension)));
        found.ok_or_else(|| {
            Error::unsupported(format!("unknown codec {name}")).with_fix(
                "use gzip, deflate, bzip2, zstd, snappy, lz4, lzo, lzop or none, \
                 or add a codec with Registry::register_codec",
            )
        })
    }

    /// The codec that a text file's extension stands for, in any letter case.
    pub fn for_file(&self, file_name: &str) -> Option<Arc<dyn Codec>> {
        self.find(|codec| {
            let extension = codec.extension().as_bytes();
            let tail = &file_name.as_bytes()[file_name.len().saturating_sub(extension.len())..];
            !extension.is_empty() && tail.eq_ignore_ascii_case(extension)
        })
    }

    /// The codec to write with: the caller's choice, else that of the table's properties.
    pub fn for_writing(
        &self,
        table: &TableDef,
        options: &WriteOptions,
    ) -> Result<Option<Arc<dyn Codec>>> {
        let name = options.compression.as_deref().or_else(|| declared_codec(table));
        let is_none = |name: &&str| {
            ["", "none", "uncompressed"].iter().any(|none| none.eq_ignore_ascii_case(name.trim()))
        };
        name.filter(|name| !is_none(name)).map(|name| self.get(name)).transpose()
    }

    fn find(&self, matches: impl Fn(&dyn Codec) -> bool) -> Option<Arc<dyn Codec>> {
        let registered = self.registered.iter().find(|codec| matches(codec.as_ref())).cloned();
        registered.or_else(|| Some(Arc::new(*KNOWN.iter().find(|known| matches(*known))?)))
    }
}

/// Athena's and Spark's one property, or Hive's and Hadoop's switch and class.
fn declared_codec(table: &TableDef) -> Option<&str> {
    let first_of = |keys: &[&str]| keys.iter().find_map(|key| table.property(key));
    let declared = first_of(&["write.compression", "compression"]).or_else(|| {
        let switch = first_of(&[
            "hive.exec.compress.output",
            "mapreduce.output.fileoutputformat.compress",
            "mapred.output.compress",
        ])?;
        let class = first_of(&[
            "mapreduce.output.fileoutputformat.compress.codec",
            "mapred.output.compression.codec",
        ]);
        switch.trim().eq_ignore_ascii_case("true").then(|| class.unwrap_or("deflate"))
    });
    // hadoop-lzo's input formats pass over every other file.
    declared
        .or_else(|| table.input_format_class().ends_with("LzoTextInputFormat").then_some("lzop"))
}

/// A codec that Hadoop installations have, whether or not this build does.
#[derive(Clone, Copy)]
struct Known {
    name: &'static str,
    extension: &'static str,
    class_name: &'static str,
}

const fn known(name: &'static str, extension: &'static str, class_name: &'static str) -> Known {
    Known { name, extension, class_name }
}

const KNOWN: &[Known] = &[
    known("gzip", ".gz", "org.apache.hadoop.io.compress.GzipCodec"),
    known("deflate", ".deflate", "org.apache.hadoop.io.compress.DefaultCodec"),
    known("deflate", ".deflate", "org.apache.hadoop.io.compress.DeflateCodec"),
    known("bzip2", ".bz2", "org.apache.hadoop.io.compress.BZip2Codec"),
    known("zstd", ".zst", "org.apache.hadoop.io.compress.ZStandardCodec"),
    known("snappy", ".snappy", "org.apache.hadoop.io.compress.SnappyCodec"),
    known("lz4", ".lz4", "org.apache.hadoop.io.compress.Lz4Codec"),
    known("lzop", ".lzo", "com.hadoop.compression.lzo.LzopCodec"),
    known("lzo", ".lzo_deflate", "com.hadoop.compression.lzo.LzoCodec"),
    known("lzo", ".lzo_deflate", "org.apache.hadoop.io.compress.LzoCodec"),
    known("brotli", ".br", "org.apache.hadoop.io.compress.BrotliCodec"),
    known("xz", ".xz", "io.sensesecure.hadoop.xz.XZCodec"),
];

impl Known {
    fn missing(&self) -> Error {
        let error = Error::unsupported(format!("the {} codec is not built in", self.name));
        error.with_fix(match self.name {
            "brotli" | "xz" => "decompress the file first, or use Registry::register_codec",
            _ => "build hive-serde with its `compression` feature",
        })
    }
}

impl Codec for Known {
    fn name(&self) -> &str {
        self.name
    }

    fn class_name(&self) -> &str {
        self.class_name
    }

    fn extension(&self) -> &str {
        self.extension
    }

    #[cfg_attr(not(feature = "compression"), expect(unused_variables))]
    fn decompressor(&self, block_limit: usize) -> Result<Box<dyn Decompressor>> {
        #[cfg(feature = "compression")]
        if let Some(decompressor) = super::built_in::decompressor(self.name, block_limit)? {
            return Ok(decompressor);
        }
        Err(self.missing())
    }

    fn compressor(&self) -> Result<Box<dyn Compressor>> {
        #[cfg(feature = "compression")]
        if let Some(compressor) = super::built_in::compressor(self.name)? {
            return Ok(compressor);
        }
        Err(self.missing())
    }
}

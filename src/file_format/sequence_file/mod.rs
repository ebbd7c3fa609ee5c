//! `STORED AS SEQUENCEFILE`: records of a key, which Hive ignores, and a value, which is the row.

mod read;
mod write;

use std::ops::Range;

use super::synced::damaged;
use crate::error::{Error, Result};
use crate::io::vint;

/// Hadoop's `SequenceFileInputFormat` and Hive's `HiveSequenceFileOutputFormat`: plain, or
/// compressed by record or by block.
#[derive(Clone, Copy, Debug, Default)]
pub struct SequenceFile;

/// The Java class of the values, which decides how each states its length.
#[derive(Clone, Copy, Debug)]
enum ValueClass {
    Text,
    Bytes,
}

impl ValueClass {
    /// The most bytes that a length takes.
    const LONGEST_PREFIX: usize = 5;

    fn name(self) -> &'static str {
        match self {
            Self::Text => "org.apache.hadoop.io.Text",
            Self::Bytes => "org.apache.hadoop.io.BytesWritable",
        }
    }

    fn named(name: &str) -> Result<Self> {
        [Self::Text, Self::Bytes].into_iter().find(|class| class.name() == name).ok_or_else(|| {
            Error::unsupported(format!("the file's values are of the Java class {name}"))
                .with_cause("Hive's SerDes store Text or BytesWritable")
        })
    }

    /// Where the row lies in `data`, given where its value does.
    #[inline]
    fn row_span(self, data: &[u8], value: Range<usize>) -> Result<Range<u32>> {
        let mut row = data.get(value.clone()).unwrap_or_default();
        let length = match self {
            Self::Text => vint::read(&mut row),
            Self::Bytes => row.split_first_chunk().map(|(length, rest)| {
                row = rest;
                i32::from_be_bytes(*length).into()
            }),
        };
        if length != Some(row.len() as i64) {
            return Err(damaged("a value is not of its stated length"));
        }
        Ok((value.end - row.len()) as u32..value.end as u32)
    }

    #[inline]
    fn write_value(self, row: &[u8], output: &mut Vec<u8>) {
        match self {
            Self::Text => vint::write(row.len() as i64, output),
            Self::Bytes => output.extend((row.len() as u32).to_be_bytes()),
        }
        output.extend_from_slice(row);
    }
}

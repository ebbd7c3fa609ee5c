//! `STORED AS RCFILE`: groups of rows, each stored a column at a time.
//!
//! A group is its total length, its key's plain and stored lengths, the key, and the columns. The
//! key has the number of rows and, for each column, its stored and plain sizes and the lengths of
//! its cells. The key and each column are compressed on their own.

mod lengths;
mod read;
mod write;

/// Hive's `RCFileInputFormat` and `RCFileOutputFormat`. A column that nobody asked for is never
/// decompressed.
#[derive(Clone, Copy, Debug, Default)]
pub struct RcFile;

//! `STORED AS TEXTFILE`: lines, compressed as a whole or not at all.

mod cutter;
mod framer;
mod line_ends;
mod read;
mod write;

pub use framer::LineFramer;
pub(super) use line_ends::before_last_lines;

/// Hadoop's `TextInputFormat` and Hive's `HiveIgnoreKeyTextOutputFormat`.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextFile;

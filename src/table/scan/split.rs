//! The unit of work of a scan.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use crate::error::Result;
use crate::table::partition::Values;
use crate::table::storage::check_relative;
use crate::table::wire::{self, Message};

const KIND: &str = "split";

/// A file, or a range of one, with its partition's values.
///
/// It names no location and holds no credentials, so an engine can send it to a worker that opens
/// the same table for itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    pub(super) path: Arc<str>,
    pub(super) file_size: u64,
    pub(super) range: Range<u64>,
    pub(super) partition: Arc<Values>,
}

impl Split {
    pub(in crate::table) fn whole(path: String, file_size: u64, partition: Arc<Values>) -> Self {
        Self { path: path.into(), file_size, range: 0..file_size, partition }
    }

    /// The file's path below the table's location. It is empty if the location is the file.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The bytes of the file that this split stands for.
    pub fn range(&self) -> Range<u64> {
        self.range.clone()
    }

    /// The number of those bytes.
    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// The unescaped text of each partition value, or `None` for NULL.
    pub fn partition_values(&self) -> &[Option<String>] {
        &self.partition
    }

    /// The split as bytes, for [`from_bytes`](Self::from_bytes).
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut message = Message::new(KIND);
        message.row(&[&self.path, &self.file_size, &self.range.start, &self.range.end]);
        for value in self.partition.iter() {
            // No value is empty, since Hive gives that one the folder of NULL.
            message.row(&[&value.as_deref().unwrap_or_default() as &dyn Display]);
        }
        message.finish()
    }

    /// The split that [`to_bytes`](Self::to_bytes) gave these bytes for.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut rows = wire::rows(KIND, bytes)?;
        let mut file = rows.next().ok_or_else(|| wire::damaged(KIND))?;
        let (path, file_size) = (file.text()?, file.parse()?);
        let range: Range<u64> = file.parse()?..file.parse()?;
        if range.start > range.end || range.end > file_size {
            return Err(wire::damaged(KIND));
        }
        if !path.is_empty() {
            check_relative(&path)?;
        }
        let values = rows.map(|mut row| Ok(Some(row.parse::<String>()?).filter(|v| !v.is_empty())));
        Ok(Self { path: path.into(), file_size, range, partition: values.collect::<Result<_>>()? })
    }

    /// The range to give a file format, whose last split runs to the end of the file.
    pub(super) fn open_range(&self) -> Range<u64> {
        let end = if self.range.end == self.file_size { u64::MAX } else { self.range.end };
        self.range.start..end
    }

    /// Cuts a whole file into equal splits of at most `max_bytes`.
    pub(super) fn cut(self, max_bytes: u64) -> impl Iterator<Item = Self> {
        let count = self.file_size.div_ceil(max_bytes).max(1);
        let edge = move |index| (u128::from(self.file_size) * index / u128::from(count)) as u64;
        (0..u128::from(count)).map(move |at| Self { range: edge(at)..edge(at + 1), ..self.clone() })
    }
}

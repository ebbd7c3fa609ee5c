//! What the workers and the driver of a write tell each other.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::str::FromStr;
use std::time::SystemTime;

use crate::error::{Error, Result};
use crate::report::Report;
use crate::table::journal::STAGING_PREFIX;
use crate::table::storage::check_relative;
use crate::table::wire::{self, Message};

const KIND: &str = "staged write";

/// A number that no other process or call draws.
pub(crate) fn unique_number() -> u64 {
    // A forked process has its parent's random keys, but not its id.
    RandomState::new().hash_one((SystemTime::now(), std::process::id()))
}

/// Names one distributed write. It prints and parses as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WriteId(u64);

impl WriteId {
    pub(super) fn new() -> Self {
        Self(unique_number())
    }

    pub(super) fn staging(self) -> String {
        format!("{STAGING_PREFIX}{self}")
    }
}

impl fmt::Display for WriteId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for WriteId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = u64::from_str_radix(text, 16);
        number.map(Self).map_err(|_| Error::invalid(format!("{text:?} is not the id of a write")))
    }
}

/// What a commit did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteSummary {
    /// The rows written.
    pub rows: u64,
    /// The size of the new files.
    pub bytes: u64,
    /// The paths of the new files, below the table's location.
    pub files: Vec<String>,
    /// How many old files were deleted.
    pub replaced_files: usize,
    /// What was coerced.
    pub report: Report,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct StagedFile {
    /// Its name in the staging folder.
    pub name: String,
    /// Its partition's folder.
    pub folder: String,
    pub rows: u64,
    pub bytes: u64,
}

/// The files that one task has staged, to hand to [`WriteBuilder::commit`](super::WriteBuilder).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Staged {
    pub(super) id: WriteId,
    pub(super) files: Vec<StagedFile>,
    pub(super) report: Report,
}

impl Staged {
    /// The number of rows in the files.
    pub fn rows(&self) -> u64 {
        self.files.iter().map(|file| file.rows).sum()
    }

    /// The description as bytes, for [`from_bytes`](Self::from_bytes).
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut message = Message::new(KIND);
        message.row(&[&self.id]);
        for file in &self.files {
            message.row(&[&"file", &file.name, &file.folder, &file.rows, &file.bytes]);
        }
        for (path, kind, count) in self.report.iter() {
            message.row(&[&"count", &path, &kind, &count]);
        }
        message.finish()
    }

    /// The description that [`to_bytes`](Self::to_bytes) gave these bytes for.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut rows = wire::rows(KIND, bytes)?;
        let id = rows.next().ok_or_else(|| wire::damaged(KIND))?.parse()?;
        let mut staged = Self { id, files: Vec::new(), report: Report::default() };
        for mut row in rows {
            match &*row.text()? {
                "file" => {
                    let (name, folder): (String, String) = (row.parse()?, row.parse()?);
                    check_relative(&crate::table::storage::join(&folder, &name))?;
                    let (rows, bytes) = (row.parse()?, row.parse()?);
                    staged.files.push(StagedFile { name, folder, rows, bytes });
                }
                "count" => staged.report.add(row.text()?, row.parse()?, row.parse()?),
                _ => return Err(wire::damaged(KIND)),
            }
        }
        Ok(staged)
    }
}

//! A file on a local disk.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;

use bytes::Bytes;

use super::source::{check_range, not_seekable, read_up_to};
use super::stream::chunks_of;
use super::{CHUNK_BYTES, Chunks, Source};
use crate::error::{Error, Result};

/// How far to read past the end of a split at first, to finish its last record.
const OVERRUN_BYTES: u64 = 16 << 10;

/// A local file or named pipe. It holds a descriptor only while it is being read.
#[derive(Clone, Debug)]
pub struct FileSource {
    path: PathBuf,
    name: String,
    size: Option<u64>,
}

impl FileSource {
    /// Finds the file and its size. Bytes appended later are not read.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self> {
        let path = path.into();
        let name = path.display().to_string();
        let metadata = path.metadata().map_err(|error| Error::from(error).in_file(&name))?;
        if metadata.is_dir() {
            return Err(Error::invalid("this is a folder, not a file").in_file(name));
        }
        Ok(Self { path, name, size: metadata.is_file().then_some(metadata.len()) })
    }

    /// A regular file whose size is known from a listing.
    pub fn with_size(path: impl Into<PathBuf>, size: u64) -> Self {
        let path = path.into();
        Self { name: path.display().to_string(), path, size: Some(size) }
    }

    fn open_at(&self, offset: u64) -> Result<File> {
        let open = || -> io::Result<File> {
            let mut file = File::open(&self.path)?;
            if offset > 0 {
                file.seek(SeekFrom::Start(offset))?;
            }
            Ok(file)
        };
        open().map_err(|error| Error::from(error).in_file(&self.name))
    }
}

impl Source for FileSource {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> Option<u64> {
        self.size
    }

    fn stream(&self, expected: Range<u64>) -> Result<Chunks> {
        let name = self.name.clone();
        let Some(size) = self.size else {
            return match expected.start {
                0 => Ok(chunks_of(self.open_at(0)?, name)),
                _ => Err(not_seekable(&name)),
            };
        };
        let mut position = expected.start.min(size);
        let file = self.open_at(position)?;
        Ok(Box::new(std::iter::from_fn(move || {
            // Past the expected end, each read about doubles the overrun.
            let wanted = expected.end.abs_diff(position).saturating_add(OVERRUN_BYTES);
            let length = wanted.min(CHUNK_BYTES as u64).min(size - position);
            let range = position..position + length;
            position = range.end;
            (length > 0).then(|| read_exactly(&file, range, &name))
        })))
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        check_range(&self.name, &range, self.size.ok_or_else(|| not_seekable(&self.name))?)?;
        read_exactly(&self.open_at(range.start)?, range, &self.name)
    }
}

/// Reads `range` from a file that stands at its start.
fn read_exactly(file: &File, range: Range<u64>, name: &str) -> Result<Bytes> {
    let length = (range.end - range.start) as usize;
    let bytes = read_up_to(file, length).map_err(|error| error.in_file(name))?;
    if bytes.len() < length {
        let error = Error::corrupt("the file became shorter while it was being read");
        return Err(error.in_file(name).at_offset(range.start + bytes.len() as u64));
    }
    Ok(bytes)
}

//! The framed bytes that pass between containers and SerDes.

use std::ops::Range;

use bytes::Bytes;

use crate::error::{Error, Result};
use crate::schema::TableDef;

/// What ends a line of a text file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum LineEnd {
    /// LF, CR or CRLF on reading; LF on writing.
    #[default]
    Standard,
    /// These bytes, of which there is at least one, and nothing else.
    Custom(Bytes),
}

impl LineEnd {
    /// The line end that a table declares, in `textinputformat.record.delimiter` or else in
    /// `line.delim`, where a number stands for one byte.
    pub fn of(table: &TableDef) -> Result<Self> {
        let declared = match table.property("textinputformat.record.delimiter") {
            Some(text) => text.as_bytes().to_vec(),
            None => {
                let text = table.property("line.delim").unwrap_or("\n");
                match text.parse::<i8>() {
                    Ok(10) => return Ok(Self::Standard),
                    Ok(byte) => vec![byte.cast_unsigned()],
                    Err(_) if text == "\n" => return Ok(Self::Standard),
                    Err(_) => text.as_bytes().to_vec(),
                }
            }
        };
        if declared.is_empty() {
            return Err(Error::invalid("the line terminator is empty"));
        }
        Ok(Self::Custom(declared.into()))
    }

    /// The leftmost line end in `text`.
    pub fn find(&self, text: &[u8]) -> Option<Range<usize>> {
        match self {
            Self::Standard => memchr::memchr2(b'\n', b'\r', text)
                .map(|at| at..at + if text[at..].starts_with(b"\r\n") { 2 } else { 1 }),
            Self::Custom(end) => memchr::memmem::find(text, end).map(|at| at..at + end.len()),
        }
    }

    /// The bytes that a writer puts after each line.
    pub fn written(&self) -> &[u8] {
        match self {
            Self::Standard => b"\n",
            Self::Custom(end) => end,
        }
    }
}

/// Whole lines, not yet scanned. Only a file's last line may lack its end, and a CRLF is never cut.
#[derive(Clone, Debug)]
pub struct Lines {
    /// The text, under 2 GiB.
    pub data: Bytes,
    /// What ends each line.
    pub line_end: LineEnd,
}

impl Lines {
    /// Each line from the offset `start`: its bytes, and where the next line starts.
    pub fn iter(&self, mut start: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
        std::iter::from_fn(move || {
            let rest = self.data.get(start..).filter(|rest| !rest.is_empty())?;
            let end = self.line_end.find(rest).unwrap_or(rest.len()..rest.len());
            let line = start..start + end.start;
            start += end.end;
            Some((line, start))
        })
    }

    /// Cuts up to `max_rows` lines that start inside `within`. Also returns where the next starts.
    pub fn cut(&self, within: Range<usize>, max_rows: usize) -> (Records, usize) {
        let (mut spans, mut next) = (Vec::new(), within.start);
        for (line, after) in self.iter(within.start).take(max_rows) {
            spans.push(line.start as u32..line.end as u32);
            next = after;
            if next >= within.end {
                break;
            }
        }
        (Records { data: self.data.clone(), spans }, next)
    }
}

/// Byte strings in one buffer: the records of a SequenceFile, or the cells of an RCFile column.
#[derive(Clone, Debug, Default)]
pub struct Records {
    /// The buffer, under 2 GiB.
    pub data: Bytes,
    /// Where each record lies, in order and without overlap.
    pub spans: Vec<Range<u32>>,
}

impl Records {
    /// The part of the buffer that the records at `rows` cover.
    pub(crate) fn extent(&self, rows: Range<usize>) -> Range<usize> {
        let spans = &self.spans[rows];
        let ends = spans.first().zip(spans.last());
        ends.map_or(0..0, |(first, last)| first.start as usize..last.end as usize)
    }

    /// The bytes of one record.
    pub fn get(&self, index: usize) -> &[u8] {
        let span = &self.spans[index];
        &self.data[span.start as usize..span.end as usize]
    }
}

/// Rows that are already cut into columns, as in an RCFile.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    /// The number of rows.
    pub rows: usize,
    /// One entry for each column of the file: `rows` cells, or `None` if nobody asked for it.
    pub columns: Vec<Option<Records>>,
}

/// A run of rows in the framing of their container.
#[derive(Clone, Debug)]
pub enum Block {
    /// From a text file.
    Lines(Lines),
    /// From a container of whole records.
    Records(Records),
    /// From a columnar container.
    Cells(Cells),
}

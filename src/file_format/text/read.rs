//! Reads a text file or a split of one.

use super::cutter::BYTE_ORDER_MARK;
use super::line_ends::overlaps_itself;
use super::{LineFramer, LzoTextFile, TextFile, whole_file_charset};
use crate::codec::Codecs;
use crate::error::Result;
use crate::file_format::background::ReadAhead;
use crate::file_format::container::NoBlocks;
use crate::file_format::margins::Margins;
use crate::file_format::{BlockReader, ContainerInput, InputFormat, PlacedBlock};
use crate::io::{self, Chunks};
use crate::report::Policy;
use crate::row_format::{Block, LineEnd};
use crate::schema::TableDef;

impl InputFormat for TextFile {
    fn is_splittable(&self, file_name: &str, table: &TableDef, codecs: &Codecs) -> bool {
        let is_found_anywhere = |line_end: LineEnd| {
            !overlaps_itself(&line_end) && !BYTE_ORDER_MARK.contains(&line_end.written()[0])
        };
        codecs.for_file(file_name).is_none()
            && whole_file_charset(table, Policy::default()).is_ok_and(|charset| charset.is_none())
            && LineEnd::of(table).is_ok_and(is_found_anywhere)
    }

    fn open(&self, mut input: ContainerInput<'_>) -> Result<Box<dyn BlockReader>> {
        let is_splittable = self.is_splittable(input.source.name(), input.table, input.codecs);
        if !input.settle_range(is_splittable) {
            return Ok(Box::new(NoBlocks));
        }
        let margins = Margins::of(input.table)?;
        if input.range.start == 0 {
            let lines = Box::new(SplitReader::new(&input, 0, margins)?);
            let is_compressed = input.codecs.for_file(input.source.name()).is_some();
            return Ok(if is_compressed { Box::new(ReadAhead::new(lines)) } else { lines });
        }
        Ok(match later_start(&input, margins.header)? {
            Start::Nowhere => Box::new(NoBlocks),
            Start::Top => Box::new(SplitReader::new(&input, 0, margins)?),
            Start::InLine(offset) => {
                let reader = SplitReader::new(&input, offset, Margins { header: 1, ..margins })?;
                Box::new(SplitReader { starts_in_line: true, ..reader })
            }
        })
    }
}

impl InputFormat for LzoTextFile {
    fn open(&self, mut input: ContainerInput<'_>) -> Result<Box<dyn BlockReader>> {
        if input.source.name().ends_with(".lzo.index") || !input.settle_range(false) {
            return Ok(Box::new(NoBlocks));
        }
        TextFile.open(input)
    }
}

/// Where a split that is not the first starts to read.
enum Start {
    /// The file is all header.
    Nowhere,
    /// The split begins within the header.
    Top,
    /// At this offset, in a line of the split before.
    InLine(u64),
}

fn later_start(input: &ContainerInput<'_>, header: usize) -> Result<Start> {
    if header > 0 {
        let mut from_top = SplitReader::expecting(input, 0..0, Margins { header, footer: 0 })?;
        match from_top.next_block()? {
            None => return Ok(Start::Nowhere),
            Some(data) if data.offset > input.range.start => return Ok(Start::Top),
            Some(_) => {}
        }
    }
    // The line end that comes before the split's first line may begin before the split does.
    let reach = LineEnd::of(input.table)?.written().len() as u64 - 1;
    Ok(Start::InLine(input.range.start.saturating_sub(reach)))
}

/// By Hadoop's rule, a split has each line that starts after its start and at or before its end.
/// The first split also has the first line.
struct SplitReader {
    /// `None` once the input is over.
    chunks: Option<Chunks>,
    framer: LineFramer,
    /// The offset of the first byte not yet given to the framer.
    position: u64,
    end: u64,
    line_end_reach: usize,
    starts_with_first_line: bool,
    starts_in_line: bool,
    is_over: bool,
}

impl SplitReader {
    fn new(input: &ContainerInput<'_>, offset: u64, margins: Margins) -> Result<Self> {
        Self::expecting(input, offset..input.range.end, margins)
    }

    fn expecting(
        input: &ContainerInput<'_>,
        expected: std::ops::Range<u64>,
        margins: Margins,
    ) -> Result<Self> {
        let position = expected.start;
        let mut chunks = input.source.stream(expected)?;
        if let Some(codec) = input.codecs.for_file(input.source.name()) {
            let decompressor = codec.decompressor(input.options.limits.longest_record())?;
            chunks = io::decompress(chunks, decompressor);
        }
        Ok(Self {
            chunks: Some(chunks),
            framer: LineFramer::starting_at(position, margins, input.table, input.options)?,
            position,
            end: input.range.end,
            line_end_reach: LineEnd::of(input.table)?.written().len() - 1,
            starts_with_first_line: position == 0 && margins.header == 0,
            starts_in_line: false,
            is_over: false,
        })
    }

    /// Drops the lines that belong to later splits.
    fn clip(&mut self, mut placed: PlacedBlock) -> Option<PlacedBlock> {
        if self.starts_in_line {
            placed.skipped_lines = 0;
        }
        // A byte-order mark may push the first line past the end of the first split.
        if std::mem::take(&mut self.starts_with_first_line) {
            self.end = self.end.max(placed.offset);
        }
        let Some(last_start) = self.end.checked_sub(placed.offset) else {
            self.is_over = true;
            return None;
        };
        if let Block::Lines(lines) = &mut placed.block
            && last_start < lines.data.len() as u64
        {
            let from = (last_start as usize).saturating_sub(self.line_end_reach);
            if let Some(end) = lines.line_end.find(&lines.data[from..]) {
                lines.data.truncate(from + end.end);
            }
            self.is_over = true;
        }
        Some(placed)
    }
}

impl BlockReader for SplitReader {
    fn first_skipped_line(&self) -> Option<&[u8]> {
        self.framer.first_skipped_line()
    }

    fn next_block(&mut self) -> Result<Option<PlacedBlock>> {
        while !self.is_over {
            if let Some(block) = self.framer.next_block()? {
                return Ok(self.clip(block));
            }
            let Some(chunks) = &mut self.chunks else { break };
            if self.position > self.end && self.framer.is_in_header() {
                break;
            }
            match chunks.next().transpose()? {
                Some(chunk) => {
                    self.position += chunk.len() as u64;
                    self.framer.push(chunk);
                }
                None => {
                    self.chunks = None;
                    self.framer.finish();
                }
            }
        }
        Ok(None)
    }
}

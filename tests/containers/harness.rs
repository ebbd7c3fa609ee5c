//! Drives containers directly, with rows of raw bytes and no SerDe.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use hive_serde::bytes::Bytes;
use hive_serde::file_format::{ContainerInput, ContainerOutput};
use hive_serde::io::{Chunks, MemorySource, Source};
use hive_serde::row_format::{Block, Output, RecordBuffer, RecordKind};
use hive_serde::schema::Projection;
use hive_serde::{ReadOptions, Registry, Result, TableDef, WriteOptions};
use proptest::test_runner::{Config, RngSeed};

pub const CODECS: [&str; 8] = ["gzip", "deflate", "bzip2", "zstd", "snappy", "lz4", "lzo", "lzop"];
pub const WHOLE: Range<u64> = 0..u64::MAX;
pub const COMPRESSION_TYPE: &str = "mapreduce.output.fileoutputformat.compress.type";

pub type Rows = Vec<Vec<u8>>;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Rows of varied lengths, some of them empty.
pub fn sample_rows(count: usize) -> Rows {
    let row = |index: usize| format!("row {index} ").repeat(index * 7 % 5).into_bytes();
    (0..count).map(row).collect()
}

/// Letters that hardly compress.
pub fn noise(length: usize) -> Vec<u8> {
    let states = std::iter::successors(Some(1_u64), |state| Some(state * 48_271 % 0x7fff_ffff));
    states.take(length).map(|state| b'0' + (state % 75) as u8).collect()
}

/// A sink whose bytes can be taken after the writer that owns it is gone.
#[derive(Clone, Default)]
pub struct SharedSink(Arc<Mutex<Vec<u8>>>);

impl SharedSink {
    pub fn take(&self) -> Bytes {
        std::mem::take(&mut *self.0.lock().unwrap()).into()
    }
}

impl Write for SharedSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A file that comes in chunks of one size.
struct Chunked {
    whole: MemorySource,
    chunk: usize,
    hides_size: bool,
}

impl Source for Chunked {
    fn name(&self) -> &str {
        self.whole.name()
    }

    fn size(&self) -> Option<u64> {
        self.whole.size().filter(|_| !self.hides_size)
    }

    fn stream(&self, expected: Range<u64>) -> Result<Chunks> {
        let (mut rest, chunk) = (self.whole.stream(expected)?.next().unwrap()?, self.chunk);
        Ok(Box::new(std::iter::from_fn(move || {
            (!rest.is_empty()).then(|| Ok(rest.split_to(chunk.min(rest.len()))))
        })))
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        self.whole.read(range)
    }
}

/// A table, and how its one file is written and read. In an RCFile, a row's halves are two cells.
#[derive(Clone, Debug)]
pub struct Setup {
    pub table: TableDef,
    pub read: ReadOptions,
    pub write: WriteOptions,
    pub projection: Projection,
    pub chunk: usize,
    pub hides_size: bool,
}

impl Setup {
    pub fn new(stored_as: &str) -> Self {
        let ddl = format!("CREATE TABLE t (a STRING, b STRING) STORED AS {stored_as}");
        Self {
            table: ddl.parse().unwrap(),
            read: ReadOptions::default(),
            write: WriteOptions::default(),
            projection: Projection::all(2),
            chunk: usize::MAX,
            hides_size: false,
        }
    }

    /// Each container and way of compressing it, with blocks and sync marks every few rows.
    pub fn binary_containers(codec: &str) -> Vec<Self> {
        let sequence = Self::new("SEQUENCEFILE").with("io.seqfile.compress.blocksize", "400");
        let blocks = sequence.clone().with("io.seqfile.compress.blocksize", "60");
        let columns = Self::new("RCFILE").with("hive.io.rcfile.record.buffer.size", "60");
        vec![
            sequence.clone(),
            sequence.with(COMPRESSION_TYPE, "RECORD").compressed(codec),
            blocks.compressed(codec),
            columns.clone(),
            columns.compressed(codec),
        ]
    }

    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.table = self.table.with_property(key, value.to_string());
        self
    }

    pub fn with_margins(self, header: usize, footer: usize) -> Self {
        self.with("skip.header.line.count", header).with("skip.footer.line.count", footer)
    }

    pub fn compressed(mut self, codec: &str) -> Self {
        self.write.compression = Some(codec.into());
        self
    }

    pub fn in_chunks_of(mut self, chunk: usize) -> Self {
        self.chunk = chunk;
        self
    }

    pub fn limited_to(mut self, record_bytes: usize) -> Self {
        self.read.limits.record_bytes = record_bytes;
        self.write.limits.record_bytes = record_bytes;
        self
    }

    pub fn file_name(&self) -> Result<String> {
        let registry = Registry::default();
        let format = registry.output_format(self.table.output_format_class())?;
        Ok(format!("file{}", format.extension(&self.table, &self.write, registry.codecs())?))
    }

    pub fn write(&self, rows: &[Vec<u8>]) -> Result<Bytes> {
        let sink = SharedSink::default();
        self.write_to(sink.clone(), rows)?;
        Ok(sink.take())
    }

    pub fn write_to(&self, sink: impl Write + Send + 'static, rows: &[Vec<u8>]) -> Result<()> {
        let registry = Registry::default();
        let class = self.table.output_format_class();
        let kind = if class.contains("RCFile") { RecordKind::Cells } else { RecordKind::Text };
        let mut output =
            ContainerOutput::new(Box::new(sink), &self.table, kind, &self.write, registry.codecs());
        output.header = b"names";
        let mut writer = registry.output_format(class)?.create(output)?;
        for rows in rows.chunks(7) {
            let mut output = writer.new_output();
            rows.iter().for_each(|row| append(row, &mut output));
            writer.write(&output)?;
        }
        writer.finish()
    }

    pub fn read(&self, file: &Bytes, range: Range<u64>) -> Result<Rows> {
        let whole = MemorySource::new(self.file_name()?, file.clone());
        let source = Arc::new(Chunked { whole, chunk: self.chunk, hides_size: self.hides_size });
        let registry = Registry::default();
        let Self { table, projection, read, .. } = self;
        let mut input = ContainerInput::new(source, table, projection, read, registry.codecs());
        input.range = range;
        let mut blocks = registry.input_format(table.input_format_class())?.open(input)?;
        let mut rows = Vec::new();
        while let Some(placed) = blocks.next_block()? {
            rows.extend(rows_of(&placed.block));
        }
        Ok(rows)
    }
}

fn append(row: &[u8], output: &mut Output) {
    let push = |buffer: &mut RecordBuffer, bytes: &[u8]| {
        buffer.data.extend(bytes);
        buffer.ends.push(buffer.data.len());
    };
    match output {
        Output::Lines(text, line_end) => text.extend([row, line_end.written()].concat()),
        Output::Records(records) => push(records, row),
        Output::Cells(columns) => {
            let (left, right) = row.split_at(row.len() / 2);
            push(&mut columns[0], left);
            push(&mut columns[1], right);
        }
    }
}

pub fn rows_of(block: &Block) -> Rows {
    match block {
        Block::Lines(lines) => lines.iter(0).map(|(line, _)| lines.data[line].to_vec()).collect(),
        Block::Records(records) => {
            (0..records.spans.len()).map(|at| records.get(at).to_vec()).collect()
        }
        Block::Cells(cells) => {
            let row =
                |at| cells.columns.iter().flatten().flat_map(|it| it.get(at)).copied().collect();
            (0..cells.rows).map(row).collect()
        }
    }
}

//! The first records of a file, as text.

use std::sync::Arc;

use super::{ENCODING, not_text, refuse_binary};
use crate::error::{Error, ErrorKind, Result};
use crate::file_format::ContainerInput;
use crate::io::Source;
use crate::options::ReadOptions;
use crate::registry::Registry;
use crate::report::FaultKind;
use crate::row_format::{Block, Cells};
use crate::schema::{Column, HiveType, Projection, StoredAs, TableDef};
use crate::values::charset::Charset;

const SAMPLE_BYTES: usize = 1 << 20;
/// More than any RCFile has.
const ALL_COLUMNS: usize = 10_000;

pub(super) struct Sample {
    pub source: Arc<dyn Source>,
    /// The records, without those that the table skips. An RCFile's cells are joined by 01.
    pub lines: Vec<Vec<u8>>,
    pub is_whole: bool,
}

impl Sample {
    pub fn read(table: &TableDef, source: &Arc<dyn Source>, registry: &Registry) -> Result<Self> {
        let width = if table.stored_as() == Some(StoredAs::RcFile) { ALL_COLUMNS } else { 1 };
        let table = &table.clone().with_columns(vec![Column::new("", HiveType::String); width]);
        let mut blocks =
            registry.input_format(table.input_format_class())?.open(ContainerInput {
                source: source.clone(),
                range: 0..u64::MAX,
                table,
                projection: &Projection::all(width),
                options: &ReadOptions::default(),
                codecs: registry.codecs(),
            })?;
        let mut sample = Self { source: source.clone(), lines: Vec::new(), is_whole: false };
        let mut bytes = 0;
        while let Some(placed) = blocks.next_block()? {
            let records: Box<dyn Iterator<Item = Vec<u8>>> = match &placed.block {
                Block::Lines(lines) => Box::new(lines.iter(0).map(|(at, _)| lines.data[at].into())),
                Block::Records(all) => {
                    Box::new((0..all.spans.len()).map(|row| all.get(row).into()))
                }
                Block::Cells(cells) => Box::new((0..cells.rows).map(|row| joined(cells, row))),
            };
            for record in records {
                if bytes >= SAMPLE_BYTES {
                    return Ok(sample);
                }
                bytes += record.len() + 1;
                sample.lines.push(record);
            }
        }
        Ok(Self { is_whole: true, ..sample })
    }
}

fn joined(cells: &Cells, row: usize) -> Vec<u8> {
    cells.columns.iter().flatten().map(|column| column.get(row)).collect::<Vec<_>>().join(&1)
}

/// Turns the samples into UTF-8, and declares the encoding if it is another.
pub(super) fn decode(mut table: TableDef, samples: &mut [Sample]) -> Result<TableDef> {
    let is_container = matches!(table.stored_as(), Some(StoredAs::SequenceFile | StoredAs::RcFile));
    for Sample { source, lines, .. } in &*samples {
        let in_file = |error: Error| error.in_file(source.name());
        let mut odd =
            lines.iter().filter(|line| std::str::from_utf8(line).is_err() || line.contains(&0));
        if table.property(ENCODING).is_some() {
            break;
        } else if is_container && odd.clone().count() * 2 > lines.len() {
            return Err(in_file(not_text()));
        } else if let Some(line) = odd.find(|line| std::str::from_utf8(line).is_err()) {
            refuse_binary(line).and_then(|()| require_western(lines, line)).map_err(in_file)?;
            table = table.with_property(ENCODING, "windows-1252");
            table = table.with_comment("The text is not UTF-8. Its encoding is a guess.");
        }
    }
    if let Some(charset) = Charset::of(&table)?.filter(|charset| !charset.is_wide()) {
        for line in samples.iter_mut().flat_map(|sample| &mut sample.lines) {
            charset.decode(&std::mem::take(line), line);
        }
    }
    Ok(table)
}

/// Western European text has an accented letter here and there; other scripts have runs of them.
fn require_western(lines: &[Vec<u8>], first_invalid: &[u8]) -> Result<()> {
    let runs =
        || lines.iter().flat_map(|line| line.split(u8::is_ascii)).filter(|run| !run.is_empty());
    if runs().filter(|run| run.len() == 1).count() * 2 > runs().count() {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Data(FaultKind::Encoding), "the text is not UTF-8")
        .with_text(first_invalid)
        .with_fix("convert it to UTF-8, or write the CREATE TABLE with 'serialization.encoding'"))
}

/// The header line of a CSV table that declares one, which its container leaves out.
pub(super) fn csv_header(table: &TableDef, sample: &Sample) -> Result<Vec<u8>> {
    let table =
        table.clone().with_serde_property("header", "false").with_property("header", "false");
    let mut samples = [Sample::read(&table, &sample.source, &Registry::default())?];
    decode(table, &mut samples)?;
    Ok(samples[0].lines.iter().find(|line| !line.is_empty()).cloned().unwrap_or_default())
}

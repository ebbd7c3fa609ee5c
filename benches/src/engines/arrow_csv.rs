//! arrow-csv, at the settings that suit each table best.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_csv::{ReaderBuilder, WriterBuilder};
use arrow_schema::SchemaRef;
use bytes::Bytes;
use hive_serde::{HiveType, ReadOptions, StringLayout, TableDef};
use regex::Regex;

use super::Engine;
use crate::Result;
use crate::tables::Table;

/// No table holds this byte, so making it the quote turns quoting off.
const NO_QUOTE: u8 = 0;

/// arrow-csv. It has no nested types, so it reads nested columns as unsplit strings.
pub struct ArrowCsv {
    schema: SchemaRef,
    separator: u8,
    short_rows: bool,
    /// Matching costs time, so it is left out where the text has no null marker.
    null_marker: Option<Regex>,
}

impl ArrowCsv {
    /// Sets up for a table without escapes, which arrow-csv knows only inside quotes.
    pub fn new(table: &Table) -> Result<Self> {
        if table.escaped {
            return Err("arrow-csv reads escapes only inside quotes".into());
        }
        let mut columns = table.ddl.parse::<TableDef>()?.columns().to_vec();
        let options = ReadOptions { string_layout: StringLayout::Offsets, ..Default::default() };
        for column in columns.iter_mut().filter(|column| !column.data_type.is_primitive()) {
            column.data_type = HiveType::String;
        }
        Ok(Self {
            schema: hive_serde::schema::arrow_schema(&columns, &options),
            separator: table.separator,
            short_rows: table.short_rows,
            null_marker: table.text.contains(&b'\\').then(|| Regex::new(r"^\\N$")).transpose()?,
        })
    }

    fn read(&self, text: impl BufRead) -> Result<Vec<RecordBatch>> {
        let mut builder = ReaderBuilder::new(self.schema.clone())
            .with_delimiter(self.separator)
            .with_quote(NO_QUOTE)
            .with_truncated_rows(self.short_rows);
        if let Some(marker) = &self.null_marker {
            builder = builder.with_null_regex(marker.clone());
        }
        Ok(builder.build_buffered(text)?.collect::<std::result::Result<_, _>>()?)
    }
}

impl Engine for ArrowCsv {
    fn read_file(&self, path: &Path) -> Result<Vec<RecordBatch>> {
        self.read(BufReader::with_capacity(1 << 18, File::open(path)?))
    }

    fn read_bytes(&self, text: Bytes) -> Result<Vec<RecordBatch>> {
        self.read(&text[..])
    }

    fn write(&self, batches: &[RecordBatch], sink: Box<dyn Write + Send>) -> Result<()> {
        // Timestamps keep their `T`: a format of our choosing would only slow arrow-csv down.
        let mut writer = WriterBuilder::new()
            .with_header(false)
            .with_delimiter(self.separator)
            .with_quote_style(arrow_csv::QuoteStyle::Never)
            .with_null(r"\N".into())
            .build(sink);
        Ok(batches.iter().try_for_each(|batch| writer.write(batch))?)
    }
}

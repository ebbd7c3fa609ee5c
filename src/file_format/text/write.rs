//! Writes a text file.

use super::TextFile;
use crate::codec::Codecs;
use crate::error::{Error, Result};
use crate::file_format::container::wrong_framing;
use crate::file_format::margins::Margins;
use crate::file_format::{BlockWriter, ContainerOutput, OutputFormat};
use crate::io::Sink;
use crate::options::WriteOptions;
use crate::row_format::{LineEnd, Output, RecordKind};
use crate::schema::TableDef;

impl OutputFormat for TextFile {
    fn extension(
        &self,
        table: &TableDef,
        options: &WriteOptions,
        codecs: &Codecs,
    ) -> Result<String> {
        let codec = codecs.for_writing(table, options)?;
        Ok(codec.map(|codec| codec.extension().to_owned()).unwrap_or_default())
    }

    fn create(&self, output: ContainerOutput<'_>) -> Result<Box<dyn BlockWriter>> {
        if output.record_kind != RecordKind::Text {
            return Err(Error::invalid("a text file cannot hold this SerDe's records")
                .with_fix("store binary records AS SEQUENCEFILE, and columnar ones AS RCFILE"));
        }
        let line_end = LineEnd::of(output.table)?;
        let margins = Margins::of(output.table)?;
        let codec = output.codecs.for_writing(output.table, output.options)?;
        let compressor = codec.map(|codec| codec.compressor()).transpose()?;
        let sink = Sink::new(output.sink, compressor);
        let mut writer = TextWriter { sink, line_end, footer: margins.footer };
        if margins.header > 0 {
            writer.write_header(output.header)?;
            writer.write_empty_lines(margins.header - 1)?;
        }
        Ok(Box::new(writer))
    }
}

struct TextWriter {
    sink: Sink,
    line_end: LineEnd,
    footer: usize,
}

impl TextWriter {
    fn write_text(&mut self, text: &[u8]) -> Result<()> {
        self.sink.write(text)
    }

    fn write_header(&mut self, names: &[u8]) -> Result<()> {
        let line = [names, self.line_end.written()].concat();
        if self.line_end.find(&line).is_some_and(|end| end.start < names.len()) {
            let error = Error::invalid("the column names for the header line hold a line end");
            return Err(error.with_text(names).with_fix("rename the column"));
        }
        self.write_text(&line)
    }

    fn write_empty_lines(&mut self, count: usize) -> Result<()> {
        let line = self.line_end.written().to_vec();
        (0..count).try_for_each(|_| self.write_text(&line))
    }
}

impl BlockWriter for TextWriter {
    fn new_output(&self) -> Output {
        Output::Lines(Vec::new(), self.line_end.clone())
    }

    fn write(&mut self, rows: &Output) -> Result<()> {
        let Output::Lines(text, _) = rows else { return Err(wrong_framing()) };
        self.write_text(text)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.write_empty_lines(self.footer)?;
        self.sink.finish()
    }
}

//! Writes a text file.

use std::io::Write;

use super::{TextFile, whole_file_charset};
use crate::codec::{Codecs, Compressor};
use crate::error::{Error, ErrorKind, Result};
use crate::file_format::background::WriteBehind;
use crate::file_format::container::wrong_framing;
use crate::file_format::margins::Margins;
use crate::file_format::{BlockWriter, ContainerOutput, OutputFormat};
use crate::options::WriteOptions;
use crate::report::FaultKind;
use crate::row_format::{LineEnd, Output, RecordKind};
use crate::schema::TableDef;
use crate::values::charset::Charset;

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
        let margins = Margins::of(output.table)?;
        let codec = output.codecs.for_writing(output.table, output.options)?;
        let mut writer = Box::new(TextWriter {
            sink: output.sink,
            line_end: LineEnd::of(output.table)?,
            footer: margins.footer,
            charset: whole_file_charset(output.table, output.options.policy)?,
            encoded: Vec::new(),
            compressor: codec.as_ref().map(|codec| codec.compressor()).transpose()?,
            compressed: Vec::new(),
        });
        if margins.header > 0 {
            writer.write_header(output.header)?;
            writer.write_empty_lines(margins.header - 1)?;
        }
        Ok(if codec.is_some() { Box::new(WriteBehind::new(writer)) } else { writer })
    }
}

struct TextWriter {
    sink: Box<dyn Write + Send>,
    line_end: LineEnd,
    footer: usize,
    charset: Option<Charset>,
    encoded: Vec<u8>,
    compressor: Option<Box<dyn Compressor>>,
    compressed: Vec<u8>,
}

impl TextWriter {
    fn write_text(&mut self, text: &[u8]) -> Result<()> {
        let mut bytes = text;
        if let Some(charset) = self.charset.as_mut().filter(|_| !text.is_empty()) {
            self.encoded.clear();
            if !charset.encode(text, &mut self.encoded) {
                let message = format!("a line is not text, so it has no {} form", charset.name());
                return Err(Error::new(ErrorKind::Data(FaultKind::Encoding), message)
                    .with_cause("a separator or the line terminator is a byte above 127"));
            }
            *charset = charset.without_mark();
            bytes = &self.encoded;
        }
        if let Some(compressor) = &mut self.compressor {
            self.compressed.clear();
            compressor.write(bytes, &mut self.compressed)?;
            bytes = &self.compressed;
        }
        Ok(self.sink.write_all(bytes)?)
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

    fn is_verbatim(&self) -> bool {
        self.charset.is_none() && self.compressor.is_none()
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.write_empty_lines(self.footer)?;
        if let Some(compressor) = &mut self.compressor {
            self.compressed.clear();
            compressor.finish(&mut self.compressed)?;
            self.sink.write_all(&self.compressed)?;
        }
        Ok(self.sink.flush()?)
    }
}

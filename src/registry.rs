//! Java class name to implementation.

use std::collections::HashMap;
use std::sync::Arc;

use crate::codec::{Codec, Codecs};
use crate::error::{Error, Result};
use crate::file_format::text::{LzoTextFile, TextFile};
use crate::file_format::{
    BlockWriter, ContainerOutput, CsvFile, FileFormat, InputFormat, OutputFormat, RcFile, RowFile,
    SequenceFile,
};
use crate::options::WriteOptions;
use crate::row_format::{self, SerDe};
use crate::schema::{TableDef, classes};

/// What the Java classes in a table's definition stand for.
///
/// The default knows Hive's own classes and allocates nothing. Whatever is registered goes before
/// a built-in of the same name, in this registry and its later clones only.
#[derive(Clone, Default)]
pub struct Registry {
    serdes: HashMap<String, Arc<dyn SerDe>>,
    input_formats: HashMap<String, Arc<dyn InputFormat>>,
    output_formats: HashMap<String, Arc<dyn OutputFormat>>,
    file_formats: HashMap<String, Arc<dyn FileFormat>>,
    codecs: Codecs,
}

impl Registry {
    /// Serves `ROW FORMAT SERDE 'class'`.
    pub fn register_serde(&mut self, class: impl Into<String>, serde: impl SerDe + 'static) {
        self.serdes.insert(class.into(), Arc::new(serde));
    }

    /// Serves `INPUTFORMAT 'class'`.
    pub fn register_input_format(
        &mut self,
        class: impl Into<String>,
        format: impl InputFormat + 'static,
    ) {
        self.input_formats.insert(class.into(), Arc::new(format));
    }

    /// Serves `OUTPUTFORMAT 'class'`.
    pub fn register_output_format(
        &mut self,
        class: impl Into<String>,
        format: impl OutputFormat + 'static,
    ) {
        self.output_formats.insert(class.into(), Arc::new(format));
    }

    /// Serves `INPUTFORMAT 'class'` with a format that, like ORC, is its own SerDe and container.
    pub fn register_file_format(
        &mut self,
        input_format_class: impl Into<String>,
        format: impl FileFormat + 'static,
    ) {
        self.file_formats.insert(input_format_class.into(), Arc::new(format));
    }

    /// Adds a codec under its class, short name and extension.
    pub fn register_codec(&mut self, codec: impl Codec + 'static) {
        self.codecs.register(codec);
    }

    /// The built-in and registered codecs.
    pub fn codecs(&self) -> &Codecs {
        &self.codecs
    }

    /// The SerDe of a Java class.
    pub fn serde(&self, class: &str) -> Result<Arc<dyn SerDe>> {
        let found = self.serdes.get(class).cloned().or_else(|| built_in_serde(class));
        found.ok_or_else(|| unknown_class("SerDe", class, "register_serde"))
    }

    /// The input format of a Java class.
    pub fn input_format(&self, class: &str) -> Result<Arc<dyn InputFormat>> {
        let found = self.input_formats.get(class).cloned().or_else(|| built_in_input(class));
        found.ok_or_else(|| unknown_class("input format", class, "register_input_format"))
    }

    /// The output format of a Java class.
    pub fn output_format(&self, class: &str) -> Result<Arc<dyn OutputFormat>> {
        let found = self.output_formats.get(class).cloned().or_else(|| built_in_output(class));
        found.ok_or_else(|| unknown_output(class))
    }

    /// What reads and writes a table's files. An unknown output format is an error only on writing.
    pub fn file_format(&self, table: &TableDef) -> Result<Arc<dyn FileFormat>> {
        if let Some(handler) = table.storage_handler() {
            let message = format!("the table is STORED BY {handler}, which is not supported");
            return Err(Error::unsupported(message)
                .with_cause("a storage handler, not the table's folder, decides what its rows are")
                .with_fix("read it with that system's own client"));
        }
        let input_class = table.input_format_class();
        if !self.input_formats.contains_key(input_class) {
            let registered = self.file_formats.get(input_class).cloned();
            if let Some(format) = registered.or_else(|| built_in_file_format(input_class)) {
                return Ok(format);
            }
        }
        let input = self.input_format(input_class)?;
        let serde = self.serde(table.serde_class())?;
        let output_class = table.output_format_class();
        let output = self.output_format(output_class);
        let output = output.unwrap_or_else(|_| Arc::new(UnknownOutput(output_class.to_owned())));
        Ok(Arc::new(RowFile::new(serde, input, output, self.codecs.clone())))
    }
}

fn built_in_serde(class: &str) -> Option<Arc<dyn SerDe>> {
    Some(match class {
        classes::LAZY_SIMPLE_SERDE => Arc::new(row_format::LazySimpleSerDe),
        classes::MULTI_DELIMIT_SERDE
        | "org.apache.hadoop.hive.contrib.serde2.MultiDelimitSerDe" => {
            Arc::new(row_format::MultiDelimitSerDe)
        }
        classes::OPEN_CSV_SERDE => Arc::new(row_format::OpenCsvSerDe),
        classes::CSV_SERDE => Arc::new(row_format::CsvSerDe),
        classes::JSON_SERDE => Arc::new(row_format::JsonSerDe),
        classes::HCATALOG_JSON_SERDE | "org.apache.hcatalog.data.JsonSerDe" => {
            Arc::new(row_format::HCatalogJsonSerDe)
        }
        classes::OPENX_JSON_SERDE => Arc::new(row_format::OpenXJsonSerDe),
        classes::JSON_LINES_SERDE => Arc::new(row_format::JsonLinesSerDe),
        #[cfg(feature = "regex")]
        classes::REGEX_SERDE | "org.apache.hadoop.hive.contrib.serde2.RegexSerDe" => {
            Arc::new(row_format::RegexSerDe)
        }
        classes::LAZY_BINARY_SERDE => Arc::new(row_format::LazyBinarySerDe),
        classes::COLUMNAR_SERDE => Arc::new(row_format::ColumnarSerDe),
        classes::LAZY_BINARY_COLUMNAR_SERDE => Arc::new(row_format::LazyBinaryColumnarSerDe),
        _ => return None,
    })
}

fn built_in_input(class: &str) -> Option<Arc<dyn InputFormat>> {
    Some(match class {
        classes::TEXT_INPUT_FORMAT
        | "org.apache.hadoop.mapred.lib.CombineTextInputFormat"
        | "org.apache.hadoop.mapred.lib.NLineInputFormat"
        | "org.apache.hadoop.mapreduce.lib.input.TextInputFormat"
        | "org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat"
        | "org.apache.hadoop.hive.ql.io.SkippingTextInputFormat" => Arc::new(TextFile),
        "com.hadoop.mapred.DeprecatedLzoTextInputFormat"
        | "com.hadoop.mapreduce.LzoTextInputFormat" => Arc::new(LzoTextFile),
        classes::SEQUENCE_FILE_INPUT_FORMAT
        | "org.apache.hadoop.mapred.lib.CombineSequenceFileInputFormat"
        | "org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat" => Arc::new(SequenceFile),
        classes::CSV_INPUT_FORMAT => Arc::new(CsvFile),
        classes::RC_FILE_INPUT_FORMAT => Arc::new(RcFile),
        _ => return None,
    })
}

fn built_in_output(class: &str) -> Option<Arc<dyn OutputFormat>> {
    Some(match class {
        classes::TEXT_OUTPUT_FORMAT
        | "org.apache.hadoop.hive.ql.io.IgnoreKeyTextOutputFormat"
        | "org.apache.hadoop.mapred.TextOutputFormat"
        | "org.apache.hadoop.mapreduce.lib.output.TextOutputFormat" => Arc::new(TextFile),
        classes::SEQUENCE_FILE_OUTPUT_FORMAT
        | "org.apache.hadoop.mapred.SequenceFileOutputFormat"
        | "org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat" => {
            Arc::new(SequenceFile)
        }
        classes::CSV_OUTPUT_FORMAT => Arc::new(CsvFile),
        classes::RC_FILE_OUTPUT_FORMAT => Arc::new(RcFile),
        _ => return None,
    })
}

/// ORC, Parquet and Avro, by their input formats.
fn built_in_file_format(class: &str) -> Option<Arc<dyn FileFormat>> {
    match class {
        #[cfg(feature = "avro")]
        classes::AVRO_INPUT_FORMAT => Some(Arc::new(crate::file_format::avro::AvroFile)),
        #[cfg(feature = "orc")]
        classes::ORC_INPUT_FORMAT => Some(Arc::new(crate::file_format::orc::OrcFile)),
        #[cfg(feature = "parquet")]
        classes::PARQUET_INPUT_FORMAT | "parquet.hive.DeprecatedParquetInputFormat" => {
            Some(Arc::new(crate::file_format::parquet::ParquetFile::default()))
        }
        _ => None,
    }
}

/// The Cargo feature that brings a class of Hive's own.
fn feature_of(class: &str) -> Option<&'static str> {
    match class {
        classes::REGEX_SERDE => Some("regex"),
        classes::ORC_INPUT_FORMAT => Some("orc"),
        classes::PARQUET_INPUT_FORMAT => Some("parquet"),
        classes::AVRO_INPUT_FORMAT => Some("avro"),
        _ => None,
    }
}

fn unknown_class(role: &str, class: &str, method: &str) -> Error {
    match feature_of(class) {
        Some(feature) => Error::unsupported(format!("the {role} {class} is not built in"))
            .with_fix(format!("build hive-serde with its `{feature}` feature")),
        None => Error::unsupported(format!("unknown {role} class {class}")).with_fix(format!(
            "Java classes cannot be loaded: implement it in Rust and add it with Registry::{method}"
        )),
    }
}

fn unknown_output(class: &str) -> Error {
    unknown_class("output format", class, "register_output_format")
}

/// Lets a table be read although it cannot be written.
struct UnknownOutput(String);

impl OutputFormat for UnknownOutput {
    fn extension(&self, _: &TableDef, _: &WriteOptions, _: &Codecs) -> Result<String> {
        Err(unknown_output(&self.0))
    }

    fn create(&self, _: ContainerOutput<'_>) -> Result<Box<dyn BlockWriter>> {
        Err(unknown_output(&self.0))
    }
}

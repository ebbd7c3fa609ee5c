//! Spark's `USING source OPTIONS (...)` in terms of SerDes and file formats.

use crate::error::{Error, Result};
use crate::schema::{Column, HiveType, StoredAs, TableDef, classes};

/// The options of the `hive` source that stand for a SerDe property.
const DELIMITER_OPTIONS: [(&str, &str); 5] = [
    ("fieldDelim", "field.delim"),
    ("escapeDelim", "escape.delim"),
    ("collectionDelim", "collection.delim"),
    ("mapkeyDelim", "mapkey.delim"),
    ("lineDelim", "line.delim"),
];

impl TableDef {
    /// Sets the format as Spark's `USING source OPTIONS (...)` does.
    ///
    /// The sources are `parquet`, `orc`, `avro`, `csv`, `json`, `text` (one STRING column that
    /// holds each line) and `hive`, whose options are `fileFormat`, `inputFormat`, `outputFormat`,
    /// `serde`, `fieldDelim`, `escapeDelim`, `collectionDelim`, `mapkeyDelim` and `lineDelim`. The
    /// option `path` is the location. Any other becomes a SerDe property.
    pub fn with_source(
        self,
        source: &str,
        options: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Result<Self> {
        let options = options.into_iter().map(|(key, value)| (key.into(), value.into()));
        let mut options = Options(options.collect());
        let lower = source.to_ascii_lowercase();
        let mut table = match lower.strip_prefix("org.apache.spark.sql.").unwrap_or(&lower) {
            "parquet" => self.with_stored_as(StoredAs::Parquet),
            "orc" => self.with_stored_as(StoredAs::Orc),
            "avro" => self.with_stored_as(StoredAs::Avro),
            "csv" => self
                .with_serde(classes::CSV_SERDE)
                .with_formats(classes::CSV_INPUT_FORMAT, classes::CSV_OUTPUT_FORMAT),
            "json" => self.with_serde(classes::JSON_LINES_SERDE).with_stored_as(StoredAs::TextFile),
            "text" => whole_lines(self, &mut options)?,
            "hive" => hive_source(self, &mut options)?,
            _ => {
                return Err(Error::unsupported(format!(
                    "the data source {source} is not supported"
                ))
                .with_fix("the sources are parquet, orc, avro, csv, json, text and hive"));
            }
        };
        if let Some(path) = options.take("path") {
            if table.location().is_some_and(|location| location != path) {
                return Err(Error::invalid("the option path and the location name two places"));
            }
            table = table.with_location(path);
        }
        let rest = options.0.into_iter();
        Ok(rest.fold(table, |table, (key, value)| table.with_serde_property(key, value)))
    }
}

/// Options whose keys match in any letter case.
struct Options(Vec<(String, String)>);

impl Options {
    fn take(&mut self, wanted: &str) -> Option<String> {
        let found = self.0.extract_if(.., |(key, _)| key.eq_ignore_ascii_case(wanted));
        found.last().map(|(_, value)| value)
    }
}

fn whole_lines(mut table: TableDef, options: &mut Options) -> Result<TableDef> {
    if table.columns().is_empty() && table.query().is_none() {
        table = table.with_columns(vec![Column::new("value", HiveType::String)]);
    }
    if !matches!(table.columns(), [] | [Column { data_type: HiveType::String, .. }]) {
        return Err(Error::invalid("USING text has one STRING column, and names no separators")
            .with_cause("Spark's SHOW CREATE TABLE drops the separators of a Hive text table")
            .with_fix("give the output of SHOW CREATE TABLE name AS SERDE"));
    }
    if options.take("wholetext").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        return Err(Error::unsupported("the option wholetext is not supported"));
    }
    let line_end = options.take("lineSep").unwrap_or_else(|| "\n".into());
    Ok(table
        .with_serde_property("serialization.last.column.takes.rest", "true")
        // No line holds its own end, so none is NULL.
        .with_serde_property("serialization.null.format", &line_end)
        .with_serde_property("line.delim", line_end))
}

fn hive_source(mut table: TableDef, options: &mut Options) -> Result<TableDef> {
    let file_format = options.take("fileFormat");
    table = match (file_format, options.take("inputFormat"), options.take("outputFormat")) {
        (None, None, None) if table.declares_format() => table,
        (None, None, None) => table.with_stored_as(StoredAs::TextFile),
        (Some(name), None, None) => table.with_stored_as(name.parse()?),
        (None, Some(input), Some(output)) => table.with_formats(input, output),
        _ => return Err(Error::invalid("give fileFormat, or both inputFormat and outputFormat")),
    };
    let with_own_serde = table.stored_as().filter(|format| format.has_own_serde());
    let refuse = |option: &str, format: StoredAs| {
        Err(Error::invalid(format!("{} has its own SerDe, so it takes no {option}", format.name())))
    };
    match (options.take("serde"), with_own_serde) {
        (Some(serde), Some(format)) if serde != format.default_serde() => {
            return refuse("other", format);
        }
        (Some(serde), _) => table = table.with_serde(serde),
        (None, _) => {}
    }
    for (option, key) in DELIMITER_OPTIONS {
        match (options.take(option), with_own_serde) {
            (Some(_), Some(format)) => return refuse(option, format),
            (Some(value), None) => table = table.with_serde_property(key, value),
            (None, _) => {}
        }
    }
    Ok(table)
}

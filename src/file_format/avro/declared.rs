//! The schema that a table declares, in `avro.schema.literal` or at `avro.schema.url`.

use super::schema::Schema;
use crate::error::{Error, ErrorKind, Result};
use crate::io::{FileSource, Source};
use crate::options::Limits;
use crate::schema::TableDef;

const LITERAL: &str = "avro.schema.literal";

impl TableDef {
    /// Hive takes the word `none` for no value.
    fn avro_property(&self, key: &str) -> Option<&str> {
        self.property(key).map(str::trim).filter(|value| !matches!(*value, "" | "none"))
    }

    pub(super) fn avro_schema_literal(&self) -> Option<&str> {
        self.avro_property(LITERAL)
    }

    /// A literal goes before it.
    pub(crate) fn avro_schema_url(&self) -> Option<&str> {
        self.avro_property("avro.schema.url").filter(|_| self.avro_schema_literal().is_none())
    }

    pub(crate) fn with_avro_schema(self, text: String) -> Self {
        self.with_property(LITERAL, text)
    }
}

/// The text of `avro.schema.literal`, or else of the local file at `avro.schema.url`. A `Table`
/// has already made a literal of a file in its own store.
pub(super) fn declared_schema(table: &TableDef) -> Result<Option<String>> {
    let Some(url) = table.avro_schema_url() else {
        return Ok(table.avro_schema_literal().map(str::to_owned));
    };
    let path = match url.strip_prefix("file:") {
        Some(path) if path.starts_with("///") => &path[2..],
        Some(path) if !path.starts_with("//") => path,
        None if !url.contains(":/") => url,
        _ => {
            return Err(Error::unsupported(
                "avro.schema.url is not local, nor in the table's store",
            )
            .with_cause("a table's definition cannot make this program call another host")
            .with_fix("copy the schema there, or into avro.schema.literal"));
        }
    };
    read_schema_file(&FileSource::open(path)?).map(Some)
}

/// The text of the file that `avro.schema.url` names.
pub(crate) fn read_schema_file(file: &dyn Source) -> Result<String> {
    let most = Limits::default().ddl_bytes as u64;
    let Some(size) = file.size().filter(|&size| size <= most) else {
        let message = format!("avro.schema.url must name a file of at most {most} bytes");
        return Err(Error::new(ErrorKind::Limit, message).in_file(file.name()));
    };
    let bytes = file.read(0..size)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub(super) fn parse_declared(text: &str) -> Result<Schema> {
    Schema::parse(text).map_err(|error| {
        error.with_fix("correct the schema in avro.schema.literal, or at avro.schema.url")
    })
}

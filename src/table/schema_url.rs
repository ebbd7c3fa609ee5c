//! Fetches an Avro schema that lies in the table's own store.

use super::storage::{EntryKind, local_path, open_location};
use crate::error::{Error, ErrorKind, Result};
use crate::file_format::avro::read_schema_file;
use crate::schema::{StoredAs, TableDef};

/// The scheme and the authority of a URL.
fn store_of(url: &str) -> Option<(String, &str)> {
    let (scheme, rest) = url.split_once(':')?;
    let authority = rest.strip_prefix("//").and_then(|rest| rest.split('/').next());
    let scheme = scheme.to_ascii_lowercase().replace("s3a", "s3").replace("s3n", "s3");
    Some((scheme, authority.unwrap_or_default()))
}

/// Turns `avro.schema.url` into a literal, if it is in the bucket or cluster of `location`. The
/// format itself reads a local file, and refuses any other URL.
pub(crate) fn with_stored_schema(table: TableDef, location: &str) -> Result<TableDef> {
    let url = table.avro_schema_url().filter(|_| table.stored_as() == Some(StoredAs::Avro));
    let Some(url) = url.filter(|url| store_of(url) == store_of(location)) else { return Ok(table) };
    if local_path(url)?.is_some() {
        return Ok(table);
    }
    let storage = open_location(url)?;
    let Some(EntryKind::File { size, .. }) = storage.inspect("")? else {
        let error = Error::new(ErrorKind::NotFound, "avro.schema.url names no file");
        return Err(error.in_file(storage.locate("")));
    };
    let text = read_schema_file(&*storage.open("", size)?)?;
    Ok(table.with_avro_schema(text))
}

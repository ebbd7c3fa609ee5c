//! Which files to sample, and the partitions that their folders name.

use std::path::Path;
use std::sync::Arc;

use super::types::{identifier, scalar_type};
use crate::error::{Error, ErrorKind, Result};
use crate::io::Source;
use crate::schema::{Column, HiveType};
use crate::table::storage::{EntryKind, Storage, join, local_path, open_location, split_path};
use crate::table::{is_hidden, unescape};

const MOST_SAMPLED: usize = 8;
/// Deeper than this, links have probably formed a loop.
const MOST_LEVELS: usize = 32;

pub(super) struct Files {
    /// At least one.
    pub sampled: Vec<Arc<dyn Source>>,
    pub are_all: bool,
    pub partitions: Vec<Column>,
}

impl Files {
    pub fn list(location: &str) -> Result<Self> {
        let storage = open_location(location)?;
        let mut files = Vec::new();
        match storage.inspect("")? {
            Some(EntryKind::File { size, .. }) => files.push((String::new(), size)),
            Some(_) => walk(&*storage, "", &mut files)?,
            None => {
                let error = Error::new(ErrorKind::NotFound, "no such file or folder");
                return Err(error.in_file(storage.locate("")));
            }
        }
        files.retain(|(_, size)| *size > 0);
        files.sort_unstable();
        let Some(last) = files.len().checked_sub(1) else {
            return Err(no_data().in_file(storage.locate("")));
        };
        // From the first to the last, since later files often have more columns.
        let count = files.len().min(MOST_SAMPLED);
        let picks = (0..count).map(|index| &files[index * last / (count - 1).max(1)]);
        Ok(Self {
            sampled: picks.map(|(path, size)| storage.open(path, *size)).collect::<Result<_>>()?,
            are_all: count == files.len(),
            partitions: partitions(files.iter().map(|(path, _)| split_path(path).0)),
        })
    }
}

/// The partition columns that the folders at `location` name. A missing folder has none.
pub(crate) fn partitions_at(location: &str) -> Result<Vec<Column>> {
    match Files::list(location) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        listed => Ok(listed?.partitions),
    }
}

pub(super) fn no_data() -> Error {
    Error::new(ErrorKind::NotFound, "there is no data to infer a table from")
}

fn walk(storage: &dyn Storage, folder: &str, files: &mut Vec<(String, u64)>) -> Result<()> {
    if folder.split('/').count() > MOST_LEVELS {
        return Err(Error::invalid("the folders nest too deep").in_file(storage.locate(folder)));
    }
    for entry in storage.list(folder)?.into_iter().filter(|entry| !is_hidden(&entry.name)) {
        let path = join(folder, &entry.name);
        match entry.kind {
            EntryKind::File { size, .. } => files.push((path, size)),
            EntryKind::Folder | EntryKind::LinkedFolder => walk(storage, &path, files)?,
            EntryKind::Unreadable => {}
        }
    }
    Ok(())
}

/// The keys of the deepest run of `key=value` folders, each typed by all its values.
fn partitions<'a>(folders: impl Iterator<Item = &'a str>) -> Vec<Column> {
    let mut levels: Vec<(&str, Vec<String>)> = Vec::new();
    for folder in folders {
        for (level, (key, value)) in
            folder.split('/').map_while(|name| name.split_once('=')).enumerate()
        {
            if level == levels.len() {
                levels.push((key, Vec::new()));
            }
            if value != "__HIVE_DEFAULT_PARTITION__" {
                levels[level].1.push(unescape(value).into_owned());
            }
        }
    }
    let column = |(key, values): (&str, Vec<String>)| {
        let data_type = match scalar_type(values.iter().map(String::as_bytes), true) {
            found @ (HiveType::Int | HiveType::BigInt | HiveType::Boolean) => found,
            HiveType::Date if values.iter().all(|value| is_date(value)) => HiveType::Date,
            _ => HiveType::String,
        };
        Column::new(unescape(key), data_type)
    };
    levels.into_iter().map(column).collect()
}

fn is_date(text: &str) -> bool {
    text.parse::<jiff::civil::Date>().is_ok()
}

/// A name for the table at `location`: that of its folder or file.
pub(super) fn table_name(location: &str) -> String {
    let last = location.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next();
    let name = identifier(last.and_then(|name| name.split('.').next()).unwrap_or_default());
    if name.starts_with(char::is_alphabetic) { name } else { "data".into() }
}

/// `location` as it stays valid from any working directory, and without a URL's credentials.
pub(crate) fn absolute(location: &str) -> Result<String> {
    Ok(match local_path(location)? {
        Some(path) => std::path::absolute(Path::new(path))?.display().to_string(),
        None => open_location(location)?.locate(""),
    })
}

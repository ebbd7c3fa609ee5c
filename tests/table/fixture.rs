//! Tables in temporary folders.

use std::fs;
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use hive_serde::table::{ScanBuilder, WriteBuilder, WriteSummary};
use hive_serde::{Error, ErrorKind, FaultKind, Mode, Policy, ReadOptions, Result, Table};
use serde_json::Value;
use tempfile::TempDir;

use crate::support;

pub const PLAIN: &str = "CREATE TABLE t (id INT, name STRING) \
    ROW FORMAT DELIMITED FIELDS TERMINATED BY ','";
pub const BY_K: &str = "CREATE TABLE t (id INT) PARTITIONED BY (k STRING)";
pub const BY_DAY_AND_N: &str = "CREATE TABLE t (id INT) PARTITIONED BY (day DATE, n INT)";

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self::new();
        files.iter().for_each(|(path, text)| folder.put(path, text));
        folder
    }

    pub fn put(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn path(&self, path: &str) -> PathBuf {
        if path.is_empty() { self.0.path().into() } else { self.0.path().join(path) }
    }

    pub fn location(&self, path: &str) -> String {
        self.path(path).display().to_string()
    }

    pub fn table(&self, ddl: &str) -> Table {
        self.table_at("", ddl)
    }

    pub fn table_at(&self, path: &str, ddl: &str) -> Table {
        Table::open(ddl.parse().unwrap(), &self.location(path)).unwrap()
    }

    /// Every file's path, hidden or not, and each empty folder's with a final slash.
    pub fn tree(&self) -> Vec<String> {
        fn walk(folder: &Path, prefix: &str, found: &mut Vec<String>) {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
                if !entry.file_type().unwrap().is_dir() {
                    found.push(path);
                } else if fs::read_dir(entry.path()).unwrap().next().is_none() {
                    found.push(path + "/");
                } else {
                    walk(&entry.path(), &(path + "/"), found);
                }
            }
        }
        let mut found = Vec::new();
        walk(self.0.path(), "", &mut found);
        found.sort();
        found
    }
}

pub fn try_read(scan: ScanBuilder) -> Result<Value> {
    let batches = scan.build()?.collect::<Result<Vec<_>, _>>()?;
    Ok(support::rows(&batches).into())
}

/// A table's rows, as a JSON array of arrays.
pub fn read(table: &Table) -> Value {
    try_read(table.scan()).unwrap()
}

pub fn batch(table: &Table, rows: Value) -> RecordBatch {
    support::batch_from_json(&table.scan().schema().unwrap(), rows.as_array().unwrap())
}

pub fn try_write(write: WriteBuilder, batch: &RecordBatch) -> Result<WriteSummary> {
    let mut writer = write.build()?;
    writer.write(batch)?;
    writer.commit()
}

pub fn write(table: &Table, mode: hive_serde::table::WriteMode, rows: Value) -> WriteSummary {
    try_write(table.write(mode), &batch(table, rows)).unwrap()
}

pub fn hive_mode() -> ReadOptions {
    ReadOptions { policy: Policy::new(Mode::Hive), ..ReadOptions::default() }
}

pub fn columns(names: &[&str]) -> ReadOptions {
    let columns = Some(names.iter().map(|&name| name.into()).collect());
    ReadOptions { columns, ..ReadOptions::default() }
}

pub const STRAY: ErrorKind = ErrorKind::Data(FaultKind::StrayPath);

/// Asserts that `result` is an error of this kind whose text has all of `words`.
#[track_caller]
pub fn refused<T>(result: Result<T>, kind: ErrorKind, words: &[&str]) -> Error {
    let Err(error) = result else { panic!("expected an error with {words:?}") };
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "no {word:?} in: {error}");
    }
    error
}

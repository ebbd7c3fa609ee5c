//! `STORED AS PARQUET`.

mod footer;
mod pages;
mod read;
mod thrift;
mod write;

use std::io::Write;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use parquet::errors::ParquetError;

use self::footer::Footer;
use super::conform::{guard, no_rows, whole_file};
use super::{BatchReader, BatchWriter, FileFormat, ReadPlan};
use crate::error::{Error, Result};
use crate::io::Source;
use crate::options::{Limits, WriteOptions};
use crate::schema::{Column, TableDef};

/// Hive's `MapredParquetInputFormat`, `MapredParquetOutputFormat` and `ParquetHiveSerDe`.
#[derive(Default)]
pub(crate) struct ParquetFile {
    /// The last footer that each running reader met. A large file has many more splits than row
    /// groups, and each needs it.
    footers: Mutex<Vec<LastFooter>>,
}

struct LastFooter {
    plan: Weak<ReadPlan>,
    file_name: String,
    footer: Arc<Footer>,
}

impl ParquetFile {
    fn footers(&self) -> MutexGuard<'_, Vec<LastFooter>> {
        self.footers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn footer(&self, source: &dyn Source, size: u64, plan: &Arc<ReadPlan>) -> Result<Arc<Footer>> {
        let is_own = |last: &LastFooter| last.plan.as_ptr() == Arc::as_ptr(plan);
        let is_same =
            |last: &LastFooter| last.file_name == source.name() && last.footer.size == size;
        if let Some(last) = self.footers().iter().find(|last| is_own(last) && is_same(last)) {
            return Ok(last.footer.clone());
        }
        let footer = Arc::new(Footer::read(source, size, &plan.options.limits)?);
        let mut footers = self.footers();
        footers.retain(|last| last.plan.strong_count() > 0 && !is_own(last));
        let (plan, file_name) = (Arc::downgrade(plan), source.name().to_owned());
        footers.push(LastFooter { plan, file_name, footer: footer.clone() });
        Ok(footer)
    }
}

impl FileFormat for ParquetFile {
    fn file_columns(&self, source: Arc<dyn Source>) -> Result<Option<Vec<Column>>> {
        let columns = guard("Parquet", || match whole_file(source.clone())? {
            (_, 0) => Ok(None),
            (source, size) => Ok(Some(Footer::read(&*source, size, &Limits::default())?.columns)),
        });
        columns.map_err(|error| error.in_file(source.name()))
    }

    fn is_splittable(&self, _file_name: &str, _table: &TableDef) -> bool {
        true
    }

    fn open(
        &self,
        source: Arc<dyn Source>,
        range: Range<u64>,
        plan: &Arc<ReadPlan>,
    ) -> Result<Box<dyn BatchReader>> {
        let reader = guard("Parquet", || {
            let (source, size) = whole_file(source.clone())?;
            let footer = match size {
                0 => return Ok(no_rows()),
                _ if range.start == 0 => Footer::read(&*source, size, &plan.options.limits)?.into(),
                _ => self.footer(&*source, size, plan)?,
            };
            read::open(source, footer, range, plan)
        });
        reader.map_err(|error| error.in_file(source.name()))
    }

    fn extension(&self, table: &TableDef, options: &WriteOptions) -> Result<String> {
        write::check(table, options).map(|()| ".parquet".into())
    }

    fn create(
        &self,
        sink: Box<dyn Write + Send>,
        table: &Arc<TableDef>,
        options: &WriteOptions,
        threads: usize,
    ) -> Result<Box<dyn BatchWriter>> {
        write::create(sink, table, options, threads)
    }
}

fn damaged(what: impl std::fmt::Display) -> Error {
    Error::corrupt(format!("the Parquet file is damaged: {what}"))
}

fn read_error(error: ParquetError) -> Error {
    match error {
        ParquetError::NYI(what) => Error::unsupported(format!("unsupported in Parquet: {what}")),
        other => damaged(other),
    }
}

//! The choices for a write, and the steps of a distributed one.

use std::sync::Arc;

use super::commit::{self, Target};
use super::files::FileMaker;
use super::{Staged, TableWriter, TaskWriter, WriteId, WriteSummary};
use crate::error::{Error, Result};
use crate::options::WriteOptions;
use crate::table::parallel::threads_or_cores;
use crate::table::{Table, journal, partition};

/// S3 moves a file by copying it, and copies at most 5 GiB at once.
const MAX_REMOTE_FILE_BYTES: u64 = 4 << 30;

/// What a write does about the rows that the table already has.
///
/// With partition values set by [`WriteBuilder::with_partition`], each mode looks only at the
/// partitions that have those values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WriteMode {
    /// Fails if there are any.
    #[default]
    Create,
    /// Keeps them.
    Append,
    /// Hive's `INSERT OVERWRITE`: replaces the partitions that get new rows, and keeps the others.
    /// A table without partitions, or a partition whose values are all set, is replaced even by
    /// no rows.
    Overwrite,
    /// Replaces them all, also in partitions that get no new rows.
    Replace,
}

/// Sets up a [`TableWriter`], or the steps of a write that several workers share.
///
/// For those, the driver calls [`begin`](Self::begin). Each worker opens the table for itself,
/// writes to a [`task`](Self::task) and sends back its [`Staged`]. The driver then calls
/// [`commit`](Self::commit) or [`abort`](Self::abort). All of them set the same choices.
#[derive(Clone, Debug)]
#[must_use]
pub struct WriteBuilder {
    pub(super) table: Table,
    mode: WriteMode,
    options: WriteOptions,
    threads: Option<usize>,
    fixed: Vec<(String, String)>,
    target_file_bytes: u64,
    max_open_files: usize,
    buffer_bytes: usize,
}

impl WriteBuilder {
    pub(in crate::table) fn new(table: Table, mode: WriteMode) -> Self {
        Self {
            table,
            mode,
            options: WriteOptions::default(),
            threads: None,
            fixed: Vec::new(),
            target_file_bytes: 256 << 20,
            max_open_files: 16,
            buffer_bytes: 64 << 20,
        }
    }

    /// Sets the mode, the codec and the rest.
    pub fn with_options(self, options: WriteOptions) -> Self {
        Self { options, ..self }
    }

    /// Sets the most threads that encode. The default, or 0, is one for each core.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Gives every row this value of a partition column, as Hive's `PARTITION (column = value)`
    /// does. The other partition columns come from the batches. The empty value is NULL.
    pub fn with_partition(mut self, column: impl Into<String>, value: impl Into<String>) -> Self {
        self.fixed.push((column.into(), value.into()));
        self
    }

    /// Starts another file once one has about this size: 256 MiB by default.
    pub fn with_target_file_bytes(self, bytes: u64) -> Self {
        Self { target_file_bytes: bytes.max(1), ..self }
    }

    /// Sets the most files that are open at once: 16 by default.
    pub fn with_max_open_files(self, files: usize) -> Self {
        Self { max_open_files: files.max(1), ..self }
    }

    /// Sets how much input is held and sorted into partitions before it is written: 64 MiB by
    /// default. More gives fewer and larger files when rows of many partitions are mixed.
    pub fn with_buffer_bytes(self, bytes: usize) -> Self {
        Self { buffer_bytes: bytes, ..self }
    }

    /// Starts a write by this process alone.
    pub fn build(self) -> Result<TableWriter> {
        TableWriter::start(self)
    }

    /// Starts a distributed write, unless the mode already rules it out.
    pub fn begin(&self) -> Result<WriteId> {
        let target = self.target()?;
        commit::prepare(&target)?;
        let id = WriteId::new();
        target.storage.create_folder(&id.staging())?;
        Ok(id)
    }

    /// Starts one attempt at one task of a distributed write.
    pub fn task(&self, id: WriteId) -> Result<TaskWriter> {
        let Target { table, storage, options, threads, fixed, .. } = self.target()?;
        let most = if storage.is_remote() { MAX_REMOTE_FILE_BYTES } else { u64::MAX };
        let target_bytes = self.target_file_bytes.min(most);
        let maker = FileMaker::new(table, storage, options, id, target_bytes);
        Ok(TaskWriter::new(maker, fixed, threads, self.max_open_files, self.buffer_bytes))
    }

    /// Makes the files of these tasks part of the table, in this order, and deletes what other
    /// attempts have staged. After an error the table is as it was, unless the message says
    /// otherwise.
    pub fn commit(
        &self,
        id: WriteId,
        tasks: impl IntoIterator<Item = Staged>,
    ) -> Result<WriteSummary> {
        commit::commit(&self.target()?, id, tasks.into_iter().collect())
    }

    /// Deletes everything that a distributed write has staged.
    pub fn abort(&self, id: WriteId) -> Result<()> {
        let threads = threads_or_cores(self.threads);
        journal::remove_staging(self.table.storage()?.as_ref(), &id.staging(), threads)
    }

    pub(super) fn target(&self) -> Result<Target> {
        let (table, storage) = (self.table.clone(), Arc::clone(self.table.storage()?));
        let (keys, location) = (table.definition.partition_columns(), storage.locate(""));
        if table.definition.bucketing().is_some() {
            return Err(Error::unsupported("writing a bucketed table is not supported")
                .with_cause("Hive trusts each row to be in the file that CLUSTERED BY gives it")
                .with_fix("write a table without CLUSTERED BY"));
        }
        if !partition::values_ending(&location, keys).is_empty() {
            return Err(Error::invalid("this is a partition's folder, not the table's")
                .in_file(location)
                .with_fix("write to the folder above, and give the partition's value"));
        }
        Ok(Target {
            extension: table.format.extension(&table.definition, &self.options)?,
            fixed: partition::fixed_values(keys, &self.fixed, &self.options)?,
            mode: self.mode,
            options: self.options.clone(),
            threads: threads_or_cores(self.threads),
            table,
            storage,
        })
    }
}

//! A write by one process.

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchWriter};
use arrow_schema::ArrowError;

use super::{TaskWriter, WriteBuilder, WriteId, WriteSummary, commit};
use crate::error::Result;
use crate::table::journal::{OWNER, remove_staging};
use crate::table::storage::{Lock, LockMode, Storage, join};
use crate::table::{ScanBuilder, Split, partition};

/// Writes rows to a table. None of them is visible before [`commit`](Self::commit), and dropping
/// the writer instead leaves the table as it was.
pub struct TableWriter {
    builder: WriteBuilder,
    // Declared first, so that its files are closed before their folder is removed.
    task: TaskWriter,
    staging: Staging,
}

/// A staging folder that goes when this does.
struct Staging {
    storage: Arc<dyn Storage>,
    id: WriteId,
    threads: usize,
    /// Tells other writers that the folder is in use.
    _lock: Option<Lock>,
    removes_table_folder: bool,
}

impl Drop for Staging {
    fn drop(&mut self) {
        // What cannot be removed now is hidden, and the next write tries again.
        let _ = remove_staging(self.storage.as_ref(), &self.id.staging(), self.threads);
        if self.removes_table_folder {
            let _ = self.storage.remove_empty_folder("");
        }
    }
}

impl TableWriter {
    pub(super) fn start(builder: WriteBuilder) -> Result<Self> {
        let target = builder.target()?;
        let removes_table_folder = !commit::prepare(&target)?;
        let (storage, id, threads) = (target.storage, WriteId::new(), target.threads);
        let mut staging = Staging { storage, id, threads, _lock: None, removes_table_folder };
        staging.storage.create_folder(&id.staging())?;
        staging._lock = staging.storage.lock(&id.staging(), LockMode::Exclusive)?;
        if staging._lock.is_some() {
            staging.storage.create(&join(&id.staging(), OWNER))?.close()?;
        }
        Ok(Self { task: builder.task(id)?, builder, staging })
    }

    /// Adds rows. See [`TaskWriter::write`].
    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.task.write(batch)
    }

    /// Makes all the rows part of the table at once. After an error the table is as it was,
    /// unless the message says otherwise.
    pub fn commit(self) -> Result<WriteSummary> {
        self.commit_if(|_| Ok(()))
    }

    /// As [`commit`](Self::commit), but first hands `check` a scan of just the new files. If that
    /// fails, the table stays as it was.
    pub fn commit_if(self, check: impl FnOnce(ScanBuilder) -> Result<()>) -> Result<WriteSummary> {
        let Self { builder, task, mut staging } = self;
        let (staged, table) = (task.finish()?, &builder.table);
        let splits = staged.files.iter().map(|file| {
            let values =
                partition::values_ending(&file.folder, table.definition.partition_columns());
            Split::whole(join(&staging.id.staging(), &file.name), file.bytes, values.into())
        });
        check(table.scan().with_splits(splits))?;
        let summary = builder.commit(staging.id, [staged])?;
        staging.removes_table_folder = false;
        Ok(summary)
    }
}

impl RecordBatchWriter for TableWriter {
    fn write(&mut self, batch: &RecordBatch) -> Result<(), ArrowError> {
        Ok(self.task.write(batch)?)
    }

    fn close(self) -> Result<(), ArrowError> {
        Ok(self.commit().map(drop)?)
    }
}

impl std::fmt::Debug for TableWriter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TableWriter").field("builder", &self.builder).finish_non_exhaustive()
    }
}

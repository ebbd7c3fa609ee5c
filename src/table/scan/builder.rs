//! The choices for a scan, and the splits that follow from them.

use arrow_schema::SchemaRef;

use super::split_reader::{Output, Work};
use super::{Scan, Split};
use crate::error::{Error, ErrorKind, Result};
use crate::file_format::RejectHandler;
use crate::options::{ReadOptions, StringLayout};
use crate::report::{FaultKind, Mode, Report};
use crate::table::handle::Files;
use crate::table::journal::{self, Dead, Leftovers};
use crate::table::listing::{Folder, Lister, STRAY};
use crate::table::parallel::threads_or_cores;
use crate::table::partition::{self, Values};
use crate::table::storage::{EntryKind, LockMode, Storage, split_path};
use crate::table::{PartitionFilter, Table};

/// What [`ScanBuilder::plan`] cuts files into, since an engine's tasks are costly to start.
const ENGINE_SPLIT_BYTES: u64 = 128 << 20;
/// Small enough that a thread's whole split fits its share of the memory while it waits its turn.
const LOCAL_SPLIT_BYTES: u64 = 4 << 20;
const REMOTE_SPLIT_BYTES: u64 = 8 << 20;

/// The splits of a table, in the order of its rows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ScanPlan {
    /// The splits.
    pub splits: Vec<Split>,
    /// The folders left out and the partition values coerced while listing.
    pub report: Report,
}

/// Sets up a [`Scan`].
#[derive(Clone)]
#[must_use]
pub struct ScanBuilder {
    table: Table,
    options: ReadOptions,
    threads: Option<usize>,
    wanted: Vec<(String, String)>,
    filters: Vec<PartitionFilter>,
    limit: Option<u64>,
    on_reject: Option<RejectHandler>,
    split_bytes: Option<u64>,
    buffer_bytes: Option<usize>,
    splits: Option<Vec<Split>>,
}

impl ScanBuilder {
    pub(in crate::table) fn new(table: Table) -> Self {
        Self {
            table,
            options: ReadOptions::default(),
            threads: None,
            wanted: Vec::new(),
            filters: Vec::new(),
            limit: None,
            on_reject: None,
            split_bytes: None,
            buffer_bytes: None,
            splits: None,
        }
    }

    /// Sets the mode, the columns and the rest. The columns may include partition columns.
    pub fn with_options(self, options: ReadOptions) -> Self {
        Self { options, ..self }
    }

    /// Sets the most threads that decode. The default, or 0, is one for each core. With 1, all
    /// the work is done by the caller's thread.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Reads only the partitions where `column` has this value, compared as the column's type.
    /// Several values for one column keep any of them. The empty value is NULL.
    ///
    /// For a single file or stream whose path has no such folder, this supplies the value.
    pub fn with_partition(mut self, column: impl Into<String>, value: impl Into<String>) -> Self {
        self.wanted.push((column.into(), value.into()));
        self
    }

    /// Reads only the partitions that pass this filter, and any others that are set.
    pub fn with_filter(mut self, filter: PartitionFilter) -> Self {
        self.filters.push(filter);
        self
    }

    /// Stops after this many rows.
    pub fn with_limit(self, rows: u64) -> Self {
        Self { limit: Some(rows), ..self }
    }

    /// Hands rejected records to `handler` instead of failing. It is called in the order of the
    /// rows, on the thread that takes the batches.
    pub fn with_reject_handler(self, handler: RejectHandler) -> Self {
        Self { on_reject: Some(handler), ..self }
    }

    /// Sets the size that splittable files are cut into, for a plan or for several threads. The
    /// rows do not depend on it.
    pub fn with_split_bytes(self, bytes: u64) -> Self {
        Self { split_bytes: Some(bytes.max(1)), ..self }
    }

    /// Sets how much memory the batches that threads have read ahead may take: by default 16 MiB,
    /// plus 16 MiB for each thread. A caller that keeps every batch loses nothing by `usize::MAX`.
    pub fn with_buffer_bytes(self, bytes: usize) -> Self {
        Self { buffer_bytes: Some(bytes), ..self }
    }

    /// Reads just these splits, from [`plan`](Self::plan), in this order and without listing.
    pub fn with_splits(self, splits: impl IntoIterator<Item = Split>) -> Self {
        Self { splits: Some(splits.into_iter().collect()), ..self }
    }

    /// The schema of the batches, which needs no listing.
    pub fn schema(&self) -> Result<SchemaRef> {
        Ok(Output::new(&self.table.definition, &self.options)?.schema)
    }

    /// Lists the table and cuts its files into splits, of 128 MiB unless another size is set.
    pub fn plan(&self) -> Result<ScanPlan> {
        let output = Output::new(&self.table.definition, &self.options)?;
        Ok(self.cut(self.list(&output)?.1, self.split_bytes.unwrap_or(ENGINE_SPLIT_BYTES)))
    }

    /// Lists the table and starts reading.
    pub fn build(mut self) -> Result<Scan> {
        let mut threads = threads_or_cores(self.threads);
        if let Some(limit) = self.limit.filter(|&rows| rows <= self.options.batch_rows as u64) {
            // Rows past the limit are then not decoded, so their faults are not met.
            self.options.batch_rows = (limit as usize).max(1);
            threads = 1;
        }
        let output = Output::new(&self.table.definition, &self.options)?;
        let (files, plan) = match self.splits.take() {
            Some(splits) => (self.table.files.clone(), ScanPlan { splits, ..ScanPlan::default() }),
            None => {
                let (files, whole) = self.list(&output)?;
                let max_bytes = match (&self.table.files, self.split_bytes) {
                    _ if threads == 1 => u64::MAX,
                    (_, Some(chosen)) => chosen,
                    (Files::Stored(storage), _) if storage.is_remote() => REMOTE_SPLIT_BYTES,
                    _ => LOCAL_SPLIT_BYTES,
                };
                (files, self.cut(whole, max_bytes))
            }
        };
        let table = Table { files, ..self.table };
        let work = Work::new(table, output, plan.splits, self.options)?;
        Ok(Scan::start(work, threads, self.buffer_bytes, self.limit, self.on_reject, plan.report))
    }

    /// As [`build`](Self::build), but returns at once and gives the batches as a `Stream`.
    #[cfg(feature = "async")]
    pub fn build_stream(self) -> Result<super::ScanStream> {
        super::ScanStream::start(self)
    }

    /// The options of a check, and its number of threads.
    pub(in crate::table) fn for_check(&self) -> (ReadOptions, usize) {
        let mut options = ReadOptions { string_layout: StringLayout::View, ..self.options.clone() };
        if options.policy.mode() == Mode::Hive {
            options.policy = Mode::Checked.into();
        }
        (options, threads_or_cores(self.threads))
    }

    /// Lists the table, with one split for each file.
    pub(in crate::table) fn whole_files(&self) -> Result<(Work, Report)> {
        let output = Output::new(&self.table.definition, &self.options)?;
        let (files, plan) = self.list(&output)?;
        let table = Table { files, ..self.table.clone() };
        Ok((Work::new(table, output, plan.splits, self.options.clone())?, plan.report))
    }

    fn cut(&self, whole: ScanPlan, max_bytes: u64) -> ScanPlan {
        let location = self.table.location();
        let mut splits = Vec::with_capacity(whole.splits.len());
        for file in whole.splits {
            let name = if file.path.is_empty() { &location } else { &*file.path };
            if file.size() > max_bytes
                && self.table.format.is_splittable(name, &self.table.definition)
            {
                splits.extend(file.cut(max_bytes));
            } else {
                splits.push(file);
            }
        }
        ScanPlan { splits, report: whole.report }
    }

    /// One split for each file, and where to open them.
    fn list(&self, output: &Output) -> Result<(Files, ScanPlan)> {
        let keys = self.table.definition.partition_columns();
        let mut filters = self.filters.clone();
        filters.extend(partition::filters(keys, &self.wanted, &self.options)?);
        filters.iter().try_for_each(|filter| filter.depth(keys).map(drop))?;
        let mut files = self.table.files.clone();
        let size = match &self.table.files {
            Files::Given(source) => source.size().unwrap_or(0),
            Files::Stored(storage) => match storage.inspect("")? {
                Some(EntryKind::File { size, .. }) => size,
                // A pipe, as a shell gives for `<(command)`, can be opened only once.
                Some(EntryKind::Unreadable) => {
                    files = Files::Given(storage.open("", 0)?);
                    0
                }
                Some(_) => return Ok((files, self.list_folder(storage.as_ref(), &filters)?)),
                None => {
                    return Err(Error::new(ErrorKind::NotFound, "no such file or folder")
                        .in_file(storage.locate("")));
                }
            },
        };
        Ok((files, self.list_single_file(size, output, &filters)?))
    }

    fn list_folder(&self, storage: &dyn Storage, filters: &[PartitionFilter]) -> Result<ScanPlan> {
        let (table, threads) = (&*self.table.definition, threads_or_cores(self.threads));
        let mut lock = storage.lock("", LockMode::Shared)?;
        let mut entries = storage.list("")?;
        let mut journals = journal::unsettled(storage, &entries)?;
        if lock.is_some() && !journals.is_empty() {
            // A living writer would hold the lock. A reader may lack the right to tidy up after a
            // dead one, and then goes by the journals.
            drop(lock);
            lock = storage.lock("", LockMode::Exclusive)?;
            if lock.is_some() {
                let _ = journal::recover(storage, Dead::Commits, threads);
            }
            entries = storage.list("")?;
            journals = journal::unsettled(storage, &entries)?;
        }
        let (keys, location) = (table.partition_columns(), storage.locate(""));
        let (options, mut report) = (&self.options, Report::default());
        let values = partition::values_ending(&location, keys);
        partition::check_all(keys, &values, options, &mut report, &location)?;
        let (policy, leftovers, known) = (options.policy, Leftovers::of(&journals), values.len());
        let mut lister = Lister { table, storage, policy, leftovers, threads, report };
        let files =
            lister.files(Folder::root(values.into()), entries, &mut |folders, report| {
                self.choose(folders, known, filters, storage, report)
            })?;
        drop(lock);
        let splits = files
            .into_iter()
            .filter(|file| file.size > 0)
            .map(|file| Split::whole(file.path, file.size, file.partition));
        Ok(ScanPlan { splits: splits.collect(), report: lister.report })
    }

    /// Checks the folders' newest values, and applies the filters that were waiting for them.
    /// The location itself gives the first `known` values.
    fn choose(
        &self,
        folders: &[Folder],
        known: usize,
        filters: &[PartitionFilter],
        storage: &dyn Storage,
        report: &mut Report,
    ) -> Result<Vec<bool>> {
        let keys = self.table.definition.partition_columns();
        let partitions: Vec<&Values> = folders.iter().map(|folder| &*folder.partition).collect();
        let depth = partitions[0].len();
        if depth > known {
            let texts = partitions.iter().map(|values| values[depth - 1].as_deref());
            let place = |index: usize| storage.locate(&folders[index].path);
            partition::check(&keys[depth - 1], texts, &self.options, report, place)?;
        }
        let mut chosen = vec![true; folders.len()];
        for filter in filters {
            if filter.depth(keys)?.max(known) == depth {
                let kept = filter.apply(keys, &partitions, &self.options)?;
                chosen.iter_mut().zip(kept).for_each(|(chosen, kept)| *chosen &= kept);
            }
        }
        Ok(chosen)
    }

    fn list_single_file(
        &self,
        size: u64,
        output: &Output,
        filters: &[PartitionFilter],
    ) -> Result<ScanPlan> {
        let (keys, location) = (self.table.definition.partition_columns(), self.table.location());
        let mut plan = ScanPlan::default();
        let mut values = partition::values_ending(split_path(&location).0, keys);
        partition::check_all(keys, &values, &self.options, &mut plan.report, &location)?;
        for (position, key) in keys.iter().enumerate().skip(values.len()) {
            let given = self.wanted.iter().find(|(name, _)| partition::is_named(key, name));
            if given.is_none() && output.shows_key(position) {
                if !self.options.policy.allows(FaultKind::StrayPath) {
                    return Err(no_value_for(&key.name).in_file(location));
                }
                plan.report.add(&key.name, FaultKind::StrayPath, 1);
            }
            values.push(given.and_then(|(_, text)| partition::value_of(text)));
        }
        for filter in filters {
            if filter.apply(keys, &[&values], &self.options)? != [true] {
                return Ok(plan);
            }
        }
        plan.splits.push(Split::whole(String::new(), size, values.into()));
        Ok(plan)
    }
}

fn no_value_for(key: &str) -> Error {
    Error::new(STRAY, format!("this file has no value for the partition column {key}"))
        .with_cause(format!("it is not in a folder named {key}=VALUE"))
        .with_fix(format!(
            "read the table's folder, give the partition {key}=VALUE, leave the column out, or \
             allow stray-path to read it as NULL"
        ))
}

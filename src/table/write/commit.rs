//! Moves staged files into the table, by the steps that [`journal`] describes.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::staged::StagedFile;
use super::survey::files_to_replace;
use super::{Staged, WriteId, WriteMode, WriteSummary};
use crate::error::{Error, ErrorKind, Result};
use crate::options::WriteOptions;
use crate::table::Table;
use crate::table::journal::{self, Dead, Journal, folders_of};
use crate::table::parallel::{WAITING_CALLS, callers, try_map};
use crate::table::partition::Value;
use crate::table::storage::{EntryKind, Lock, LockMode, Storage, join, split_path};

/// A write's choices, once they have been checked.
pub(super) struct Target {
    pub table: Table,
    pub storage: Arc<dyn Storage>,
    pub mode: WriteMode,
    pub options: WriteOptions,
    pub threads: usize,
    /// For each partition column, the value that the caller set.
    pub fixed: Vec<Option<Value>>,
    pub extension: String,
}

/// Fails now where the commit would, as far as can be known. Returns whether the folder exists.
pub(super) fn prepare(target: &Target) -> Result<bool> {
    match target.storage.inspect("")? {
        None => Ok(false),
        Some(EntryKind::Folder | EntryKind::LinkedFolder) => {
            let _lock = lock_and_recover(target)?;
            files_to_replace(target, &[]).map(|_| true)
        }
        Some(_) => Err(Error::new(ErrorKind::Exists, "this is a file, and a table needs a folder")
            .in_file(target.storage.locate(""))),
    }
}

fn lock_and_recover(target: &Target) -> Result<Option<Lock>> {
    let lock = target.storage.lock("", LockMode::Exclusive)?;
    let dead = if lock.is_some() { Dead::Commits } else { Dead::Unknown };
    journal::recover(target.storage.as_ref(), dead, target.threads)?;
    Ok(lock)
}

pub(super) fn commit(target: &Target, id: WriteId, tasks: Vec<Staged>) -> Result<WriteSummary> {
    let (storage, threads) = (target.storage.as_ref(), target.threads);
    let (files, mut summary) = gather(id, tasks)?;
    let lock = lock_and_recover(target)?;
    let staging = id.staging();
    if storage.list(&staging)?.iter().any(|entry| entry.name == journal::JOURNAL) {
        return Err(Error::invalid("an earlier commit of this write was interrupted")
            .with_fix("discard the table's unfinished writes, and write again"));
    }
    let replaced = files_to_replace(target, &files)?;
    let added = final_paths(&files, id, &target.extension);
    let mut journal = Journal { staging, added, replaced, is_committed: false };
    if let Err(error) = place_files(target, &journal, &files) {
        // If this fails too, the journal keeps the new files out of sight until a later call.
        let _ = journal.settle(storage, threads);
        return Err(error);
    }
    if let Err(error) = journal.mark_committed(storage) {
        // Without the lock, somebody may have seen the marker and deleted the old files already.
        if lock.is_some() && journal.unmark(storage).is_ok() {
            let _ = journal.settle(storage, threads);
            return Err(error);
        }
        return Err(error.with_cause("the write may or may not be committed").with_fix(
            "scan the table, which has either all of the new rows or none, before writing again",
        ));
    }
    journal.is_committed = true;
    match journal.settle(storage, threads) {
        Err(error) if !journal.replaced.is_empty() => Err(error
            .with_cause("the write is committed, but some of the old files may be left")
            .with_fix("other engines see those until the next write to the table deletes them")),
        // With no old files to delete, all that can be left is hidden.
        _ => {
            (summary.files, summary.replaced_files) = (journal.added, journal.replaced.len());
            Ok(summary)
        }
    }
}

fn gather(id: WriteId, tasks: Vec<Staged>) -> Result<(Vec<StagedFile>, WriteSummary)> {
    let (mut files, mut summary) = (Vec::new(), WriteSummary::default());
    for task in tasks {
        if task.id != id {
            return Err(Error::invalid(format!("a task of write {} was given to {id}", task.id)));
        }
        summary.rows += task.rows();
        summary.bytes += task.files.iter().map(|file| file.bytes).sum::<u64>();
        summary.report.merge(&task.report);
        files.extend(task.files);
    }
    if files.iter().map(|file| &file.name).collect::<HashSet<_>>().len() < files.len() {
        return Err(Error::invalid("a task was given to the commit twice"));
    }
    Ok((files, summary))
}

/// Names that no other write uses, and that sort in the order of the rows and of the commits.
fn final_paths(files: &[StagedFile], id: WriteId, extension: &str) -> Vec<String> {
    let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%6f").to_string();
    let width = files.len().to_string().len().max(5);
    let path = |(index, file): (usize, &StagedFile)| {
        join(&file.folder, &format!("part-{time}-{id}-{index:0width$}{extension}"))
    };
    files.iter().enumerate().map(path).collect()
}

/// Steps 1 and 2.
fn place_files(target: &Target, journal: &Journal, files: &[StagedFile]) -> Result<()> {
    let storage = target.storage.as_ref();
    if files.is_empty() {
        storage.create_folder("")?;
    }
    journal.record(storage)?;
    let moves: Vec<_> = files.iter().zip(&journal.added).collect();
    try_map(&moves, callers(storage, target.threads, moves.len()), |(file, path)| {
        storage.rename(&join(&journal.staging, &file.name), path)
    })?;
    if !storage.is_remote() {
        require_own_folders(storage, &journal.added)?;
    }
    if !journal.replaced.is_empty() {
        // A loss of power must not find the old files deleted and the new ones not yet on disk.
        let added = journal.added.iter().map(String::as_str);
        let paths: Vec<&str> = added.clone().chain(folders_of(added)).collect();
        let threads = if target.threads == 1 { 1 } else { WAITING_CALLS.min(paths.len() / 4) };
        try_map(&paths, threads, |path| storage.sync(path))?;
    }
    Ok(())
}

/// A file system that ignores letter case, as those of macOS and Windows do, puts the files of
/// `k=A` into `k=a`, where they would read back with the other value.
fn require_own_folders(storage: &dyn Storage, files: &[String]) -> Result<()> {
    let value_in = |name: &str| name.split_once('=').map(|(_, value)| value.to_string());
    let mut values_by_parent = HashMap::<&str, HashSet<_>>::new();
    for folder in folders_of(files.iter().map(String::as_str)).into_iter().skip(1) {
        let (parent, name) = split_path(folder);
        let values = match values_by_parent.entry(parent) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new
                .insert(storage.list(parent)?.iter().map(|entry| value_in(&entry.name)).collect()),
        };
        if !values.contains(&value_in(name)) {
            return Err(Error::invalid("this file system cannot tell this partition from another")
                .in_file(storage.locate(folder))
                .with_cause("the two values differ only in letter case or the like")
                .with_fix("write to a case-sensitive file system, or change the values"));
        }
    }
    Ok(())
}

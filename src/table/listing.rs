//! Finds a table's data files, one level of folders at a time.

use std::sync::Arc;

use super::handle::{logged, transactional};
use super::journal::Leftovers;
use super::parallel::{callers, try_map};
use super::partition::{self, Values};
use super::storage::{Entry, EntryKind, Storage, join};
use crate::error::{Error, ErrorKind, Result};
use crate::report::{FaultKind, Policy, Report};
use crate::schema::{Column, TableDef};

/// More links than this on one path can hardly be anything but a loop.
const MAX_LINKS: usize = 4;

/// A file that a scan reads.
#[derive(Clone, Debug)]
pub(super) struct DataFile {
    pub path: String,
    pub size: u64,
    pub version: u64,
    pub partition: Arc<Values>,
    pub is_behind_link: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Folder {
    pub path: String,
    pub partition: Arc<Values>,
    links: usize,
}

impl Folder {
    /// A table's location, with the leading partition values that the location itself gives.
    pub fn root(partition: Arc<Values>) -> Self {
        Self { path: String::new(), partition, links: 0 }
    }
}

/// Says which of some partition folders, at least one and all of one depth, to look into. It is
/// asked about the location first.
pub(super) type Choose<'a> = dyn FnMut(&[Folder], &mut Report) -> Result<Vec<bool>> + 'a;

/// One listing of a table.
pub(super) struct Lister<'a> {
    pub table: &'a TableDef,
    pub storage: &'a dyn Storage,
    pub policy: Policy,
    pub leftovers: Leftovers,
    pub threads: usize,
    pub report: Report,
}

impl Lister<'_> {
    /// The files below `root`, whose entries these are, in the byte order of their paths.
    pub fn files(
        &mut self,
        root: Folder,
        entries: Vec<Entry>,
        choose: &mut Choose<'_>,
    ) -> Result<Vec<DataFile>> {
        for (name, kind) in [("_delta_log", "Delta Lake"), (".hoodie", "Hudi")] {
            if entries.iter().any(|entry| entry.name == name) {
                return Err(logged(kind).in_file(self.storage.locate(name)));
            }
        }
        let keys = self.table.partition_columns();
        let known = root.partition.len();
        let mut folders = vec![root];
        let mut root_entries = Some(entries);
        let mut files = Vec::new();
        for depth in known.. {
            if depth <= keys.len() && !folders.is_empty() {
                let mut chosen = choose(&folders, &mut self.report)?.into_iter();
                folders.retain(|_| chosen.next() == Some(true));
            }
            if folders.is_empty() {
                break;
            }
            let listed = match root_entries.take() {
                Some(entries) => vec![entries],
                None => {
                    let threads = callers(self.storage, self.threads, folders.len());
                    try_map(&folders, threads, |folder| self.storage.list(&folder.path))?
                }
            };
            let mut below = Vec::new();
            for (folder, mut entries) in folders.iter().zip(listed) {
                entries.sort_unstable_by(|left, right| left.name.cmp(&right.name));
                for entry in entries {
                    self.sort_out(folder, entry, keys.get(depth), &mut below, &mut files)?;
                }
            }
            folders = below;
        }
        files.sort_unstable_by(|left, right| left.path.cmp(&right.path));
        Ok(files)
    }

    /// Adds one entry of `parent`, whose folders should be those of `key`, to `folders` or `files`.
    fn sort_out(
        &mut self,
        parent: &Folder,
        Entry { name, kind }: Entry,
        key: Option<&Column>,
        folders: &mut Vec<Folder>,
        files: &mut Vec<DataFile>,
    ) -> Result<()> {
        let is_folder = matches!(kind, EntryKind::Folder | EntryKind::LinkedFolder);
        let value = key.filter(|_| is_folder).and_then(|key| partition::value_in(&name, key));
        let path = join(&parent.path, &name);
        if (value.is_none() && is_hidden(&name)) || self.leftovers.contains(&path, kind) {
            return Ok(());
        }
        let mut partition = parent.partition.clone();
        match (kind, key, value) {
            (EntryKind::Unreadable, ..) => {
                return Err(Error::new(ErrorKind::Io, "this is not a readable file or folder")
                    .in_file(self.storage.locate(&path))
                    .with_cause("it is a broken link or a device, or its name is not UTF-8")
                    .with_fix(HIDE));
            }
            (EntryKind::File { size, version }, None, _) => {
                let is_behind_link = parent.links > 0;
                files.push(DataFile { path, size, version, partition, is_behind_link });
                return Ok(());
            }
            // Such as the `day=1_$folder$` that marks a folder on S3.
            (EntryKind::File { size: 0, .. }, Some(_), _) => return Ok(()),
            _ if is_folder && is_transactional(&name) => {
                return Err(transactional()
                    .in_file(self.storage.locate(&path))
                    .with_cause("this folder is named like those of Hive's transactions"));
            }
            (_, Some(key), None) => return self.stray(&path, || misplaced(&name, is_folder, key)),
            (_, Some(_), Some(value)) => {
                partition = partition.iter().cloned().chain([value]).collect();
            }
            (_, None, _) => self.check_plain_folder(&path, &name)?,
        }
        let links = parent.links + usize::from(kind == EntryKind::LinkedFolder);
        if links > MAX_LINKS {
            return Err(Error::invalid("the symbolic links on this path seem to form a loop")
                .in_file(self.storage.locate(&path)));
        }
        folders.push(Folder { path, partition, links });
        Ok(())
    }

    /// A `key=value` folder below the last partition column holds a value that no row would show,
    /// unless the files hold it too, as those of a table `STORED AS DIRECTORIES` do.
    fn check_plain_folder(&mut self, path: &str, name: &str) -> Result<()> {
        let Some((key, _)) = name.split_once('=') else { return Ok(()) };
        if self.table.columns().iter().any(|column| partition::value_in(name, column).is_some()) {
            return Ok(());
        }
        self.stray(path, || {
            let message = format!("this folder is a partition by {key}, which the table lacks");
            Error::new(STRAY, message).with_fix(format!(
                "add {key} to PARTITIONED BY, or allow stray-path to read its files without it"
            ))
        })
    }

    fn stray(&mut self, path: &str, error: impl FnOnce() -> Error) -> Result<()> {
        if !self.policy.allows(FaultKind::StrayPath) {
            return Err(error().in_file(self.storage.locate(path)));
        }
        self.report.add("", FaultKind::StrayPath, 1);
        Ok(())
    }
}

pub(super) const STRAY: ErrorKind = ErrorKind::Data(FaultKind::StrayPath);
const HIDE: &str = "move it away, or start its name with _ to hide it";

fn misplaced(name: &str, is_folder: bool, key: &Column) -> Error {
    let (what, key) = (if is_folder { "folder" } else { "file" }, &key.name);
    let error =
        Error::new(STRAY, format!("found this {what} where folders named {key}=VALUE belong"));
    let (cause, fix) = match name.split_once('=').filter(|_| is_folder) {
        Some((other, _)) => (
            format!("the files are partitioned by {other} at this level"),
            "give PARTITIONED BY the folders' keys, in their order",
        ),
        None => (format!("it has no value for the partition column {key}"), HIDE),
    };
    error.with_cause(cause).with_fix(format!("{fix}; or allow stray-path to leave it out"))
}

pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with(['_', '.'])
}

/// Whether this is a name such as `base_0000005_v12` or `delete_delta_0000006_0000006_0000`.
fn is_transactional(name: &str) -> bool {
    let is_number = |part: &str| {
        let digits = part.strip_prefix('v').unwrap_or(part);
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    let numbers = ["base_", "delta_", "delete_delta_"].iter().find_map(|p| name.strip_prefix(p));
    numbers.is_some_and(|numbers| numbers.split('_').all(is_number))
}

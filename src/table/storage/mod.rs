//! Where a table's files are kept.

mod local;
#[cfg(feature = "object-store")]
mod remote;

use std::io::Write;
use std::sync::Arc;

use bytes::Bytes;

pub use local::LocalStorage;
#[cfg(feature = "object-store")]
pub use remote::ObjectStorage;

use crate::error::{Error, ErrorKind, Result};
use crate::io::Source;

/// What a name in a folder stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// A file.
    File {
        /// Its size in bytes.
        size: u64,
        /// Changes when the file is replaced, as a modification time does.
        version: u64,
    },
    /// A folder.
    Folder,
    /// A symbolic link to a folder, which scans follow and writes do not.
    LinkedFolder,
    /// Something that cannot be read, such as a broken link or a name that is not UTF-8.
    Unreadable,
}

/// One name in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The name, without any `/`.
    pub name: String,
    /// What it stands for.
    pub kind: EntryKind,
}

/// How to take a [`Lock`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockMode {
    /// Waits until nobody holds it exclusively.
    Shared,
    /// Waits until nobody holds it.
    Exclusive,
    /// Takes it exclusively if nobody holds it, and does not wait.
    IfFree,
}

/// A lock that ends when it is dropped, or when its process dies.
pub type Lock = Box<dyn Send + Sync>;

/// A file being written.
pub trait NewFile: Write + Send {
    /// Completes the file. One that is dropped instead may be left in any state.
    fn close(self: Box<Self>) -> Result<()>;
}

/// The tree of files under one table's location.
///
/// Paths are relative to that location, with `/` between their parts. The empty path is the
/// location itself.
pub trait Storage: Send + Sync {
    /// The full path or URL of `path`, without credentials.
    fn locate(&self, path: &str) -> String;

    /// Whether each call waits on a network, so that it pays to make many at once.
    fn is_remote(&self) -> bool {
        false
    }

    /// What is at `path`, if anything. A store without folders has one wherever it has files.
    fn inspect(&self, path: &str) -> Result<Option<EntryKind>>;

    /// The entries of a folder, in any order. A missing folder has none.
    fn list(&self, folder: &str) -> Result<Vec<Entry>>;

    /// Opens a file that was listed with this size.
    fn open(&self, path: &str, size: u64) -> Result<Arc<dyn Source>>;

    /// Creates a folder and its parents, if the store has folders.
    fn create_folder(&self, path: &str) -> Result<()>;

    /// Starts a new file in an existing folder.
    fn create(&self, path: &str) -> Result<Box<dyn NewFile>>;

    /// Writes a small file that appears whole or not at all, and survives a loss of power.
    fn put(&self, path: &str, content: Bytes) -> Result<()>;

    /// Makes a closed file, or a folder's list of names, survive a loss of power.
    fn sync(&self, path: &str) -> Result<()>;

    /// Moves a file, which appears whole at `to`, and creates the folders on the way.
    fn rename(&self, from: &str, to: &str) -> Result<()>;

    /// Deletes a file, if it exists.
    fn remove_file(&self, path: &str) -> Result<()>;

    /// Deletes a folder, if it exists and is empty.
    fn remove_empty_folder(&self, path: &str) -> Result<()>;

    /// Locks a folder. `None` means that it was not free, or that this store has no locks.
    fn lock(&self, _folder: &str, _mode: LockMode) -> Result<Option<Lock>> {
        Ok(None)
    }
}

/// The storage at a path or URL.
pub(crate) fn open_location(location: &str) -> Result<Arc<dyn Storage>> {
    if location.is_empty() {
        return Err(Error::invalid("the location is empty"));
    }
    if let Some(path) = local_path(location)? {
        return Ok(Arc::new(LocalStorage::new(path)));
    }
    #[cfg(feature = "object-store")]
    return Ok(Arc::new(remote::open_url(location)?));
    #[cfg(not(feature = "object-store"))]
    Err(unsupported_scheme(location.split_once(':').map_or("", |parts| parts.0)))
}

/// The path that a location names on this machine, or `None` for the URL of a remote store.
///
/// As in Hadoop, the path of a `file:` URL is taken as written: `%2F` is part of a folder's name.
pub(crate) fn local_path(location: &str) -> Result<Option<&str>> {
    let Some((scheme, rest)) = location.split_once(':') else { return Ok(Some(location)) };
    let is_scheme = scheme.len() > 1
        && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-".contains(&byte));
    if !is_scheme || !rest.starts_with('/') {
        return Ok(Some(location));
    }
    if !scheme.eq_ignore_ascii_case("file") {
        return Ok(None);
    }
    let Some(with_host) = rest.strip_prefix("//") else { return Ok(Some(rest)) };
    let path = with_host.strip_prefix("localhost").unwrap_or(with_host);
    if !path.starts_with('/') {
        return Err(Error::invalid("a file: URL cannot name another host")
            .with_fix("write three slashes before an absolute path, as in file:///data/table"));
    }
    Ok(Some(path))
}

fn unsupported_scheme(scheme: &str) -> Error {
    let error = Error::unsupported(format!("this build cannot open {scheme}:// locations"));
    let feature = match scheme.to_ascii_lowercase().as_str() {
        "s3" | "s3a" | "s3n" => "s3",
        "gs" => "gcs",
        "abfs" | "abfss" => "azure",
        "hdfs" | "viewfs" => "hdfs",
        _ => return error.with_fix("give a local path, or a file, s3, gs, abfs or hdfs URL"),
    };
    error.with_fix(format!("build hive-serde with the feature {feature:?}"))
}

/// The path of `name` inside `folder`.
pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { [folder, name].join("/") }
}

/// A path's folder and its last part.
pub(crate) fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Refuses a path, read from outside, that could lead out of the table's folder.
pub(crate) fn check_relative(path: &str) -> Result<()> {
    let is_plain = |part: &str| {
        let is_windows_path = cfg!(windows) && part.contains([':', '\\']);
        !is_windows_path && !matches!(part, "" | "." | "..")
    };
    if path.split('/').all(is_plain) {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Corrupt, format!("the path {path:?} leads outside the table")))
}

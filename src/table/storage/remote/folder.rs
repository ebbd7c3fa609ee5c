//! The objects under one prefix, seen as a tree of files.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::StreamExt;
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};

use super::connection::{Connection, Runtime};
use super::download::Object;
use super::redact::secrets_in_environment;
use super::upload::Upload;
use crate::error::{Error, ErrorKind, Result};
use crate::io::Source;
use crate::table::storage::{Entry, EntryKind, NewFile, Storage, join, split_path};

/// Lets an empty table be told from a mistyped location, in a store without folders.
const EMPTY_TABLE_MARKER: &str = "_SUCCESS";

/// A table's files in any [`ObjectStore`].
///
/// Its calls block. Their requests run on a runtime of its own, so they are safe on any thread.
pub struct ObjectStorage {
    pub(super) connection: Arc<Connection>,
    pub(super) base_url: String,
    pub(super) prefix: String,
    /// Whether folders exist apart from their files, as in HDFS.
    pub(super) has_folders: bool,
}

impl ObjectStorage {
    /// The files under `prefix`. Messages name a file by `base_url`, such as `s3://bucket`, and
    /// its key.
    pub fn new(store: Arc<dyn ObjectStore>, base_url: &str, prefix: &str) -> Result<Self> {
        let connection =
            Connection { store, runtime: Runtime::new()?, secrets: secrets_in_environment() };
        Ok(Self::over(connection, base_url, prefix))
    }

    pub(super) fn over(connection: Connection, base_url: &str, prefix: &str) -> Self {
        Self {
            connection: Arc::new(connection),
            base_url: base_url
                .strip_suffix('/')
                .filter(|url| !url.ends_with('/'))
                .unwrap_or(base_url)
                .into(),
            prefix: prefix.trim_matches('/').into(),
            has_folders: false,
        }
    }

    fn key_text(&self, path: &str) -> String {
        if path.is_empty() { self.prefix.clone() } else { join(&self.prefix, path) }
    }

    /// `Path::from` would escape the `%` in partition names a second time.
    fn key(&self, path: &str) -> Result<Path> {
        let key = Path::parse(self.key_text(path));
        key.map_err(|error| Error::invalid(error.to_string()).in_file(self.locate(path)))
    }

    fn call<T: Send + 'static, F: Future<Output = object_store::Result<T>> + Send + 'static>(
        &self,
        path: &str,
        request: impl FnOnce(Arc<dyn ObjectStore>, Path) -> F,
    ) -> Result<T> {
        let key = self.key(path)?;
        self.connection.call(&self.locate(path), |store| request(store, key))
    }

    fn is_folder(&self, path: &str) -> Result<bool> {
        let has_objects = self.call(path, |store, key| async move {
            Ok(store.list(Some(&key)).next().await.transpose()?.is_some())
        })?;
        if has_objects || !self.has_folders {
            return Ok(has_objects);
        }
        self.call(path, |store, key| async move {
            let parent = Path::parse(split_path(key.as_ref()).0)?;
            Ok(store.list_with_delimiter(Some(&parent)).await?.common_prefixes.contains(&key))
        })
    }
}

fn kind_of(object: &ObjectMeta) -> EntryKind {
    EntryKind::File { size: object.size, version: object.last_modified.timestamp_millis() as u64 }
}

fn unless_missing<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

impl Storage for ObjectStorage {
    fn locate(&self, path: &str) -> String {
        format!("{}/{}", self.base_url, self.key_text(path))
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn inspect(&self, path: &str) -> Result<Option<EntryKind>> {
        if self.key_text(path).is_empty() {
            return Ok(Some(EntryKind::Folder));
        }
        let head = self.call(path, |store, key| async move { store.head(&key).await });
        Ok(match unless_missing(head)? {
            Some(object) if object.size > 0 => Some(kind_of(&object)),
            // Some stores and tools stand an empty object in for a folder.
            _ if self.is_folder(path)? => Some(EntryKind::Folder),
            empty => empty.as_ref().map(kind_of),
        })
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        let own = self.key(folder)?;
        let listed =
            self.call(
                folder,
                |store, key| async move { store.list_with_delimiter(Some(&key)).await },
            )?;
        let folders = listed.common_prefixes.iter().map(|key| (key, EntryKind::Folder));
        let files = listed.objects.iter().map(|object| (&object.location, kind_of(object)));
        let inside = folders.chain(files).filter(|(key, _)| **key != own);
        Ok(inside
            .map(|(key, kind)| Entry { name: split_path(key.as_ref()).1.into(), kind })
            .collect())
    }

    fn open(&self, path: &str, size: u64) -> Result<Arc<dyn Source>> {
        let connection = self.connection.clone();
        Ok(Arc::new(Object { connection, path: self.key(path)?, url: self.locate(path), size }))
    }

    fn create_folder(&self, path: &str) -> Result<()> {
        let is_staging = |entry: &Entry| entry.name.starts_with('.');
        if path.is_empty() && self.list("")?.iter().all(is_staging) {
            return self.put(EMPTY_TABLE_MARKER, Bytes::new());
        }
        Ok(())
    }

    fn create(&self, path: &str) -> Result<Box<dyn NewFile>> {
        Ok(Box::new(Upload::new(self.connection.clone(), self.key(path)?, self.locate(path))))
    }

    fn put(&self, path: &str, content: Bytes) -> Result<()> {
        self.call(path, |store, key| async move { store.put(&key, content.into()).await.map(drop) })
    }

    fn sync(&self, _path: &str) -> Result<()> {
        Ok(())
    }

    fn rename(&self, from: &str, to: &str) -> Result<()> {
        let to = self.key(to)?;
        self.call(from, |store, from| async move { store.rename(&from, &to).await })
    }

    fn remove_file(&self, path: &str) -> Result<()> {
        unless_missing(self.call(path, |store, key| async move { store.delete(&key).await }))
            .map(drop)
    }

    fn remove_empty_folder(&self, path: &str) -> Result<()> {
        // HDFS itself refuses if a file has appeared since.
        if self.has_folders && self.list(path)?.is_empty() {
            self.remove_file(path)
        } else {
            Ok(())
        }
    }
}

impl std::fmt::Debug for ObjectStorage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ObjectStorage").field(&self.locate("")).finish()
    }
}

//! A storage that watches, and can sabotage, each step that changes something.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use bytes::Bytes;
use hive_serde::io::Source;
use hive_serde::table::storage::{
    Entry, EntryKind, LocalStorage, Lock, LockMode, NewFile, Storage,
};
use hive_serde::{Registry, Result, Table};

/// What happens to one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Works,
    Fails,
    /// As a request does whose answer is lost.
    WorksButFails,
}

#[derive(Clone)]
pub struct Faulty {
    state: Arc<State>,
    /// Whether it puts `k=A` into `k=a`, as macOS does.
    pub ignores_case: bool,
}

struct State {
    local: LocalStorage,
    has_locks: bool,
    fate: Box<dyn Fn(usize) -> Fate + Send + Sync>,
    steps: AtomicUsize,
    open_files: AtomicUsize,
    most_open_files: AtomicUsize,
}

impl Faulty {
    /// `fate` is asked about each step, by its number from 0.
    pub fn new(
        location: &str,
        has_locks: bool,
        fate: impl Fn(usize) -> Fate + Send + Sync + 'static,
    ) -> Self {
        let (local, fate) = (LocalStorage::new(location), Box::new(fate));
        let (steps, open_files, most_open_files) = Default::default();
        let state = State { local, has_locks, fate, steps, open_files, most_open_files };
        Self { state: Arc::new(state), ignores_case: false }
    }

    pub fn table(&self, ddl: &str) -> Table {
        Table::from_storage(ddl.parse().unwrap(), Arc::new(self.clone()), &Registry::default())
            .unwrap()
    }

    pub fn steps(&self) -> usize {
        self.state.steps.load(SeqCst)
    }

    pub fn most_open_files(&self) -> usize {
        self.state.most_open_files.load(SeqCst)
    }

    fn fold(&self, path: &str) -> String {
        if self.ignores_case { path.to_lowercase() } else { path.into() }
    }

    fn step<T>(&self, work: impl FnOnce(&LocalStorage) -> Result<T>) -> Result<T> {
        match (self.state.fate)(self.state.steps.fetch_add(1, SeqCst)) {
            Fate::Works => return work(&self.state.local),
            Fate::WorksButFails => drop(work(&self.state.local)),
            Fate::Fails => {}
        }
        Err(io::Error::new(io::ErrorKind::StorageFull, "injected fault").into())
    }
}

struct FaultyFile {
    file: Box<dyn NewFile>,
    storage: Faulty,
}

impl Write for FaultyFile {
    /// Half of the bytes go at a time, so that a fault leaves a partial file.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let half = &bytes[..bytes.len().div_ceil(2).max(bytes.len().min(2))];
        self.storage.step(|_| Ok(self.file.write_all(half).and_then(|()| self.file.flush())?))?;
        Ok(half.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl NewFile for FaultyFile {
    fn close(self: Box<Self>) -> Result<()> {
        let Self { file, storage } = *self;
        storage.state.open_files.fetch_sub(1, SeqCst);
        storage.step(|_| file.close())
    }
}

impl Storage for Faulty {
    fn locate(&self, path: &str) -> String {
        self.state.local.locate(path)
    }

    fn inspect(&self, path: &str) -> Result<Option<EntryKind>> {
        self.state.local.inspect(path)
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        self.state.local.list(folder)
    }

    fn open(&self, path: &str, size: u64) -> Result<Arc<dyn Source>> {
        self.state.local.open(path, size)
    }

    fn create_folder(&self, path: &str) -> Result<()> {
        self.step(|local| local.create_folder(path))
    }

    fn create(&self, path: &str) -> Result<Box<dyn NewFile>> {
        let file = self.step(|local| local.create(path))?;
        self.state
            .most_open_files
            .fetch_max(self.state.open_files.fetch_add(1, SeqCst) + 1, SeqCst);
        Ok(Box::new(FaultyFile { file, storage: self.clone() }))
    }

    fn put(&self, path: &str, content: Bytes) -> Result<()> {
        self.step(|local| local.put(path, content))
    }

    fn sync(&self, _path: &str) -> Result<()> {
        self.step(|_| Ok(()))
    }

    fn rename(&self, from: &str, to: &str) -> Result<()> {
        self.step(|local| local.rename(from, &self.fold(to)))
    }

    fn remove_file(&self, path: &str) -> Result<()> {
        self.step(|local| local.remove_file(&self.fold(path)))
    }

    fn remove_empty_folder(&self, path: &str) -> Result<()> {
        self.step(|local| local.remove_empty_folder(path))
    }

    fn lock(&self, folder: &str, mode: LockMode) -> Result<Option<Lock>> {
        if self.state.has_locks { self.state.local.lock(folder, mode) } else { Ok(None) }
    }
}

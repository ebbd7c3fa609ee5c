//! Makes blocking calls to an async store.

use std::future::Future;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use object_store::ObjectStore;
use tokio::runtime::{Builder, Handle};

use super::redact::redact;
use crate::error::{Error, ErrorKind, Result};
use crate::table::parallel::threads_or_cores;

/// Enough to decrypt what a network delivers.
const MAX_THREADS: usize = 4;

/// A runtime that may be made, used and dropped inside somebody else's.
pub(super) struct Runtime {
    runtime: Option<tokio::runtime::Runtime>,
    pub handle: Handle,
}

impl Runtime {
    pub fn new() -> Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(threads_or_cores(None).min(MAX_THREADS))
            .thread_name("hive-serde-io")
            .enable_all()
            .build()?;
        Ok(Self { handle: runtime.handle().clone(), runtime: Some(runtime) })
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        // An ordinary drop waits for the threads, and panics if the caller is async.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// A store, and the runtime that its requests run on.
pub(super) struct Connection {
    pub store: Arc<dyn ObjectStore>,
    pub runtime: Runtime,
    /// What must never be in a message.
    pub secrets: Vec<String>,
}

/// A request under way.
pub(super) struct Call<T>(Receiver<object_store::Result<T>>);

impl Connection {
    pub fn start<T: Send + 'static>(
        &self,
        request: impl Future<Output = object_store::Result<T>> + Send + 'static,
    ) -> Call<T> {
        let (sender, receiver) = sync_channel(1);
        self.runtime.handle.spawn(async move {
            let _ = sender.send(request.await);
        });
        Call(receiver)
    }

    /// Waits on a plain channel, which unlike tokio's own calls is allowed on any thread.
    pub fn wait<T>(&self, call: Call<T>, url: &str) -> Result<T> {
        let result =
            call.0.recv().map_err(|_| Error::new(ErrorKind::Io, "the store's client panicked"));
        result
            .and_then(|result| result.map_err(|error| self.explain(&error)))
            .map_err(|e| e.in_file(url))
    }

    /// Makes a request about `url`, and waits for the answer.
    pub fn call<T: Send + 'static, F: Future<Output = object_store::Result<T>> + Send + 'static>(
        &self,
        url: &str,
        request: impl FnOnce(Arc<dyn ObjectStore>) -> F,
    ) -> Result<T> {
        self.wait(self.start(request(self.store.clone())), url)
    }

    /// The store's own error is not kept as a source, since its text may hold credentials.
    fn explain(&self, error: &object_store::Error) -> Error {
        use object_store::Error::{NotFound, PermissionDenied, Unauthenticated};
        let message = redact(&error.to_string(), &self.secrets);
        match error {
            NotFound { .. } => Error::new(ErrorKind::NotFound, message),
            PermissionDenied { .. } | Unauthenticated { .. } => Error::new(ErrorKind::Io, message)
                .with_fix("check the credentials in the environment, and what they are allowed"),
            _ => Error::new(ErrorKind::Io, message),
        }
    }
}

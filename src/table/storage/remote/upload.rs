//! Writes an object: a small one by one request, a large one in parts.

use std::io::{self, Write};
use std::sync::Arc;

use object_store::path::Path;
use object_store::{MultipartUpload, ObjectStoreExt};

use super::connection::{Call, Connection};
use crate::error::Result;
use crate::table::storage::NewFile;

/// S3 takes no part under 5 MiB but the last, and some stores want them all of one size.
const PART_BYTES: usize = 5 << 20;

pub(super) struct Upload {
    connection: Arc<Connection>,
    path: Path,
    url: String,
    buffer: Vec<u8>,
    parts: Option<Box<dyn MultipartUpload>>,
    /// The part that is sent while the next one is filled.
    sending: Option<Call<()>>,
}

impl Upload {
    pub fn new(connection: Arc<Connection>, path: Path, url: String) -> Self {
        Self { connection, path, url, buffer: Vec::new(), parts: None, sending: None }
    }

    fn wait_for_part(&mut self) -> Result<()> {
        self.sending.take().map_or(Ok(()), |call| self.connection.wait(call, &self.url))
    }

    fn send_part(&mut self) -> Result<()> {
        self.wait_for_part()?;
        let parts = match &mut self.parts {
            Some(parts) => parts,
            None => {
                let path = self.path.clone();
                let begun = self
                    .connection
                    .call(&self.url, |store| async move { store.put_multipart(&path).await });
                self.parts.insert(begun?)
            }
        };
        let _inside_runtime = self.connection.runtime.handle.enter();
        let part = parts.put_part(std::mem::take(&mut self.buffer).into());
        self.sending = Some(self.connection.start(part));
        Ok(())
    }
}

impl Write for Upload {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.buffer.len() == PART_BYTES {
            self.send_part()?;
        }
        let taken = bytes.len().min(PART_BYTES - self.buffer.len());
        self.buffer.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl NewFile for Upload {
    fn close(mut self: Box<Self>) -> Result<()> {
        if self.parts.is_some() {
            self.send_part()?;
            self.wait_for_part()?;
        }
        let (path, rest, parts) =
            (self.path.clone(), std::mem::take(&mut self.buffer), self.parts.take());
        self.connection.call(&self.url, |store| async move {
            let Some(mut parts) = parts else {
                return store.put(&path, rest.into()).await.map(drop);
            };
            let completed = parts.complete().await.map(drop);
            if completed.is_err() {
                let _ = parts.abort().await;
            }
            completed
        })
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        // A store keeps, and charges for, the parts of an upload until it is aborted.
        if let Some(mut parts) = self.parts.take() {
            let _ = self.wait_for_part();
            let _ = self.connection.call(&self.url, |_| async move { parts.abort().await });
        }
    }
}

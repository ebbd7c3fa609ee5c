//! Reuses the buffers of chunks that nothing points into any more.
//!
//! Allocators are slow to reuse memory that one thread takes and another frees, and a fresh page
//! costs about as much as decompressing into it.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use bytes::Bytes;

const SPARE_BUFFERS: usize = 4;

pub(super) struct BufferPool {
    spare: Receiver<Vec<u8>>,
    home: SyncSender<Vec<u8>>,
}

impl Default for BufferPool {
    fn default() -> Self {
        let (home, spare) = sync_channel(SPARE_BUFFERS);
        Self { spare, home }
    }
}

impl BufferPool {
    /// An empty buffer.
    pub(super) fn take(&self, capacity: usize) -> Vec<u8> {
        let spare = self.spare.try_iter().find(|buffer| buffer.capacity() == capacity);
        spare.unwrap_or_else(|| Vec::with_capacity(capacity))
    }

    /// Shares a buffer until its last slice is dropped. One with much room left is shrunk instead.
    pub(super) fn lend(&self, mut buffer: Vec<u8>) -> Bytes {
        if buffer.len() < buffer.capacity() / 4 * 3 {
            buffer.shrink_to_fit();
            return buffer.into();
        }
        Bytes::from_owner(Lent { buffer, home: self.home.clone() })
    }
}

struct Lent {
    buffer: Vec<u8>,
    home: SyncSender<Vec<u8>>,
}

impl AsRef<[u8]> for Lent {
    fn as_ref(&self) -> &[u8] {
        &self.buffer
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        self.buffer.clear();
        // A pool that is full or gone lets the buffer be freed.
        self.home.try_send(std::mem::take(&mut self.buffer)).ok();
    }
}

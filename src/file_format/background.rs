//! Runs a container's codec on a thread of its own, beside the SerDe.
//!
//! The thread starts only once a file proves large, and only if there is a second core.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use super::container::NoBlocks;
use super::{BlockReader, BlockWriter, PlacedBlock};
use crate::error::{Error, Result};
use crate::row_format::{Block, Output};

/// How much passes on the caller's thread before another is worth starting.
const INLINE_BYTES: usize = 256 << 10;
const QUEUED_BLOCKS: usize = 3;

/// Counts bytes until they make a thread worthwhile.
#[derive(Default)]
struct Warmup(usize);

impl Warmup {
    /// True once only.
    fn is_over_after(&mut self, bytes: usize) -> bool {
        let was_short = self.0 < INLINE_BYTES;
        self.0 = self.0.saturating_add(bytes);
        was_short
            && self.0 >= INLINE_BYTES
            && thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
    }
}

fn spawn<R: Send + 'static>(work: impl FnOnce() -> R + Send + 'static) -> Result<JoinHandle<R>> {
    Ok(thread::Builder::new().name("hive-serde-codec".into()).spawn(work)?)
}

fn join<R>(thread: JoinHandle<R>) -> R {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Reads blocks ahead of their use. Once it is dropped, its thread stops at the next block.
pub(super) struct ReadAhead {
    inline: Box<dyn BlockReader>,
    warmup: Warmup,
    last_bytes: usize,
    running: Option<(Receiver<Result<PlacedBlock>>, JoinHandle<()>)>,
}

impl ReadAhead {
    pub(super) fn new(inline: Box<dyn BlockReader>) -> Self {
        Self { inline, warmup: Warmup::default(), last_bytes: 0, running: None }
    }

    fn start(&mut self) -> Result<()> {
        let mut reader = std::mem::replace(&mut self.inline, Box::new(NoBlocks));
        let (sender, receiver) = sync_channel(QUEUED_BLOCKS);
        let thread = spawn(move || {
            while let Some(block) = reader.next_block().transpose() {
                let has_failed = block.is_err();
                if sender.send(block).is_err() || has_failed {
                    break;
                }
            }
        })?;
        self.running = Some((receiver, thread));
        Ok(())
    }
}

impl BlockReader for ReadAhead {
    fn next_block(&mut self) -> Result<Option<PlacedBlock>> {
        // The last block counts only now, so that a look at the first one starts no thread.
        if self.warmup.is_over_after(self.last_bytes) {
            self.start()?;
        }
        if let Some((receiver, thread)) = self.running.take() {
            let Ok(block) = receiver.recv() else {
                join(thread);
                return Ok(None);
            };
            self.running = Some((receiver, thread));
            return block.map(Some);
        }
        let placed = self.inline.next_block()?;
        self.last_bytes = placed.as_ref().map_or(0, |placed| match &placed.block {
            Block::Lines(lines) => lines.data.len(),
            Block::Records(records) => records.data.len(),
            Block::Cells(cells) => cells.columns.iter().flatten().map(|it| it.data.len()).sum(),
        });
        Ok(placed)
    }
}

/// Writes rows after the call that gave them has returned. An error comes from a later call.
pub(super) struct WriteBehind {
    empty: Output,
    warmup: Warmup,
    state: WriterState,
}

enum WriterState {
    Inline(Box<dyn BlockWriter>),
    Running(SyncSender<Output>, JoinHandle<Result<Box<dyn BlockWriter>>>),
    Stopped,
}

impl WriteBehind {
    pub(super) fn new(writer: Box<dyn BlockWriter>) -> Self {
        let empty = writer.new_output();
        Self { empty, warmup: Warmup::default(), state: WriterState::Inline(writer) }
    }

    fn start(&mut self) -> Result<()> {
        let mut writer = self.stop()?;
        let (sender, receiver) = sync_channel(QUEUED_BLOCKS);
        let thread = spawn(move || {
            receiver.iter().try_for_each(|rows| writer.write(&rows))?;
            Ok(writer)
        })?;
        self.state = WriterState::Running(sender, thread);
        Ok(())
    }

    /// Waits for the rows sent, and takes the writer back.
    fn stop(&mut self) -> Result<Box<dyn BlockWriter>> {
        match std::mem::replace(&mut self.state, WriterState::Stopped) {
            WriterState::Inline(writer) => Ok(writer),
            WriterState::Running(sender, thread) => {
                drop(sender);
                join(thread)
            }
            WriterState::Stopped => Err(Error::invalid("an earlier write to this file failed")),
        }
    }
}

impl BlockWriter for WriteBehind {
    fn new_output(&self) -> Output {
        self.empty.clone()
    }

    fn write(&mut self, rows: &Output) -> Result<()> {
        let bytes = match rows {
            Output::Lines(text, _) => text.len(),
            Output::Records(records) => records.data.len(),
            Output::Cells(columns) => columns.iter().map(|column| column.data.len()).sum(),
        };
        if self.warmup.is_over_after(bytes) {
            self.start()?;
        }
        match &mut self.state {
            WriterState::Inline(writer) => writer.write(rows),
            WriterState::Running(sender, _) if sender.send(rows.clone()).is_ok() => Ok(()),
            _ => self.stop().map(drop),
        }
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.stop()?.finish()
    }
}

// Whoever abandons a file may delete it next, so the thread must have let go of the sink.
impl Drop for WriteBehind {
    fn drop(&mut self) {
        if !thread::panicking() {
            drop(self.stop());
        }
    }
}

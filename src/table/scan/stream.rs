//! A scan for async callers.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, Waker};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use futures_core::Stream;

use super::{Progress, ScanBuilder};
use crate::error::Result;
use crate::report::Report;

enum Message {
    Started(Progress),
    Next(Result<Option<RecordBatch>>, Report),
    Panicked(Box<dyn std::any::Any + Send>),
}

type SharedWaker = Arc<Mutex<Option<Waker>>>;

/// A [`Scan`](super::Scan) as a `Stream`, for any runtime.
///
/// The scan runs on a thread of its own, listing included, and stays a batch or two ahead. Neither
/// polling nor dropping the stream ever blocks.
pub struct ScanStream {
    /// `None` after the end.
    messages: Option<Receiver<Message>>,
    waker: SharedWaker,
    schema: SchemaRef,
    progress: Option<Progress>,
    report: Report,
}

impl ScanStream {
    pub(super) fn start(builder: ScanBuilder) -> Result<Self> {
        let schema = builder.schema()?;
        let (sender, messages) = sync_channel(1);
        let waker = SharedWaker::default();
        let outlet = Outlet { sender, waker: waker.clone() };
        std::thread::Builder::new().name("hive-serde-stream".into()).spawn(move || {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| outlet.run(builder))) {
                outlet.send(Message::Panicked(panic));
            }
        })?;
        Ok(Self {
            messages: Some(messages),
            waker,
            schema,
            progress: None,
            report: Report::default(),
        })
    }

    /// The schema of the batches.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// What was coerced or skipped, up to the last batch returned.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// A view of the scan's progress, once a poll has found the table listed.
    pub fn progress(&self) -> Option<Progress> {
        self.progress.clone()
    }
}

impl Stream for ScanStream {
    type Item = Result<RecordBatch>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        // Set before looking, so that a message sent just after the look still wakes the task.
        *self.waker.lock().unwrap_or_else(PoisonError::into_inner) = Some(context.waker().clone());
        loop {
            match self.messages.as_ref().map(Receiver::try_recv) {
                Some(Ok(Message::Started(progress))) => self.progress = Some(progress),
                Some(Ok(Message::Next(next, report))) => {
                    self.report = report;
                    if !matches!(next, Ok(Some(_))) {
                        self.messages = None;
                    }
                    return Poll::Ready(next.transpose());
                }
                Some(Ok(Message::Panicked(panic))) => resume_unwind(panic),
                Some(Err(TryRecvError::Empty)) => return Poll::Pending,
                Some(Err(TryRecvError::Disconnected)) | None => return Poll::Ready(None),
            }
        }
    }
}

struct Outlet {
    sender: SyncSender<Message>,
    waker: SharedWaker,
}

impl Outlet {
    /// Returns false if the stream was dropped.
    fn send(&self, message: Message) -> bool {
        let is_sent = self.sender.send(message).is_ok();
        let waker = self.waker.lock().unwrap_or_else(PoisonError::into_inner).take();
        waker.into_iter().for_each(Waker::wake);
        is_sent
    }

    fn run(&self, builder: ScanBuilder) {
        let mut scan = match builder.build() {
            Ok(scan) => scan,
            Err(error) => {
                self.send(Message::Next(Err(error), Report::default()));
                return;
            }
        };
        let mut goes_on = self.send(Message::Started(scan.progress()));
        while goes_on {
            let next = scan.next_batch();
            let has_more = matches!(next, Ok(Some(_)));
            goes_on = self.send(Message::Next(next, scan.report())) && has_more;
        }
    }
}

//! Reads an object.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use object_store::path::Path;
use object_store::{GetOptions, ObjectStoreExt};

use super::connection::Connection;
use crate::error::{Error, ErrorKind, Result};
use crate::io::{CHUNK_BYTES, Chunks, Source};

/// How far past a split's end its request reaches, to finish its last record.
const OVERRUN_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub(super) struct Object {
    pub connection: Arc<Connection>,
    pub path: Path,
    pub url: String,
    pub size: u64,
}

impl Object {
    fn changed(&self) -> Error {
        Error::new(ErrorKind::Io, "the file changed while it was being read").in_file(&self.url)
    }
}

impl Source for Object {
    fn name(&self) -> &str {
        &self.url
    }

    fn size(&self) -> Option<u64> {
        Some(self.size)
    }

    fn stream(&self, expected: Range<u64>) -> Result<Chunks> {
        let (position, expected_end) = (expected.start, expected.end);
        let mut download =
            Download { object: self.clone(), position, expected_end, body: None, tag: None };
        Ok(Box::new(std::iter::from_fn(move || download.next_chunk().transpose())))
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        crate::io::check_range(&self.url, &range, self.size)?;
        if range.is_empty() {
            return Ok(Bytes::new());
        }
        let (path, length) = (self.path.clone(), range.end - range.start);
        let request =
            |store: Arc<_>| async move { ObjectStoreExt::get_range(&store, &path, range).await };
        let bytes = self.connection.call(&self.url, request)?;
        if bytes.len() as u64 == length { Ok(bytes) } else { Err(self.changed()) }
    }
}

/// The rest of one request's answer.
struct Body {
    stream: BoxStream<'static, object_store::Result<Bytes>>,
    range: Range<u64>,
}

struct Download {
    object: Object,
    position: u64,
    expected_end: u64,
    body: Option<Body>,
    /// The object's entity tag, by which later requests know it for the same.
    tag: Option<String>,
}

impl Download {
    fn next_chunk(&mut self) -> Result<Option<Bytes>> {
        while self.position < self.object.size {
            let Body { mut stream, range } = match self.body.take() {
                Some(body) if self.position < body.range.end => body,
                _ => self.request()?,
            };
            let wanted = (range.end - self.position).min(CHUNK_BYTES as u64) as usize;
            let gathered = self.object.connection.call(&self.object.url, |_| async move {
                let mut pieces = Vec::new();
                let mut length = 0;
                while length < wanted
                    && let Some(piece) = stream.next().await.transpose()?
                {
                    length += piece.len();
                    pieces.push(piece);
                }
                Ok((pieces, stream))
            });
            match gathered {
                Ok((pieces, _)) if pieces.is_empty() => return Err(self.object.changed()),
                Ok((pieces, stream)) => {
                    let chunk = pieces.concat();
                    self.position += chunk.len() as u64;
                    self.body = Some(Body { stream, range });
                    return Ok(Some(chunk.into()));
                }
                // A request times out if its reader is kept waiting. So one that got somewhere is
                // taken up again from there.
                Err(_) if self.position > range.start => {}
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }

    fn request(&mut self) -> Result<Body> {
        let Object { connection, path, url, size } = &self.object;
        // Past the expected end, each request about doubles the overrun.
        let length = self.expected_end.abs_diff(self.position).saturating_add(OVERRUN_BYTES);
        let range = self.position..self.position.saturating_add(length).min(*size);
        let (path, options) = (path.clone(), GetOptions::new().with_range(Some(range.clone())));
        let answer = connection.call(url, |store| async move {
            let answer = store.get_opts(&path, options).await?;
            Ok((answer.meta.clone(), answer.into_stream()))
        })?;
        let (meta, stream) = answer;
        if meta.size != *size
            || self.tag.as_ref().is_some_and(|tag| Some(tag) != meta.e_tag.as_ref())
        {
            return Err(self.object.changed());
        }
        self.tag = meta.e_tag;
        Ok(Body { stream, range })
    }
}

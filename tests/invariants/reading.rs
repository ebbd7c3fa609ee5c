//! Everything that a reader tells its caller, in a form that compares.

use std::sync::{Arc, Mutex};

use hive_serde::arrow_array::{Array, RecordBatch};
use hive_serde::bytes::Bytes;
use hive_serde::{ReaderBuilder, Report, Result};
use serde_json::Value;

use crate::support;

#[derive(Debug, Default)]
pub struct Reading {
    pub rows: Vec<Value>,
    pub report: Report,
    pub error: Option<String>,
    /// The offsets of the records that a reject handler was given.
    pub rejected: Vec<u64>,
}

impl Reading {
    /// Through a `Reader`.
    pub fn whole(builder: ReaderBuilder, file: impl Into<Bytes>) -> Self {
        let mut reading = Self::default();
        match builder.build_from_bytes(file) {
            Ok(mut reader) => {
                reading.drain(|| reader.next_batch());
                reading.report = reader.report().clone();
            }
            Err(error) => reading.error = Some(error.to_string()),
        }
        reading
    }

    /// Through a `Decoder`. Each chunk is an allocation of its own, so a sanitizer sees its edges.
    pub fn chunked(builder: ReaderBuilder, mut file: &[u8], sizes: &[usize]) -> Self {
        let (mut reading, mut sizes) = (Self::default(), sizes.iter().cycle());
        let mut decoder = builder.build_decoder().unwrap();
        while !file.is_empty() && reading.error.is_none() {
            let chunk = file.split_off(..file.len().min(*sizes.next().unwrap())).unwrap();
            decoder.push(Bytes::copy_from_slice(chunk));
            reading.drain(|| decoder.next_batch());
        }
        decoder.finish();
        reading.drain(|| decoder.next_batch());
        Self { report: decoder.report().clone(), ..reading }
    }

    /// Runs `read` with a handler that lets reading go on past each rejected record.
    pub fn past_rejects(builder: ReaderBuilder, read: impl FnOnce(ReaderBuilder) -> Self) -> Self {
        let offsets = Arc::new(Mutex::new(Vec::new()));
        let noted = Arc::clone(&offsets);
        let reading = read(builder.with_reject_handler(move |rejected| {
            noted.lock().unwrap().push(rejected.offset);
            Ok(())
        }));
        Self { rejected: offsets.lock().unwrap().clone(), ..reading }
    }

    fn drain(&mut self, mut next_batch: impl FnMut() -> Result<Option<RecordBatch>>) {
        while self.error.is_none() {
            match next_batch() {
                Ok(Some(batch)) => {
                    for column in batch.columns() {
                        column.to_data().validate_full().expect("a valid Arrow array");
                    }
                    self.rows.extend(support::rows(&[batch]));
                }
                Ok(None) => break,
                Err(error) => self.error = Some(error.to_string()),
            }
        }
    }

    #[track_caller]
    pub fn assert_rows(&self, expected: &[Value], what: &str) {
        assert_eq!(self.error, None, "{what}");
        assert_same_rows(&self.rows, expected, what);
    }

    #[track_caller]
    pub fn assert_same(&self, other: &Self, what: &str) {
        assert_eq!(self.error, other.error, "{what}");
        assert_eq!(self.rejected, other.rejected, "{what}: the rejected records");
        assert_same_rows(&self.rows, &other.rows, what);
        // After an error, the counts also cover whatever rows were decoded along with its own.
        if self.error.is_none() {
            assert_eq!(self.report, other.report, "{what}");
        }
    }
}

#[track_caller]
fn assert_same_rows(rows: &[Value], expected: &[Value], what: &str) {
    for (index, (row, expected)) in rows.iter().zip(expected).enumerate() {
        if let Some(difference) = difference(row, expected) {
            panic!("{what}: row {index}{difference}");
        }
    }
    assert_eq!(rows.len(), expected.len(), "{what}: the number of rows");
}

/// The path to the first part that differs, and that part of each value.
pub fn difference(found: &Value, expected: &Value) -> Option<String> {
    match (found, expected) {
        _ if found == expected => None,
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            let mut pairs = found.iter().zip(expected).enumerate();
            pairs.find_map(|(at, (a, b))| difference(a, b).map(|inner| format!("[{at}]{inner}")))
        }
        _ => Some(format!(" is {found}, not {expected}")),
    }
}

//! Splits, threads, limits, rejects, progress and streams.

use std::fmt::Write;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::time::Duration;

use futures_core::Stream;
use hive_serde::io::MemorySource;
use hive_serde::table::{ScanBuilder, ScanStream, Split};
use hive_serde::{Error, ErrorKind, FaultKind, Table};
use serde_json::{Value, json};

use crate::fixture::*;
use crate::support;

/// Lines 1 to `count`, of which those in `bad` have an id that does not parse.
fn lines(count: usize, bad: &[usize]) -> String {
    (1..=count).fold(String::new(), |mut text, line| {
        let flaw = if bad.contains(&line) { "x" } else { "" };
        writeln!(text, "{line}{flaw},name of line {line}").unwrap();
        text
    })
}

fn rows(count: usize) -> Vec<Value> {
    (1..=count).map(|line| json!([line, format!("name of line {line}")])).collect()
}

/// The same scan on one thread and on several, with splits of many sizes.
fn variants(table: &Table) -> impl Iterator<Item = ScanBuilder> {
    let settings = [(1, 9, 0), (2, 1000, usize::MAX), (3, 37, 1 << 20), (8, 4096, 0)];
    settings
        .map(|(threads, split, buffer)| {
            table.scan().with_threads(threads).with_split_bytes(split).with_buffer_bytes(buffer)
        })
        .into_iter()
}

#[test]
fn rows_keep_their_order_across_splits_and_files() {
    let folder = Folder::with(&[("a", &lines(700, &[])), ("c", &lines(300, &[]))]);
    (0..200).for_each(|file| folder.put(&format!("b{file:03}"), &lines(2, &[])));
    let small = (0..200).flat_map(|_| rows(2));
    let expected: Value = rows(700).into_iter().chain(small).chain(rows(300)).collect();
    for scan in variants(&folder.table(PLAIN)) {
        assert_eq!(try_read(scan).unwrap(), expected);
    }
}

#[test]
fn the_first_error_comes_after_the_same_rows_and_names_the_same_line() {
    let text = format!("id,name\n{}", lines(900, &[612, 613, 850]));
    let folder = Folder::with(&[("a", &format!("id,name\n{}", lines(300, &[]))), ("b", &text)]);
    let table = folder.table(&format!("{PLAIN} TBLPROPERTIES ('skip.header.line.count'='1')"));
    let mut messages = Vec::new();
    for scan in variants(&table) {
        let mut results: Vec<_> = scan.build().unwrap().collect();
        let error = Error::from(results.pop().unwrap().unwrap_err());
        assert_eq!(results.into_iter().map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 911);
        assert_eq!(error.place().line, Some(613));
        assert_eq!(error.place().offset, text.find("612x").map(|at| at as u64));
        messages.push(error.to_string());
    }
    assert!(messages.iter().all(|message| *message == messages[0]), "{messages:#?}");
}

#[test]
fn rejects_reach_the_handler_in_order_on_the_callers_thread() {
    let bad = [20, 21, 400, 899];
    let folder = Folder::with(&[("a", &lines(900, &bad)), ("b", &lines(900, &bad))]);
    for scan in variants(&folder.table(PLAIN)) {
        let (seen, caller) = (Arc::new(Mutex::new(Vec::new())), thread::current().id());
        let kept = seen.clone();
        let mut scan = scan
            .with_reject_handler(Arc::new(move |rejected| {
                assert_eq!(thread::current().id(), caller);
                let line = rejected.faults[0].1.place().line.unwrap();
                assert!(rejected.record.starts_with(format!("{line}x,").as_bytes()));
                kept.lock().unwrap().push(line as usize);
                Ok(())
            }))
            .build()
            .unwrap();
        assert_eq!(scan.by_ref().map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 1792);
        assert_eq!(*seen.lock().unwrap(), [bad, bad].concat());
        assert_eq!(scan.report().count(FaultKind::Unparsable), 8);
    }
}

#[test]
fn a_handler_can_end_the_scan() {
    let folder = Folder::with(&[("a", &lines(900, &[500]))]);
    for scan in variants(&folder.table(PLAIN)) {
        let scan = scan.with_reject_handler(Arc::new(|_| Err(Error::invalid("enough"))));
        refused(try_read(scan), ErrorKind::Invalid, &["enough"]);
    }
}

#[test]
fn counts_and_progress_do_not_depend_on_threads() {
    let text = lines(900, &[50, 600]);
    let folder = Folder::with(&[("a", &text), ("b", &text)]);
    for scan in variants(&folder.table(PLAIN)) {
        let mut scan = scan.with_options(hive_mode()).build().unwrap();
        let progress = scan.progress();
        assert_eq!(progress.total_bytes(), Some(2 * text.len() as u64));
        scan.by_ref().for_each(|batch| drop(batch.unwrap()));
        assert_eq!(progress.bytes_read(), 2 * text.len() as u64);
        assert_eq!(Vec::from_iter(scan.report().iter()), [("id", FaultKind::Unparsable, 4)]);
    }
}

#[test]
fn a_limit_stops_before_a_later_fault() {
    let folder = Folder::with(&[("a", &lines(10_000, &[9_001]))]);
    for limit in [0, 3, 9_000] {
        for scan in variants(&folder.table(PLAIN)).take(2) {
            assert_eq!(try_read(scan.with_limit(limit as u64)).unwrap(), Value::from(rows(limit)));
        }
    }
}

#[test]
fn splits_survive_a_trip_to_a_worker() {
    let folder = Folder::with(&[
        ("k=__HIVE_DEFAULT_PARTITION__/f", "1\n2\n3\n"),
        ("k=a%09%0A%25 é/odd\tname", "4\n5\n6\nx\n"),
    ]);
    let plan = folder.table(BY_K).scan().with_split_bytes(3).plan().unwrap();
    assert_eq!(plan.splits.len(), 5);
    let (mut found, mut lines) = (Vec::new(), Vec::new());
    for split in &plan.splits {
        let shipped = Split::from_bytes(&split.to_bytes()).unwrap();
        assert_eq!(&shipped, split);
        for batch in folder.table(BY_K).scan().with_splits([shipped]).build().unwrap() {
            match batch {
                Ok(batch) => found.extend(support::rows(&[batch])),
                Err(error) => lines.push(Error::from(error).place().line),
            }
        }
    }
    let odd = "a\t\n% é";
    assert_eq!(
        Value::from(found),
        json!([[1, null], [2, null], [3, null], [4, odd], [5, odd], [6, odd]])
    );
    assert_eq!(lines, [Some(4)]);

    let bytes = plan.splits[0].to_bytes();
    assert!((0..bytes.len()).all(|length| Split::from_bytes(&bytes[..length]).is_err()));
    let outside = String::from_utf8(bytes).unwrap().replace("%2Ff", "%2F..%2F..%2Ff");
    refused(Split::from_bytes(outside.as_bytes()), ErrorKind::Corrupt, &["outside"]);
    refused(
        folder.table(PLAIN).scan().with_splits(plan.splits).build(),
        ErrorKind::Invalid,
        &["another"],
    );
}

fn wait_until(mut is_so: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if is_so() {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("still waiting after a minute");
}

fn large_source() -> Arc<MemorySource> {
    Arc::new(MemorySource::new(
        "large",
        format!("1,{}\n", "x".repeat(997)).repeat(200_000).into_bytes(),
    ))
}

#[test]
fn workers_wait_for_the_caller_and_stop_when_the_scan_is_dropped() {
    let source = large_source();
    let table = Table::from_source(PLAIN.parse().unwrap(), source.clone()).unwrap();
    let scan = table.scan().with_threads(2).build().unwrap();
    drop(table);
    let progress = scan.progress();
    let mut seen = Vec::new();
    wait_until(|| {
        seen.push(progress.bytes_read());
        seen.len() > 50 && seen[seen.len() - 50] == progress.bytes_read().max(1)
    });
    assert!(progress.bytes_read() <= 64 << 20, "{}", progress.bytes_read());
    drop(scan);
    assert_eq!(Arc::strong_count(&source), 1);
}

struct Unpark(thread::Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

fn next(stream: &mut ScanStream) -> Option<<ScanStream as Stream>::Item> {
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    loop {
        match Pin::new(&mut *stream).poll_next(&mut Context::from_waker(&waker)) {
            Poll::Ready(item) => return item,
            Poll::Pending => thread::park(),
        }
    }
}

#[test]
fn a_stream_gives_what_a_scan_gives() {
    let folder = Folder::with(&[("a", &lines(900, &[800]))]);
    for scan in variants(&folder.table(PLAIN)) {
        let mut stream = scan.clone().build_stream().unwrap();
        let mut results: Vec<_> = std::iter::from_fn(|| next(&mut stream)).collect();
        assert_eq!(results.pop().unwrap().unwrap_err().place().line, Some(800));
        assert_eq!(support::rows(&Vec::from_iter(results.into_iter().flatten())), rows(799));

        let mut stream = scan.with_options(hive_mode()).build_stream().unwrap();
        while next(&mut stream).transpose().unwrap().is_some() {}
        assert_eq!(stream.report().count(FaultKind::Unparsable), 1);
    }
    let mut missing = folder.table_at("missing", PLAIN).scan().build_stream().unwrap();
    refused(next(&mut missing).unwrap(), ErrorKind::NotFound, &["missing"]);
    assert!(next(&mut missing).is_none());
}

#[test]
fn dropping_a_stream_stops_its_threads() {
    let source = large_source();
    let table = Table::from_source(PLAIN.parse().unwrap(), source.clone()).unwrap();
    let mut stream = table.scan().with_threads(2).build_stream().unwrap();
    next(&mut stream).unwrap().unwrap();
    let progress = stream.progress().unwrap();
    drop((table, stream));
    wait_until(|| Arc::strong_count(&source) == 1);
    assert!(progress.bytes_read() < progress.total_bytes().unwrap());
}

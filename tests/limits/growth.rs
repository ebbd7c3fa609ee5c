//! Below the limits, ten times the input costs about ten times as much.

use std::time::Instant;

use hive_serde::bytes::Bytes;
use hive_serde::{FaultKind, Mode, ReaderBuilder, TableDef, WriterBuilder};

use crate::memory::measure;
use crate::{read, table, wide_ddl};

/// A name, a size, and work of any size.
type Job = (&'static str, usize, fn(usize));

const JOBS: &[Job] = &[
    ("a map of distinct keys, read and written", 4_000, distinct_keys),
    ("a map whose keys all repeat", 4_000, repeated_keys),
    ("a line fed one byte at a time", 4_000, byte_by_byte),
    ("columns, declared and read", 400, columns),
];

fn map_text(keys: impl Iterator<Item = usize>) -> String {
    keys.map(|key| format!("key {key}\x031")).collect::<Vec<_>>().join("\x02") + "\n"
}

fn distinct_keys(count: usize) {
    let (table, text) = (table("m MAP<STRING, INT>"), map_text(0..count));
    let (batches, _) = read(&table, Mode::Checked, text.clone()).unwrap();
    let mut writer = WriterBuilder::new(table).build(Vec::new()).unwrap();
    writer.write(&batches[0]).unwrap();
    assert!(writer.into_inner().unwrap() == text.as_bytes());
}

fn repeated_keys(count: usize) {
    let text = map_text((0..count).map(|entry| entry % (count / 2)));
    let (_, report) = read(&table("m MAP<STRING, INT>"), Mode::Hive, text).unwrap();
    assert_eq!(report.count(FaultKind::DuplicateKey), count as u64 / 2);
}

fn byte_by_byte(length: usize) {
    let mut decoder = ReaderBuilder::new(table("s STRING")).build_decoder().unwrap();
    for _ in 0..length {
        decoder.push(Bytes::from_static(b"x"));
        assert!(decoder.next_batch().unwrap().is_none());
    }
    decoder.finish();
    assert_eq!(decoder.next_batch().unwrap().unwrap().num_rows(), 1);
}

fn columns(count: usize) {
    let table: TableDef = wide_ddl(count).parse().unwrap();
    let (batches, _) = read(&table, Mode::Checked, vec!["1"; count].join("\x01")).unwrap();
    assert_eq!(batches[0].num_columns(), count);
}

#[test]
fn memory_grows_in_step_with_the_input() {
    for &(name, size, job) in JOBS {
        let (small, large) = (measure(|| job(size)), measure(|| job(10 * size)));
        // A buffer that doubles may be just full at one size and half empty at the other.
        let is_linear = large.peak <= 20 * small.peak && large.total <= 20 * small.total;
        assert!(is_linear, "{name}: {small:?}, then {large:?}");
    }
}

#[test]
#[ignore = "prints times, for a person to judge"]
fn times() {
    for &(name, size, job) in JOBS {
        let seconds = |size| {
            let start = Instant::now();
            job(size);
            start.elapsed().as_secs_f64()
        };
        let [small, large] = [size, 10 * size].map(|size| seconds(size).min(seconds(size)));
        println!(
            "{name}: {size} in {small:.4} s, ten times that in {:.1} times as long",
            large / small
        );
    }
}

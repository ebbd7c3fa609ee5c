//! Any bytes give rows or an error: no panic, and no allocation that a length in the data asks for.

use std::sync::LazyLock;

use hive_serde::report::Faults;
use hive_serde::row_format::{Cells, Output, RecordBuffer, RecordKind, Records};
use hive_serde::schema::{Projection, classes};
use hive_serde::{Mode, ReadOptions, Registry, TableDef, WriteOptions};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::samples::samples;

/// A table, and a good record or a good cell for each column.
static SEEDS: LazyLock<Vec<(TableDef, Vec<Vec<u8>>)>> = LazyLock::new(|| {
    let seeds = samples(2).into_iter().map(|sample| {
        let serde = Registry::default().serde(sample.table.serde_class()).unwrap();
        let batch = crate::batch(&sample.table, &sample.rows[1..]);
        let mut output = match serde.record_kind() {
            RecordKind::Cells => Output::Cells(vec![RecordBuffer::default(); batch.num_columns()]),
            _ => Output::Records(RecordBuffer::default()),
        };
        let mut serializer = serde.serializer(&sample.table, &WriteOptions::default()).unwrap();
        serializer
            .serialize(batch.columns(), &mut output, &mut Faults::new(Mode::Hive.into()))
            .unwrap();
        let parts = match output {
            Output::Cells(columns) => columns.into_iter().map(|column| column.data).collect(),
            Output::Records(RecordBuffer { data, .. }) | Output::Lines(data, _) => vec![data],
        };
        (sample.table, parts)
    });
    let regex = crate::serde(classes::REGEX_SERDE, r"'input.regex'='(.*?) ([^ ]+)( .+)?'");
    let regex =
        (crate::table("a date, b int, c char(2)", &regex), vec![b"2024-03-05 7 x".to_vec()]);
    seeds.chain(cfg!(feature = "regex").then_some(regex)).collect()
});

fn assert_one_small_row(table: &TableDef, parts: Vec<Vec<u8>>, mode: Mode) {
    let length: usize = parts.iter().map(Vec::len).sum();
    let serde = Registry::default().serde(table.serde_class()).unwrap();
    let options = ReadOptions { policy: mode.into(), ..ReadOptions::default() };
    let mut deserializer =
        serde.deserializer(table, &Projection::all(table.columns().len()), &options).unwrap();
    let faults = &mut Faults::new(options.policy);
    let whole = |data: Vec<u8>| Records {
        spans: Vec::from_iter(Some(0..data.len() as u32)),
        data: data.into(),
    };
    let mut parts = parts.into_iter().map(whole);
    match serde.record_kind() {
        RecordKind::Cells => {
            deserializer.cells(&Cells { rows: 1, columns: parts.map(Some).collect() }, 0..1, faults)
        }
        _ => deserializer.records(&parts.next().unwrap(), 0..1, faults),
    }
    .unwrap();
    for array in deserializer.finish().unwrap() {
        array.to_data().validate_full().unwrap();
        assert_eq!(array.len(), 1);
        assert!(array.get_array_memory_size() < (64 << 10) + 512 * length);
    }
}

/// Bytes that mean something in one format or another, and any others.
fn insertions() -> impl Strategy<Value = Vec<u8>> {
    let words: &[&[u8]] = &[
        b"\"",
        b"\\",
        b"\\u",
        b"\\ud83d",
        b"{",
        b"}",
        b"[",
        b"]",
        b",",
        b":",
        b"'",
        b"/*",
        b"|",
        b"0x",
        b"-",
        b"1e999999999999",
        b"1e-999",
        b".5",
        b"99999999999999999999",
        b"null",
        b"[[1]]",
        b"\xff",
        b"\x80",
        b"\x8c\x7f\xff\xff\xff",
        b"\x88\x7f\xff\xff\xff\xff\xff\xff\xff",
        b"\x7f\xff\xff\xff",
    ];
    prop_oneof![
        prop::sample::select(words.to_vec()).prop_map(Vec::from),
        prop::collection::vec(any::<u8>(), 0..3)
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: ProptestConfig::default().cases.max(3000), ..ProptestConfig::default() })]
    #[test]
    fn an_edited_record_is_one_row(
        seed: Index,
        edits in prop::collection::vec((any::<[Index; 2]>(), 0..4usize, insertions()), 1..4),
        is_checked: bool,
    ) {
        let (table, mut parts) = seed.get(&SEEDS).clone();
        for ([part, at], removed, inserted) in edits {
            let part = part.get_mut(&mut parts);
            let at = at.index(part.len() + 1);
            part.splice(at..part.len().min(at + removed), inserted);
        }
        assert_one_small_row(&table, parts, if is_checked { Mode::Checked } else { Mode::Hive });
    }
}

#[test]
fn a_record_cut_anywhere_is_one_row() {
    for (table, parts) in SEEDS.iter() {
        for length in 0..parts.iter().map(Vec::len).max().unwrap() {
            let cut = parts.iter().map(|part| part[..length.min(part.len())].to_vec());
            assert_one_small_row(table, cut.collect(), Mode::Hive);
        }
    }
}

#[test]
fn deep_json_is_refused_without_recursion() {
    let table = crate::table("a string", "USING json");
    let nested = |depth| format!("{{\"a\":{}{}}}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(crate::read(&table, nested(999), Mode::Checked).unwrap()[0].num_rows(), 1);
    let error = crate::read(&table, nested(1_000_000), Mode::Checked).unwrap_err();
    assert!(error.message().contains("1,000 levels"), "{error}");
}

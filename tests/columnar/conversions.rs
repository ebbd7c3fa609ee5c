//! Random nested tables through all six formats, each reading what the one before it returned.

use std::collections::HashMap;

use hive_serde::schema::StoredAs;
use hive_serde::testing::{BatchSample, FULL_SIZE, from_seed};
use hive_serde::{ErrorKind, ReaderBuilder, TableDef, WriterBuilder};

use crate::{support, write_with};

const FORMATS: [StoredAs; 6] = [
    StoredAs::Parquet,
    StoredAs::TextFile,
    StoredAs::Avro,
    StoredAs::SequenceFile,
    StoredAs::Orc,
    StoredAs::RcFile,
];

#[test]
fn rows_come_back_equal_or_are_refused_by_name() {
    let seeds = std::env::var("HIVE_SERDE_SEEDS").map_or(120, |count| count.parse().unwrap());
    let mut nested_rows = HashMap::<String, usize>::new();
    for seed in 0..seeds {
        let sample: BatchSample = from_seed(seed, FULL_SIZE);
        // A column at a time, so that one refusal does not hide the other columns.
        for (index, column) in sample.table.columns().iter().enumerate().take(6) {
            let mut batches = vec![sample.batch.project(&[index]).unwrap()];
            let mut expected = support::rows(&batches);
            for format in FORMATS {
                let what = format!("seed {seed}, {format:?}, {}", column.data_type);
                let table = TableDef::new("t", vec![column.clone()]).with_stored_as(format);
                let file = loop {
                    let error = match write_with(WriterBuilder::new(table.clone()), &batches) {
                        Ok(file) => break Some(file),
                        Err(error) => error,
                    };
                    let Some(row) = error.place().row else {
                        let path = error.place().column.as_deref().unwrap_or_default();
                        let is_named = path.starts_with(&column.name);
                        assert!(
                            error.kind() == ErrorKind::Unsupported && is_named,
                            "{what}: {error}"
                        );
                        break None;
                    };
                    assert!(matches!(error.kind(), ErrorKind::Data(_)), "{what}: {error}");
                    // Go on with the rows before the refused one.
                    let mut left = row as usize - 1;
                    expected.truncate(left);
                    for batch in &mut batches {
                        *batch = batch.slice(0, left.min(batch.num_rows()));
                        left -= batch.num_rows();
                    }
                };
                let Some(file) = file else { continue };
                let reader = ReaderBuilder::new(table).with_options(sample.options.clone());
                let read = reader.build_from_bytes(file).and_then(|mut reader| reader.read_all());
                batches = read.unwrap_or_else(|error| panic!("{what}: {error}"));
                support::assert_rows(&what, &batches, &expected);
                let rows = if column.data_type.is_primitive() { 0 } else { expected.len() };
                *nested_rows.entry(format!("{format:?}")).or_default() += rows;
            }
        }
    }
    assert!(
        nested_rows.len() == 6 && nested_rows.values().all(|&rows| rows > 300),
        "{nested_rows:?}"
    );
}

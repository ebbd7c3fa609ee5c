//! Files that Hive wrote.

use std::sync::Arc;

use hive_serde::io::{FileSource, Source};
use hive_serde::{Mode, ReaderBuilder};

use crate::support::{assert_rows, table_cases};

#[test]
fn text_sequence_and_rc_tables_read_as_in_hive_whole_and_in_splits() {
    let cases = ["text_", "seq_", "rc_"].into_iter().flat_map(table_cases);
    let cases: Vec<_> = cases.filter(|case| case.table().partition_columns().is_empty()).collect();
    assert!(cases.len() >= 24);
    for case in cases {
        for splits in [1, 3] {
            let mut batches = Vec::new();
            for path in case.files() {
                if path.file_name().unwrap().to_str().unwrap().starts_with(['_', '.']) {
                    continue;
                }
                let source = Arc::new(FileSource::open(path).unwrap());
                let edge = |index| source.size().unwrap() * index / splits;
                for split in 0..splits {
                    let reader = ReaderBuilder::new(case.table())
                        .with_mode(Mode::Hive)
                        .build_from_source(source.clone(), edge(split)..edge(split + 1));
                    batches.extend(reader.unwrap().read_all().unwrap());
                }
            }
            assert_rows(&case.name, &batches, &case.rows);
        }
    }
}

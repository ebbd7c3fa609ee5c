//! Seeded files made of the pieces that the diagnosis looks for.

use std::sync::{Arc, Mutex};

use hive_serde::io::MemorySource;
use hive_serde::{Mode, Table};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{COMMAS, OPEN_CSV, TABS, builder, read, read_cut, table};

#[rustfmt::skip]
const PIECES: &[&[u8]] = &[
    b"id", b"Name", b"seen", b"id,name,seen\n", b"1,a,2024-03-05\n", b"Total", b"7", b"-1.50",
    b"007", b"N/A", b"\\N", b"25/12/2024", b" 1:05 PM", b",", b",", b";", b"\t", b"||", b"\x01",
    b"\x02", b"\x03", b"\"", b"\\", b"[\"", b"]", b"{\"id\":", b"}", b"\n", b"\n", b"\r\n", b" ",
    b"\xc3\xa9", b"\xe9", b"\0", b"ORC",
];

fn files() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn rows_rejects_and_advice_do_not_depend_on_splits(
        file in files(),
        clauses in select(&[COMMAS, TABS, OPEN_CSV, ""][..]),
        skipped in 0..3u8,
        cut: Index,
    ) {
        let table = table("id INT, name STRING, seen TIMESTAMP", clauses);
        let table = table.with_property("skip.header.line.count", skipped.to_string());
        let outcome = |cut: usize| {
            let rejects = Arc::new(Mutex::new(Vec::new()));
            let (seen, strict) = (rejects.clone(), builder(&table, Mode::Checked));
            let lenient = strict.clone().with_reject_handler(move |reject| {
                let fixes = reject.faults.iter().map(|(_, error)| error.fix().map(String::from));
                seen.lock().unwrap().push((reject.offset, fixes.collect::<Vec<_>>()));
                Ok(())
            });
            let results = [strict, lenient].map(|builder| {
                read_cut(&builder, "f", &file, cut as u64).map_err(|error| error.to_string())
            });
            (results, rejects.lock().unwrap().clone())
        };
        prop_assert_eq!(outcome(0), outcome(cut.index(file.len() + 1)));
    }

    #[test]
    fn check_is_clean_exactly_when_a_checked_read_succeeds(file in files()) {
        let definition = table("id INT, name ARRAY<STRING>, seen DATE", COMMAS);
        let source = Arc::new(MemorySource::new("f", file.clone()));
        let report = Table::from_source(definition.clone(), source).unwrap().scan().check().unwrap();
        let succeeds = read(&definition, Mode::Checked, &file).is_ok();
        prop_assert_eq!(report.to_string().ends_with("no errors"), succeeds);
        prop_assert_eq!(report.is_clean(), succeeds);
    }

    #[test]
    fn an_inferred_definition_reads_its_file_once_printed(file in files()) {
        let source = Arc::new(MemorySource::new("f", file.clone()));
        if let Ok(inferred) = hive_serde::infer_from_source(source) {
            let result = read(&inferred.to_string().parse().unwrap(), Mode::Checked, &file);
            prop_assert!(result.is_ok(), "{inferred}: {result:?}");
        }
    }
}

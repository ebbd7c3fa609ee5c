//! Input at and past the limits, under a cap on memory.

mod growth;
mod memory;

use std::io::Read;

use hive_serde::arrow_array::RecordBatch;
use hive_serde::arrow_array::cast::AsArray;
use hive_serde::{
    ErrorKind, FaultKind, HiveType, Limits, Mode, ReaderBuilder, Report, Result, TableDef,
    WriterBuilder,
};

use memory::within_mebibytes;

const MILLION: usize = 1_000_000;

fn table(columns: &str) -> TableDef {
    format!("CREATE TABLE t ({columns})").parse().unwrap()
}

fn wide_ddl(columns: usize) -> String {
    let column = |at: usize| format!("c{at} {}", ["INT", "STRING", "ARRAY<DOUBLE>"][at % 3]);
    format!("CREATE TABLE t ({})", (0..columns).map(column).collect::<Vec<_>>().join(", "))
}

fn read(table: &TableDef, mode: Mode, text: String) -> Result<(Vec<RecordBatch>, Report)> {
    let mut reader = ReaderBuilder::new(table.clone()).with_mode(mode).build_from_bytes(text)?;
    Ok((reader.read_all()?, reader.report().clone()))
}

fn assert_round_trip(table: TableDef, text: String) {
    let (batches, _) = read(&table, Mode::Checked, text.clone()).unwrap();
    let mut writer = WriterBuilder::new(table).build(Vec::new()).unwrap();
    batches.iter().for_each(|batch| writer.write(batch).unwrap());
    assert!(writer.into_inner().unwrap() == text.as_bytes());
}

#[test]
fn an_endless_line_is_refused() {
    let limits = Limits { record_bytes: 4 << 20, ..Limits::default() };
    for (byte, mode) in [(b'x', Mode::Checked), (b'\x01', Mode::Hive)] {
        within_mebibytes(32, || {
            let builder = ReaderBuilder::new(table("s STRING")).with_mode(mode).with_limits(limits);
            let endless = b"first\n".chain(std::io::repeat(byte));
            let error = builder.build(endless).unwrap().read_all().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Limit);
            assert!(error.to_string().contains("record_bytes"), "{error}");
        });
    }
}

#[test]
fn a_million_separators_in_an_array() {
    within_mebibytes(96, || {
        let (batches, _) =
            read(&table("a ARRAY<INT>"), Mode::Checked, "\x02".repeat(MILLION)).unwrap();
        assert_eq!(batches[0].column(0).as_list::<i32>().values().null_count(), MILLION + 1);
    });
}

#[test]
fn a_million_separators_in_a_map() {
    let (table, text) = (table("m MAP<STRING, INT>"), "\x02".repeat(MILLION));
    within_mebibytes(192, || {
        let (batches, report) = read(&table, Mode::Hive, text.clone()).unwrap();
        assert_eq!(batches[0].column(0).as_map().value_length(0), 1);
        assert_eq!(report.count(FaultKind::DuplicateKey), MILLION as u64);
    });
    within_mebibytes(192, || {
        let error = read(&table, Mode::Checked, text.clone()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Data(FaultKind::DuplicateKey));
    });
}

#[test]
fn a_million_separators_in_a_row_or_a_struct() {
    for (columns, separator) in [("a INT, b INT", "\x01"), ("s STRUCT<a: INT, b: INT>", "\x02")] {
        within_mebibytes(32, || {
            let (_, report) =
                read(&table(columns), Mode::Checked, separator.repeat(MILLION)).unwrap();
            assert_eq!(report.count(FaultKind::EmptyExtraFields), 1);
        });
    }
}

#[test]
fn deep_type_text_is_refused() {
    for opening in ["array<", "struct<a:", "map<int,", "uniontype<"] {
        let nested = |depth: usize| format!("{}int{}", opening.repeat(depth), ">".repeat(depth));
        nested(255).parse::<HiveType>().unwrap();
        let (text, ddl) = (nested(100_000), format!("CREATE TABLE t (a {})", nested(100_000)));
        within_mebibytes(8, || {
            assert_eq!(text.parse::<HiveType>().unwrap_err().kind(), ErrorKind::Limit);
            assert_eq!(TableDef::parse(&ddl).unwrap_err().kind(), ErrorKind::Limit);
        });
    }
}

#[test]
fn long_ddl_is_refused() {
    let ddl = format!("CREATE TABLE t (a INT){}", " ".repeat(16 << 20));
    within_mebibytes(1, || assert_eq!(TableDef::parse(&ddl).unwrap_err().kind(), ErrorKind::Limit));
}

#[test]
fn hives_deepest_nesting_works() {
    let nested = |depth: usize| {
        table(&format!("a {}INT{}", "ARRAY<".repeat(depth), ">".repeat(depth)))
            .with_property("hive.serialization.extend.additional.nesting.levels", "true")
    };
    // Unoptimised, Arrow's `make_array` needs more than a test thread's stack at this depth.
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    let work = move || within_mebibytes(32, || assert_round_trip(nested(153), "1\x022\n".into()));
    thread.spawn(work).unwrap().join().unwrap();
    let error = read(&nested(154), Mode::Checked, "1\n".into()).unwrap_err();
    assert!(error.to_string().contains("154 separator levels"), "{error}");
}

#[test]
fn ten_thousand_columns_work() {
    let row: Vec<_> = (0..10_000).map(|at| ["1", "text", "1.5\x022.5"][at % 3]).collect();
    let text = (row.join("\x01") + "\n").repeat(3);
    within_mebibytes(96, || assert_round_trip(wide_ddl(10_000).parse().unwrap(), text));
}

#[test]
fn short_rows_of_a_wide_table_fit_the_streaming_budget() {
    let builder = ReaderBuilder::new(wide_ddl(10_000).parse::<TableDef>().unwrap());
    within_mebibytes(96, || {
        let builder = builder.with_mode(Mode::Hive).with_columns(["c0", "c9999"]);
        let reader = builder.build_from_bytes("1\n".repeat(20_000)).unwrap();
        assert_eq!(reader.map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 20_000);
    });
}

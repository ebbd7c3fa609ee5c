//! The writer around the serializer: names, threads and failures.

use std::io::Write;
use std::sync::Arc;

use hive_serde::arrow_array::{ArrayRef, Int32Array, RecordBatch, StringArray, StringViewArray};
use hive_serde::{ErrorKind, FaultKind, Mode, ReaderBuilder, TableDef, WriterBuilder};

use crate::{column, support, table, text, write};

fn numbers(names: &[&str]) -> RecordBatch {
    let columns =
        (0..).zip(names).map(|(at, name)| (name, Arc::new(Int32Array::from(vec![at])) as ArrayRef));
    RecordBatch::try_from_iter(columns).unwrap()
}

fn strings(values: impl IntoIterator<Item = String>) -> RecordBatch {
    column(Arc::new(StringArray::from_iter_values(values)))
}

#[test]
fn columns_match_by_name_or_else_by_position() {
    let table = table("x INT, y INT");
    assert_eq!(text(&table, &numbers(&["Y", "x"])), "1,0\n");
    assert_eq!(text(&table, &numbers(&["_c0", "_c1"])), "0,1\n");
    for (names, says) in
        [(&["y", "z"][..], "lacks x"), (&["x"], "lacks y"), (&["x", "y", "z"], "lacks z")]
    {
        let builder = WriterBuilder::new(table.clone()).with_schema(numbers(names).schema());
        let error = builder.build(Vec::new()).err().unwrap();
        assert!(error.message().contains(says), "{error}");
    }
}

#[test]
fn a_refused_batch_leaves_no_trace_on_any_number_of_threads() {
    let good = strings((0..20_000).map(|at| at.to_string()));
    let bad = strings((0..20_000).map(|at| if at >= 9000 { "," } else { "x" }.into()));
    let once: String = (0..20_000).map(|at| format!("{at}\n")).collect();
    for threads in [1, 2, 5] {
        let builder = WriterBuilder::new(table("a STRING")).with_threads(threads);
        let mut writer = builder.build(Vec::new()).unwrap();
        writer.write(&good).unwrap();
        assert_eq!(writer.write(&bad).unwrap_err().place().row, Some(29_001));
        writer.write(&good.slice(0, 1)).unwrap();
        writer.write(&good).unwrap();
        assert!(writer.report().is_empty());
        assert!(writer.into_inner().unwrap() == format!("{once}0\n{once}").as_bytes());
    }
}

#[test]
fn a_run_that_is_begun_again_counts_its_faults_once() {
    let large = "x".repeat(1 << 20);
    let texts = |value: &str| Arc::new(StringArray::from(vec![value; 20])) as ArrayRef;
    let batch = RecordBatch::try_from_iter([("a", texts(",")), ("b", texts(&large))]).unwrap();
    let (bytes, report) = write(&table("a STRING, b STRING"), &batch, Mode::Hive).unwrap();
    assert!(bytes == format!(",,{large}\n").repeat(20).as_bytes());
    assert_eq!(report.count(FaultKind::Separator), 20);
}

#[test]
fn a_file_that_lost_bytes_never_finishes() {
    struct FailsOnce(bool);
    impl Write for FailsOnce {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            match std::mem::take(&mut self.0) {
                true => Err(std::io::Error::other("the disk is full")),
                false => Ok(bytes.len()),
            }
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut writer = WriterBuilder::new(table("x INT")).build(FailsOnce(true)).unwrap();
    assert!(writer.write(&numbers(&["x"])).unwrap_err().message().contains("disk is full"));
    assert_eq!(writer.write(&numbers(&["x"])).unwrap_err().kind(), ErrorKind::Io);
    assert!(writer.finish().is_err() && writer.finish().is_err());
}

/// Rows of long strings, which take a shortcut, with `odd` at the end of one of them.
fn long_rows(odd: &str, row: usize) -> RecordBatch {
    let value = |at: usize| match at {
        _ if at == row && odd == "\\N" => Some(odd.into()),
        _ if at == row => Some("x".repeat(at % 200) + odd),
        _ => (!at.is_multiple_of(9)).then(|| "é".repeat(at * 7 % 190)),
    };
    RecordBatch::try_from_iter([
        ("id", Arc::new(Int32Array::from_iter_values(0..2000)) as ArrayRef),
        ("a", Arc::new((0..2000).map(value).collect::<StringViewArray>())),
        ("b", Arc::new((2000..4000).map(value).collect::<StringArray>())),
    ])
    .unwrap()
}

#[test]
fn long_strings_are_checked_like_short_ones() {
    let table = table("id INT, a STRING, b STRING");
    let odd =
        [(",", FaultKind::Separator), ("\n", FaultKind::LineBreak), ("\\N", FaultKind::NullMarker)];
    for (odd, kind) in odd {
        for row in [1000, 1063, 1064, 1199, 1999, 3127, 3999] {
            let batch = long_rows(odd, row);
            let error = write(&table, &batch, Mode::Checked).unwrap_err();
            assert_eq!(
                (error.kind(), error.place().row),
                (ErrorKind::Data(kind), Some(row as u64 % 2000 + 1))
            );
            assert_eq!(write(&table, &batch, Mode::Hive).unwrap().1.count(kind), 1);
        }
    }
}

#[test]
fn lines_records_and_cells_read_back() {
    let formats = [
        ("ROW FORMAT DELIMITED", ""),
        (r"ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\'", ",\n"),
        ("ROW FORMAT DELIMITED TBLPROPERTIES ('serialization.encoding'='UTF-16')", "€"),
        ("ROW FORMAT DELIMITED STORED AS SEQUENCEFILE", "\n"),
        (
            "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe' STORED AS RCFILE",
            "\n\x01",
        ),
    ];
    for (format, odd) in formats {
        let table: TableDef =
            format!("CREATE TABLE t (id INT, a STRING, b STRING) {format}").parse().unwrap();
        let batches = [long_rows(odd, 1500)];
        let (bytes, _) = write(&table, &batches[0], Mode::Checked).unwrap();
        let read = ReaderBuilder::new(table).build_from_bytes(bytes).unwrap().read_all().unwrap();
        assert!(support::rows(&read) == support::rows(&batches), "{format}");
    }
}

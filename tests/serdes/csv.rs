//! Standard CSV. The expected values follow RFC 4180 and Spark's description of its options.

use std::io::Read;

use hive_serde::{ErrorKind, FaultKind, Mode, ReaderBuilder, TableDef};
use serde_json::{Value, json};

use crate::support::assert_rows;
use crate::{batch, read, table, write};

fn csv(columns: &str, options: &str) -> TableDef {
    table(
        columns,
        &if options.is_empty() {
            "USING csv".into()
        } else {
            format!("USING csv OPTIONS ({options})")
        },
    )
}

#[track_caller]
fn reads(table: &TableDef, text: impl AsRef<[u8]>, rows: &[Value]) {
    assert_rows("csv", &read(table, text, Mode::Checked).unwrap(), rows);
}

/// Gives a few bytes at each call.
struct Trickle(std::io::Cursor<&'static str>, u64);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        (&mut self.0).take(self.1).read(buffer)
    }
}

#[test]
fn quotes_hold_separators_quotes_and_line_breaks_however_the_file_arrives() {
    let text = "\u{feff}n,\"s\"\r\n1,\"a,\"\"b\"\"\r\n\r\nc\"\r\n\r\n2,\"\"\r\n3,\r\n4,5\" nail\r\n\"5\",\"\n\"";
    let rows = [
        json!([1, "a,\"b\"\r\n\r\nc"]),
        json!([2, ""]),
        json!([3, null]),
        json!([4, "5\" nail"]),
        json!([5, "\n"]),
    ];
    for size in 1..=text.len() as u64 {
        let builder = ReaderBuilder::new(csv("n int, s string", "header 'true'"));
        let mut reader = builder.build(Trickle(std::io::Cursor::new(text), size)).unwrap();
        assert_rows(&format!("{size} bytes at a time"), &reader.read_all().unwrap(), &rows);
    }
}

#[test]
fn options() {
    let pair = |options| csv("a string, b string", options);
    reads(
        &pair(r"sep '\t', quote '\'', NULLVALUE 'NA'"),
        "'x\ty'\tNA\n'NA'\t\"\n",
        &[json!(["x\ty", null]), json!(["NA", "\""])],
    );
    reads(
        &pair(r"escape '\\', comment '#'"),
        "# it's \"\n\"x\\\"\",y\\\n",
        &[json!(["x\"", "y\\"])],
    );
    reads(&pair("quote '', ignoreLeadingWhiteSpace 'true'"), "\"x,  y \n", &[json!(["\"x", "y "])]);
    reads(&pair("encoding 'windows-1252'"), b"\x80,\xe9\n", &[json!(["€", "é"])]);
    reads(&pair("encoding 'UTF-16'"), b"\xff\xfex\0,\0y\0\n\0", &[json!(["x", "y"])]);
    reads(&pair("'skip.header.line.count' '2'"), "title\n\nx,y\n", &[json!(["x", "y"])]);
    let times =
        csv("d date, t timestamp", "dateFormat 'MMM d, yyyy', timestampFormat 'dd/MM/yyyy HH:mm'");
    reads(
        &times,
        "\"Feb 29, 2024\",29/02/2024 01:02\n",
        &[json!(["2024-02-29", "2024-02-29 01:02:00.000000000"])],
    );
    assert!(read(&times, ",30/02/2024 01:02\n", Mode::Checked).is_err());
}

#[test]
fn faults() {
    let kind = |text| {
        read(&csv("a int, b string", "header 'true'"), text, Mode::Checked).unwrap_err().kind()
    };
    assert_eq!(kind("b,a\n1,2\n"), ErrorKind::Data(FaultKind::Header));
    assert_eq!(kind("a,b\n1,\"x\n2,y\n"), ErrorKind::Data(FaultKind::Malformed));
    assert_eq!(kind("a,b\n1,\"x\\\"y\"\n"), ErrorKind::Data(FaultKind::Ambiguous));
    assert_eq!(kind("a,b\n1,x\n2,y,z\n"), ErrorKind::Data(FaultKind::FieldCount));
    assert_eq!(kind("a,b\nx,y\n"), ErrorKind::Data(FaultKind::Unparsable));
}

#[test]
fn writes_quotes_only_where_needed() {
    let table = csv("n int, `s,t` string, a array<string>", "header 'true'");
    let rows = [json!([1, "x \"y\"\n", ["p", "q"]]), json!([null, "", null]), json!([3, "z", []])];
    let file = write(&table, &batch(&table, &rows), Mode::Checked).unwrap();
    let expected = "n,\"s,t\",a\n1,\"x \"\"y\"\"\n\",\"[\"\"p\"\",\"\"q\"\"]\"\n,\"\",\n3,z,[]\n";
    assert_eq!(String::from_utf8(file).unwrap(), expected);
}

#[test]
fn one_column_keeps_its_nulls_and_empty_strings() {
    let rows = [json!([null]), json!([""]), json!(["x"]), json!([null])];
    let table = csv("only string", "header 'true'");
    reads(&table, write(&table, &batch(&table, &rows), Mode::Checked).unwrap(), &rows);
}

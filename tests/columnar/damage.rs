//! Files that are cut short or have a wrong byte.

use hive_serde::bytes::Bytes;
use hive_serde::{ErrorKind, Limits, Mode, ReaderBuilder, TableDef, WriterBuilder};
use serde_json::{Value, json};

use crate::{FORMATS, batch, read, read_with, table, write_with};

fn sample(format: &str, codec: &str) -> (TableDef, Value, Bytes) {
    let table = table("a INT, t TIMESTAMP, m MAP<STRING,ARRAY<DECIMAL(9,2)>>", format);
    let row = |at| json!([at, "2020-01-02 03:04:05.000000000", [["key", ["1.50", null]]]]);
    let rows: Value = (0..9).map(row).collect();
    let builder = WriterBuilder::new(table.clone()).with_compression(codec);
    let file = write_with(builder, &[batch(&table, &rows)]).unwrap();
    (table, rows, file)
}

#[test]
fn a_cut_file_is_an_error() {
    for format in FORMATS {
        let (table, _, file) = sample(format, "none");
        let outcomes = (1..file.len()).map(|length| read(&table, &file.slice(..length)));
        let (mut whole, mut errors) = (Vec::new(), Vec::new());
        outcomes.for_each(|it| it.map_or_else(|it| errors.push(it), |it| whole.push(it)));
        assert!(errors.iter().all(|error| error.kind() == ErrorKind::Corrupt), "{errors:?}");
        // An Avro file has no footer, so its header alone is a whole file.
        assert_eq!(whole, if format == "AVRO" { vec![json!([])] } else { vec![] });
        assert_eq!(read(&table, &Bytes::new()).unwrap(), json!([]));
    }
}

#[test]
fn no_wrong_byte_panics_or_hangs() {
    let formats = FORMATS.into_iter().chain(cfg!(feature = "orc").then_some("ORC"));
    for (format, codec) in formats.flat_map(|it| [(it, "none"), (it, "snappy")]) {
        let (table, _, file) = sample(format, codec);
        let mut errors = 0;
        for (at, bits) in (0..file.len()).zip([0x01, 0xf0, 0x7e].into_iter().cycle()) {
            let mut bytes = file.to_vec();
            bytes[at] ^= bits;
            let builder = ReaderBuilder::new(table.clone()).with_mode(Mode::Hive);
            errors += usize::from(read_with(builder, &bytes.into()).is_err());
        }
        assert!(errors > file.len() / 4, "{format}, {codec}: {errors} of {}", file.len());
    }
}

#[test]
fn parquet_checksums_catch_wrong_values() {
    let (table, rows, file) = sample("PARQUET", "none");
    let at = file.windows(3).position(|bytes| bytes == b"key").unwrap();
    let mut bytes = file.to_vec();
    bytes[at] = b'h';
    let error = read(&table, &bytes.clone().into()).unwrap_err();
    assert!(error.kind() == ErrorKind::Corrupt && error.message().contains("checksum"), "{error}");
    // A column that is not wanted is not even looked at.
    let first = read_with(ReaderBuilder::new(table).with_columns(["a"]), &bytes.into()).unwrap();
    assert_eq!(first[8][0], rows[8][0]);
}

#[test]
fn a_block_over_the_limit_is_refused() {
    for format in FORMATS {
        let table = table("s STRING", format);
        let builder = WriterBuilder::new(table.clone()).with_compression("zstd");
        let rows = [batch(&table, &json!([["a".repeat(100_000)]]))];
        let limits = Limits { record_bytes: 50_000, ..Limits::default() };
        let file = write_with(builder, &rows).unwrap();
        let error = read_with(ReaderBuilder::new(table.clone()).with_limits(limits), &file);
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Limit);
        let error = write_with(WriterBuilder::new(table).with_limits(limits), &rows);
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Limit);
    }
}

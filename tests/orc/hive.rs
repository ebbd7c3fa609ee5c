//! Exchanges files with real Hive. These need a JDK and Maven: `cargo test --test orc -- --ignored`.

use hive_serde::TableDef;
use serde_json::{Value, json};

use crate::support::{ask, assert_rows};
use crate::{UNIONS, all_types, moments, read, table, unions, write};

fn case(table: &TableDef, path: &std::path::Path) -> Value {
    let columns =
        table.columns().iter().map(|it| json!([it.name, it.data_type.to_string().to_lowercase()]));
    json!({"path": path, "stored_as": "ORC", "columns": columns.collect::<Vec<_>>()})
}

/// Hive returns the entries of an ORC map in hash order.
fn unordered(table: &TableDef, rows: &[Value]) -> Vec<Value> {
    let mut rows = rows.to_vec();
    for (at, column) in table.columns().iter().enumerate() {
        if let hive_serde::HiveType::Map(..) = column.data_type {
            let maps = rows.iter_mut().filter_map(|row| row[at].as_array_mut());
            maps.for_each(|entries| entries.sort_by_key(Value::to_string));
        }
    }
    rows
}

#[test]
#[ignore = "runs Hive"]
fn hive_reads_what_we_write() {
    let folder = tempfile::tempdir().unwrap();
    for version in ["2.3", "3.1", "4.1"] {
        let codecs = ["NONE", "ZLIB", "SNAPPY", "LZO", "LZ4"].into_iter();
        let codecs = codecs.chain((version == "4.1").then_some("ZSTD"));
        let with_codec =
            |codec| (all_types().0.with_property("orc.compress", codec), all_types().1);
        let mut tables: Vec<_> = codecs.map(with_codec).collect();
        tables.extend([(table(UNIONS), unions()), (table("d DATE, t TIMESTAMP"), moments())]);
        if version == "2.3" {
            // It has only the Julian calendar before 1582, and rounds early times differently.
            let differs = |text: &str| {
                (text.get(4..5) == Some("-") && text < "1583") || text.ends_with("59.000500000")
            };
            for (_, rows) in &mut tables {
                rows.retain(|row| !row.to_string().split('"').any(differs));
            }
        }
        let cases = tables.iter().enumerate().map(|(nth, (table, rows))| {
            let path = folder.path().join(nth.to_string());
            std::fs::write(&path, write(table, rows)).unwrap();
            case(table, &path)
        });
        for ((table, rows), answer) in
            tables.iter().zip(ask(version, "read-file", &cases.collect::<Vec<_>>()))
        {
            let read = answer["rows"]
                .as_array()
                .unwrap_or_else(|| panic!("{version}: {}", answer["error"]));
            assert_eq!(read.len(), rows.len());
            for (read, written) in unordered(table, read).iter().zip(unordered(table, rows)) {
                assert_eq!(*read, written, "Hive {version}");
            }
        }
    }
}

/// Enough rows for dictionaries, every kind of run, and streams of several chunks.
#[test]
#[ignore = "runs Hive"]
fn we_read_what_hive_writes() {
    let table = table(
        "outliers BIGINT, rising BIGINT, falling INT, word STRING, text STRING, flag BOOLEAN",
    );
    let row = |n: i64| {
        let small = n * 2_654_435_761 % 1009 - 500;
        let word = (n % 11 != 0).then(|| format!("word {}", small % 20));
        json!([
            if n % 97 == 0 { n << 30 } else { small },
            n * n,
            -n * 3,
            word,
            format!("{n} {small}").repeat(3),
            small > 0
        ])
    };
    let rows: Vec<_> = (0..30_000).map(row).collect();
    let folder = tempfile::tempdir().unwrap();
    for (version, format, codec) in
        [("2.3", "0.11", "SNAPPY"), ("2.3", "0.12", "ZLIB"), ("4.1", "0.12", "ZSTD")]
    {
        let path = folder.path().join(codec);
        let mut case = case(&table, &path);
        case["rows"] = rows.clone().into();
        case["properties"] = json!({"orc.compress": codec, "orc.write.format": format, "orc.compression.strategy": "COMPRESSION"});
        assert_eq!(ask(version, "write-file", &[case])[0]["error"], Value::Null);
        assert_rows(codec, &read(&table, &std::fs::read(path).unwrap().into()).unwrap(), &rows);
    }
}

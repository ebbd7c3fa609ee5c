//! Exchanges files with real Hive 2.3, 3.1 and 4.1, in every container and codec.
//!
//! These need a JDK and Maven: `cargo test --test containers -- --ignored`.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use hive_serde::codec::Codecs;
use hive_serde::io::FileSource;
use hive_serde::schema::{arrow_schema, classes};
use hive_serde::{ReadOptions, ReaderBuilder, TableDef, WriterBuilder};
use serde_json::{Value, json};

use crate::harness::{CODECS, COMPRESSION_TYPE};
use crate::support::{ask, assert_rows, batch_from_json, rows};

const VERSIONS: [&str; 3] = ["2.3", "3.1", "4.1"];
const COLUMNS: [[&str; 2]; 4] =
    [["id", "bigint"], ["note", "string"], ["tags", "array<string>"], ["nothing", "int"]];

/// Enough for several of a codec's blocks, unless each record is compressed on its own.
fn sample(count: usize) -> Vec<Value> {
    let row = |id: usize| {
        let note = (!id.is_multiple_of(7)).then(|| format!("é {} ", id * id).repeat(1 + id % 23));
        json!([id * 7919, note, vec![format!("t{id}"); id % 3], null])
    };
    (0..count).map(row).collect()
}

/// One way of storing the table.
struct Storage {
    stored_as: &'static str,
    serde: &'static str,
    codec: &'static str,
    compression_type: &'static str,
}

fn storages() -> Vec<Storage> {
    let containers = [
        ("TEXTFILE", classes::LAZY_SIMPLE_SERDE, "BLOCK"),
        ("SEQUENCEFILE", classes::LAZY_SIMPLE_SERDE, "BLOCK"),
        ("SEQUENCEFILE", classes::LAZY_SIMPLE_SERDE, "RECORD"),
        ("SEQUENCEFILE", classes::LAZY_BINARY_SERDE, "BLOCK"),
        ("RCFILE", classes::COLUMNAR_SERDE, "BLOCK"),
        ("RCFILE", classes::LAZY_BINARY_COLUMNAR_SERDE, "BLOCK"),
    ];
    let with_codecs = |(stored_as, serde, compression_type)| {
        let codecs = CODECS.into_iter().chain(["none"]);
        codecs.map(move |codec| Storage { stored_as, serde, codec, compression_type })
    };
    let is_possible = |it: &Storage| it.codec != "lzop" || it.stored_as == "TEXTFILE";
    containers.into_iter().flat_map(with_codecs).filter(is_possible).collect()
}

impl Storage {
    const PROPERTIES: [(&str, &str); 2] = [
        ("io.seqfile.compress.blocksize", "300000"),
        ("hive.io.rcfile.record.buffer.size", "300000"),
    ];

    fn rows(&self) -> Vec<Value> {
        sample(if self.compression_type == "RECORD" && self.codec != "none" { 200 } else { 3000 })
    }

    fn table(&self) -> TableDef {
        let columns = COLUMNS.map(|column| column.join(" ")).join(", ");
        let Self { serde, stored_as, .. } = self;
        let ddl =
            format!("CREATE TABLE t ({columns}) ROW FORMAT SERDE '{serde}' STORED AS {stored_as}");
        let table = ddl.parse::<TableDef>().unwrap();
        let table = table.with_property(COMPRESSION_TYPE, self.compression_type);
        Self::PROPERTIES.iter().fold(table, |table, &(key, value)| table.with_property(key, value))
    }

    /// What the oracle is told, for a file in `folder`.
    fn case(&self, folder: &Path) -> Value {
        let Self { stored_as, serde, compression_type, .. } = self;
        let codec = Codecs::default().get(self.codec).ok();
        let extension = codec.as_ref().map_or("", |codec| codec.extension());
        json!({
            "path": folder.join(format!("{stored_as}-{serde}-{compression_type}{extension}")),
            "columns": COLUMNS,
            "stored_as": stored_as,
            "serde": serde,
            "codec": codec.as_ref().map(|codec| codec.class_name()),
            "compression_type": compression_type,
            "properties": Value::from_iter(Self::PROPERTIES),
        })
    }

    fn write(&self, path: &str) {
        let table = self.table();
        let schema = arrow_schema(table.columns(), &ReadOptions::default());
        let batch = batch_from_json(&schema, &self.rows());
        let writer = WriterBuilder::new(table).with_compression(self.codec);
        let mut writer = writer.build(File::create(path).unwrap()).unwrap();
        writer.write(&batch).unwrap();
        writer.finish().unwrap();
    }
}

fn path(case: &Value) -> &str {
    case["path"].as_str().unwrap()
}

#[test]
#[ignore = "runs Hive"]
fn hive_reads_what_we_write() {
    let (folder, mut storages) = (tempfile::tempdir().unwrap(), storages());
    storages.retain(|it| (it.stored_as, it.codec) != ("RCFILE", "bzip2"));
    let cases: Vec<_> = storages.iter().map(|storage| storage.case(folder.path())).collect();
    storages.iter().zip(&cases).for_each(|(storage, case)| storage.write(path(case)));
    let mut failures = Vec::new();
    for version in VERSIONS {
        for (storage, answer) in storages.iter().zip(ask(version, "read-file", &cases)) {
            if answer["rows"].as_array() != Some(&storage.rows()) {
                failures.push(format!("Hive {version}, {}: {}", path(&answer), answer["error"]));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "runs Hive"]
fn we_read_what_hive_writes() {
    let (folder, storages) = (tempfile::tempdir().unwrap(), storages());
    let mut cases: Vec<_> = storages.iter().map(|storage| storage.case(folder.path())).collect();
    storages
        .iter()
        .zip(&mut cases)
        .for_each(|(storage, case)| case["rows"] = storage.rows().into());
    for version in VERSIONS {
        for (storage, answer) in storages.iter().zip(ask(version, "write-file", &cases)) {
            assert_eq!(answer["error"], Value::Null, "{}", path(&answer));
            let reader = ReaderBuilder::new(storage.table()).build_from_path(path(&answer));
            assert_rows(path(&answer), &reader.unwrap().read_all().unwrap(), &storage.rows());
        }
    }
}

#[test]
#[ignore = "runs Hive"]
fn a_split_has_the_same_rows_as_in_hive() {
    let folder = tempfile::tempdir().unwrap();
    let (mut cases, mut ours) = (Vec::new(), Vec::new());
    for storage in
        storages().iter().filter(|it| it.codec == "none" && it.compression_type == "BLOCK")
    {
        let mut case = storage.case(folder.path());
        storage.write(path(&case));
        let file = std::fs::read(path(&case)).unwrap();
        let is_edge = |at: &usize| match storage.stored_as {
            "TEXTFILE" => file[*at] == b'\n',
            _ => file[*at..].starts_with(&[0xff; 4]),
        };
        let edge = (file.len() / 4..).find(is_edge).unwrap() as u64;
        for cut in edge - 1..edge + 3 {
            for range in [0..cut, cut..file.len() as u64] {
                case["split"] = json!([range.start, range.end - range.start]);
                let source = Arc::new(FileSource::open(path(&case)).unwrap());
                let reader = ReaderBuilder::new(storage.table()).build_from_source(source, range);
                ours.push(rows(&reader.unwrap().read_all().unwrap()));
                cases.push(case.clone());
            }
        }
    }
    for (answer, ours) in ask("4.1", "read-file", &cases).iter().zip(ours) {
        assert!(answer["rows"].as_array() == Some(&ours), "{} {}", path(answer), answer["split"]);
    }
}

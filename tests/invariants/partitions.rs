//! Partition values as folder names.

use std::fs;

use arbitrary::{Arbitrary, Result, Unstructured};
use hive_serde::table::WriteMode;
use hive_serde::testing::{BatchSample, Dialect};
use hive_serde::{Column, HiveType, Mode, ReadOptions, Table};

use crate::support;

const TYPES: &[&str] = &[
    "string",
    "string",
    "int",
    "date",
    "timestamp",
    "double",
    "decimal(9,2)",
    "char(3)",
    "boolean",
];
const NAME_PIECES: &[&str] = &[
    "p=",
    "q=",
    "P=",
    "=",
    "%",
    "%2F",
    "%ff",
    "%00",
    ".",
    "_",
    "1",
    "é",
    " ",
    "__HIVE_DEFAULT_PARTITION__",
];

#[derive(Debug)]
pub struct PartitionInput {
    /// Two nested folders that no writer made.
    stray: [String; 2],
    sample: BatchSample,
}

impl<'a> Arbitrary<'a> for PartitionInput {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        let mut name = |start: &str| -> Result<String> {
            let pieces = [
                *source.choose(&[start, start, "x"])?,
                source.choose(NAME_PIECES)?,
                source.choose(NAME_PIECES)?,
            ];
            Ok(pieces.concat() + &source.arbitrary::<char>()?.to_string().replace(['/', '\0'], ""))
        };
        let stray = [name("p=")?, name("q=")?];
        let mut column = |name| Ok(Column::new(name, source.choose(TYPES)?.parse().unwrap()));
        let columns = vec![Column::new("id", HiveType::Int), column("p")?, column("q")?];
        // The generator puts a dialect's bytes into strings, and these mean something in a path.
        let mut dialect = Dialect::default();
        (dialect.separators, dialect.escape) = (*b"/=%", Some(b'.'));
        dialect.null_marker = "__HIVE_DEFAULT_PARTITION__".into();
        let mut sample = BatchSample::of(source, columns.clone(), dialect);
        sample.table = Dialect::default().table(columns).partitioned_by(&["p", "q"]).unwrap();
        sample.batch = sample.batch.slice(0, sample.batch.num_rows().min(4));
        Ok(Self { stray, sample })
    }
}

impl PartitionInput {
    /// A write leaves no rows or reads back equal, and stays in its folder. No name causes a panic.
    pub fn check(&self) {
        let BatchSample { table, options, batch, .. } = &self.sample;
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("table");
        fs::create_dir(&folder).unwrap();
        let table = Table::open(table.clone(), folder.to_str().unwrap()).unwrap();
        let scan = |mode: Mode| -> hive_serde::Result<Vec<_>> {
            let options = ReadOptions { policy: mode.into(), ..options.clone() };
            let mut scan = table.scan().with_options(options).with_threads(1).build()?;
            std::iter::from_fn(|| scan.next_batch().transpose()).collect()
        };
        let sorted = |batches: &[_]| {
            let mut rows: Vec<_> = support::rows(batches).iter().map(ToString::to_string).collect();
            rows.sort();
            rows
        };
        let mut writer = table.write(WriteMode::Create).with_threads(1).build().unwrap();
        let written = writer.write(batch).and_then(|()| writer.commit());
        let expected = if written.is_ok() { std::slice::from_ref(batch) } else { &[] };
        assert_eq!(sorted(&scan(Mode::Checked).unwrap()), sorted(expected));
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 1);

        let stray = folder.join(&self.stray[0]).join(&self.stray[1]);
        fs::create_dir_all(&stray).unwrap();
        fs::write(stray.join("data"), "1\n").unwrap();
        drop((scan(Mode::Checked), scan(Mode::Hive)));
    }
}

//! Tables in a store without folders, renames or locks.

use std::sync::Arc;

use hive_serde::table::WriteMode::{Append, Create, Overwrite, Replace};
use hive_serde::table::storage::ObjectStorage;
use hive_serde::{ErrorKind, Registry, Table};
use object_store::memory::InMemory;
use serde_json::{Value, json};

use crate::fixture::*;

/// Opens the table of some DDL under a name that is still free.
pub type Open<'a> = &'a dyn Fn(&str, &str) -> Table;

pub fn exercise_writes(open: Open) {
    let table = open("writes", BY_K);
    refused(table.scan().build(), ErrorKind::NotFound, &["writes"]);
    write(&table, Create, json!([]));
    assert_eq!(read(&table), json!([]));

    let rows = json!([[1, "%41"], [2, null], [3, "a/b c+é"], [4, "q?#*:"]]);
    write(&table, Create, rows.clone());
    assert_eq!(read(&table), rows);
    refused(table.write(Create).build(), ErrorKind::Exists, &["already"]);
    write(&table, Append, json!([[5, "%41"]]));
    write(&table, Overwrite, json!([[6, "a/b c+é"]]));
    assert_eq!(
        read(&table),
        json!([[1, "%41"], [5, "%41"], [2, null], [6, "a/b c+é"], [4, "q?#*:"]])
    );
    assert_eq!(try_read(table.scan().with_partition("k", "q?#*:")).unwrap(), json!([[4, "q?#*:"]]));

    // A table whose name merely starts with the same letters is another table.
    let neighbour = open("writes2", BY_K);
    write(&neighbour, Create, json!([[7, "a"]]));
    let mut abandoned = table.write(Replace).with_buffer_bytes(0).build().unwrap();
    abandoned.write(&batch(&table, json!([[0, "x"]]))).unwrap();
    drop(abandoned);
    let summary = write(&table, Replace, json!([[8, "z"]]));
    assert_eq!((read(&table), read(&neighbour)), (json!([[8, "z"]]), json!([[7, "a"]])));
    assert_eq!(read(&open(&format!("writes/{}", summary.files[0]), BY_K)), json!([[8, "z"]]));
}

/// One file of three parts, read whole and in splits.
pub fn exercise_large_file(open: Open) {
    let table = open("large", PLAIN);
    let rows: Value = (0..120).map(|id| json!([id, format!("{id:03}").repeat(34_000)])).collect();
    let summary = write(&table, Create, rows.clone());
    assert!(summary.files.len() == 1 && summary.bytes > 10 << 20);
    for threads in [1, 3] {
        assert!(
            try_read(table.scan().with_threads(threads).with_split_bytes(1 << 20)).unwrap() == rows
        );
    }
}

pub fn exercise_long_listing(open: Open) {
    let table = open("many", PLAIN);
    let rows: Value = (0..1100).map(|id| json!([id, "x"])).collect();
    let write = table.write(Create).with_threads(4).with_target_file_bytes(1);
    assert_eq!(try_write(write, &batch(&table, rows.clone())).unwrap().files.len(), 1100);
    assert!(try_read(table.scan().with_threads(4)).unwrap() == rows);
}

fn in_memory() -> impl Fn(&str, &str) -> Table {
    let store = Arc::new(InMemory::new());
    move |name, ddl| {
        let storage = ObjectStorage::new(store.clone(), "memory://bucket", &format!("db/{name}"));
        Table::from_storage(ddl.parse().unwrap(), Arc::new(storage.unwrap()), &Registry::default())
            .unwrap()
    }
}

#[test]
fn writes_and_reads_any_store() {
    exercise_writes(&in_memory());
    exercise_large_file(&in_memory());
    exercise_long_listing(&in_memory());
}

#[test]
fn works_inside_the_callers_runtime() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async {
        exercise_writes(&in_memory());
        exercise_large_file(&in_memory());
    });
}

#[test]
fn a_url_with_credentials_is_refused_without_being_repeated() {
    for url in [
        "s3n://AKIA:hush@b/t",
        "s3a://AKIA:hush/more@b/t",
        "abfs://c@a/t?sig=hush",
        "hdfs://u:hush@h/t",
    ] {
        let opened = Table::open(PLAIN.parse().unwrap(), url);
        assert!(
            !refused(opened, ErrorKind::Invalid, &["credentials"]).to_string().contains("hush")
        );
    }
}

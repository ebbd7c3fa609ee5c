//! Creating and appending: partitions, file sizes and bounds.

use std::fs;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int32Array, RecordBatch, StringArray};
use hive_serde::table::WriteMode::{Append, Create};
use hive_serde::{ErrorKind, FaultKind, Mode, Table, WriteOptions};
use serde_json::{Value, json};

use crate::faulty::{Fate, Faulty};
use crate::fixture::*;
use crate::support::table_case;

fn folders(paths: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut folders: Vec<_> =
        paths.into_iter().map(|path| path.rsplit_once('/').unwrap().0.into()).collect();
    folders.dedup();
    folders
}

#[test]
fn names_partition_folders_as_hive_did() {
    for name in ["text_partition_strings", "text_partition_date_int"] {
        let (case, folder) = (table_case(name), Folder::new());
        let original = Table::open(case.table(), case.data.to_str().unwrap()).unwrap();
        let copy = folder.table(&case.ddl);
        write(&copy, Create, read(&original));
        let splits = original.scan().plan().unwrap().splits;
        assert_eq!(folders(folder.tree()), folders(splits.iter().map(|split| split.path().into())));
        assert_eq!(read(&copy), Value::from(case.rows));
    }
}

#[test]
fn partition_values_of_every_kind_read_back() {
    let folder = Folder::new();
    let table = folder.table(
        "CREATE TABLE t (id INT) PARTITIONED BY \
         (At TIMESTAMP, d DECIMAL(5,2), b BOOLEAN, f DOUBLE, c CHAR(4), x BINARY)",
    );
    let rows = json!([[1, "2020-01-02 03:04:05.500000000", "1.50", true, "1.5", "ab", "ffffff"]]);
    write(&table, Create, rows.clone());
    assert_eq!(
        folders(folder.tree()),
        ["at=2020-01-02 03%3A04%3A05.5/d=1.50/b=true/f=1.5/c=ab/x=%2F%2F%2F%2F"]
    );
    assert_eq!(read(&table), rows);
}

#[test]
fn a_partition_value_cannot_leave_the_table() {
    let folder = Folder::new();
    let table = folder.table_at("a/t", BY_K);
    let rows = json!([[1, "\0\n"], [2, "/etc"], [3, "../../x"], [4, "..\\x"], [5, ".."]]);
    write(&table, Create, rows.clone());
    assert!(
        folder
            .tree()
            .iter()
            .all(|path| path.starts_with("a/t/k=") && path.matches('/').count() == 3)
    );
    assert_eq!(read(&table), rows);
    let long = batch(&table, json!([[1, "a"], [2, "/".repeat(85)]]));
    refused(try_write(table.write(Append), &long), ErrorKind::Limit, &["row 2", "255 bytes"]);
}

#[test]
fn a_value_that_would_read_back_as_null_is_refused_unless_allowed() {
    for value in ["", "__HIVE_DEFAULT_PARTITION__"] {
        let folder = Folder::new();
        let table = folder.table(BY_K);
        let rows = batch(&table, json!([[1, null], [2, value]]));
        let kind = ErrorKind::Data(FaultKind::Ambiguous);
        refused(try_write(table.write(Create), &rows), kind, &["row 2", "column k", "NULL"]);
        let options = WriteOptions { policy: Mode::Hive.into(), ..WriteOptions::default() };
        let summary = try_write(table.write(Create).with_options(options), &rows).unwrap();
        assert_eq!((summary.files.len(), summary.report.count(FaultKind::Ambiguous)), (1, 1));
        assert_eq!(read(&table), json!([[1, null], [2, null]]));
    }
}

#[test]
fn static_and_dynamic_partitions_mix() {
    let folder = Folder::new();
    let table = folder.table(BY_DAY_AND_N);
    let numbers = |values: [i32; 2]| Arc::new(Int32Array::from(values.to_vec())) as ArrayRef;
    let rows =
        RecordBatch::try_from_iter([("N", numbers([7, 8])), ("id", numbers([1, 2]))]).unwrap();
    let on = |day| table.write(Create).with_partition("day", day);
    try_write(on("2024-03-05"), &rows).unwrap();
    try_write(on("2024-03-06").with_partition("n", "007"), &rows.project(&[1]).unwrap()).unwrap();
    let expected = ["day=2024-03-05/n=7", "day=2024-03-05/n=8", "day=2024-03-06/n=7"];
    assert_eq!(folders(folder.tree()), expected);

    refused(try_write(on("2024-03-05"), &rows), ErrorKind::Exists, &["day=2024-03-05"]);
    refused(try_write(on("soon"), &rows), ErrorKind::Invalid, &["soon"]);
    let other = on("2024-03-07").with_partition("n", "7");
    refused(try_write(other, &rows), ErrorKind::Invalid, &["row 2", "n=7"]);
    refused(try_write(table.write(Append), &rows), ErrorKind::Invalid, &["lacks", "day"]);
}

#[test]
fn create_refuses_a_folder_with_files_and_append_adds_after_them() {
    let folder = Folder::with(&[("000000_0", "1,a\n"), ("_SUCCESS", "")]);
    let table = folder.table(PLAIN);
    refused(table.write(Create).build(), ErrorKind::Exists, &["append"]);
    (2..6).for_each(|id| drop(write(&table, Append, json!([[id, "b"]]))));
    assert_eq!(read(&table), json!([[1, "a"], [2, "b"], [3, "b"], [4, "b"], [5, "b"]]));
    refused(
        folder.table_at("000000_0", PLAIN).write(Append).build(),
        ErrorKind::Exists,
        &["a file"],
    );
}

#[test]
fn of_two_racing_creates_one_fails() {
    let folder = Folder::new();
    let table = folder.table(PLAIN);
    let mut slow = table.write(Create).build().unwrap();
    slow.write(&batch(&table, json!([[1, "slow"]]))).unwrap();
    write(&table, Create, json!([[2, "quick"]]));
    refused(slow.commit(), ErrorKind::Exists, &["already holds files"]);
    assert_eq!((read(&table), folder.tree().len()), (json!([[2, "quick"]]), 1));
}

#[test]
fn nothing_shows_before_the_commit_or_stays_without_it() {
    let folder = Folder::new();
    let table = folder.table_at("t", BY_K);
    let mut writer = table.write(Create).with_buffer_bytes(0).build().unwrap();
    writer.write(&batch(&table, json!([[1, "a"]]))).unwrap();
    assert_eq!(read(&table), json!([]));
    drop(writer);
    assert!(folder.tree().is_empty());
    assert_eq!(table.write(Create).build().unwrap().commit().unwrap().rows, 0);
    assert_eq!((read(&table), folder.tree()), (json!([]), vec!["t/".into()]));
}

#[test]
fn a_bad_value_is_named_by_its_row_in_the_input_and_nothing_is_written() {
    let partitioned = "CREATE TABLE t (id INT, name STRING) PARTITIONED BY (n INT)";
    for (ddl, threads) in [(PLAIN, 1), (PLAIN, 2), (partitioned, 1), (partitioned, 2)] {
        let folder = Folder::new();
        let table = folder.table(ddl);
        let row = |id: usize| {
            let mut row = vec![json!(id), json!(if id == 2345 { "a\nb" } else { "fine" })];
            row.extend((ddl == partitioned).then(|| json!(id % 7)));
            Value::from(row)
        };
        let write = table.write(Create).with_threads(threads).with_target_file_bytes(2000);
        let mut writer = write.with_buffer_bytes(50_000).build().unwrap();
        let mut batches =
            (0..30).map(|at| batch(&table, (1..=100).map(|id| row(at * 100 + id)).collect()));
        let result = match batches.try_for_each(|batch| writer.write(&batch)) {
            Ok(()) => writer.commit().map(drop),
            Err(error) => {
                refused(writer.commit(), ErrorKind::Invalid, &["earlier error"]);
                Err(error)
            }
        };
        refused(result, ErrorKind::Data(FaultKind::LineBreak), &["row 2345,", "column name"]);
        assert!(folder.tree().is_empty());
    }
}

#[test]
fn files_come_out_near_the_target_size_with_rows_in_order() {
    let rows: Value = (0..20_000).map(|id| json!([id, "some text"])).collect();
    for threads in [1, 2] {
        let folder = Folder::new();
        let table = folder.table(PLAIN);
        let write = table.write(Create).with_threads(threads).with_target_file_bytes(20_000);
        let summary = try_write(write, &batch(&table, rows.clone())).unwrap();
        assert_eq!(summary.files, folder.tree());
        let size = |path: &String| fs::metadata(folder.path(path)).unwrap().len();
        let sizes: Vec<u64> = summary.files.iter().map(size).collect();
        assert_eq!((summary.rows, summary.bytes), (20_000, sizes.iter().sum()));
        assert!(
            sizes[..sizes.len() - 1].iter().all(|size| (15_000..25_000).contains(size)),
            "{sizes:?}"
        );
        assert_eq!(read(&table), rows);
    }
}

#[cfg(feature = "compression")]
#[test]
fn compressed_files_get_their_extension_and_each_file_its_header() {
    let folder = Folder::new();
    let table = folder.table(&format!("{BY_K} TBLPROPERTIES ('skip.header.line.count'='1')"));
    let options = WriteOptions { compression: Some("gzip".into()), ..WriteOptions::default() };
    let rows = json!([[1, "a"], [2, "b"]]);
    try_write(table.write(Create).with_options(options), &batch(&table, rows.clone())).unwrap();
    assert!(folder.tree().iter().all(|path| path.ends_with(".gz")));
    assert_eq!(read(&table), rows);
}

#[test]
fn batches_may_change_their_layout() {
    let folder = Folder::new();
    let table = folder.table("CREATE TABLE t (name STRING) PARTITIONED BY (k STRING)");
    let mut writer = table.write(Create).build().unwrap();
    writer.write(&batch(&table, json!([["1", "a"], ["2", "b"], ["3", "a"]]))).unwrap();
    let strings = |values: [&str; 2]| Arc::new(StringArray::from(values.to_vec())) as ArrayRef;
    let other = [("name", strings(["4", "5"])), ("k", strings(["b", "a"]))];
    writer.write(&RecordBatch::try_from_iter(other).unwrap()).unwrap();
    assert_eq!(writer.commit().unwrap().files.len(), 2);
    assert_eq!(read(&table), json!([["1", "a"], ["3", "a"], ["5", "a"], ["2", "b"], ["4", "b"]]));
}

#[test]
fn ten_thousand_mixed_partitions_stay_within_the_bound_on_open_files() {
    let folder = Folder::new();
    let storage = Faulty::new(&folder.location(""), true, |_| Fate::Works);
    let table = storage.table("CREATE TABLE t (id INT) PARTITIONED BY (n INT)");
    let write = table.write(Create).with_threads(3).with_max_open_files(6);
    let mut writer = write.with_buffer_bytes(200_000).build().unwrap();
    let row = |id: usize| json!([id, 10_000 + id % 10_000]);
    for first in (0..11_000).step_by(1000) {
        writer.write(&batch(&table, (first..first + 1000).map(row).collect())).unwrap();
    }
    assert!(storage.most_open_files() > 1, "the buffer was never full");
    writer.commit().unwrap();
    assert!(storage.most_open_files() <= 6, "{}", storage.most_open_files());
    let ids = (0..10_000).flat_map(|id| [id, id + 10_000]).filter(|&id| id < 11_000);
    let expected: Value = ids.map(row).collect();
    assert!(read(&table) == expected);
}

#[test]
fn values_that_the_file_system_would_merge_are_refused() {
    let folder = Folder::with(&[("k=a/000000_0", "1\n")]);
    let mut storage = Faulty::new(&folder.location(""), true, |_| Fate::Works);
    storage.ignores_case = true;
    let table = storage.table(BY_K);
    let rows = batch(&table, json!([[2, "A"]]));
    refused(try_write(table.write(Append), &rows), ErrorKind::Invalid, &["k=A", "letter case"]);
    assert_eq!(folder.tree(), ["k=a/000000_0"]);
}

#[test]
fn slices_of_a_large_batch_do_not_each_fill_the_buffer() {
    let folder = Folder::new();
    let table = folder.table("CREATE TABLE t (name STRING) PARTITIONED BY (n INT)");
    let large = batch(&table, (0..200).map(|id| json!(["x".repeat(1000), id % 4])).collect());
    let write = table.write(Create).with_max_open_files(1).with_buffer_bytes(100_000);
    let mut writer = write.build().unwrap();
    (0..10).for_each(|slice| writer.write(&large.slice(slice * 20, 20)).unwrap());
    assert_eq!(writer.commit().unwrap().files.len(), 4);
}

#[test]
fn refuses_what_it_would_spoil() {
    let folder = Folder::with(&[("acid/delta_1_1/bucket_00000", "1"), ("t/k=a/f", "1\n")]);
    let bucketed = "CREATE TABLE t (id INT) CLUSTERED BY (id) INTO 4 BUCKETS";
    let append = |path, ddl| folder.table_at(path, ddl).write(Append).build();
    refused(append("new", bucketed), ErrorKind::Unsupported, &["bucketed", "CLUSTERED BY"]);
    refused(append("acid", PLAIN), ErrorKind::Unsupported, &["ACID"]);
    refused(append("t", BY_DAY_AND_N), STRAY, &["partitioned by k"]);
    refused(append("t/k=a", BY_K), ErrorKind::Invalid, &["partition's folder"]);
    assert_eq!(folder.tree().len(), 2);
}

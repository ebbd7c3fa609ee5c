//! Which files belong to a table, and to which partitions.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use hive_serde::io::StreamSource;
use hive_serde::table::PartitionFilter;
use hive_serde::{ErrorKind, FaultKind, Table};
use serde_json::json;

use crate::fixture::*;
use crate::support::{assert_rows, table_case};

#[test]
fn reads_the_tables_that_hive_wrote() {
    for name in [
        "text_partition_date_int",
        "text_partition_strings",
        "text_hidden_files",
        "text_added_columns",
        "text_header_footer",
    ] {
        let case = table_case(name);
        let table = Table::open(case.table(), case.data.to_str().unwrap()).unwrap();
        for threads in [1, 3] {
            let scan = table.scan().with_options(hive_mode()).with_threads(threads);
            let batches = scan.with_split_bytes(97).build().unwrap();
            assert_rows(name, &batches.map(Result::unwrap).collect::<Vec<_>>(), &case.rows);
        }
    }
}

#[test]
fn reads_plain_subfolders_in_path_order_and_skips_what_is_hidden() {
    let folder = Folder::with(&[
        ("b", "4,d\n"),
        ("a/z/deep", "3,c\n"),
        ("a/1", "2,b\n"),
        ("a+", "1,a\n"),
        ("empty", ""),
        ("_logs/x", "junk"),
        ("a/.x.crc", "junk"),
    ]);
    assert_eq!(read(&folder.table(PLAIN)), json!([[1, "a"], [2, "b"], [3, "c"], [4, "d"]]));
}

#[test]
fn takes_paths_and_file_urls_as_written() {
    let folder = Folder::with(&[("a%2Fb c/f", "1,a\n")]);
    let path = folder.location("a%2Fb c");
    for prefix in ["", "file:", "file://", "FILE://localhost"] {
        let table = Table::open(PLAIN.parse().unwrap(), &format!("{prefix}{path}/")).unwrap();
        assert_eq!(read(&table), json!([[1, "a"]]));
    }
    let open = |location| Table::open(PLAIN.parse().unwrap(), location);
    refused(open("file://data/t"), ErrorKind::Invalid, &["three slashes"]);
    refused(open("ftp://127.0.0.1/t"), ErrorKind::Unsupported, &["ftp://"]);
    refused(open(""), ErrorKind::Invalid, &["empty"]);
    refused(folder.table_at("typo", PLAIN).scan().build(), ErrorKind::NotFound, &["typo"]);
}

#[test]
fn unescapes_once_and_matches_keys_in_any_case() {
    let folder = Folder::with(&[
        ("K=%2f%2541%e9/f", "1\n"),
        ("k=100%+%zz%4/f", "2\n"),
        ("k=NULL/f", "3\n"),
        ("k=\\N/f", "4\n"),
        ("k=a=b/f", "5\n"),
    ]);
    let expected = json!([[1, "/%41é"], [2, "100%+%zz%4"], [3, "NULL"], [4, "\\N"], [5, "a=b"]]);
    assert_eq!(read(&folder.table(BY_K)), expected);
}

#[test]
fn a_key_that_starts_with_an_underscore_is_not_hidden() {
    let folder = Folder::with(&[("_k=1/f", "7\n"), ("_other=1/f", "8\n")]);
    let table = folder.table("CREATE TABLE t (id INT) PARTITIONED BY (`_k` INT)");
    assert_eq!(read(&table), json!([[7, 1]]));
}

fn days() -> Folder {
    Folder::with(&[
        ("day=2024-03-05/n=01/f", "1\n"),
        ("day=2024-03-05/n=2/f", "2\n"),
        ("day=2024-03-06/n=1/f", "3\n"),
        ("day=__HIVE_DEFAULT_PARTITION__/n=3/f", "4\n"),
    ])
}

#[test]
fn prunes_by_typed_values() {
    let folder = days();
    let scan = || folder.table(BY_DAY_AND_N).scan().with_options(columns(&["id"]));
    let ids = |scan| try_read(scan).unwrap();
    assert_eq!(ids(scan().with_partition("N", "1")), json!([[1], [3]]));
    assert_eq!(ids(scan().with_partition("n", "2").with_partition("n", "3")), json!([[2], [4]]));
    assert_eq!(
        ids(scan().with_partition("n", "1").with_partition("day", "2024-03-06")),
        json!([[3]])
    );
    assert_eq!(ids(scan().with_partition("day", "")), json!([[4]]));
    assert_eq!(ids(scan().with_partition("n", "9")), json!([]));
    let above_one = PartitionFilter::new(["n"], |batch| {
        let values = batch.column(0).as_primitive::<Int32Type>();
        Ok(values.iter().map(|n| n.map(|n| n > 1)).collect())
    });
    assert_eq!(ids(scan().with_filter(above_one)), json!([[2], [4]]));
    refused(scan().with_partition("dya", "1").build(), ErrorKind::Invalid, &["dya", "day"]);
    refused(scan().with_partition("n", "one").build(), ErrorKind::Invalid, &["one"]);
}

#[test]
fn does_not_list_below_a_pruned_folder() {
    let folder = days();
    folder.put("day=2024-03-06/stray", "5\n");
    let scan = || folder.table(BY_DAY_AND_N).scan();
    refused(scan().build(), STRAY, &["stray"]);
    assert_eq!(scan().with_partition("day", "2024-03-05").plan().unwrap().splits.len(), 2);
}

#[test]
fn projects_partition_columns_in_any_order_or_alone() {
    let folder = days();
    let scan = |names| folder.table(BY_DAY_AND_N).scan().with_options(columns(names)).with_limit(2);
    assert_eq!(try_read(scan(&["n", "id"])).unwrap(), json!([[1, 1], [2, 2]]));
    assert_eq!(try_read(scan(&["day"])).unwrap(), json!([["2024-03-05"], ["2024-03-05"]]));
    assert_eq!(try_read(scan(&[])).unwrap(), json!([[], []]));
}

#[test]
fn a_location_inside_the_table_keeps_its_partition_values() {
    let folder = days();
    let at = |path| folder.table_at(path, BY_DAY_AND_N);
    assert_eq!(read(&at("day=2024-03-06")), json!([[3, "2024-03-06", 1]]));
    assert_eq!(read(&at("day=2024-03-05/n=2/")), json!([[2, "2024-03-05", 2]]));
    assert_eq!(read(&at("day=2024-03-05/n=2/f")), json!([[2, "2024-03-05", 2]]));
    for path in ["day=2024-03-05", "day=2024-03-05/n=2/f"] {
        assert_eq!(
            try_read(at(path).scan().with_partition("day", "2024-03-06")).unwrap(),
            json!([])
        );
    }
}

#[test]
fn a_stream_gets_its_partition_values_from_the_caller() {
    let scan = || {
        let source = Arc::new(StreamSource::new("-", &b"1\n"[..]));
        Table::from_source(BY_K.parse().unwrap(), source).unwrap().scan()
    };
    refused(scan().build(), STRAY, &["no value for the partition column k"]);
    assert_eq!(try_read(scan().with_partition("k", "a")).unwrap(), json!([[1, "a"]]));
    assert_eq!(try_read(scan().with_options(columns(&["id"]))).unwrap(), json!([[1]]));
    assert_eq!(try_read(scan().with_options(hive_mode())).unwrap(), json!([[1, null]]));
}

#[test]
fn explains_what_hive_would_leave_out() {
    for (stray, words) in [
        ("loose.txt", ["loose.txt", "k=VALUE"]),
        ("backup/f", ["backup", "k=VALUE"]),
        ("j=1/f", ["j=1", "partitioned by j"]),
    ] {
        let folder = Folder::with(&[("k=a/f", "1\n"), ("k=a_$folder$", ""), (stray, "2\n")]);
        refused(folder.table(BY_K).scan().build(), STRAY, &words);
        let mut scan = folder.table(BY_K).scan().with_options(hive_mode()).build().unwrap();
        assert_eq!(scan.by_ref().map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 1);
        assert_eq!(scan.report().count(FaultKind::StrayPath), 1);
    }
}

#[test]
fn explains_a_partition_level_that_the_table_lacks() {
    let folder = Folder::with(&[("day=1/f", "1,a\n")]);
    refused(folder.table(PLAIN).scan().build(), STRAY, &["add day to PARTITIONED BY"]);
    let allowed = folder.table(PLAIN).scan().with_options(hive_mode());
    assert_eq!(try_read(allowed).unwrap(), json!([[1, "a"]]));
    let skewed = Folder::with(&[("name=a/f", "1,a\n")]);
    assert_eq!(read(&skewed.table(PLAIN)), json!([[1, "a"]]));
}

#[test]
fn explains_a_value_that_does_not_parse() {
    let folder = Folder::with(&[("day=2024-03-05/n=x/f", "1\n")]);
    let scan = || folder.table(BY_DAY_AND_N).scan();
    refused(scan().build(), ErrorKind::Data(FaultKind::Unparsable), &["n=x", "column n", "STRING"]);
    assert_eq!(
        try_read(scan().with_options(hive_mode())).unwrap(),
        json!([[1, "2024-03-05", null]])
    );
    let plan = scan().with_options(hive_mode()).plan().unwrap();
    assert_eq!(plan.report.count(FaultKind::Unparsable), 1);
}

#[test]
fn refuses_tables_whose_files_are_not_simply_their_rows() {
    let open = |tail| Table::open(format!("CREATE TABLE t (id INT) {tail}").parse().unwrap(), "t");
    refused(open("TBLPROPERTIES ('transactional'='TRUE')"), ErrorKind::Unsupported, &["ACID"]);
    refused(open("STORED BY 'my.Handler'"), ErrorKind::Unsupported, &["STORED BY my.Handler"]);
    refused(open("TBLPROPERTIES ('table_type'='ICEBERG')"), ErrorKind::Unsupported, &["ICEBERG"]);
    for name in ["base_0000005", "base_0000005_v12", "delta_1_1_0000", "delete_delta_01_02"] {
        let folder = Folder::with(&[(&format!("k=a/{name}/bucket_00000"), "1\n")]);
        let scan = folder.table(BY_K).scan().with_options(hive_mode());
        refused(scan.build(), ErrorKind::Unsupported, &["ACID", name]);
    }
    let delta = Folder::with(&[("_delta_log/0.json", "{}"), ("part-00000", "1,a\n")]);
    refused(delta.table(PLAIN).scan().build(), ErrorKind::Unsupported, &["Delta Lake"]);
    let ordinary = Folder::with(&[("base_camp/f", "1,a\n"), ("delta_1", "2,b\n")]);
    assert_eq!(read(&ordinary.table(PLAIN)), json!([[1, "a"], [2, "b"]]));
}

#[cfg(unix)]
#[test]
fn follows_links_but_not_in_circles() {
    use std::os::unix::fs::symlink;
    let folder = Folder::with(&[("elsewhere/f", "1\n"), ("t/k=b/f", "2\n")]);
    symlink(folder.path("elsewhere"), folder.path("t/k=a")).unwrap();
    let table = folder.table_at("t", BY_K);
    assert_eq!(read(&table), json!([[1, "a"], [2, "b"]]));
    symlink(".", folder.path("elsewhere/again")).unwrap();
    refused(table.scan().build(), ErrorKind::Invalid, &["loop"]);
    symlink("gone", folder.path("t/k=b/broken")).unwrap();
    refused(table.scan().build(), ErrorKind::Io, &["broken"]);
}

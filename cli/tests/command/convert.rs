//! `convert`.

use crate::{BY_DAY, FAMILY_SQL, FAMILY_TXT, Folder, PEOPLE};

#[test]
fn each_format_verifies_and_writes_back_as_hive_wrote_it() {
    let folder = Folder::with(&[]);
    for format in ["parquet", "arrow", "jsonl", "csv"] {
        let file = format!("family.{format}");
        folder
            .run(&["convert", FAMILY_SQL, FAMILY_TXT, "-o", &file, "--verify"])
            .remarks("verified");
        folder.run(&["write", FAMILY_SQL, &file, "-o", format]).clean();
        assert_eq!(folder.text(format), folder.text(FAMILY_TXT), "{format}");
    }
}

#[test]
fn a_file_is_replaced_only_on_request_and_only_by_a_whole_one() {
    let folder = Folder::with(&[("good", "1,a\n"), ("bad", "1,a\nx,b\n"), ("out/t.csv", "old")]);
    folder.run(&["convert", PEOPLE, "good", "-o", "out/t.csv"]).fails(1, "--overwrite");
    folder.run(&["convert", PEOPLE, "bad", "-o", "out/t.csv", "--overwrite"]).fails(1, "line 2");
    folder.run(&["convert", PEOPLE, "bad", "-o", "out/new.parquet"]).fails(1, "line 2");
    assert_eq!((folder.files("out").len(), folder.text("out").as_str()), (1, "old"));
    folder.run(&["convert", PEOPLE, "good", "-o", "out/t.csv", "--overwrite"]).clean();
    assert_eq!(folder.text("out"), "id,name\n1,a\n");
}

#[test]
fn what_a_file_cannot_be_is_refused() {
    let folder = Folder::with(&[("t", "0\x021\n")]);
    let union = "CREATE TABLE t (u UNIONTYPE<INT>)";
    folder
        .run(&["convert", union, "t", "-o", "t.parquet"])
        .fails(1, "Parquet cannot hold uniontype");
    folder.run(&["convert", union, "t", "-o", "t.xlsx"]).fails(2, ".parquet, .arrow");
    folder.run(&["convert", union, "t", "-o", "t.csv", "--append"]).fails(2, "--to");
    assert_eq!(folder.files("").len(), 1);
}

#[test]
fn one_table_becomes_another_with_its_partitions() {
    let folder = Folder::with(&[("t/day=2024-03-05/0", "1,a\n"), ("t/day=2024-03-06/0", "2,b\n")]);
    let other = "CREATE TABLE u (NAME STRING, id BIGINT) PARTITIONED BY (day DATE) LOCATION 'u'";
    folder.run(&["convert", BY_DAY, "t", "--to", other, "--verify"]).remarks("verified");
    assert_eq!(folder.text("u/day=2024-03-05"), "a\x011\n");
    assert_eq!(folder.text("u/day=2024-03-06"), "b\x012\n");
    folder
        .run(&["convert", BY_DAY, "t", "--to", PEOPLE, "-o", "v"])
        .fails(1, "the table lacks \"day\"");
    folder.run(&["convert", BY_DAY, "t", "--to", PEOPLE, "-o", "v", "--columns=id,name"]).clean();
    assert_eq!(folder.text("v"), "1,a\n2,b\n");
}

#[test]
fn a_result_that_differs_is_never_committed() {
    let plain = "CREATE TABLE t (id INT, name STRING)";
    let folder = Folder::with(&[("t", "1\x01a,b\n"), ("u/0", "7,old\n")]);
    let arguments =
        ["convert", plain, "t", "--to", PEOPLE, "-o", "u", "--overwrite", "--mode=hive"];
    folder
        .run(&[&arguments[..], &["--verify"]].concat())
        .fails(1, "column name: the result differs");
    assert_eq!(folder.text("u"), "7,old\n");
    folder.run(&arguments).remarks("1 separator in name");
    assert_eq!(folder.text("u"), "1,a,b\n");
}

#[test]
fn the_source_is_neither_replaced_nor_added_to() {
    let folder = Folder::with(&[("t/rows.csv", "1,a\n")]);
    for (source, output) in [("t/rows.csv", "./t/rows.csv"), ("t", "t/x.csv"), ("t/", "t/a/x.csv")]
    {
        folder
            .run(&["convert", PEOPLE, source, "-o", output, "--overwrite"])
            .fails(2, "the source");
    }
    folder.run(&["convert", PEOPLE, "t", "--to", PEOPLE, "-o", "t/copy"]).fails(2, "the source");
    assert_eq!(folder.text(""), "1,a\n");
    for output in ["t/_out/x.csv", "t/../t.csv"] {
        folder.run(&["convert", PEOPLE, "t", "-o", output]).clean();
    }
}

#[test]
fn a_file_url_names_a_local_file() {
    let folder = Folder::with(&[("t", "1,a\n")]);
    for (scheme, name) in [("file:", "a.csv"), ("file://", "b.csv")] {
        let url = format!("{scheme}{}", folder.path(name).display());
        folder.run(&["convert", PEOPLE, "t", "-o", &url]).clean();
        assert_eq!(folder.text(name), "id,name\n1,a\n");
    }
}

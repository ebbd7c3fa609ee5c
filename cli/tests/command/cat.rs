//! `cat`, and the arguments that every command shares.

use std::io::Read as _;

use arrow_array::cast::AsArray as _;
use arrow_ipc::reader::StreamReader;
use serde_json::{Value, json};

use crate::{BY_DAY, FAMILY_SQL, FAMILY_TXT, Folder, PEOPLE, TABLES};

#[test]
fn the_table_shows_types_and_nested_values() {
    let shown = Folder::with(&[]).run(&["cat", FAMILY_SQL, FAMILY_TXT]).clean();
    let expected = r#"
+--------+------------------+----------------------+--------------------------------------------+
| name   | friends          | children             | address                                    |
| string | array<string>    | map<string,int>      | struct<street:string,city:string>          |
+--------+------------------+----------------------+--------------------------------------------+
| Alice  | ["Bob", "Carol"] | {"Dan": 7, "Eve": 4} | {street: "1 Main St", city: "Oslo"}        |
| Bob    | ["Alice"]        | {}                   | {street: "Flat 2, High St", city: "Leeds"} |
| Carol  | NULL             | {"Zoë": 12}          | {street: NULL, city: "Lyon"}               |
+--------+------------------+----------------------+--------------------------------------------+
"#;
    assert_eq!(shown, expected[1..]);
}

#[test]
fn data_cannot_drive_the_terminal_or_pass_for_null() {
    let folder = Folder::with(&[("t", "1,\x1b[2J\u{202e}\n22,NULL\n\\N,日本\n")]);
    let expected = r#"
+------+-----------------+
|   id | name            |
|  int | string          |
+------+-----------------+
|    1 | \x1b[2J\u{202e} |
|   22 | "NULL"          |
| NULL | 日本            |
+------+-----------------+
"#;
    assert_eq!(folder.run(&["cat", PEOPLE, "t"]).clean(), expected[1..]);
}

#[test]
fn every_format_holds_unions_intervals_and_odd_keys() {
    let ddl = "CREATE TABLE t (u UNIONTYPE<INT,STRING>, y INTERVAL_YEAR_MONTH, d INTERVAL_DAY_TIME, \
        m MAP<DATE,DOUBLE>, b BINARY, v VOID)";
    let text = "1\x02a\x01-1-2\x011 02:03:04.000000000\x012024-03-05\x03NaN\x01aGk=\x01\\N\n\
        \\N\x01\\N\x01\\N\x01\\N\x01\\N\x01\\N\n";
    let folder = Folder::with(&[("t", text)]);
    let grid = folder.run(&["cat", ddl, "t"]).clean();
    let cells: Vec<_> = grid.lines().nth(4).unwrap().split('|').map(str::trim).collect();
    let expected =
        [r#"{1: "a"}"#, "-1-2", "1 02:03:04.000000000", "{2024-03-05: NaN}", "0x6869", "NULL"];
    assert_eq!(cells[1..7], expected);
    for format in ["jsonl", "csv", "arrow"] {
        let printed = folder.run(&["cat", ddl, "t", "--format", format]).fails(0, "");
        folder
            .pipe(&printed.stdout, &["write", ddl, "-", "--from", format, "-o", format])
            .fails(0, "");
        assert_eq!(folder.text(format), text, "{format}");
    }
}

#[test]
fn json_and_csv_are_quoted() {
    let ddl = "CREATE TABLE t (`a\"b` STRING, c ARRAY<INT>)";
    let folder = Folder::with(&[("t", "x,\"y\"\t\\\x011\x022\n")]);
    let json = folder.run(&["cat", ddl, "t", "--format", "jsonl"]).clean();
    assert_eq!(
        serde_json::from_str::<Value>(&json).unwrap(),
        json!({"a\"b": "x,\"y\"\t\\", "c": [1, 2]})
    );
    let csv = folder.run(&["cat", ddl, "t", "--format", "csv"]).clean();
    assert_eq!(csv, "\"a\"\"b\",c\n\"x,\"\"y\"\"\t\\\",\"[1,2]\"\n");
}

#[test]
fn arrow_is_a_stream_of_the_chosen_subfields() {
    let arguments =
        ["cat", FAMILY_SQL, FAMILY_TXT, "--format=arrow", "--columns=ADDRESS.city", "--limit=2"];
    let printed = Folder::with(&[]).run(&arguments).fails(0, "");
    let batch = StreamReader::try_new(&printed.stdout[..], None).unwrap().next().unwrap().unwrap();
    let [cities] = batch.column(0).as_struct().columns() else { panic!("{batch:?}") };
    assert_eq!(cities.as_string::<i32>().iter().flatten().collect::<Vec<_>>(), ["Oslo", "Leeds"]);
}

#[test]
fn the_path_is_a_file_a_folder_a_url_stdin_or_the_location() {
    let located = format!("\u{feff}{PEOPLE}\r\nLOCATION 'data';\r\n");
    let folder = Folder::with(&[("data/a", "1,x\n"), ("data/_SUCCESS", "?"), ("t.sql", &located)]);
    folder.put("wide.sql", located.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let url = format!("file://{}", folder.path("data").display());
    let cases: [&[&str]; 6] = [
        &[PEOPLE, "data/a"],
        &[PEOPLE, "data"],
        &[PEOPLE, &url],
        &[PEOPLE, "-"],
        &["t.sql"],
        &["wide.sql"],
    ];
    for arguments in cases {
        let printed = folder.pipe(b"1,x\n", &[&["cat", "--format=csv"], arguments].concat());
        assert_eq!(printed.clean(), "id,name\n1,x\n");
    }
}

#[test]
fn partitions_are_columns_and_can_be_chosen() {
    let folder = Folder::with(&[("t/day=2024-03-05/0", "1,a\n"), ("t/day=2024-03-06/0", "2,b\n")]);
    let printed =
        folder.run(&["cat", BY_DAY, "t", "--format=csv", "--partition", "day=2024-03-06"]);
    assert_eq!(printed.clean(), "id,name,day\n2,b,2024-03-06\n");
}

#[test]
fn recorded_tables_of_a_serde_print() {
    print_a_line_for_each_row(false);
}

#[test]
fn recorded_tables_that_describe_themselves_print() {
    print_a_line_for_each_row(true);
}

fn print_a_line_for_each_row(self_described: bool) {
    let folder = Folder::with(&[]);
    for case in std::fs::read_dir(TABLES).unwrap().map(|case| case.unwrap().path()) {
        let name = case.file_name().unwrap().to_str().unwrap();
        if name.split('_').any(|word| ["orc", "parquet", "avro"].contains(&word)) != self_described
        {
            continue;
        }
        let Ok(expected) = std::fs::read_to_string(case.join("expected.jsonl")) else { continue };
        let [ddl, data] = ["table.sql", "data"].map(|name| case.join(name).display().to_string());
        let printed =
            folder.run(&["cat", &ddl, &data, "--mode=hive", "--format=jsonl"]).fails(0, "");
        let rows = printed.text().lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        assert_eq!(rows.count(), expected.lines().count(), "{ddl}");
        folder.run(&["cat", &ddl, &data, "--mode=hive"]).fails(0, "");
    }
}

#[test]
fn a_fault_stops_checked_mode_and_is_counted_in_hive_mode() {
    let folder = Folder::with(&[("t", "1,a\nx,b\n")]);
    let run = |more: &[&str]| folder.run(&[&["cat", PEOPLE, "t", "--format=csv"], more].concat());
    assert_eq!(run(&[]).fails(1, "line 2").text(), "id,name\n1,a\n");
    for flag in ["--mode=hive", "--allow=unparsable,overflow"] {
        assert_eq!(run(&[flag]).remarks("1 unparsable in id"), "id,name\n1,a\n,b\n");
    }
}

#[test]
fn usage_is_status_2_and_missing_files_status_1() {
    let folder = Folder::with(&[("t", "1,a\n"), ("bad.sql", "CREATE TABLE t (\n  id INTT)")]);
    folder.run(&[]).fails(2, "Usage");
    folder.run(&["cat", PEOPLE]).fails(2, "no LOCATION");
    folder.run(&["cat", "bad.sql", "t"]).fails(2, "bad.sql, line 2, column 6");
    folder.run(&["cat", PEOPLE, "t", "--columns=nmae"]).fails(2, "did you mean name?");
    folder.run(&["cat", PEOPLE, "t", "--allow=all"]).fails(2, "the kinds are");
    folder.run(&["cat", PEOPLE, "t", "--time-zone=Mars"]).fails(2, "unknown time zone");
    folder.run(&["cat", PEOPLE, "t", "--partition=day=1"]).fails(2, "day");
    folder.run(&["cat", "gone.sql", "t"]).fails(1, "gone.sql");
    folder.run(&["cat", PEOPLE, "gone"]).fails(1, "gone");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with(&[("t", &"1,abcdefgh\n".repeat(100_000))]);
    for format in ["table", "jsonl", "csv", "arrow"] {
        let mut child = folder.command(&["cat", PEOPLE, "t", "--format", format]).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{format}");
    }
}

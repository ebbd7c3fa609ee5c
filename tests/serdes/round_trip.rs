//! What checked mode writes reads back equal, here and in real Hive.

use std::io::Write;
use std::process::{Command, Stdio};

use hive_serde::schema::classes;
use hive_serde::{Mode, ReaderBuilder, StringLayout, WriterBuilder};
use serde_json::{Value, json};

use crate::samples::{Sample, samples};
use crate::support::{self, assert_rows};
use crate::{batch, read, table, write};

fn file_of(sample: &Sample) -> Vec<u8> {
    let file = write(&sample.table, &batch(&sample.table, &sample.rows), Mode::Checked);
    file.unwrap_or_else(|error| panic!("{}: {error}", sample.name))
}

#[test]
fn every_type_reads_back_in_both_modes() {
    // Enough rows for several chunks and blocks.
    for sample in samples(700) {
        let file = file_of(&sample);
        for mode in [Mode::Checked, Mode::Hive] {
            let batches =
                read(&sample.table, &file, mode).unwrap_or_else(|e| panic!("{}: {e}", sample.name));
            assert_rows(sample.name, &batches, &sample.rows);
        }
    }
}

#[test]
fn small_batches_and_copied_strings_give_the_same_rows() {
    for sample in samples(20) {
        let builder = ReaderBuilder::new(sample.table.clone())
            .with_batch_size(3)
            .with_string_layout(StringLayout::Offsets);
        let mut reader = builder.build_from_bytes(file_of(&sample)).unwrap();
        let batches = reader.read_all().unwrap();
        assert_rows(sample.name, &batches, &sample.rows);
        assert!(reader.report().is_empty(), "{}: {}", sample.name, reader.report());
        let again = write(&sample.table, &batches[1].slice(1, 2), Mode::Checked).unwrap();
        assert_rows(
            sample.name,
            &read(&sample.table, again, Mode::Checked).unwrap(),
            &sample.rows[4..6],
        );
    }
}

#[test]
fn projection_picks_columns_and_subfields() {
    let rows = [json!([1, [[2, "x"], null], "z"]), json!([3, null, null])];
    for sample in samples(0).into_iter().filter(|sample| sample.name != "open csv") {
        let columns =
            table("a int, b array<struct<n:int,s:string>>, c string", "").columns().to_vec();
        let table = sample.table.with_columns(columns);
        let file = write(&table, &batch(&table, &rows), Mode::Checked).unwrap();
        let reader = ReaderBuilder::new(table).with_columns(["c", "b.s"]).build_from_bytes(file);
        let batches = reader.unwrap().read_all().unwrap();
        assert_rows(sample.name, &batches, &[json!(["z", [["x"], null]]), json!([null, null])]);
    }
}

#[test]
fn binary_timestamps_are_instants_in_the_writers_zone() {
    let table = table("t timestamp", "STORED AS RCFILE");
    let write = |time: &str| {
        let builder =
            WriterBuilder::new(table.clone()).with_time_zone("America/Los_Angeles".parse()?);
        let mut writer = builder.build(Vec::new())?;
        writer.write(&batch(&table, &[json!([time])]))?;
        writer.into_inner()
    };
    let in_utc =
        read(&table, write("2024-07-01 12:00:00.000000000").unwrap(), Mode::Checked).unwrap();
    assert_rows("summer", &in_utc, &[json!(["2024-07-01 19:00:00.000000000"])]);
    let in_the_gap = write("2024-03-10 02:30:00.000000000").unwrap_err();
    assert!(in_the_gap.message().contains("skip this time"), "{in_the_gap}");
}

#[test]
#[ignore = "needs a JDK and Maven: cargo test --test serdes -- --ignored"]
fn real_hive_reads_what_we_write() {
    let folder = tempfile::tempdir().unwrap();
    for sample in samples(40)
        .into_iter()
        .filter(|sample| !sample.table.serde_class().starts_with("hive_serde."))
    {
        let (table, path) = (&sample.table, folder.path().join(sample.name.replace(' ', "-")));
        std::fs::write(&path, file_of(&sample)).unwrap();
        let columns = table
            .columns()
            .iter()
            .map(|column| json!([column.name, column.data_type.to_string().to_lowercase()]));
        let case = json!({
            "columns": columns.collect::<Value>(),
            "properties": table.properties().collect::<Value>(),
            "serde": table.serde_class(),
            "input_format": table.input_format_class(),
            "path": path,
        });
        let hive = if table.serde_class() == classes::OPENX_JSON_SERDE { "3.1" } else { "4.1" };
        let mut oracle = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/oracle/hive-oracle"));
        let oracle =
            oracle.args(["--hive", hive, "read-file"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut oracle = oracle.spawn().unwrap();
        writeln!(oracle.stdin.take().unwrap(), "{case}").unwrap();
        let answer: Value =
            serde_json::from_slice(&oracle.wait_with_output().unwrap().stdout).unwrap();
        let rows = answer["rows"]
            .as_array()
            .unwrap_or_else(|| panic!("{}: {}", sample.name, answer["error"]));
        support::assert_rows(sample.name, &[batch(table, &sample.rows)], rows);
    }
}

#[test]
fn text_in_other_character_sets_reads_back() {
    let rows = [json!(["中\u{10a}", "a"]), json!(["b", "文"])];
    for class in
        [classes::OPEN_CSV_SERDE, classes::MULTI_DELIMIT_SERDE, classes::HCATALOG_JSON_SERDE]
    {
        for charset in ["UTF-16", "GB18030"] {
            let properties = format!(
                "'field.delim'='||', 'serialization.encoding'='{charset}', 'skip.header.line.count'='1'"
            );
            let table = table("x string, y string", &crate::serde(class, &properties));
            let file = write(&table, &batch(&table, &rows), Mode::Checked).unwrap();
            assert!(str::from_utf8(&file).is_err());
            assert_rows(class, &read(&table, file, Mode::Checked).unwrap(), &rows);
        }
    }
}

//! Java class names.

use hive_serde::schema::classes::TEXT_OUTPUT_FORMAT;
use hive_serde::{ErrorKind, ReaderBuilder, Registry, TableDef, WriteOptions};

fn table(clauses: &str) -> TableDef {
    format!("CREATE TABLE t (a INT) {clauses}").parse().unwrap()
}

fn with_formats(input: &str, output: &str) -> TableDef {
    table(&format!("STORED AS INPUTFORMAT '{input}' OUTPUTFORMAT '{output}'"))
}

#[test]
fn an_unknown_class_is_named_with_the_way_to_register_it() {
    for (table, class, hint) in [
        (table("ROW FORMAT SERDE 'com.example.Rows'"), "com.example.Rows", "register_serde"),
        (
            with_formats("com.example.In", "com.example.Out"),
            "com.example.In",
            "register_input_format",
        ),
        (table("STORED BY 'com.example.Handler'"), "com.example.Handler", "STORED BY"),
    ] {
        let error = Registry::default().file_format(&table).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.message().contains(class) && error.to_string().contains(hint), "{error}");
    }
}

#[test]
fn an_unknown_output_format_stops_only_writing() {
    let table =
        with_formats("org.apache.hadoop.mapred.lib.CombineTextInputFormat", "com.example.Out");
    let mut reader = ReaderBuilder::new(table.clone()).build_from_bytes("1\n2\n").unwrap();
    assert_eq!(reader.next_batch().unwrap().unwrap().num_rows(), 2);
    let format = Registry::default().file_format(&table).unwrap();
    let error = format.extension(&table, &WriteOptions::default()).unwrap_err().to_string();
    assert!(error.contains("com.example.Out") && error.contains("register_output_format"));
}

#[test]
fn registries_share_nothing() {
    let mut registry = Registry::default();
    let earlier = registry.clone();
    registry.register_input_format("com.example.In", hive_serde::file_format::SequenceFile);
    assert!(registry.input_format("com.example.In").is_ok());
    assert!(earlier.input_format("com.example.In").is_err());
    assert!(Registry::default().input_format("com.example.In").is_err());
}

#[test]
fn an_lzo_table_is_written_with_lzop_and_its_indexes_hold_no_rows() {
    let table = with_formats("com.hadoop.mapred.DeprecatedLzoTextInputFormat", TEXT_OUTPUT_FORMAT);
    let format = Registry::default().file_format(&table).unwrap();
    assert_eq!(format.extension(&table, &WriteOptions::default()).unwrap(), ".lzo");
    let index = ReaderBuilder::new(table).with_file_name("part.lzo.index");
    assert!(
        index.build_from_bytes(&b"\0\0\0\0\0\0\0\x26"[..]).unwrap().read_all().unwrap().is_empty()
    );
}

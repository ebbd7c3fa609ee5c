//! The examples' SerDe and container, under the class names in Databricks' manual.

#[path = "../../examples/custom_format/format.rs"]
mod custom_format;
#[path = "../../examples/custom_serde.rs"]
#[expect(dead_code, reason = "its `main` runs only as an example")]
mod custom_serde;

use std::fs;

use hive_serde::row_format::CustomSerDe;
use hive_serde::schema::arrow_schema;
use hive_serde::table::WriteMode;
use hive_serde::{ErrorKind, ReadOptions, ReaderBuilder, Registry, Table, TableDef};
use serde_json::json;

use crate::support::{assert_rows, batch_from_json};
use custom_format::LengthPrefixed;
use custom_serde::KeyValue;

const SERDE: &str = "com.ly.spark.serde.SerDeExample";
const INPUT_FORMAT: &str = "com.ly.spark.example.serde.io.SerDeExampleInputFormat";
const OUTPUT_FORMAT: &str = "com.ly.spark.example.serde.io.SerDeExampleOutputFormat";

#[test]
fn a_table_of_registered_classes_is_written_and_read() {
    let definition: TableDef = format!(
        "CREATE EXTERNAL TABLE family (id INT, name STRING)
         ROW FORMAT SERDE '{SERDE}'
         STORED AS INPUTFORMAT '{INPUT_FORMAT}' OUTPUTFORMAT '{OUTPUT_FORMAT}'
         LOCATION '/tmp/family/'"
    )
    .parse()
    .unwrap();
    let mut registry = Registry::default();
    registry.register_serde(SERDE, CustomSerDe::new(KeyValue));
    registry.register_input_format(INPUT_FORMAT, LengthPrefixed);
    registry.register_output_format(OUTPUT_FORMAT, LengthPrefixed);

    let folder = tempfile::tempdir().unwrap();
    let location = folder.path().to_str().unwrap();
    let table = Table::open_with(definition.clone(), location, &registry).unwrap();
    let rows = [json!([1, "Ada\nKing"]), json!([2, null])];
    let schema = arrow_schema(definition.columns(), &ReadOptions::default());
    let mut writer = table.write(WriteMode::Append).build().unwrap();
    writer.write(&batch_from_json(&schema, &rows)).unwrap();
    writer.commit().unwrap();

    let batches: Result<Vec<_>, _> = table.scan().build().unwrap().collect();
    assert_rows("family", &batches.unwrap(), &rows);

    let mut entries = fs::read_dir(&folder).unwrap().map(Result::unwrap);
    let data = entries.find(|entry| !entry.file_name().to_str().unwrap().starts_with(['_', '.']));
    let mut file = fs::read(data.unwrap().path()).unwrap();
    assert_eq!(file, b"\0\0\0\x13id=1;name=Ada\nKing;\0\0\0\x05id=2;");

    file.pop();
    let reader = ReaderBuilder::new(definition).with_registry(&registry).build_from_bytes(file);
    let error = reader.unwrap().read_all().unwrap_err();
    assert_eq!((error.kind(), error.place().offset), (ErrorKind::Corrupt, Some(23)));
}

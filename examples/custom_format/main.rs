//! Registers a custom input and output format, then writes and reads a table that declares them.
//!
//! Run it with `cargo run --example custom_format`.

mod format;

use std::sync::Arc;

use hive_serde::arrow_array::{ArrayRef, Int32Array, RecordBatch, StringArray};
use hive_serde::{ReaderBuilder, Registry, Result, TableDef, WriterBuilder};

use format::LengthPrefixed;

fn main() -> Result<()> {
    let mut registry = Registry::default();
    registry.register_input_format("com.example.LengthPrefixedInputFormat", LengthPrefixed);
    registry.register_output_format("com.example.LengthPrefixedOutputFormat", LengthPrefixed);

    let table: TableDef = "
        CREATE TABLE notes (id INT, body STRING)
        STORED AS INPUTFORMAT 'com.example.LengthPrefixedInputFormat'
                  OUTPUTFORMAT 'com.example.LengthPrefixedOutputFormat'"
        .parse()?;
    let batch = RecordBatch::try_from_iter([
        ("id", Arc::new(Int32Array::from(vec![1, 2])) as ArrayRef),
        ("body", Arc::new(StringArray::from(vec!["one line", "two\nlines"]))),
    ])?;

    let mut writer = WriterBuilder::new(table.clone()).with_registry(&registry).build(Vec::new())?;
    writer.write(&batch)?;
    let file = writer.into_inner()?;
    println!("{}", file.escape_ascii());

    for batch in ReaderBuilder::new(table).with_registry(&registry).build_from_bytes(file)? {
        println!("{:?}", batch?.columns());
    }
    Ok(())
}

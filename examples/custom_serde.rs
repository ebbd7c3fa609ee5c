//! A custom SerDe for lines such as `id=7;name=Ada`.

use std::io::Write;

use hive_serde::row_format::{CustomSerDe, Row, RowBuilder, RowSerDe};
use hive_serde::{Error, ReaderBuilder, Registry, Result, TableDef, WriterBuilder};

/// Pairs of a column's name and its value. A NULL is left out.
pub struct KeyValue;

impl RowSerDe for KeyValue {
    fn read<'a>(&self, record: &'a [u8], row: &mut RowBuilder<'a>) -> Result<()> {
        let line = str::from_utf8(record).map_err(|_| Error::invalid("the line is not text"))?;
        for pair in line.split_terminator(';') {
            let (key, value) =
                pair.split_once('=').ok_or_else(|| Error::invalid("expected `=`"))?;
            row.set_named(key, value);
        }
        Ok(())
    }

    fn write(&self, row: &Row<'_>, record: &mut Vec<u8>) -> Result<()> {
        for (column, value) in row.iter().filter(|(_, value)| !value.is_null()) {
            write!(record, "{}={value};", column.name)?;
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let mut registry = Registry::default();
    registry.register_serde("com.example.KeyValueSerDe", CustomSerDe::new(KeyValue));
    let table: TableDef = "CREATE TABLE people (id INT, name STRING, born DATE)
        ROW FORMAT SERDE 'com.example.KeyValueSerDe'"
        .parse()?;

    let text = "name=Ada;id=007;born=1815-12-10\nid=8\n";
    let reader =
        ReaderBuilder::new(table.clone()).with_registry(&registry).build_from_bytes(text)?;
    let mut writer = WriterBuilder::new(table).with_registry(&registry).build(std::io::stdout())?;
    for batch in reader {
        writer.write(&batch?)?;
    }
    writer.finish().map(drop)
}

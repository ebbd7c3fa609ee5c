//! A table from the property map that Hive hands a SerDe.

use super::syntax::{Cursor, data_type};
use super::{Bucketing, Column, HiveType, Properties, StoredAs, TableDef};
use crate::error::{Error, Result};
use crate::options::Limits;

impl TableDef {
    /// A table from the properties that a metastore hands an engine for a table or a partition:
    /// `columns`, `columns.types`, `serialization.lib`, `file.inputformat`, `field.delim` and so on.
    ///
    /// ```
    /// use hive_serde::{HiveType, TableDef};
    ///
    /// let table = TableDef::from_properties([
    ///     ("columns", "id,tags"),
    ///     ("columns.types", "bigint:array<string>"),
    ///     ("field.delim", "|"),
    /// ])?;
    /// assert_eq!(table.columns()[0].data_type, HiveType::BigInt);
    /// # Ok::<(), hive_serde::Error>(())
    /// ```
    pub fn from_properties(
        properties: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Result<Self> {
        let mut rest: Properties =
            properties.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        let name_delimiter = rest.remove("column.name.delimiter").unwrap_or_else(|| ",".into());
        let columns = take_columns(&mut rest, "columns", &name_delimiter)?;
        let partition_columns = take_columns(&mut rest, "partition_columns", "/")?;
        let name = rest.remove("name").unwrap_or_else(|| "unnamed".into());
        let (database, name) = match name.split_once('.') {
            Some((database, name)) => (Some(database.to_owned()), name),
            None => (None, name.as_str()),
        };
        let mut table = Self::new(name, columns)
            .with_database(database)
            .with_partition_columns(partition_columns)
            .with_bucketing(take_bucketing(&mut rest));
        let output_format = rest.remove("file.outputformat");
        for (key, value) in rest {
            table = match key.as_str() {
                "serialization.lib" => table.with_serde(value),
                "file.inputformat" => {
                    let format = StoredAs::of_input_format(&value).unwrap_or(StoredAs::TextFile);
                    table
                        .with_formats(value, output_format.as_deref().unwrap_or(format.classes().1))
                }
                "storage_handler" => table.with_storage_handler(value),
                "location" => table.with_location(value),
                "comment" => table.with_comment(value),
                "EXTERNAL" => table.with_external(value.eq_ignore_ascii_case("true")),
                // The columns once more, in Thrift's words.
                "serialization.ddl" => table,
                _ if key.ends_with(".delim") || key.starts_with("serialization.") => {
                    table.with_serde_property(key, value)
                }
                _ => table.with_property(key, value),
            };
        }
        table.check_names()?;
        Ok(table)
    }
}

/// Takes out `key` with its `.types` and `.comments`. Without types, Hive takes strings.
fn take_columns(properties: &mut Properties, key: &str, delimiter: &str) -> Result<Vec<Column>> {
    let mut take = |suffix| properties.remove(&format!("{key}{suffix}")).unwrap_or_default();
    let (names, types, comments) = (take(""), take(".types"), take(".comments"));
    let names: Vec<&str> = names.split_terminator(delimiter).collect();
    let types = match types.as_str() {
        "" => vec![HiveType::String; names.len()],
        text => type_list(text).map_err(|error| error.in_file(format!("{key}.types")))?,
    };
    if types.len() != names.len() {
        let (names, types) = (names.len(), types.len());
        return Err(Error::invalid(format!("{key} has {names} names but {types} types")));
    }
    let mut comments = comments.split('\0');
    let column = |(name, data_type): (&str, _)| {
        let comment = comments.next().filter(|comment| !comment.is_empty()).map(String::from);
        Column { name: name.into(), data_type, comment }
    };
    Ok(names.into_iter().zip(types).map(column).collect())
}

fn type_list(text: &str) -> Result<Vec<HiveType>> {
    let mut cursor = Cursor::new(text, &Limits::default());
    let mut types = vec![data_type(&mut cursor)?];
    while cursor.symbol(':') || cursor.symbol(',') || cursor.symbol(';') {
        types.push(data_type(&mut cursor)?);
    }
    cursor.expect_end("':' or the end of the types")?;
    Ok(types)
}

fn take_bucketing(properties: &mut Properties) -> Option<Bucketing> {
    let (count, names) =
        (properties.remove("bucket_count"), properties.remove("bucket_field_name"));
    let buckets = count?.parse().ok().filter(|&buckets| buckets > 0)?;
    let columns = names?.split(',').map(String::from).collect();
    Some(Bucketing { columns, sorted_by: Vec::new(), buckets })
}

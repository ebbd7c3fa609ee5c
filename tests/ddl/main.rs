//! CREATE TABLE text, type text, the Arrow mapping and projection paths.

mod dumps;
mod errors;
mod grammar;
mod pasted;
mod round_trip;
mod schema;

use hive_serde::{Error, TableDef};

/// Parses DDL, and checks on the way that it prints as DDL that parses back equal.
#[track_caller]
fn parse(ddl: &str) -> TableDef {
    let table = TableDef::parse(ddl).unwrap();
    let printed = table.to_string();
    let again = TableDef::parse(&printed).unwrap_or_else(|error| panic!("{printed}\n{error}"));
    assert_eq!(again, table, "{printed}");
    assert_eq!(again.declares_format(), table.declares_format(), "{printed}");
    table
}

/// A table of two columns with the given clauses.
#[track_caller]
fn with_clauses(clauses: &str) -> TableDef {
    parse(&format!("CREATE TABLE t (a INT, b STRING) {clauses}"))
}

#[track_caller]
fn refusal(ddl: &str) -> Error {
    TableDef::parse(ddl).expect_err(ddl)
}

/// Each column as `name type`.
fn described<'a>(columns: impl IntoIterator<Item = &'a hive_serde::Column>) -> Vec<String> {
    columns.into_iter().map(|column| format!("{} {}", column.name, column.data_type)).collect()
}

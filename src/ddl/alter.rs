//! ALTER TABLE statements that follow the CREATE TABLE in a script.

use super::{create, properties};
use crate::error::{Error, Result};
use crate::schema::TableDef;
use crate::schema::syntax::Cursor;

/// Changes that decide how files are read, and are not applied.
const REFUSED: &[&str] = &[
    "SET SERDE",
    "SET FILEFORMAT",
    "UNSET",
    "REPLACE COLUMNS",
    "CHANGE",
    "ALTER COLUMN",
    "RENAME COLUMN",
    "DROP COLUMN",
    "DROP COLUMNS",
    "ADD COLUMN",
    "ADD COLUMNS",
];

/// Applies the next statement if it changes how `table` is read. To pass over such a statement
/// would misread the files.
pub(super) fn apply(table: TableDef, cursor: &mut Cursor) -> Result<TableDef> {
    if !cursor.keyword("ALTER TABLE") || !is_same_table(&table, &create::named(cursor)?) {
        return Ok(table);
    }
    let start = *cursor;
    let altered = if cursor.keyword("SET TBLPROPERTIES") {
        properties::apply(cursor, table, TableDef::with_property)?
    } else if cursor.keyword("SET SERDEPROPERTIES") {
        properties::apply(cursor, table, TableDef::with_serde_property)?
    } else if cursor.keyword("SET LOCATION") {
        table.with_location(cursor.string("a path")?)
    } else if cursor.any_keyword(REFUSED).is_some() && !names_constraint(*cursor)? {
        let error = Error::unsupported("this ALTER TABLE changes how the table is read")
            .with_fix("make the change in the CREATE TABLE, or give SHOW CREATE TABLE's output");
        return Err(start.locate(error));
    } else {
        return Ok(table);
    };
    if cursor.at_statement_end() { Ok(altered) } else { Err(cursor.expected("';'")) }
}

fn is_same_table(table: &TableDef, other: &TableDef) -> bool {
    let same = |(a, b): (&str, &str)| a.to_lowercase() == b.to_lowercase();
    same((table.name(), other.name())) && table.database().zip(other.database()).is_none_or(same)
}

/// Hive dumps a column's constraint as `CHANGE COLUMN c c type CONSTRAINT name NOT NULL`.
fn names_constraint(mut cursor: Cursor) -> Result<bool> {
    while !cursor.at_statement_end() {
        if cursor.keyword("CONSTRAINT") {
            return Ok(true);
        }
        cursor.skip_token()?;
    }
    Ok(false)
}

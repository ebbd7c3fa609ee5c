//! Lists of properties: `('key'='value', ...)`.

use crate::error::Result;
use crate::schema::TableDef;
use crate::schema::syntax::Cursor;

/// Takes a list, which may be empty. As in Spark, keys may be bare and `=` may be left out.
pub(super) fn list(cursor: &mut Cursor) -> Result<Vec<(String, String)>> {
    cursor.expect_symbol('(')?;
    if cursor.symbol(')') {
        return Ok(Vec::new());
    }
    cursor.list_until(')', |cursor| {
        let key = match cursor.at_string() {
            true => cursor.single_string("a key")?,
            false => dotted_name(cursor, "a property's key")?,
        };
        cursor.symbol('=');
        Ok((key, value(cursor)?))
    })
}

/// Takes a list and sets each property. As in Hive, the last value of a key wins.
pub(super) fn apply(
    cursor: &mut Cursor,
    table: TableDef,
    set: fn(TableDef, String, String) -> TableDef,
) -> Result<TableDef> {
    Ok(list(cursor)?.into_iter().fold(table, |table, (key, value)| set(table, key, value)))
}

/// Takes `a.b.c`.
pub(super) fn dotted_name(cursor: &mut Cursor, what: &str) -> Result<String> {
    let mut name = cursor.identifier(what)?;
    while cursor.symbol('.') {
        name.push('.');
        name.push_str(&cursor.identifier(what)?);
    }
    Ok(name)
}

/// Takes a string, a number or a boolean, and gives its text.
pub(super) fn value(cursor: &mut Cursor) -> Result<String> {
    if let Some(boolean) = cursor.any_keyword(&["true", "false"]) {
        return Ok(boolean.to_owned());
    }
    let rest = cursor.rest();
    let after_number = rest
        .strip_prefix('-')
        .unwrap_or(rest)
        .trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == '.');
    let number = &rest[..rest.len() - after_number.len()];
    if number.parse::<f64>().is_err() {
        return cursor.string("a value");
    }
    cursor.advance(number.len());
    Ok(number.to_owned())
}

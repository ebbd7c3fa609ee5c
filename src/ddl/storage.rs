//! The clauses that say how rows are stored: ROW FORMAT, STORED AS, STORED BY, USING and OPTIONS.

use super::properties;
use crate::error::{Error, Result};
use crate::schema::syntax::Cursor;
use crate::schema::{StoredAs, TableDef, classes};

/// The parts of `ROW FORMAT DELIMITED` in Hive's order, and the SerDe property that each sets.
pub(super) const DELIMITED_PARTS: [(&str, &str); 6] = [
    ("FIELDS TERMINATED BY", "field.delim"),
    ("ESCAPED BY", "escape.delim"),
    ("COLLECTION ITEMS TERMINATED BY", "collection.delim"),
    ("MAP KEYS TERMINATED BY", "mapkey.delim"),
    ("LINES TERMINATED BY", "line.delim"),
    ("NULL DEFINED AS", "serialization.null.format"),
];

/// What the storage clauses said that depends on the others.
#[derive(Default)]
pub(super) struct Storage {
    delimited: bool,
    serde: Option<String>,
    /// The word after `STORED AS`, if that format has a SerDe of its own, and that SerDe.
    own_serde: Option<(&'static str, &'static str)>,
    source: Option<String>,
    options: Vec<(String, String)>,
}

impl Storage {
    /// Takes what follows the keywords of `clause`.
    pub(super) fn take(
        &mut self,
        clause: &str,
        table: TableDef,
        cursor: &mut Cursor,
    ) -> Result<TableDef> {
        match clause {
            "ROW FORMAT" => {
                let table = self.row_format(table, cursor)?;
                serde_properties(table, cursor)
            }
            "STORED AS" => self.stored_as(table, cursor),
            "STORED BY" => {
                let handler = match cursor.at_string() {
                    true => cursor.string("a class")?,
                    false => cursor.identifier("a storage handler")?,
                };
                serde_properties(table.with_storage_handler(handler), cursor)
            }
            "USING" => {
                self.source = Some(properties::dotted_name(cursor, "a data source")?);
                Ok(table)
            }
            _ => {
                self.options = properties::list(cursor)?;
                Ok(table)
            }
        }
    }

    fn row_format(&mut self, mut table: TableDef, cursor: &mut Cursor) -> Result<TableDef> {
        if cursor.keyword("SERDE") {
            self.serde = Some(cursor.string("the SerDe's class")?);
            return Ok(table);
        }
        if !cursor.keyword("DELIMITED") {
            return Err(cursor.expected("DELIMITED or SERDE"));
        }
        self.delimited = true;
        let mut seen = Vec::new();
        while let Some((words, key)) = next_part(cursor) {
            if seen.contains(&key) {
                return Err(cursor.error(format!("{words} is repeated")));
            }
            seen.push(key);
            cursor.expect_keyword(words)?;
            table = table.with_serde_property(key, cursor.string("the text")?);
        }
        Ok(table)
    }

    fn stored_as(&mut self, table: TableDef, cursor: &mut Cursor) -> Result<TableDef> {
        if cursor.keyword("INPUTFORMAT") {
            let input = cursor.string("a class")?;
            cursor.expect_keyword("OUTPUTFORMAT")?;
            return Ok(table.with_formats(input, cursor.string("a class")?));
        }
        if cursor.keyword("JSONFILE") {
            self.own_serde = Some(("JSONFILE", classes::JSON_SERDE));
            return Ok(table.with_stored_as(StoredAs::TextFile).with_serde(classes::JSON_SERDE));
        }
        let start = *cursor;
        let name = cursor.identifier("a file format")?;
        let format: StoredAs = name.parse().map_err(|error| start.locate(error))?;
        self.own_serde = format.has_own_serde().then(|| (format.name(), format.default_serde()));
        Ok(table.with_stored_as(format))
    }

    pub(super) fn finish(self, mut table: TableDef) -> Result<TableDef> {
        if let Some(serde) = self.serde {
            // Vendors ship the same SerDe in packages of their own.
            let simple_name = |class: &str| class.rsplit('.').next().map(str::to_owned);
            match self.own_serde {
                Some((format, own)) if simple_name(own) != simple_name(&serde) => {
                    let message = format!("{format} has its own SerDe, so it cannot use {serde}");
                    return Err(Error::invalid(message).with_fix("remove ROW FORMAT SERDE"));
                }
                _ => table = table.with_serde(serde),
            }
        }
        if self.delimited && !table.declares_format() {
            table = table.with_stored_as(StoredAs::TextFile);
        }
        // Athena marks an Iceberg table by a property alone.
        let kind = table.property("table_type").filter(|_| table.storage_handler().is_none());
        if let Some(kind) = kind.filter(|kind| is_table_format(kind)).map(str::to_uppercase) {
            table = table.with_storage_handler(kind);
        }
        match self.source {
            Some(source) if table.declares_format() && !source.eq_ignore_ascii_case("hive") => {
                Err(Error::invalid("USING names the format, so ROW FORMAT and STORED AS cannot"))
            }
            Some(source) => table.with_source(&source, self.options),
            None if self.options.is_empty() => Ok(table),
            None => table.with_source("hive", self.options),
        }
    }
}

fn is_table_format(kind: &str) -> bool {
    ["iceberg", "delta"].iter().any(|known| kind.eq_ignore_ascii_case(known))
}

fn next_part(cursor: &Cursor) -> Option<(&'static str, &'static str)> {
    let word = cursor.peek_word();
    let starts = |words: &str| words.split(' ').take(1).any(|it| it.eq_ignore_ascii_case(word));
    DELIMITED_PARTS.into_iter().find(|(words, _)| starts(words))
}

/// Takes `WITH SERDEPROPERTIES (...)` if it comes next. Athena and Impala dump it after DELIMITED.
fn serde_properties(table: TableDef, cursor: &mut Cursor) -> Result<TableDef> {
    if !cursor.keyword("WITH") {
        return Ok(table);
    }
    cursor.expect_keyword("SERDEPROPERTIES")?;
    properties::apply(cursor, table, TableDef::with_serde_property)
}

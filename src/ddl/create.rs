//! The CREATE TABLE statement and its clauses.

use super::columns::{self, ColumnList, Partitioning};
use super::properties;
use super::storage::Storage;
use crate::error::{Error, Result};
use crate::schema::syntax::Cursor;
use crate::schema::{Bucketing, NameIndex, Skew, TableDef, classes};

const MODIFIERS: &[&str] = &["OR REPLACE", "TEMPORARY", "TRANSACTIONAL", "EXTERNAL", "MANAGED"];

const CLAUSES: &[&str] = &[
    "COMMENT",
    "PARTITIONED BY",
    "CLUSTERED BY",
    "SKEWED BY",
    "ROW FORMAT",
    "STORED AS",
    "STORED BY",
    "USING",
    "OPTIONS",
    "LOCATION",
    "TBLPROPERTIES",
    "AS",
];

pub(super) fn starts_here(mut cursor: Cursor) -> bool {
    if !cursor.keyword("CREATE") {
        return false;
    }
    while cursor.any_keyword(MODIFIERS).is_some() {}
    cursor.keyword("TABLE")
}

/// Takes a CREATE TABLE, up to its semicolon.
pub(super) fn table(cursor: &mut Cursor) -> Result<TableDef> {
    let mut table = heading(cursor)?;
    let after_name = *cursor;
    if cursor.keyword("LIKE") {
        let error = Error::unsupported("CREATE TABLE LIKE does not say what the columns are")
            .with_fix("give the output of SHOW CREATE TABLE instead");
        return Err(after_name.locate(error));
    }
    let mut list = ColumnList::default();
    if cursor.rest().starts_with('(') {
        table = table.with_columns(list.columns(cursor)?);
    }
    let mut clauses = Clauses { list, ..Clauses::default() };
    while !cursor.at_statement_end() {
        table = clauses.take(table, cursor)?;
    }
    let table = clauses.finish(table)?;
    let lists_columns = !table.columns().is_empty();
    if lists_columns && table.query().is_some() {
        return Err(after_name.error("a table made by a query takes its columns from the query"));
    }
    let other_source = table.query().is_some()
        || table.storage_handler().is_some()
        || table.serde_class() != classes::LAZY_SIMPLE_SERDE;
    if !lists_columns && !other_source {
        return Err(after_name.expected("'(' and the columns"));
    }
    Ok(table)
}

/// Takes everything up to the end of the table's name.
fn heading(cursor: &mut Cursor) -> Result<TableDef> {
    cursor.expect_keyword("CREATE")?;
    let modifiers: Vec<_> = std::iter::from_fn(|| cursor.any_keyword(MODIFIERS)).collect();
    cursor.expect_keyword("TABLE")?;
    let if_not_exists = cursor.keyword("IF NOT");
    if if_not_exists {
        cursor.expect_keyword("EXISTS")?;
    }
    let table = named(cursor)?
        .with_if_not_exists(if_not_exists)
        .with_external(modifiers.contains(&"EXTERNAL"))
        .with_temporary(modifiers.contains(&"TEMPORARY"));
    Ok(match modifiers.contains(&"TRANSACTIONAL") {
        true => table.with_property("transactional", "true"),
        false => table,
    })
}

/// Takes `[[catalog.]database.]name`, and gives a table that has only that.
pub(super) fn named(cursor: &mut Cursor) -> Result<TableDef> {
    let mut parts = vec![cursor.identifier("the table's name")?];
    while parts.len() < 3 && cursor.symbol('.') {
        parts.push(cursor.identifier("the table's name")?);
    }
    // Hive 2 dumps `database.name` in one pair of backticks.
    if let [whole] = &parts[..] {
        let pieces: Vec<&str> = whole.splitn(3, '.').collect();
        if pieces.len() == 2 && !pieces.contains(&"") {
            parts = pieces.into_iter().map(String::from).collect();
        }
    }
    let table = TableDef::new(parts.pop().unwrap_or_default(), Vec::new());
    Ok(table.with_database(parts.pop()).with_catalog(parts.pop()))
}

/// The clauses so far, and what they said that can be settled only once all are known.
#[derive(Default)]
struct Clauses<'a> {
    seen: Vec<(&'static str, Cursor<'a>)>,
    list: ColumnList<'a>,
    partition_names: Vec<String>,
    storage: Storage,
}

impl<'a> Clauses<'a> {
    fn take(&mut self, table: TableDef, cursor: &mut Cursor<'a>) -> Result<TableDef> {
        let start = *cursor;
        let clause = cursor.any_keyword(CLAUSES).ok_or_else(|| unknown_clause(start))?;
        if let Some(first) = self.start_of(clause) {
            let error = start.error(format!("{clause} is repeated"));
            return Err(error.with_fix(format!("keep this or the one on line {}", first.line())));
        }
        self.seen.push((clause, start));
        Ok(match clause {
            "COMMENT" => table.with_comment(cursor.string("a comment")?),
            "PARTITIONED BY" => match self.list.partitioning(cursor)? {
                Partitioning::Columns(columns) => table.with_partition_columns(columns),
                Partitioning::Names(names) => {
                    self.partition_names = names;
                    table
                }
            },
            "CLUSTERED BY" => table.with_bucketing(Some(bucketing(cursor)?)),
            "SKEWED BY" => table.with_skew(Some(skew(cursor)?)),
            "LOCATION" => table.with_location(cursor.string("a path")?),
            "TBLPROPERTIES" => properties::apply(cursor, table, TableDef::with_property)?,
            "AS" => table.with_query(Some(query(cursor)?)),
            _ => self.storage.take(clause, table, cursor)?,
        })
    }

    fn start_of(&self, clause: &str) -> Option<Cursor<'a>> {
        self.seen.iter().find(|(seen, _)| *seen == clause).map(|(_, start)| *start)
    }

    /// Places an error at the first of `clauses` that the statement has.
    fn blame(&self, clauses: &[&str], error: Error) -> Error {
        match clauses.iter().find_map(|clause| self.start_of(clause)) {
            Some(start) => start.locate(error),
            None => error,
        }
    }

    fn finish(mut self, mut table: TableDef) -> Result<TableDef> {
        self.list.check_names(&table)?;
        table = table.with_constraints(std::mem::take(&mut self.list.constraints));
        if !self.partition_names.is_empty() {
            let moved = table.partitioned_by(&self.partition_names);
            table = moved.map_err(|error| self.blame(&["PARTITIONED BY"], error))?;
        }
        check_partitions(&table).map_err(|error| self.blame(&["PARTITIONED BY"], error))?;
        let bucketed = table.bucketing().into_iter().flat_map(|bucketing| {
            bucketing.columns.iter().chain(bucketing.sorted_by.iter().map(|(name, _)| name))
        });
        check_columns(&table, bucketed).map_err(|error| self.blame(&["CLUSTERED BY"], error))?;
        let skewed = table.skew().into_iter().flat_map(|skew| &skew.columns);
        check_columns(&table, skewed).map_err(|error| self.blame(&["SKEWED BY"], error))?;
        let settled = std::mem::take(&mut self.storage).finish(table);
        settled.map_err(|error| self.blame(&["USING", "STORED AS", "OPTIONS"], error))
    }
}

fn unknown_clause(mut cursor: Cursor) -> Error {
    let word = cursor.peek_word().to_ascii_uppercase();
    let first_word = |clause: &&'static str| clause.split(' ').next().unwrap_or_default();
    let second_words: Vec<_> =
        CLAUSES.iter().filter_map(|clause| clause.strip_prefix(&format!("{word} "))).collect();
    if !second_words.is_empty() {
        cursor.advance(word.len());
        return cursor.expected(&second_words.join(" or "));
    }
    let error = cursor.expected("a clause such as ROW FORMAT or STORED AS, or the statement's end");
    let first_words: NameIndex = CLAUSES.iter().map(first_word).collect();
    match (word.as_str(), first_words.nearest(&word)) {
        ("FIELDS" | "COLLECTION" | "MAP" | "LINES" | "NULL" | "ESCAPED" | "DELIMITED", _) => {
            error.with_fix("separators go straight after ROW FORMAT DELIMITED")
        }
        ("WITH", _) => error.with_fix("WITH SERDEPROPERTIES goes straight after ROW FORMAT"),
        ("CREATE", _) => error.with_fix("end each statement with a semicolon"),
        (_, Some(near)) => error.with_fix(format!("did you mean {near}?")),
        _ => error,
    }
}

fn check_partitions(table: &TableDef) -> Result<()> {
    if table.query().is_some() && !table.partition_columns().is_empty() {
        return Err(Error::invalid("a table made by a query takes its types from the query")
            .with_fix("give only the names of the partition columns"));
    }
    match table.partition_columns().iter().find(|column| !column.data_type.is_primitive()) {
        Some(column) => Err(Error::invalid(format!(
            "the partition column {} is {}, which no folder name can hold",
            column.name, column.data_type
        ))),
        None => Ok(()),
    }
}

fn check_columns<'a>(table: &TableDef, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut names = names.peekable();
    if table.columns().is_empty() || names.peek().is_none() {
        return Ok(());
    }
    let index = NameIndex::new(table.columns());
    names.try_for_each(|name| index.require(name, "data column").map(drop))
}

fn bucketing(cursor: &mut Cursor) -> Result<Bucketing> {
    let columns = columns::names(cursor)?;
    let mut sorted_by = Vec::new();
    if cursor.keyword("SORTED BY") {
        sorted_by = cursor.list(|cursor| {
            let name = cursor.identifier("a column name")?;
            let descending = cursor.any_keyword(&["ASC", "DESC"]) == Some("DESC");
            cursor.any_keyword(&["NULLS FIRST", "NULLS LAST"]);
            Ok((name, descending))
        })?;
    }
    cursor.expect_keyword("INTO")?;
    let buckets = cursor.number("a number of buckets", 1..=i32::MAX as u32)?;
    cursor.expect_keyword("BUCKETS")?;
    Ok(Bucketing { columns, sorted_by, buckets })
}

fn skew(cursor: &mut Cursor) -> Result<Skew> {
    let columns = columns::names(cursor)?;
    cursor.expect_keyword("ON")?;
    let values = cursor.list(|cursor| match cursor.rest().starts_with('(') {
        true => cursor.list(properties::value),
        false => Ok(vec![properties::value(cursor)?]),
    })?;
    Ok(Skew { columns, values, directories: cursor.keyword("STORED AS DIRECTORIES") })
}

fn query(cursor: &mut Cursor) -> Result<String> {
    let start = *cursor;
    let openers = ["SELECT", "WITH", "FROM", "VALUES", "TABLE"];
    if cursor.any_keyword(&openers).is_none() && !cursor.symbol('(') {
        return Err(cursor.expected("a query"));
    }
    while !cursor.at_statement_end() {
        cursor.skip_token()?;
    }
    Ok(cursor.since(&start).to_owned())
}

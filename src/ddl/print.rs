//! A table's definition as DDL.

use std::collections::HashMap;
use std::fmt::{self, Formatter};

use super::storage::DELIMITED_PARTS;
use crate::schema::syntax::{Identifier, Literal};
use crate::schema::{Column, Properties, StoredAs, TableDef, classes};

/// Prints a CREATE TABLE that Hive accepts and that parses back equal, without a semicolon.
impl fmt::Display for TableDef {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        heading(self, f)?;
        let mut constraints: HashMap<Option<&str>, Vec<&str>> = HashMap::new();
        for constraint in self.constraints() {
            constraints.entry(constraint.column.as_deref()).or_default().push(&constraint.sql);
        }
        let line = |column: &Column| column_line(column, constraints.get(&Some(&column.name)));
        if !self.columns().is_empty() {
            let of_table = constraints.get(&None).into_iter().flatten().map(|sql| sql.to_string());
            block(f, self.columns().iter().map(line).chain(of_table))?;
        }
        if let Some(comment) = self.comment() {
            write!(f, "\nCOMMENT {}", Literal(comment))?;
        }
        if !self.partition_columns().is_empty() {
            f.write_str("\nPARTITIONED BY")?;
            block(f, self.partition_columns().iter().map(line))?;
        } else if !self.query_partition_names().is_empty() {
            write!(f, "\nPARTITIONED BY ({})", names(self.query_partition_names()))?;
        }
        distribution(self, f)?;
        storage(self, f)?;
        if let Some(location) = self.location() {
            write!(f, "\nLOCATION {}", Literal(location))?;
        }
        properties(f, "TBLPROPERTIES", self.table_properties())?;
        // Once the query has given the table its columns, no engine accepts both.
        match self.query() {
            Some(query) if self.columns().is_empty() => write!(f, "\nAS {query}"),
            _ => Ok(()),
        }
    }
}

fn heading(table: &TableDef, f: &mut Formatter<'_>) -> fmt::Result {
    let when = |condition, words| if condition { words } else { "" };
    write!(
        f,
        "CREATE {}{}TABLE {}",
        when(table.is_temporary(), "TEMPORARY "),
        when(table.is_external(), "EXTERNAL "),
        when(table.if_not_exists(), "IF NOT EXISTS "),
    )?;
    let catalog = table.catalog().filter(|_| table.database().is_some());
    for qualifier in catalog.into_iter().chain(table.database()) {
        write!(f, "{}.", Identifier(qualifier))?;
    }
    write!(f, "{}", Identifier(table.name()))
}

fn column_line(column: &Column, constraints: Option<&Vec<&str>>) -> String {
    let mut words = vec![format!("{} {:#}", Identifier(&column.name), column.data_type)];
    words.extend(constraints.into_iter().flatten().map(|sql| sql.to_string()));
    words.extend(column.comment.iter().map(|comment| format!("COMMENT {}", Literal(comment))));
    words.join(" ")
}

/// Prints a list in parentheses, an item to a line.
fn block(f: &mut Formatter<'_>, lines: impl Iterator<Item = String>) -> fmt::Result {
    write!(f, " (\n  {}\n)", lines.collect::<Vec<_>>().join(",\n  "))
}

fn joined<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn names(names: &[String]) -> String {
    joined(names, |name| Identifier(name).to_string())
}

fn properties(f: &mut Formatter<'_>, clause: &str, properties: &Properties) -> fmt::Result {
    if properties.is_empty() {
        return Ok(());
    }
    write!(f, "\n{clause}")?;
    block(f, properties.iter().map(|(key, value)| format!("{}={}", Literal(key), Literal(value))))
}

fn distribution(table: &TableDef, f: &mut Formatter<'_>) -> fmt::Result {
    if let Some(bucketing) = table.bucketing() {
        write!(f, "\nCLUSTERED BY ({})", names(&bucketing.columns))?;
        if !bucketing.sorted_by.is_empty() {
            let order = joined(&bucketing.sorted_by, |(name, descending)| {
                format!("{} {}", Identifier(name), if *descending { "DESC" } else { "ASC" })
            });
            write!(f, " SORTED BY ({order})")?;
        }
        write!(f, " INTO {} BUCKETS", bucketing.buckets)?;
    }
    if let Some(skew) = table.skew() {
        let tuple = |values: &Vec<String>| joined(values, |value| Literal(value).to_string());
        let values = joined(&skew.values, |values| format!("({})", tuple(values)));
        write!(f, "\nSKEWED BY ({}) ON ({values})", names(&skew.columns))?;
        if skew.directories {
            f.write_str(" STORED AS DIRECTORIES")?;
        }
    }
    Ok(())
}

fn storage(table: &TableDef, f: &mut Formatter<'_>) -> fmt::Result {
    if !table.declares_format() {
        return Ok(());
    }
    let formats = (table.input_format_class(), table.output_format_class());
    let mut named = table.stored_as().filter(|format| format.classes() == formats);
    let has_default_serde = named.is_some_and(|it| it.default_serde() == table.serde_class());
    let serde = format!("\nROW FORMAT SERDE {}", Literal(table.serde_class()));
    if let Some(handler) = table.storage_handler() {
        f.write_str(if has_default_serde { "" } else { &serde })?;
        write!(f, "\nSTORED BY {}", Literal(handler))?;
        properties(f, "WITH SERDEPROPERTIES", table.serde_properties())?;
        if named == Some(StoredAs::TextFile) {
            return Ok(());
        }
        named = named.filter(|_| has_default_serde);
    } else if let Some(parts) = delimited_parts(table) {
        write!(f, "\nROW FORMAT DELIMITED{parts}")?;
    } else if !has_default_serde || !table.serde_properties().is_empty() {
        f.write_str(&serde)?;
        properties(f, "WITH SERDEPROPERTIES", table.serde_properties())?;
        // Spark refuses a SerDe beside the name of a format that has its own.
        named = named.filter(|format| !format.has_own_serde());
    }
    match (named, formats) {
        (Some(format), _) => write!(f, "\nSTORED AS {}", format.name()),
        (None, (input, output)) => {
            let (input, output) = (Literal(input), Literal(output));
            write!(f, "\nSTORED AS INPUTFORMAT {input}\nOUTPUTFORMAT {output}")
        }
    }
}

/// The lines after `ROW FORMAT DELIMITED`, if Hive's grammar can say all the SerDe's properties so.
fn delimited_parts(table: &TableDef) -> Option<String> {
    let properties = table.serde_properties();
    let parts: Vec<_> = DELIMITED_PARTS
        .iter()
        .filter_map(|(words, key)| Some(format!("\n  {words} {}", Literal(properties.get(*key)?))))
        .collect();
    let can_say = table.serde_class() == classes::LAZY_SIMPLE_SERDE
        && table.stored_as() == Some(StoredAs::TextFile)
        && parts.len() == properties.len()
        && properties.get("line.delim").is_none_or(|line_end| line_end == "\n")
        && (properties.contains_key("field.delim") || !properties.contains_key("escape.delim"));
    (can_say && !parts.is_empty()).then(|| parts.concat())
}

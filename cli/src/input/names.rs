//! Pairs an input's column names with a table's.

use std::collections::HashMap;

use hive_serde::schema::NameIndex;
use hive_serde::{Column, Error, Result, TableDef};

use crate::failure::{Failure, Outcome};
use crate::flags::Common;

/// Finds a table's columns by name: in any letter case and, if that leaves one choice, in any
/// punctuation, so that `Unit Price` is `unit_price`.
pub struct Pairing<'a> {
    pub columns: Vec<&'a Column>,
    exact: NameIndex<'a>,
    by_letters: HashMap<String, Option<usize>>,
}

impl<'a> Pairing<'a> {
    pub fn new(table: &'a TableDef) -> Self {
        let columns: Vec<_> = table.all_columns().collect();
        let mut by_letters = HashMap::new();
        for (index, column) in columns.iter().enumerate() {
            let entry = by_letters.entry(letters(&column.name));
            entry.and_modify(|shared| *shared = None).or_insert(Some(index));
        }
        by_letters.remove("");
        let exact = columns.iter().map(|column| column.name.as_str()).collect();
        Self { columns, exact, by_letters }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.exact.find(name).or_else(|| *self.by_letters.get(&letters(name))?)
    }

    pub fn require(&self, name: &str) -> Result<usize> {
        self.find(name).map_or_else(|| self.exact.require(name, "column"), Ok)
    }

    /// For each column, whether it is among `names`. A name may be a path into a column.
    pub fn among<'n>(&self, names: impl IntoIterator<Item = &'n String>) -> Result<Vec<bool>> {
        let mut found = vec![false; self.columns.len()];
        for name in names {
            let head = name.split(['.', '[']).next().unwrap_or_default();
            let index = self.find(name).or_else(|| self.find(head));
            found[index.map_or_else(|| self.require(name), Ok)?] = true;
        }
        Ok(found)
    }

    /// For each column, whether `--columns` lists it.
    pub fn selection(&self, common: &Common) -> Outcome<Option<Vec<bool>>> {
        common.columns.as_ref().map(|paths| self.among(paths)).transpose().map_err(Failure::Usage)
    }

    /// For each column, which of `names` feeds it. Every name must be a column's, and every column
    /// named unless it `is_optional`. With a `selection`, only those columns count.
    pub fn pair(
        &self,
        names: &[&str],
        selection: Option<&[bool]>,
        is_optional: &[bool],
    ) -> Result<Vec<Option<usize>>> {
        let is_selected = |index: usize| selection.is_none_or(|selected| selected[index]);
        let (mut sources, mut unknown) = (vec![None; self.columns.len()], Vec::new());
        for (position, name) in names.iter().enumerate() {
            match self.find(name) {
                Some(index) if !is_selected(index) => {}
                Some(index) if sources[index].replace(position).is_some() => {
                    let column = &self.columns[index].name;
                    return Err(Error::invalid(format!("the input has two columns for {column}")));
                }
                None if selection.is_none() => unknown.push(*name),
                _ => {}
            }
        }
        let is_lacking =
            |&index: &usize| sources[index].is_none() && is_selected(index) && !is_optional[index];
        let lacking: Vec<_> = (0..sources.len())
            .filter(is_lacking)
            .map(|at| self.columns[at].name.as_str())
            .collect();
        let differences =
            [listed("the input lacks", &lacking), listed("the table lacks", &unknown)];
        match differences.into_iter().flatten().collect::<Vec<_>>().join(", and ") {
            nothing if nothing.is_empty() => Ok(sources),
            differences => Err(Error::invalid(format!("the columns do not match: {differences}"))
                .with_fix(
                    "rename them; or list those to write in --columns, and leave the table's \
                     others NULL; a partition column can get its value from --partition",
                )),
        }
    }
}

fn letters(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn listed(lead: &str, names: &[&str]) -> Option<String> {
    const SHOWN: usize = 8;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| format!("{name:?}")).collect();
    let more = if names.len() > SHOWN { ", ..." } else { "" };
    (!names.is_empty()).then(|| format!("{lead} {}{more}", shown.join(", ")))
}

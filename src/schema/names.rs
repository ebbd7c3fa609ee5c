//! Finds columns by name, in any letter case.

use std::borrow::Cow;
use std::collections::HashMap;

use super::Column;
use crate::error::{Error, Result};

/// The positions of columns or struct fields by name, in any letter case.
#[derive(Clone, Debug)]
pub struct NameIndex<'a> {
    names: Vec<&'a str>,
    positions: HashMap<Cow<'a, str>, usize>,
}

impl<'a> NameIndex<'a> {
    /// Indexes the names of `columns`.
    pub fn new(columns: &'a [Column]) -> Self {
        columns.iter().map(|column| column.name.as_str()).collect()
    }

    /// The position of the first name that matches.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.positions.get(&*fold_case(name)).copied()
    }

    /// As [`find`](Self::find), with an error that suggests the nearest name. `what` is a word
    /// such as "column".
    pub fn require(&self, name: &str, what: &str) -> Result<usize> {
        const LISTED: usize = 12;
        self.find(name).ok_or_else(|| {
            let fix = match self.nearest(name) {
                Some(near) => format!("did you mean {near}?"),
                None if self.names.is_empty() => format!("there are no {what}s"),
                None => {
                    let listed = self.names[..self.names.len().min(LISTED)].join(", ");
                    let more = if self.names.len() > LISTED { ", ..." } else { "" };
                    format!("the {what}s are {listed}{more}")
                }
            };
            Error::invalid(format!("there is no {what} named {name:?}")).with_fix(fix)
        })
    }

    /// The name that `name` is most likely a misspelling of.
    pub fn nearest(&self, name: &str) -> Option<&'a str> {
        const COMPARED: usize = 64;
        let letters = |name: &str| fold_case(name).chars().take(COMPARED).collect::<Vec<_>>();
        let wanted = letters(name);
        let scored = self.names.iter().map(|&name| (edit_distance(&wanted, &letters(name)), name));
        let (distance, near) = scored.min_by_key(|&(distance, _)| distance)?;
        (distance <= (wanted.len() + 1) / 3).then_some(near)
    }

    /// The position of the first name that repeats an earlier one.
    pub fn first_repeat(&self) -> Option<usize> {
        if self.positions.len() == self.names.len() {
            return None;
        }
        (0..self.names.len()).find(|&position| self.find(self.names[position]) != Some(position))
    }
}

impl<'a> FromIterator<&'a str> for NameIndex<'a> {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        let names: Vec<&str> = names.into_iter().collect();
        let mut positions = HashMap::with_capacity(names.len());
        for (position, name) in names.iter().enumerate() {
            positions.entry(fold_case(name)).or_insert(position);
        }
        Self { names, positions }
    }
}

fn fold_case(name: &str) -> Cow<'_, str> {
    if name.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()) {
        name.to_lowercase().into()
    } else {
        name.into()
    }
}

/// Counts insertions, deletions, substitutions and swaps of neighbours.
fn edit_distance(from: &[char], to: &[char]) -> usize {
    let mut rows = vec![(0..=to.len()).collect::<Vec<_>>()];
    for i in 0..from.len() {
        let mut row = vec![i + 1];
        for j in 0..to.len() {
            let substituted = rows[i][j] + usize::from(from[i] != to[j]);
            let mut best = substituted.min(rows[i][j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j] {
                best = best.min(rows[i - 1][j - 1] + 1);
            }
            row.push(best);
        }
        rows.push(row);
    }
    rows[from.len()][to.len()]
}

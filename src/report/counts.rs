//! Counts of what was coerced or skipped.

use std::collections::BTreeMap;
use std::fmt;

use super::FaultKind;

/// How often each kind of fault was met and let through, by column path.
///
/// Paths have no positions (`cart[].price`), and a fault of a whole row has the empty path.
/// `Display` gives one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    counts: BTreeMap<(String, FaultKind), u64>,
}

impl Report {
    /// Whether nothing was coerced or skipped.
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// The count of one kind, over all columns.
    pub fn count(&self, kind: FaultKind) -> u64 {
        self.iter().filter(|entry| entry.1 == kind).map(|entry| entry.2).sum()
    }

    /// Each column path and kind with its count, ordered by path.
    pub fn iter(&self) -> impl Iterator<Item = (&str, FaultKind, u64)> {
        self.counts.iter().map(|((path, kind), count)| (path.as_str(), *kind, *count))
    }

    /// Adds to one count.
    pub fn add(&mut self, path: impl Into<String>, kind: FaultKind, count: u64) {
        if count > 0 {
            *self.counts.entry((path.into(), kind)).or_default() += count;
        }
    }

    /// Adds all the counts of another report.
    pub fn merge(&mut self, other: &Self) {
        for (path, kind, count) in other.iter() {
            self.add(path, kind, count);
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMED_COLUMNS: usize = 3;
        if self.is_empty() {
            return f.write_str("nothing coerced or skipped");
        }
        let kinds = FaultKind::ALL.iter().filter(|&&kind| self.count(kind) > 0);
        for (index, &kind) in kinds.enumerate() {
            let separator = if index == 0 { "" } else { "; " };
            write!(f, "{separator}{} {kind}", self.count(kind))?;
            let paths: Vec<String> = self
                .iter()
                .filter(|&(path, other, _)| other == kind && !path.is_empty())
                .map(|(path, ..)| path.escape_debug().to_string())
                .collect();
            if !paths.is_empty() {
                write!(f, " in {}", paths[..paths.len().min(NAMED_COLUMNS)].join(", "))?;
            }
            if paths.len() > NAMED_COLUMNS {
                write!(f, " and {} more", paths.len() - NAMED_COLUMNS)?;
            }
        }
        Ok(())
    }
}

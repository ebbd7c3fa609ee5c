//! A check's report, for a terminal.

use std::fmt;

use super::{CheckReport, Example, FaultSummary};
use crate::error::Printable;

const SHOWN_BEFORE: usize = 48;
const SHOWN_CHARACTERS: usize = 96;

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for failure in self.failures() {
            writeln!(f, "error: {failure}\n")?;
        }
        let unlisted = self.failure_count() - self.failures().len() as u64;
        if unlisted > 0 {
            writeln!(f, "error: {} could not be read either\n", counted(unlisted, "more file"))?;
        }
        self.faults().iter().try_for_each(|fault| write!(f, "{fault}"))?;
        for found in self.null_words() {
            let (column, word) = (Printable(found.column.as_bytes()), found.word);
            writeln!(f, "note: {column} holds the text {word} in {}", counted(found.count, "row"))?;
            let marker = word.replace('\\', "\\\\");
            writeln!(f, "  fix:   if that means NULL, set 'serialization.null.format'='{marker}'")?;
        }
        let rows = counted(self.rows() + self.rejected_rows(), "row");
        write!(f, "{rows} in {}: ", counted(self.files(), "file"))?;
        match (self.rejected_rows(), self.failure_count()) {
            (0, 0) => write!(f, "no errors"),
            (rejected, 0) => write!(f, "{rejected} rejected"),
            (rejected, failed) => {
                write!(f, "{rejected} rejected, {}", counted(failed, "other error"))
            }
        }
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for FaultSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {} {}",
            if self.is_error { "error" } else { "note" },
            self.count,
            self.kind
        )?;
        if !self.column.is_empty() {
            write!(f, " in {}", Printable(self.column.as_bytes()))?;
        }
        writeln!(f, " ({})", self.kind.description())?;
        for (index, example) in self.examples.iter().enumerate() {
            write!(f, "{example}")?;
            // Examples in a row that have the same advice share it.
            fn advice(example: &Example) -> [Option<&str>; 2] {
                [example.error.likely_cause(), example.error.fix()]
            }
            if self.examples.get(index + 1).map(advice) != Some(advice(example)) {
                for (label, text) in ["cause:", "fix:"].into_iter().zip(advice(example)) {
                    text.map_or(Ok(()), |text| {
                        writeln!(f, "  {label:6} {}", Printable(text.as_bytes()))
                    })?;
                }
            }
        }
        if self.examples.is_empty() { Ok(()) } else { writeln!(f) }
    }
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "  {}: {}", self.error.place(), Printable(self.error.message().as_bytes()))?;
        let shown = |bytes| Printable(bytes).to_string().chars().collect::<Vec<char>>();
        let text = self.error.text().unwrap_or_default();
        if self.line.is_empty() {
            return if text.is_empty() { Ok(()) } else { writeln!(f, "    {}", Printable(text)) };
        }
        let (before, after) = self.line.split_at(self.position);
        let (mut line, after) = (shown(before), shown(after));
        if let Some(excess) = line.len().checked_sub(SHOWN_BEFORE + 1) {
            line.splice(..=excess, "...".chars());
        }
        let (indent, room) = (line.len(), SHOWN_CHARACTERS - line.len());
        line.extend(after.iter().take(room));
        let more = if after.len() > room { "..." } else { "" };
        writeln!(f, "    {}{more}", String::from_iter(line))?;
        writeln!(f, "    {:indent$}{}", "", "^".repeat(shown(text).len().clamp(1, room)))
    }
}

//! `hive-serde check`.

use clap::{Args, ValueEnum};
use hive_serde::table::CheckReport;
use hive_serde::{Error, StringLayout};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::flags::Common;
use crate::input::TableArguments;
use crate::output::print;

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    table: TableArguments,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For people: each fault under its line, with its cause and fix
    Text,
    /// One JSON object
    Json,
}

impl Check {
    pub fn run(self) -> Outcome {
        let scan = self.table.scan(&self.common, StringLayout::View)?;
        let report = scan.check().map_err(Failure::in_setup)?;
        match self.format {
            Format::Text => print(&report)?,
            Format::Json => print(format_args!("{:#}", report_json(&report)))?,
        }
        if report.is_clean() { Ok(()) } else { Err(Failure::Reported) }
    }
}

fn report_json(report: &CheckReport) -> Value {
    let faults = report.faults().iter().map(|fault| {
        json!({
            "column": Some(&fault.column).filter(|column| !column.is_empty()),
            "kind": fault.kind.name(),
            "count": fault.count,
            "is_error": fault.is_error,
            "examples": Value::from_iter(fault.examples.iter().map(|it| error_json(&it.error))),
        })
    });
    let null_words = report.null_words().iter();
    let null_words =
        null_words.map(|it| json!({"column": it.column, "word": it.word, "count": it.count}));
    json!({
        "clean": report.is_clean(),
        "files": report.files(),
        "rows": report.rows(),
        "rejected_rows": report.rejected_rows(),
        "faults": Value::from_iter(faults),
        "failures": Value::from_iter(report.failures().iter().map(error_json)),
        "null_words": Value::from_iter(null_words),
    })
}

fn error_json(error: &Error) -> Value {
    let place = error.place();
    json!({
        "file": place.file,
        "line": place.line,
        "row": place.row,
        "offset": place.offset,
        "column": place.column,
        "message": error.message(),
        "text": error.text().map(String::from_utf8_lossy),
        "cause": error.likely_cause(),
        "fix": error.fix(),
    })
}

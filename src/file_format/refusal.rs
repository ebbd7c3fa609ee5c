//! Turns the faults met in writing into counts, or into an error that says what to change.

use crate::error::{Error, ErrorKind, Place, Result};
use crate::report::{Action, Fault, FaultKind, Faults, Report};

/// Drains `faults` into `report`, or fails on the first that the policy refuses and counts none.
/// `rows_before` is how many rows the file holds before those that the faults are of.
pub(crate) fn judge(faults: &mut Faults, rows_before: u64, report: &mut Report) -> Result<()> {
    let (policy, mut counted) = (faults.policy(), Report::default());
    let raised = faults.drain(&mut counted);
    if let Some(fault) = raised.iter().find(|fault| policy.action(fault.kind) == Action::Reject) {
        return Err(refusal(fault, rows_before));
    }
    report.merge(&counted);
    // A reader skips such rows, but a writer has written them.
    raised.iter().for_each(|fault| report.add(&*fault.column, fault.kind, 1));
    Ok(())
}

fn refusal(fault: &Fault, rows_before: u64) -> Error {
    let place = Place {
        row: Some(rows_before + fault.index as u64 + 1),
        column: Some(fault.path.clone()).filter(|path| !path.is_empty()),
        ..Place::default()
    };
    let (kind, (cause, fix)) = (fault.kind, fault.advice.map_or(advice(fault.kind), Into::into));
    let fix = match kind {
        FaultKind::Malformed => fix.into(),
        _ => format!("{fix}; or write it as Hive would (--allow {kind})"),
    };
    let error = Error::new(ErrorKind::Data(kind), &*fault.message).at(place);
    let error = if fault.text.is_empty() { error } else { error.with_text(&fault.text) };
    error.with_cause(cause).with_fix(fix)
}

/// Why such a value would not read back, and what to change.
fn advice(kind: FaultKind) -> (&'static str, &'static str) {
    match kind {
        FaultKind::Separator => (
            "a reader would split the value there",
            r"choose other separators; for strings, ESCAPED BY '\\' is enough",
        ),
        FaultKind::LineBreak => (
            "a reader would end the row there",
            r"declare ESCAPED BY '\\', which protects LF and CR, or choose another LINES TERMINATED BY",
        ),
        FaultKind::NullMarker => (
            "the format writes this value and NULL alike",
            "for a single value, choose another marker with NULL DEFINED AS; for a collection of one NULL, store the table AS ORC or PARQUET",
        ),
        FaultKind::DuplicateKey => {
            ("a reader keeps only the first of equal keys", "remove the repeated entry")
        }
        FaultKind::NullKey => ("Hive drops an entry without a key", "remove the entry"),
        FaultKind::TooLong => {
            ("a reader would cut the text", "declare a greater length, or STRING")
        }
        FaultKind::Overflow => {
            ("it would read back as NULL", "declare a wider type, or change the value")
        }
        FaultKind::Truncated | FaultKind::Precision => {
            ("the finer part would be lost", "declare a finer type, or round the value first")
        }
        FaultKind::Encoding => (
            "it would read back with a replacement character",
            "keep the table in UTF-8, and bytes that are no text in a BINARY column",
        ),
        FaultKind::Header => (
            "the row looks like a header line",
            "leave it out, and set 'skip.header.line.count'='1' to have a header written",
        ),
        _ => (
            "it would not read back equal",
            "change the value, or store the table AS ORC or PARQUET",
        ),
    }
}

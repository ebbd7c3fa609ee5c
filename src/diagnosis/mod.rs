//! Why data does not fit its table, and what to change.
//!
//! It looks at a file's first lines, and at records that have failed. It never changes how a value
//! is read.

mod field_count;
mod first_lines;
mod header;
mod layout;
mod separator;
mod signature;
mod values;

use std::cell::LazyCell;
use std::sync::Arc;

use bytes::Bytes;

pub(crate) use first_lines::FirstLines;
pub(crate) use header::is_title;
pub(crate) use layout::{Splitter, is_quoted};
pub(crate) use separator::{COMMON_SEPARATORS, long_separator};
pub(crate) use signature::{Signature, is_binary};

use self::first_lines::Line;
use self::layout::Layout;
use self::separator::{Judge, Misfit};
use crate::error::{Error, ErrorKind};
use crate::report::{Fault, FaultKind, Policy};
use crate::schema::TableDef;
use crate::values::charset::Charset;

/// A likely cause and its fix.
#[derive(Clone)]
pub(crate) struct Advice {
    pub cause: String,
    pub fix: String,
}

impl Advice {
    fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: fix.into() }
    }

    fn and(self, other: Self) -> Self {
        Self::new(
            format!("{}, and {}", self.cause, other.cause),
            format!("{}, and {}", self.fix, other.fix),
        )
    }
}

/// Whether text is one of the words that people and programs write for a missing value.
pub(crate) fn is_null_word(text: &[u8]) -> bool {
    let words =
        ["null", "\\N", "NA", "N/A", "#N/A", "None", "nil", "(null)", "<null>", "NaT", "-", "?"];
    words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

/// A fault that one of a file's first lines shows.
struct Finding {
    kind: FaultKind,
    /// Records equal to these lines have the fault, wherever they stand; with none, all do.
    lines: std::ops::Range<usize>,
    advice: Advice,
}

/// What one file's first lines show.
pub(crate) struct Diagnosis {
    table: Arc<TableDef>,
    lines: Vec<Line>,
    findings: Vec<Finding>,
}

impl Diagnosis {
    /// A diagnosis that has seen no lines, or only binary ones.
    pub fn blind(table: &Arc<TableDef>) -> Self {
        Self { table: table.clone(), lines: Vec::new(), findings: Vec::new() }
    }

    pub fn of_text(table: &Arc<TableDef>, first_lines: FirstLines) -> Self {
        let layout = Layout::of(table);
        let charset = Charset::of(table).ok().flatten();
        let signature = signature_of(&first_lines, layout.as_ref(), charset);
        let mut lines = first_lines.lines;
        let findings = if let Some(signature) = signature {
            vec![Finding { kind: FaultKind::Encoding, lines: 0..0, advice: signature.advice() }]
        } else {
            if let Some(charset) = charset.filter(|charset| !charset.is_wide()) {
                lines.iter_mut().for_each(|line| line.decode(&charset));
            }
            examine(table, layout.as_ref(), first_lines.skipped.as_deref(), &lines)
        };
        Self { table: table.clone(), lines, findings }
    }

    /// The kinds of fault that the first lines show.
    pub fn kinds(&self) -> impl Iterator<Item = FaultKind> {
        self.findings.iter().map(|finding| finding.kind)
    }

    /// The error of a file that is not text in the table's encoding at all.
    pub fn file_error(&self, policy: Policy) -> Option<Error> {
        let kind = FaultKind::Encoding;
        let finding =
            self.findings.iter().find(|found| found.kind == kind && !policy.allows(kind))?;
        let error =
            Error::new(ErrorKind::Data(kind), "the file is not the text that the table declares");
        Some(error.with_cause(&finding.advice.cause).with_fix(&finding.advice.fix))
    }

    fn finding_for(&self, record: &[u8], policy: Policy) -> Option<&Finding> {
        self.findings.iter().find(|finding| {
            let lines = &self.lines[finding.lines.clone()];
            !policy.allows(finding.kind)
                && !record.is_empty()
                && (lines.is_empty() || lines.iter().any(|line| line.raw == record))
        })
    }

    /// The fault, not allowed by `policy`, that the first lines show a record to have. It goes by
    /// the record's bytes, so every split gives the same answer.
    pub fn fault_of(&self, record: &[u8], policy: Policy) -> Option<FaultKind> {
        self.finding_for(record, policy).map(|finding| finding.kind)
    }

    /// The error, without a place, for a record that [`fault_of`](Self::fault_of) names.
    pub fn record_error(&self, record: &[u8], policy: Policy) -> Option<Error> {
        let Finding { kind, lines, advice } = self.finding_for(record, policy)?;
        let message = match self.lines[lines.clone()].last() {
            Some(header) if header.raw == record => "the line holds the column names",
            Some(_) => "the line stands above the column names",
            None => "the text is not laid out as the table declares",
        };
        let error = Error::new(ErrorKind::Data(*kind), message).with_text(record);
        Some(advise(error, *kind, Some(advice.clone())))
    }

    /// The first line, from 1, that `policy` would reject for what the first lines show.
    pub fn first_rejection(&self, policy: Policy) -> Option<(u64, Error)> {
        let file_error = self.file_error(policy).map(|error| (1, error));
        let rejection = |line: &Line| Some((line.number, self.record_error(&line.raw, policy)?));
        file_error.or_else(|| self.lines.iter().find_map(rejection))
    }

    /// The record whose field count the others must have.
    pub fn first_data_record(&self, policy: Policy) -> Option<Bytes> {
        let mut records = self.lines.iter().map(|line| &line.raw);
        records.find(|record| self.fault_of(record, policy) != Some(FaultKind::Header)).cloned()
    }

    /// The errors, without places, for a SerDe's faults in one record. `is_cut_off` says that the
    /// record is a file's last and lacks its line end.
    pub fn fault_errors(&self, faults: &[&Fault], record: &[u8], is_cut_off: bool) -> Vec<Error> {
        let is_ragged = faults.iter().any(|fault| fault.kind == FaultKind::FieldCount);
        let shared = LazyCell::new(|| self.record_advice(record, is_ragged, is_cut_off));
        let error = |fault: &&Fault| {
            let advice = match fault.kind {
                _ if fault.advice.is_some() => {
                    fault.advice.map(|[cause, fix]| Advice::new(cause, fix))
                }
                FaultKind::Encoding => Some(values::encoding(&self.table, record)),
                _ => shared.clone().or_else(|| values::advice(&self.table, fault)),
            };
            let error = Error::new(ErrorKind::Data(fault.kind), &*fault.message);
            advise(error.with_text(&fault.text), fault.kind, advice)
        };
        faults.iter().map(error).collect()
    }

    /// What is wrong with a failed record as a whole, which would explain its values' faults too.
    fn record_advice(&self, record: &[u8], is_ragged: bool, is_cut_off: bool) -> Option<Advice> {
        let columns = self.table.columns();
        if header::names_all(record, columns, Splitter::of(&self.table).as_ref()) {
            return Some(header::repeated());
        }
        let is_first = self.lines.first().is_some_and(|line| line.raw == record);
        // Beside a first column of strings, `Total` could be a value.
        let is_word_astray =
            is_ragged || columns.first().is_some_and(|first| !values::is_text(&first.data_type));
        if let Some(advice) = header::footer(record).filter(|_| is_word_astray && !is_first) {
            return Some(advice);
        }
        let layout = Layout::of(&self.table).filter(|_| !record.is_empty())?;
        let headers = self.findings.iter().map(|finding| finding.lines.end).max().unwrap_or(0);
        let mut lines = &self.lines[headers..];
        // Only the last can be long, and it must not be cut up again for every short bad record.
        if let [others @ .., last] = lines
            && last.raw.len() > FirstLines::MOST_BYTES + 2 * record.len()
        {
            lines = others;
        }
        let is_among = |lines: &[Line]| lines.iter().any(|line| line.raw == record);
        if (is_ragged || is_among(lines))
            && let Some((count, advice)) = header::preamble(lines, columns, &layout.splitter)
            && (is_among(&lines[..count]) || layout.splitter.count(lines[0].text()) < columns.len())
        {
            return Some(advice);
        }
        field_count::advice(
            &Judge { table: &self.table, layout: &layout, lines },
            record,
            is_cut_off,
        )
    }
}

fn advise(error: Error, kind: FaultKind, advice: Option<Advice>) -> Error {
    let allow = format!("allow this kind (--allow {kind}) to take Hive's result");
    match (advice, kind) {
        (Some(advice), FaultKind::Malformed) => error.with_cause(advice.cause).with_fix(advice.fix),
        (Some(advice), _) => {
            error.with_cause(advice.cause).with_fix(format!("{}; or {allow}", advice.fix))
        }
        (None, FaultKind::Malformed) => error.with_fix("correct or remove the record"),
        (None, _) => error.with_fix(format!("correct the data or the column's type; or {allow}")),
    }
}

fn signature_of(
    first_lines: &FirstLines,
    layout: Option<&Layout>,
    charset: Option<Charset>,
) -> Option<Signature> {
    let lines = || {
        first_lines
            .skipped
            .as_deref()
            .into_iter()
            .chain(first_lines.lines.iter().map(|line| &*line.raw))
    };
    let first = lines().next()?;
    // These formats may have a line end before the bytes that tell them from text.
    let signature =
        if [b"ORC", b"Obj", b"SEQ", b"RCF"].iter().any(|magic| first.starts_with(*magic)) {
            let starts: Vec<_> = lines().map(|line| &line[..line.len().min(4096)]).collect();
            Signature::of(&starts.join(&b'\n'))
        } else {
            Signature::of(first)
        }?;
    // Such a separator puts the bytes of UTF-16 into other text.
    let mimics = |layout: &Layout| matches!(layout.splitter.separator[..], [0 | 0xfe | 0xff]);
    let is_expected =
        charset.is_some_and(|charset| charset.is_wide()) || layout.is_some_and(mimics);
    (!is_expected || !matches!(signature, Signature::WideText(_))).then_some(signature)
}

fn examine(
    table: &TableDef,
    layout: Option<&Layout>,
    skipped: Option<&[u8]>,
    lines: &[Line],
) -> Vec<Finding> {
    let own = layout.map(|layout| &layout.splitter);
    let header = header::find(lines, table.columns(), own);
    let misfit = layout.and_then(|layout| {
        let rows = header.map(|index| &lines[index + 1..]).filter(|rows| !rows.is_empty());
        Judge { table, layout, lines: rows.unwrap_or(lines) }.misfit()
    });
    let mut findings = Vec::new();
    if let Some(index) = header {
        let splitter = misfit.as_ref().map(|misfit| &misfit.splitter).or(own);
        let is_below_rows = splitter.is_some_and(|splitter| {
            let width = splitter.count(lines[index].text());
            !lines[..index].iter().all(|line| is_title(line.text(), width, splitter))
        });
        let advice = header::advice(lines, index, is_below_rows, table.columns(), splitter);
        let advice = misfit.iter().fold(advice, |advice, misfit| advice.and(misfit.advice.clone()));
        let first = if is_below_rows || splitter.is_none() { index } else { 0 };
        findings.push(Finding { kind: FaultKind::Header, lines: first..index + 1, advice });
    }
    if let Some(Misfit { advice, .. }) = misfit {
        findings.push(Finding { kind: FaultKind::Separator, lines: 0..0, advice });
    } else if let (None, Some(line), Some(own)) = (header, skipped, own)
        && let Some(advice) = header::disorder(line, table.columns(), own)
    {
        findings.push(Finding { kind: FaultKind::Header, lines: 0..0, advice });
    }
    findings
}

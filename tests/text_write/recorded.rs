//! The bytes that Hive 4.1 wrote.

use hive_serde::arrow_array::RecordBatch;
use hive_serde::schema::arrow_schema;
use hive_serde::{
    FaultKind, Mode, ReadOptions, ReaderBuilder, Report, Result, SimdLevel, StringLayout,
    TimestampUnit, WriterBuilder,
};

use crate::support::{self, Case, batch_from_json, cases};
use crate::write_with;

/// The cases that we do not write as Hive 4.1 on JDK 17 does, and why.
const EXCEPTIONS: &[(&str, &str)] = &[
    ("double/jdk17-not-shortest", "we write the shortest digits, as JDK 19 and later do"),
    ("double/jdk17-subnormal", "the same"),
    ("float/jdk17-not-shortest", "the same"),
    ("line-delim/crlf-uses-first", "the whole terminator is written"),
    ("line-delim/record-delimiter-ignored", "the terminator that is read is written"),
    ("separator-property/misspelt-collection-key", "both spellings of the key count"),
    ("separator-property/arabic-digit-is-a-number", "only ASCII digits make a number"),
    ("lossy/null-map-key", "Arrow cannot hold a NULL key"),
    ("timestamp/limits", "Arrow cannot hold nanoseconds in the year 9999"),
];

fn batch(case: &Case, strings: StringLayout) -> Result<RecordBatch> {
    let options = ReadOptions {
        timestamp_unit: TimestampUnit::Nanosecond,
        string_layout: strings,
        ..ReadOptions::default()
    };
    Ok(batch_from_json(&arrow_schema(case.table()?.columns(), &options), case.rows().unwrap()))
}

fn write(
    case: &Case,
    mode: Mode,
    strings: StringLayout,
    simd: SimdLevel,
) -> Result<(Vec<u8>, Report)> {
    let (table, batch) = (case.table()?, batch(case, strings)?);
    let zone =
        case.property("hive.local.time.zone").unwrap_or("UTC").replace("+8", "+08").parse()?;
    // The value `a` in a column `a` looks like a header, which is not what these cases are about.
    write_with(
        WriterBuilder::new(table)
            .with_mode(mode)
            .with_allowed([FaultKind::Header])
            .with_time_zone(zone)
            .with_simd(simd),
        &batch,
    )
}

fn comparable_cases() -> Vec<Case> {
    let mut all = cases("text-write.jsonl");
    let count = all.len();
    all.retain(|case| !EXCEPTIONS.iter().any(|(name, _)| *name == case.name));
    assert_eq!(all.len() + EXCEPTIONS.len(), count, "every exception names a case");
    all
}

#[test]
fn hive_mode_writes_hives_bytes() {
    let variants = [
        (StringLayout::View, SimdLevel::Avx512),
        (StringLayout::Offsets, SimdLevel::Avx2),
        (StringLayout::View, SimdLevel::Sse42),
        (StringLayout::Offsets, SimdLevel::Baseline),
    ];
    let mut differences = Vec::new();
    for case in comparable_cases() {
        for (strings, simd) in variants {
            let written = write(&case, Mode::Hive, strings, simd).map(|(bytes, _)| bytes);
            if written.as_ref().ok() != case.output().as_ref() {
                let shown = written.map(|bytes| bytes.escape_ascii().to_string());
                differences.push(format!("{} at {simd:?}: {shown:?}", case.name));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn what_hive_loses_is_counted_and_refused() {
    // We read the first of these back, and write the second with `\n`.
    let saved = ["lossy/custom-line-delim", "lossy/newline-with-escape-but-no-crlf-option"];
    for case in comparable_cases().iter().filter(|case| case.name.starts_with("lossy/")) {
        let write = |mode| write(case, mode, StringLayout::View, SimdLevel::Avx2);
        let is_counted = !write(Mode::Hive).unwrap().1.is_empty();
        assert_eq!(is_counted, case.name != saved[0], "{}", case.name);
        assert_eq!(write(Mode::Checked).is_ok(), saved.contains(&&*case.name), "{}", case.name);
    }
}

#[test]
fn checked_mode_refuses_exactly_what_would_not_read_back() {
    for case in comparable_cases().iter().filter(|case| !case.is_error()) {
        let table = case.table().unwrap();
        let rows = batch(case, StringLayout::View).unwrap();
        let reads_back = |bytes: Vec<u8>| {
            let builder = ReaderBuilder::new(table.clone()).with_allowed([FaultKind::Header]);
            let reader =
                builder.with_timestamp_unit(TimestampUnit::Nanosecond).build_from_bytes(bytes);
            let read = reader.and_then(|mut reader| reader.read_all());
            read.is_ok_and(|read| {
                support::rows(&read) == support::rows(std::slice::from_ref(&rows))
            })
        };
        let write = |mode| write(case, mode, StringLayout::View, SimdLevel::Avx2);
        match write(Mode::Checked) {
            Ok((bytes, _)) => assert!(reads_back(bytes), "{} was written", case.name),
            Err(error) => {
                assert!(!reads_back(write(Mode::Hive).unwrap().0), "{}: {error}", case.name)
            }
        }
    }
}

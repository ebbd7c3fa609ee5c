//! Replays what real Hive read and wrote.

use hive_serde::arrow_array::RecordBatch;
use hive_serde::report::{Action, Faults};
use hive_serde::row_format::{Cells, Output, RecordBuffer, RecordKind, Records};
use hive_serde::schema::{Projection, arrow_schema, classes};
use hive_serde::{
    Error, Mode, Policy, ReadOptions, ReaderBuilder, Registry, Report, Result, TableDef,
    WriteOptions, WriterBuilder,
};
use serde_json::Value;

use crate::support::{self, Case, TableCase, assert_rows, latin1_bytes};

fn table_of(case: &Case) -> Result<TableDef> {
    Ok(case.table()?.with_serde(case.json["serde"].as_str().unwrap()))
}

/// Hive 4.1's answer, or 3.1's for OpenX, which does not load in 4.1. `None` is a failure.
fn answer<'a>(case: &'a Case, key: &str) -> Option<&'a Value> {
    let is_openx = case.json["serde"] == classes::OPENX_JSON_SERDE;
    if is_openx { &case.json["older"]["3.1"] } else { &case.json }.get(key)
}

fn records<'a>(texts: impl Iterator<Item = &'a Value>) -> Records {
    let mut data = Vec::new();
    let spans = texts.map(|text| {
        let start = data.len() as u32;
        data.extend(latin1_bytes(text.as_str().unwrap()));
        start..data.len() as u32
    });
    Records { spans: spans.collect(), data: data.into() }
}

fn verdict(faults: &mut Faults) -> Result<()> {
    let (policy, raised) = (faults.policy(), faults.drain(&mut Report::default()));
    let rejected = raised.iter().find(|fault| policy.action(fault.kind) == Action::Reject);
    rejected.map_or(Ok(()), |fault| Err(Error::invalid(&fault.message)))
}

fn read(case: &Case, mode: Mode) -> Result<Vec<RecordBatch>> {
    let table = table_of(case)?;
    let time_zone = case.property("hive.local.time.zone").unwrap_or("UTC").parse()?;
    let options = ReadOptions { policy: mode.into(), time_zone, ..ReadOptions::default() };
    let Some(rows) = case.json["input"].as_array() else {
        return ReaderBuilder::new(table)
            .with_options(options)
            .build_from_bytes(case.input())?
            .read_all();
    };
    let serde = Registry::default().serde(table.serde_class())?;
    let table = serde.effective_table(&table)?.unwrap_or(table);
    let mut deserializer =
        serde.deserializer(&table, &Projection::all(table.columns().len()), &options)?;
    let mut faults = Faults::new(options.policy);
    if let Some(first) = rows[0].as_array() {
        let column = |position| Some(records(rows.iter().map(|row| &row[position])));
        let cells = Cells { rows: rows.len(), columns: (0..first.len()).map(column).collect() };
        deserializer.cells(&cells, 0..rows.len(), &mut faults)?;
    } else {
        deserializer.records(&records(rows.iter()), 0..rows.len(), &mut faults)?;
    }
    verdict(&mut faults)?;
    Ok(vec![RecordBatch::try_new(arrow_schema(table.columns(), &options), deserializer.finish()?)?])
}

fn as_text(bytes: &[u8]) -> Value {
    bytes.iter().copied().map(char::from).collect::<String>().into()
}

fn record_at(buffer: &RecordBuffer, row: usize) -> Value {
    as_text(&buffer.data[row.checked_sub(1).map_or(0, |row| buffer.ends[row])..buffer.ends[row]])
}

/// What we write in Hive mode, in the form of a case's `output`.
fn write(case: &Case) -> Result<Value> {
    let table = table_of(case)?;
    let batch = crate::batch(&table, case.rows().unwrap());
    let serde = Registry::default().serde(table.serde_class())?;
    let mut output = match serde.record_kind() {
        RecordKind::Text => return Ok(as_text(&crate::write(&table, &batch, Mode::Hive)?)),
        RecordKind::Binary => Output::Records(RecordBuffer::default()),
        RecordKind::Cells => Output::Cells(vec![RecordBuffer::default(); batch.num_columns()]),
    };
    let options = WriteOptions { policy: Policy::new(Mode::Hive), ..WriteOptions::default() };
    let mut faults = Faults::new(options.policy);
    serde.serializer(&table, &options)?.serialize(batch.columns(), &mut output, &mut faults)?;
    verdict(&mut faults)?;
    let row = |row| match &output {
        Output::Records(buffer) => record_at(buffer, row),
        Output::Cells(columns) => columns.iter().map(|column| record_at(column, row)).collect(),
        Output::Lines(..) => unreachable!(),
    };
    Ok((0..batch.num_rows()).map(row).collect())
}

#[track_caller]
fn assert_all(file: &str, difference: impl Fn(&Case) -> Option<String>) {
    let differs = |case: &Case| Some(format!("{}: {}", case.name, difference(case)?));
    let differences: Vec<_> = support::cases(file).iter().filter_map(differs).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// Our rows and Hive's, spelled alike.
fn both_rows(batches: &[RecordBatch], hives: &Value) -> (Vec<Value>, Vec<Value>) {
    (
        support::rows(batches),
        support::canonical_rows(batches[0].schema_ref(), hives.as_array().unwrap()),
    )
}

#[test]
fn hive_mode_reads_as_hive_does() {
    assert_all("serde-read.jsonl", |case| match (read(case, Mode::Hive), answer(case, "rows")) {
        (Err(_), None) => None,
        (Err(error), Some(_)) => Some(error.to_string()),
        (Ok(batches), None) => {
            Some(format!("Hive fails, but we read {:?}", support::rows(&batches)))
        }
        (Ok(batches), Some(rows)) => {
            let (ours, hives) = both_rows(&batches, rows);
            let row =
                (0..ours.len().max(hives.len())).find(|&row| ours.get(row) != hives.get(row))?;
            Some(format!("row {row} is {:?}, not {:?}", ours.get(row), hives.get(row)))
        }
    });
}

#[test]
fn checked_mode_keeps_each_value_that_hive_reads() {
    fn keeps(ours: &Value, hives: &Value) -> bool {
        match (ours.as_array(), hives.as_array()) {
            (Some(ours), Some(hives)) => {
                ours.len() == hives.len() && ours.iter().zip(hives).all(|(a, b)| keeps(a, b))
            }
            _ => hives.is_null() || ours == hives,
        }
    }
    assert_all("serde-read.jsonl", |case| {
        let (hives, input) = (answer(case, "rows")?.as_array()?, case.json["input"].as_str()?);
        input.split_inclusive('\n').zip(hives).find_map(|(line, hives)| {
            let mut json = case.json.clone();
            json["input"] = line.into();
            let batches = read(&Case { name: String::new(), json }, Mode::Checked)
                .ok()
                .filter(|it| !it.is_empty())?;
            let (ours, hives) = both_rows(&batches, &Value::Array(vec![hives.clone()]));
            (!keeps(&ours[0], &hives[0]))
                .then(|| format!("{line:?} is {}, not {}", ours[0], hives[0]))
        })
    });
}

#[test]
fn hive_mode_writes_as_hive_does() {
    assert_all("serde-write.jsonl", |case| match (write(case), answer(case, "output")) {
        (Err(_), None) => None,
        (Err(error), Some(_)) => Some(error.to_string()),
        (Ok(ours), hives) => (Some(&ours) != hives)
            .then(|| format!("\n  ours {ours}\n  hive {}", hives.unwrap_or(&Value::Null))),
    });
}

#[test]
fn tables_that_hive_wrote() {
    let prefixes = [
        "opencsv",
        "regex",
        "multi_delimit",
        "json_",
        "seq_lazybinary",
        "rc_",
        "la_hive23_seq",
        "la_hive23_rc",
        "la_hive41_seq",
        "la_hive41_rc",
    ];
    for case in prefixes.into_iter().flat_map(support::table_cases) {
        // Hive 2 stores an instant, and Hive 4 the wall clock.
        let zone = if case.name.starts_with("la_hive23") { "America/Los_Angeles" } else { "UTC" };
        let read = |path| {
            let builder = ReaderBuilder::new(case.table())
                .with_mode(Mode::Hive)
                .with_time_zone(zone.parse()?);
            builder.build_from_path(path)?.read_all()
        };
        let batches = case
            .files()
            .into_iter()
            .flat_map(|path| read(path).unwrap_or_else(|e| panic!("{}: {e}", case.name)));
        assert_rows(&case.name, &batches.collect::<Vec<_>>(), &in_microseconds(&case));
    }
}

/// The `la_` tables have years that nanoseconds cannot hold, and one value that needs them.
fn in_microseconds(case: &TableCase) -> Vec<Value> {
    let cut =
        |row: &Value| row.to_string().replace(":00.123456789", ":00.123456000").parse().unwrap();
    case.rows.iter().map(cut).collect()
}

#[test]
fn a_time_zone_writes_the_dates_and_times_of_hive_2() {
    let case = support::table_case("la_hive23_rc_binary");
    let (table, zone) = (case.table(), "America/Los_Angeles".parse().unwrap());
    let mut writer =
        WriterBuilder::new(table.clone()).with_time_zone(zone).build(Vec::new()).unwrap();
    writer.write(&crate::batch(&table, &in_microseconds(&case))).unwrap();
    // Under the default zone, a reader gives the values as they are stored.
    let stored = |file| support::rows(&crate::read(&table, file, Mode::Hive).unwrap());
    let (ours, hives) =
        (stored(writer.into_inner().unwrap()), stored(std::fs::read(&case.files()[0]).unwrap()));
    // Of the two 01:30s on this day, Hive 2 takes the later and we the earlier.
    let is_unique = |row: &&Value| !row[2].to_string().contains("2020-11-01 0");
    assert!(
        ours.iter().filter(is_unique).eq(hives.iter().filter(is_unique)),
        "{ours:?}\n{hives:?}"
    );
}

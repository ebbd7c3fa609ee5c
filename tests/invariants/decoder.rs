//! Reading delimited text.

use arbitrary::{Arbitrary, Result, Unstructured};
use hive_serde::testing::TextSample;
use hive_serde::{FaultKind, Mode, ReaderBuilder, SimdLevel, StringLayout, TimestampUnit};
use serde_json::Value;

use super::reading::Reading;
use super::reference::{Line, Reference, fit_to_unit};
use super::{LEVELS, ZONES};

/// A file, and the choices that a caller has in reading it.
#[derive(Debug)]
pub struct DecoderInput {
    pub unit: TimestampUnit,
    layout: StringLayout,
    zone: &'static str,
    level: SimdLevel,
    chunk_sizes: [usize; 3],
    batch_rows: usize,
    batch_bytes: usize,
    /// A bit for each column to project.
    wanted: u8,
    pub sample: TextSample,
}

impl<'a> Arbitrary<'a> for DecoderInput {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        let longest = *source.choose(&[70, 1, 3, 300, 5000])?;
        let mut size = || source.int_in_range(1..=longest);
        Ok(Self {
            chunk_sizes: [size()?, size()?, size()?],
            unit: *source.choose(&[TimestampUnit::Microsecond, TimestampUnit::Nanosecond])?,
            layout: *source.choose(&[StringLayout::View, StringLayout::Offsets])?,
            zone: source.choose(&ZONES)?,
            level: *source.choose(&LEVELS)?,
            batch_rows: *source.choose(&[8192, 1, 2, 7, 63, 64, 65])?,
            batch_bytes: *source.choose(&[1 << 20, 1 << 20, 1, 200])?,
            wanted: source.arbitrary()?,
            sample: source.arbitrary()?,
        })
    }
}

impl DecoderInput {
    pub fn check(&self) {
        self.check_against_reference();
        self.check_chunking();
        self.check_keeps_hives_values();
    }

    pub fn builder(&self, mode: Mode) -> ReaderBuilder {
        ReaderBuilder::new(self.sample.table.clone())
            .with_mode(mode)
            .with_timestamp_unit(self.unit)
            .with_string_layout(self.layout)
            .with_time_zone(self.zone.parse().unwrap())
    }

    fn read_past_rejects(&self, builder: ReaderBuilder) -> Reading {
        Reading::past_rejects(builder, |builder| Reading::whole(builder, self.sample.text.clone()))
    }

    fn reference_lines(&self) -> Vec<Line<'_>> {
        let mut lines = Reference::new(&self.sample.table, self.zone).read(&self.sample.text);
        for row in lines.iter_mut().filter_map(|line| line.row.as_mut()) {
            fit_to_unit(row, self.sample.table.columns(), self.unit);
        }
        lines
    }

    /// In Hive mode, every SIMD level gives the reference's rows, and so does a projection.
    pub fn check_against_reference(&self) {
        let lines = self.reference_lines();
        let rows: Vec<_> = lines.iter().filter_map(|line| line.row.clone()).collect();
        let malformed = lines.iter().filter(|line| line.row.is_none());
        let malformed: Vec<_> = malformed.map(|line| line.offset as u64).collect();
        let mut report = None;
        for level in LEVELS {
            let reading = self.read_past_rejects(self.builder(Mode::Hive).with_simd(level));
            assert_eq!(reading.rejected, malformed, "{level:?}: the rejected records");
            reading.assert_rows(&rows, &format!("{level:?}"));
            assert_eq!(*report.get_or_insert(reading.report.clone()), reading.report, "{level:?}");
        }
        if malformed.is_empty() {
            let columns = self.sample.table.columns();
            let wanted = (0..columns.len()).rev().filter(|at| self.wanted >> (at % 8) & 1 == 1);
            let names = wanted.clone().map(|at| &columns[at].name);
            let project = |row: &Value| wanted.clone().map(|at| row[at].clone()).collect();
            self.read_past_rejects(self.builder(Mode::Hive).with_columns(names))
                .assert_rows(&rows.iter().map(project).collect::<Vec<_>>(), "a projection");
        }
    }

    /// Chunks, batch bounds and the SIMD level change neither rows, report, rejects nor error.
    pub fn check_chunking(&self) {
        let text = &self.sample.text;
        let varied = |builder: ReaderBuilder| {
            let builder = builder.with_batch_size(self.batch_rows);
            let builder = builder.with_batch_bytes(self.batch_bytes).with_simd(self.level);
            Reading::chunked(builder, text, &self.chunk_sizes)
        };
        for mode in [Mode::Checked, Mode::Hive] {
            let whole = Reading::whole(self.builder(mode), text.clone());
            varied(self.builder(mode)).assert_same(&whole, &format!("{mode:?}"));
            if whole.error.is_some() {
                let whole = self.read_past_rejects(self.builder(mode));
                Reading::past_rejects(self.builder(mode), varied)
                    .assert_same(&whole, &format!("{mode:?}, with a reject handler"));
            }
        }
    }

    /// Checked mode rejects a line or keeps every non-NULL value that Hive reads from it.
    pub fn check_keeps_hives_values(&self) {
        // Hive cuts UTF-16 into lines before it decodes them, and checked mode after.
        if self.sample.dialect.encoding.as_deref() == Some("UTF-16LE") {
            return;
        }
        let builder = self.builder(Mode::Checked).with_allowed([FaultKind::EmptyLine]);
        let reading = self.read_past_rejects(builder);
        let mut lines = self.reference_lines();
        lines.retain(|line| !reading.rejected.contains(&(line.offset as u64)));
        for (row, line) in reading.rows.iter().zip(&lines) {
            let hive = line.row.as_ref().expect("a line on which Hive fails is rejected");
            assert!(keeps(row, hive), "at {}, read {row} but Hive reads {hive}", line.offset);
        }
        assert!(reading.error.is_some() || reading.rows.len() == lines.len(), "rows are missing");
    }
}

fn keeps(ours: &Value, hive: &Value) -> bool {
    match (ours, hive) {
        (_, Value::Null) => true,
        (Value::Array(ours), Value::Array(hive)) => {
            ours.len() == hive.len() && ours.iter().zip(hive).all(|(a, b)| keeps(a, b))
        }
        (Value::Object(ours), Value::Object(hive)) => {
            ours["tag"] == hive["tag"] && keeps(&ours["value"], &hive["value"])
        }
        _ => ours == hive,
    }
}

//! Writing delimited text, and reading it back.

use arbitrary::{Arbitrary, Result, Unstructured};
use hive_serde::arrow_array::RecordBatch;
use hive_serde::testing::BatchSample;
use hive_serde::{ErrorKind, FaultKind, Mode, ReaderBuilder, SimdLevel, WriterBuilder};

use super::reading::Reading;
use super::{LEVELS, ZONES};
use crate::support;

/// How many refused rows are looked into, before the rest of a batch is given up.
const MOST_REFUSALS: usize = 6;

/// Some rows, and the choices that a caller has in writing them.
#[derive(Debug)]
pub struct RoundTripInput {
    zone: &'static str,
    level: SimdLevel,
    batch_rows: usize,
    pub sample: BatchSample,
}

impl<'a> Arbitrary<'a> for RoundTripInput {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        Ok(Self {
            zone: source.choose(&ZONES)?,
            level: *source.choose(&LEVELS)?,
            batch_rows: source.int_in_range(1..=70)?,
            sample: source.arbitrary()?,
        })
    }
}

pub fn write(builder: WriterBuilder, batches: &[RecordBatch]) -> hive_serde::Result<Vec<u8>> {
    let mut writer = builder.build(Vec::new())?;
    batches.iter().try_for_each(|batch| writer.write(batch))?;
    writer.into_inner()
}

impl RoundTripInput {
    pub fn check(&self) {
        self.check_reads_back();
        self.check_same_bytes();
    }

    fn writer(&self) -> WriterBuilder {
        WriterBuilder::new(self.sample.table.clone()).with_time_zone(self.zone.parse().unwrap())
    }

    fn read(&self, mode: Mode, file: &[u8]) -> Reading {
        let builder = ReaderBuilder::new(self.sample.table.clone());
        let builder = builder.with_options(self.sample.options.clone()).with_mode(mode);
        Reading::whole(builder.with_time_zone(self.zone.parse().unwrap()), file.to_vec())
    }

    /// A checked write reads back equal, and refuses only rows that would not. Returns how many
    /// rows it wrote and how many it refused.
    pub fn check_reads_back(&self) -> (usize, usize) {
        let mut batch = self.sample.batch.clone();
        for refused in 0.. {
            let error =
                match write(self.writer().with_simd(self.level), std::slice::from_ref(&batch)) {
                    Ok(file) => {
                        let rows = support::rows(&[batch]);
                        let what = format!("reading back b\"{}\"", file.escape_ascii());
                        self.read(Mode::Checked, &file).assert_rows(&rows, &what);
                        if self.sample.dialect.encoding.as_deref() != Some("UTF-16LE") {
                            self.read(Mode::Hive, &file).assert_rows(&rows, &what);
                        }
                        return (rows.len(), refused);
                    }
                    Err(error) => error,
                };
            let ErrorKind::Data(kind) = error.kind() else { panic!("{error}") };
            let row = error.place().row.expect("a refusal names its row") as usize - 1;
            // A file's first lines are judged together.
            let judged = if row < 10 && [FaultKind::Header, FaultKind::Separator].contains(&kind) {
                10
            } else {
                row + 1
            };
            self.assert_would_not_read_back(&batch.slice(0, judged.min(batch.num_rows())), &error);
            let rest = if refused < MOST_REFUSALS { batch.num_rows() - row - 1 } else { 0 };
            let parts = [batch.slice(0, row), batch.slice(row + 1, rest)];
            batch = arrow_select::concat::concat_batches(&batch.schema(), &parts).unwrap();
        }
        unreachable!("each refusal leaves fewer rows")
    }

    fn assert_would_not_read_back(&self, batch: &RecordBatch, refusal: &hive_serde::Error) {
        // This is refused even at the end of a row, where the escape has nothing to hide.
        if refusal.message().contains("ends in the escape") {
            return;
        }
        let batches = std::slice::from_ref(batch);
        let file = write(self.writer().with_allowed(FaultKind::ALL.iter().copied()), batches);
        let Ok(file) = file else { return };
        let reading = self.read(Mode::Checked, &file);
        let reads_back = reading.error.is_none() && reading.rows == support::rows(batches);
        assert!(!reads_back, "b\"{}\" reads back, yet: {refusal}", file.escape_ascii());
    }

    /// In Hive mode, neither the SIMD level nor the cut into batches changes a byte.
    pub fn check_same_bytes(&self) {
        let (whole, size) = (&self.sample.batch, self.batch_rows);
        let piece = |start: usize| whole.slice(start, size.min(whole.num_rows() - start));
        let pieces: Vec<_> = (0..whole.num_rows()).step_by(size).map(piece).collect();
        let written = |level, batches: &[RecordBatch]| {
            let file = write(self.writer().with_mode(Mode::Hive).with_simd(level), batches);
            file.unwrap().escape_ascii().to_string()
        };
        let expected = written(self.level, &pieces);
        for level in LEVELS {
            assert_eq!(written(level, std::slice::from_ref(whole)), expected, "{level:?}");
        }
    }
}

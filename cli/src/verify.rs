//! `--verify`: whether the rows that were read back are those that were written.

use std::hash::{DefaultHasher, Hasher as _};
use std::num::Wrapping;

use arrow_array::RecordBatch;
use hive_serde::report::Faults;
use hive_serde::{Column, Error, Report, Result, TimeZone, WriteOptions};

use crate::input::Rows;
use crate::output::Shown;

/// Sums of 64-bit hashes, which take no memory and ignore the order of rows: partitioning changes it.
pub struct Fingerprint {
    columns: Vec<Column>,
    options: WriteOptions,
    rows: u64,
    of_rows: Wrapping<u64>,
    of_columns: Vec<Wrapping<u64>>,
}

impl Fingerprint {
    pub fn new(columns: Vec<Column>, time_zone: &TimeZone) -> Self {
        let options = WriteOptions { time_zone: time_zone.clone(), ..WriteOptions::default() };
        let of_columns = vec![Wrapping(0); columns.len()];
        Self { columns, options, rows: 0, of_rows: Wrapping(0), of_columns }
    }

    /// Adds a batch that has the columns in order, in any compatible layout.
    pub fn add(&mut self, batch: &RecordBatch) -> Result<()> {
        let options = &self.options;
        let (mut text, mut rows) = (Vec::new(), vec![DefaultHasher::new(); batch.num_rows()]);
        for ((array, column), sum) in
            batch.columns().iter().zip(&self.columns).zip(&mut self.of_columns)
        {
            let mut faults = Faults::new(options.policy);
            let shown = Shown::new(array, &column.data_type, options, &mut faults)?;
            if let Some(fault) = faults.drain(&mut Report::default()).first() {
                return Err(mismatch(&fault.message).in_column(&column.name));
            }
            for (index, row) in rows.iter_mut().enumerate() {
                text.clear();
                shown.write_cell(index, &mut text);
                let mut cell = DefaultHasher::new();
                cell.write(&text);
                *sum += cell.finish();
                row.write_u64(cell.finish());
            }
        }
        self.rows += batch.num_rows() as u64;
        self.of_rows += rows.iter().map(|row| Wrapping(row.finish())).sum::<Wrapping<u64>>();
        Ok(())
    }

    /// Fails unless `result` has the same rows.
    pub fn compare(&self, mut result: Rows) -> Result<()> {
        let mut found = Self::new(self.columns.clone(), &self.options.time_zone);
        result.show_progress();
        result.for_each(|batch| found.add(batch))?;
        if found.rows != self.rows {
            return Err(mismatch(&format!("{} rows read back as {}", self.rows, found.rows)));
        }
        let differs = |&index: &usize| found.of_columns[index] != self.of_columns[index];
        match (0..self.columns.len()).find(differs) {
            Some(index) => {
                Err(mismatch("values read back as others").in_column(&self.columns[index].name))
            }
            None if found.of_rows != self.of_rows => Err(mismatch("values changed rows")),
            None => Ok(()),
        }
    }
}

fn mismatch(how: &str) -> Error {
    Error::corrupt(format!("the result differs from the source: {how}"))
}

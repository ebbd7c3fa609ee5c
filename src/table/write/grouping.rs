//! Finds the partition of each row.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::RecordBatch;

use crate::error::{Error, ErrorKind, Place, Result};
use crate::file_format::refusal::judge;
use crate::options::WriteOptions;
use crate::report::{FaultKind, Faults, Report};
use crate::schema::{Column, TableDef};
use crate::table::partition::{self, NULL_NAME, Value};
use crate::values::normalize::{check_layout, match_fields, normalize};
use crate::values::write::TextCells;

/// What local file systems and HDFS allow.
const MAX_NAME_BYTES: usize = 255;

/// Consecutive rows of one partition: its number, and how many they are.
pub(super) type Runs = Vec<(usize, u32)>;

/// Numbers partitions in the order in which their first rows come.
pub(super) struct Grouper {
    table: Arc<TableDef>,
    fixed: Vec<Option<Value>>,
    options: WriteOptions,
    numbers: HashMap<Vec<u8>, usize>,
    /// The folders of the partitions that were numbered since the caller last emptied this.
    pub new_folders: Vec<String>,
    pub report: Report,
}

/// One partition column of a batch.
struct Key<'a> {
    column: &'a Column,
    fixed: Option<&'a Value>,
    /// `None` if the batch lacks the column.
    cells: Option<TextCells>,
}

impl Key<'_> {
    /// A row's value, with the empty text for NULL.
    fn text(&self, row: usize) -> &[u8] {
        match &self.cells {
            Some(cells) if cells.is_null(row) || cells.get(row) == NULL_NAME.as_bytes() => &[],
            Some(cells) => cells.get(row),
            None => self.fixed.and_then(Option::as_deref).unwrap_or_default().as_bytes(),
        }
    }

    fn note_lost_values(&self, faults: &mut Faults) {
        let Some(cells) = &self.cells else { return };
        for row in (0..cells.len()).filter(|&row| !cells.is_null(row) && self.text(row).is_empty())
        {
            faults.note(FaultKind::Ambiguous, row, cells.get(row), || {
                format!("this partition value would read back as NULL, whose folder is {NULL_NAME}")
            });
        }
    }

    fn folder_name(&self, row: usize) -> Result<String> {
        let value = partition::value_of(&String::from_utf8_lossy(self.text(row)));
        let name = partition::folder_name(self.column, value.as_deref());
        let error = match self.fixed {
            Some(fixed) if *fixed != value => {
                let set = partition::folder_name(self.column, fixed.as_deref());
                Error::invalid(format!("this row is not of the partition {set}, which was given"))
            }
            _ if name.len() > MAX_NAME_BYTES => Error::new(
                ErrorKind::Limit,
                format!("this partition value makes a folder name of over {MAX_NAME_BYTES} bytes"),
            ),
            _ => return Ok(name),
        };
        Err(error.in_column(&*self.column.name).with_text(self.text(row)))
    }
}

impl Grouper {
    pub fn new(table: Arc<TableDef>, fixed: Vec<Option<Value>>, options: WriteOptions) -> Self {
        let (numbers, new_folders, report) = Default::default();
        Self { table, fixed, options, numbers, new_folders, report }
    }

    /// Whether all rows go to one partition.
    pub fn is_fixed(&self) -> bool {
        self.fixed.iter().all(Option::is_some)
    }

    /// The batch's data columns, and its rows' partitions.
    pub fn group(&mut self, batch: &RecordBatch, rows_before: u64) -> Result<(RecordBatch, Runs)> {
        let (data_indices, key_indices) = self.match_columns(batch)?;
        let at_row = |error: Error, row: usize| {
            let row = Some(rows_before + row as u64 + 1);
            let place = Place { row, ..error.place().clone() };
            error.at(place)
        };
        let mut faults = Faults::new(self.options.policy);
        let mut keys = Vec::new();
        let columns = self.table.partition_columns();
        for ((column, fixed), index) in columns.iter().zip(&self.fixed).zip(key_indices) {
            let cells = index.map(|index| {
                let array = faults.in_field(&column.name, |faults| {
                    normalize(batch.column(index), &column.data_type, &self.options, faults)
                });
                let array = array.map_err(|error| error.in_column(&*column.name))?;
                partition::print(column, &array, &self.options, &mut faults)
            });
            let key = Key { column, fixed: fixed.as_ref(), cells: cells.transpose()? };
            faults.in_field(&column.name, |faults| key.note_lost_values(faults));
            keys.push(key);
        }
        judge(&mut faults, rows_before, &mut self.report).map_err(advise)?;

        let (mut runs, mut spelled, mut row) = (Runs::new(), Vec::new(), 0);
        while row < batch.num_rows() {
            let end = end_of_run(&keys, row, batch.num_rows());
            spelled.clear();
            for key in &keys {
                spelled.extend(key.text(row).len().to_le_bytes());
                spelled.extend(key.text(row));
            }
            let number = match self.numbers.get(&spelled) {
                Some(&number) => number,
                None => {
                    let names: Result<Vec<_>> =
                        keys.iter().map(|key| key.folder_name(row)).collect();
                    self.new_folders.push(names.map_err(|error| at_row(error, row))?.join("/"));
                    self.numbers.insert(spelled.clone(), self.numbers.len());
                    self.numbers.len() - 1
                }
            };
            runs.push((number, (end - row) as u32));
            row = end;
        }
        Ok((batch.project(&data_indices)?, runs))
    }

    /// Where the batch has each data column, and each partition column if it has that.
    fn match_columns(&self, batch: &RecordBatch) -> Result<(Vec<usize>, Vec<Option<usize>>)> {
        let (fields, data_columns) = (batch.schema_ref().fields(), self.table.columns());
        let is_there = |(key, fixed): (&Column, &Option<Value>)| {
            fixed.is_none() || fields.iter().any(|field| partition::is_named(key, field.name()))
        };
        let keys = self.table.partition_columns();
        let are_there: Vec<bool> = keys.iter().zip(&self.fixed).map(is_there).collect();
        let expected = keys.iter().zip(&are_there).filter_map(|(key, &is)| is.then_some(key));
        let mut indices = match keys {
            [] => match_fields(data_columns, fields)?,
            _ => {
                let columns: Vec<Column> = data_columns.iter().chain(expected).cloned().collect();
                match_fields(&columns, fields)?
            }
        };
        if self.numbers.is_empty() {
            // Rows may wait for a long time, or there may be none, so this is not left to them.
            let mut layouts = indices.iter().map(|&index| fields[index].data_type());
            data_columns
                .iter()
                .zip(&mut layouts)
                .try_for_each(|(to, from)| check_layout(from, to))?;
        }
        let mut of_keys = indices.split_off(data_columns.len()).into_iter();
        Ok((indices, are_there.into_iter().map(|is| is.then(|| of_keys.next())?).collect()))
    }
}

/// The first row after `start` that is in another partition.
fn end_of_run(keys: &[Key<'_>], start: usize, rows: usize) -> usize {
    if keys.iter().all(|key| key.cells.is_none()) {
        return rows;
    }
    let differs = |&row: &usize| keys.iter().any(|key| key.text(row) != key.text(start));
    (start + 1..rows).find(differs).unwrap_or(rows)
}

/// The usual advice, to choose another file format, does not help with a folder's name.
fn advise(error: Error) -> Error {
    match error.kind() {
        ErrorKind::Data(kind @ FaultKind::Ambiguous) => {
            error.with_fix(format!("change the value, or write it as Hive would (--allow {kind})"))
        }
        _ => error,
    }
}

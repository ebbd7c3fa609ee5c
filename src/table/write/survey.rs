//! Finds the old files that a write replaces, and makes sure that they are the table's.

use std::collections::HashSet;
use std::sync::Arc;

use arrow_array::ArrayRef;

use super::WriteMode;
use super::commit::Target;
use super::staged::StagedFile;
use crate::diagnosis::Signature;
use crate::error::{Error, ErrorKind, Result};
use crate::file_format::ReadPlan;
use crate::options::ReadOptions;
use crate::report::{FaultKind, Policy, Report};
use crate::schema::{HiveType, StoredAs, TableDef};
use crate::table::escape::unescape;
use crate::table::journal::{self, Leftovers};
use crate::table::listing::{Choose, DataFile, Folder, Lister, STRAY};
use crate::table::parallel::{callers, try_map};
use crate::table::partition::{self, Value, Values};
use crate::table::storage::{EntryKind, split_path};

/// The files that must go when `new_files` come, or the reason why those may not come.
pub(super) fn files_to_replace(
    target: &Target,
    new_files: &[StagedFile],
) -> Result<Vec<(String, EntryKind)>> {
    let (old_files, report) = list(target, new_files)?;
    let storage = target.storage.as_ref();
    match target.mode {
        WriteMode::Create if !old_files.is_empty() || !report.is_empty() => {
            let folder = old_files.first().map_or("", |file| split_path(&file.path).0);
            Err(Error::new(ErrorKind::Exists, "the folder already holds files")
                .in_file(storage.locate(folder))
                .with_fix("choose to append or to overwrite, or write to another folder"))
        }
        WriteMode::Create | WriteMode::Append => {
            require_same_table(target, &old_files).map(|()| Vec::new())
        }
        WriteMode::Overwrite | WriteMode::Replace => {
            require_same_table(target, &old_files)?;
            let options = ReadOptions { batch_rows: SAMPLED_ROWS, ..ReadOptions::default() };
            let plan = Arc::new(ReadPlan::new(target.table.definition.clone(), options)?);
            let threads = callers(storage, target.threads, old_files.len());
            try_map(&old_files, threads, |file| require_own(target, file, &plan))?;
            let entry =
                |DataFile { path, size, version, .. }| (path, EntryKind::File { size, version });
            Ok(old_files.into_iter().map(entry).collect())
        }
    }
}

/// Lists the partitions that the mode concerns. An append looks at those that it adds to, so as
/// not to put files into a table of another kind.
fn list(target: &Target, new_files: &[StagedFile]) -> Result<(Vec<DataFile>, Report)> {
    let keys = target.table.definition.partition_columns();
    let is_all_fixed = target.fixed.iter().all(Option::is_some);
    let only_written =
        !is_all_fixed && matches!(target.mode, WriteMode::Append | WriteMode::Overwrite);
    let folders: HashSet<&str> = new_files.iter().map(|file| file.folder.as_str()).collect();
    let written: Vec<Vec<Value>> =
        folders.into_iter().map(|folder| partition::values_ending(folder, keys)).collect();
    let mut choose = |folders: &[Folder], _: &mut Report| {
        let partitions: Vec<&Values> = folders.iter().map(|folder| &*folder.partition).collect();
        let depth = partitions[0].len();
        if depth == 0 {
            return Ok(vec![true]);
        }
        let prefixes: HashSet<_> =
            written.iter().filter_map(|values| values.get(..depth)).collect();
        // Values are compared as they would be written, so that `month=03` is `month=3`.
        let is_chosen = |values: Option<Vec<Value>>| match (&target.fixed[depth - 1], values) {
            (_, Some(values)) if only_written => prefixes.contains(&values[..]),
            (Some(fixed), Some(values)) => values[depth - 1] == *fixed,
            (fixed, _) => !only_written && fixed.is_none(),
        };
        let respelled = partition::respell(&keys[..depth], &partitions, &target.options)?;
        Ok(respelled.into_iter().map(is_chosen).collect())
    };
    list_chosen(target, target.options.policy, &mut choose)
}

fn list_chosen(
    target: &Target,
    policy: Policy,
    choose: &mut Choose<'_>,
) -> Result<(Vec<DataFile>, Report)> {
    let (table, storage) = (&*target.table.definition, target.storage.as_ref());
    let entries = storage.list("")?;
    let leftovers = Leftovers::of(&journal::unsettled(storage, &entries)?);
    let threads = target.threads;
    let mut lister =
        Lister { table, storage, policy, leftovers, threads, report: Report::default() };
    let files = lister.files(Folder::root(Arc::new([])), entries, choose)?;
    Ok((files, lister.report))
}

const SAMPLED_ROWS: usize = 100;
/// How many folders of each level are searched for a file that shows the table's format.
const SAMPLED_FOLDERS: usize = 4;

/// Refuses a folder whose partitions or format show it to hold another table.
fn require_same_table(target: &Target, files: &[DataFile]) -> Result<()> {
    let table = &*target.table.definition;
    let is_foreign = |name: &&str| name.contains('=') && !is_skew_folder(table, name);
    if let Some(name) = files.iter().flat_map(subfolders).find(is_foreign) {
        return Err(Error::new(STRAY, format!("the folder {name} is no partition of this table"))
            .in_file(target.storage.locate(""))
            .with_fix("check the location, and the table's PARTITIONED BY"));
    }
    let has_content = |file: &&DataFile| file.size > 0;
    let mut others = Vec::new();
    if !files.iter().any(|file| file.size > 0) && !table.partition_columns().is_empty() {
        let mut first_few = |folders: &[Folder], _: &mut Report| {
            Ok((0..folders.len()).map(|index| index < SAMPLED_FOLDERS).collect())
        };
        let policy = target.options.policy.allow(FaultKind::StrayPath);
        others = list_chosen(target, policy, &mut first_few)?.0;
    }
    let sample = files.iter().chain(&others).find(has_content);
    sample.map_or(Ok(()), |file| require_same_format(target, file))
}

fn require_same_format(target: &Target, file: &DataFile) -> Result<()> {
    let Some(declared) = target.table.definition.stored_as() else { return Ok(()) };
    let start = target.storage.open(&file.path, file.size)?.read(0..file.size.min(4096))?;
    let found = match (Signature::of(&start), start.first_chunk(), declared) {
        (Some(Signature::Format(format)), ..) => format,
        // Magic that could be text needs no more evidence where the table declares it.
        (_, Some(b"ORC"), StoredAs::Orc)
        | (_, Some(b"PAR"), StoredAs::Parquet)
        | (_, Some(b"Obj"), StoredAs::Avro)
        | (_, Some(b"SEQ" | b"RCF"), StoredAs::SequenceFile | StoredAs::RcFile) => declared,
        _ => StoredAs::TextFile,
    };
    if found == declared {
        return Ok(());
    }
    Err(Error::invalid("the folder holds a table of another format")
        .in_file(target.storage.locate(&file.path))
        .with_cause(format!("this file is {}, and the table is {}", found.name(), declared.name()))
        .with_fix("check the location and STORED AS; to change the format, write to a new folder"))
}

/// The names of the folders between a file and its partition's folder.
fn subfolders(file: &DataFile) -> impl Iterator<Item = &str> {
    split_path(&file.path).0.split_terminator('/').skip(file.partition.len())
}

/// Whether this is a folder of a table that is `SKEWED BY ... STORED AS DIRECTORIES`.
fn is_skew_folder(table: &TableDef, name: &str) -> bool {
    let skewed = table.skew().into_iter().flat_map(|skew| &skew.columns);
    let key = name.split_once('=').map(|(key, _)| unescape(key).to_lowercase());
    skewed.map(|column| Some(column.to_lowercase())).any(|column| column == key)
        || name == "HIVE_DEFAULT_LIST_BUCKETING_DIR_NAME"
}

/// Whether this is where Hive puts the rows of one branch of a `UNION ALL`.
fn is_union_folder(name: &str) -> bool {
    let number = name.strip_prefix("HIVE_UNION_SUBDIR_").unwrap_or(name);
    number.bytes().all(|byte| byte.is_ascii_digit())
}

/// A mistyped location must not cost anybody their files. So one is deleted only if it lies where
/// engines put a table's files, and is named as they name them or else reads as the table's rows.
fn require_own(target: &Target, file: &DataFile, plan: &Arc<ReadPlan>) -> Result<()> {
    let refuse = |cause: String| {
        Error::invalid("overwriting would delete this file, which may not be the table's")
            .in_file(target.storage.locate(&file.path))
            .with_cause(cause)
            .with_fix("check the location; if it is right, move or delete the file yourself")
    };
    if file.is_behind_link {
        return Err(refuse("it is in a folder that a symbolic link leads to".into()));
    }
    let is_hives = |name: &str| is_union_folder(name) || is_skew_folder(&plan.table, name);
    if let Some(name) = subfolders(file).find(|name| !is_hives(name)) {
        return Err(refuse(format!("it is in the sub-folder {name}, which may be another table")));
    }
    if is_named_by_engine(split_path(&file.path).1) {
        return Ok(());
    }
    match doubt_about(target, file, plan) {
        Ok(None) => Ok(()),
        Ok(Some(doubt)) => Err(refuse(doubt.into())),
        Err(error) if error.kind() == ErrorKind::Io => Err(error),
        Err(error) => Err(refuse(format!("it does not read as the table: {}", error.message()))),
    }
}

/// Why a file's first rows do not show it to be the table's, although they can be read.
fn doubt_about(
    target: &Target,
    file: &DataFile,
    plan: &Arc<ReadPlan>,
) -> Result<Option<&'static str>> {
    let columns = plan.table.columns();
    if file.size == 0 {
        // Hadoop marks a folder on S3 with such a file.
        let is_marker = file.path.ends_with("_$folder$");
        return Ok((!is_marker).then_some("it is empty, and not named as engines name files"));
    }
    let source = target.storage.open(&file.path, file.size)?;
    let mut reader = target.table.format.open(source, 0..u64::MAX, plan)?;
    let sample = reader.next_batch()?;
    let is_short_row =
        |(path, kind, _): (&str, _, _)| kind == FaultKind::MissingFields && path.is_empty();
    if reader.report().iter().any(is_short_row) {
        return Ok(Some("its lines have fewer fields than the table has columns"));
    }
    // A format that matches columns by name reads any file of its kind, as NULLs.
    let arrays = sample.iter().flat_map(|batch| batch.columns());
    let is_filled = |array: &ArrayRef| array.logical_null_count() < array.len();
    let filled = arrays.filter(|array| is_filled(array)).count();
    let has_typed_value = sample
        .iter()
        .flat_map(|batch| batch.columns().iter().zip(columns))
        .any(|(array, column)| is_filled(array) && !takes_any_text(&column.data_type));
    // An error comes only after the rows before it.
    if sample.is_some_and(|batch| batch.num_rows() < SAMPLED_ROWS) {
        reader.next_batch()?;
    }
    if filled < columns.len().min(2) {
        return Ok(Some("too few of the table's columns have values in it"));
    }
    let names_columns = plan.table.serde_class().contains("Json")
        || matches!(
            plan.table.stored_as(),
            Some(StoredAs::Orc | StoredAs::Parquet | StoredAs::Avro)
        );
    Ok((!names_columns && !has_typed_value)
        .then_some("it is not named as engines name files, and any text fits the columns it fills"))
}

fn takes_any_text(data_type: &HiveType) -> bool {
    match data_type {
        HiveType::String | HiveType::Varchar(_) | HiveType::Char(_) | HiveType::Binary => true,
        other => !other.is_primitive() && other.children().into_iter().all(takes_any_text),
    }
}

/// Whether this is a name such as Hive's `000000_0`, the `part-00000` of MapReduce and Spark,
/// Trino's `20240305_101500_00042_abcde_…` or Impala's `…_data.0.parq`.
fn is_named_by_engine(name: &str) -> bool {
    let has_shape = |shape: &str| {
        let fits = |(byte, wanted): (u8, u8)| match wanted {
            b'9' => byte.is_ascii_digit(),
            b'#' => byte.is_ascii_hexdigit(),
            _ => byte == wanted,
        };
        name.len() >= shape.len() && name.bytes().zip(shape.bytes()).all(fits)
    };
    let shapes = ["0999999_9", "099999_9", "part-99999", "part-r-99999", "part-m-99999"];
    shapes.into_iter().chain(["99999999_999999_99999_"]).any(has_shape)
        || has_shape("################-") && name.contains("_data.")
}

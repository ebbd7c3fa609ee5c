//! Writes that several workers stage and one driver commits.

use hive_serde::table::WriteMode::{Append, Create, Overwrite};
use hive_serde::table::{Staged, WriteId};
use hive_serde::{ErrorKind, FaultKind, Mode, WriteOptions};
use serde_json::{Value, json};

use crate::fixture::*;

/// A worker gets only text, and answers only with bytes.
fn work(folder: &Folder, id: WriteId, rows: Value) -> Staged {
    let table = folder.table(BY_K);
    let options = WriteOptions { policy: Mode::Hive.into(), ..WriteOptions::default() };
    let write = table.write(Overwrite).with_options(options);
    let mut task = write.task(id.to_string().parse().unwrap()).unwrap();
    task.write(&batch(&table, rows)).unwrap();
    Staged::from_bytes(&task.finish().unwrap().to_bytes()).unwrap()
}

#[test]
fn only_the_attempts_that_the_driver_names_are_committed() {
    let folder = Folder::with(&[("k=a/000000_0", "0\n")]);
    let table = folder.table(BY_K);
    let driver = table.write(Overwrite);
    let id = driver.begin().unwrap();
    let second = work(&folder, id, json!([[3, "a"], [4, ""]]));
    work(&folder, id, json!([[1, "a"], [2, "b/c"]]));
    let retried = work(&folder, id, json!([[1, "a"], [2, "b/c"]]));
    // Another writer, coming and going, leaves the staged files alone.
    write(&table, Append, json!([[5, "z"]]));
    assert_eq!(read(&table), json!([[0, "a"], [5, "z"]]));

    let summary = driver.commit(id, [retried.clone(), second]).unwrap();
    assert_eq!((summary.rows, summary.report.count(FaultKind::Ambiguous)), (4, 1));
    let rows = json!([[4, null], [1, "a"], [3, "a"], [2, "b/c"], [5, "z"]]);
    assert_eq!((read(&table), folder.tree().len()), (rows.clone(), 5));

    refused(driver.commit(id, [retried]), ErrorKind::NotFound, &[]);
    assert_eq!((read(&table), folder.tree().len()), (rows, 5));
}

#[test]
fn a_task_given_twice_or_to_another_write_is_refused() {
    let folder = Folder::new();
    let driver = folder.table(BY_K).write(Create);
    let (id, other) = (driver.begin().unwrap(), driver.begin().unwrap());
    let staged = work(&folder, id, json!([[1, "a"]]));
    refused(driver.commit(id, [staged.clone(), staged.clone()]), ErrorKind::Invalid, &["twice"]);
    refused(driver.commit(other, [staged.clone()]), ErrorKind::Invalid, &["was given to"]);
    driver.abort(id).unwrap();
    driver.abort(other).unwrap();
    assert!(folder.tree().is_empty());
    refused(driver.commit(id, [staged]), ErrorKind::NotFound, &[]);
    assert!(folder.tree().is_empty());
}

//! A write that fails or dies at any step leaves the old rows or the new ones.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use hive_serde::table::WriteMode::{self, Append, Overwrite, Replace};
use hive_serde::{ErrorKind, Result, Table};
use serde_json::{Value, json};

use crate::faulty::{Fate, Faulty};
use crate::fixture::*;

fn old_table() -> Folder {
    Folder::with(&[("k=a/000000_0", "1\n"), ("k=a/000001_0", "2\n"), ("k=b/000000_0", "3\n")])
}

fn old_rows() -> Value {
    json!([[1, "a"], [2, "a"], [3, "b"]])
}

fn new_rows(mode: WriteMode) -> Value {
    match mode {
        Append => json!([[1, "a"], [2, "a"], [100, "a"], [3, "b"], [200, "c"]]),
        Overwrite => json!([[100, "a"], [3, "b"], [200, "c"]]),
        _ => json!([[100, "a"], [200, "c"]]),
    }
}

fn attempt(table: &Table, mode: WriteMode) -> Result<()> {
    let rows = batch(table, json!([[100, "a"], [200, "c"]]));
    try_write(table.write(mode).with_threads(1), &rows).map(drop)
}

fn count_steps(mode: WriteMode, has_locks: bool) -> usize {
    let folder = old_table();
    let storage = Faulty::new(&folder.location(""), has_locks, |_| Fate::Works);
    attempt(&storage.table(BY_K), mode).unwrap();
    assert_eq!(read(&folder.table(BY_K)), new_rows(mode));
    storage.steps()
}

/// The rows as Hive would see them, which knows no journals. No file may be partial.
fn rows_for_others(folder: &Folder) -> Value {
    let visible =
        folder.tree().into_iter().filter(|path| !path.starts_with('.') && !path.ends_with('/'));
    let row = |path: String| {
        let text = fs::read_to_string(folder.path(&path)).unwrap();
        assert!(["1\n", "2\n", "3\n", "100\n", "200\n"].contains(&&*text), "{path}: {text:?}");
        json!([text.trim().parse::<i32>().unwrap(), path[2..3]])
    };
    visible.map(row).collect()
}

/// Checks a table after a fault, and returns whether it has the new rows.
fn check_aftermath(folder: &Folder, mode: WriteMode, has_locks: bool) -> bool {
    rows_for_others(folder);
    let read_only = Faulty::new(&folder.location(""), has_locks, |_| Fate::Fails);
    let rows = read(&read_only.table(BY_K));
    assert!(rows == old_rows() || rows == new_rows(mode), "{rows} in {:?}", folder.tree());

    let table = Faulty::new(&folder.location(""), has_locks, |_| Fate::Works).table(BY_K);
    assert_eq!(read(&table), rows);
    if has_locks {
        assert_eq!(rows_for_others(folder), rows, "the scan did not recover {:?}", folder.tree());
    }
    table.discard_unfinished_writes().unwrap();
    assert_eq!((read(&table), rows_for_others(folder)), (rows.clone(), rows.clone()));
    assert!(folder.tree().iter().all(|path| !path.starts_with('.')), "{:?}", folder.tree());
    rows != old_rows()
}

fn each_step(mut check: impl FnMut(WriteMode, bool, usize)) {
    for mode in [Append, Overwrite, Replace] {
        for has_locks in [true, false] {
            (0..count_steps(mode, has_locks)).for_each(|step| check(mode, has_locks, step));
        }
    }
}

#[test]
fn an_error_at_any_step_means_the_old_rows_unless_it_says_otherwise() {
    each_step(|mode, has_locks, step| {
        for fate in [Fate::Fails, Fate::WorksButFails] {
            let folder = old_table();
            let at_step = move |number| if number == step { fate } else { Fate::Works };
            let storage = Faulty::new(&folder.location(""), has_locks, at_step);
            let result = attempt(&storage.table(BY_K), mode);
            let message = result.as_ref().err().map(ToString::to_string).unwrap_or_default();
            if result.is_err() && !message.contains("committed") {
                assert!(message.contains("injected fault"), "{message}");
                assert_eq!(folder.tree(), old_table().tree(), "{mode:?} {step} {fate:?}");
            }
            let is_new = check_aftermath(&folder, mode, has_locks);
            if !message.contains("may or may not") {
                assert_eq!(is_new, result.is_ok() || message.contains("is committed"), "{message}");
            }
        }
    });
}

#[test]
fn a_storage_that_stops_working_at_any_step_keeps_one_whole_table() {
    let mut outcomes = [0, 0];
    each_step(|mode, has_locks, step| {
        let folder = old_table();
        let from_step = move |number| if number >= step { Fate::Fails } else { Fate::Works };
        let storage = Faulty::new(&folder.location(""), has_locks, from_step);
        let result = attempt(&storage.table(BY_K), mode);
        let is_new = check_aftermath(&folder, mode, has_locks);
        assert!(is_new || result.is_err());
        outcomes[usize::from(is_new)] += 1;
    });
    assert!(outcomes[0] > 0 && outcomes[1] > 0, "{outcomes:?}");
}

const VICTIM: &str = "HIVE_SERDE_TEST_VICTIM";

/// Starts an overwrite in another process, and kills that when it reaches `step`.
fn kill_at(folder: &Folder, step: usize) {
    let mut child = Command::new(env::current_exe().unwrap())
        .args(["--exact", "recovery::kill_9_at_any_step_keeps_one_whole_table", "--nocapture"])
        .env(VICTIM, format!("{step} {}", folder.location("")))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let has_arrived = lines.any(|line| line.unwrap().contains("at the step"));
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success() && has_arrived);
}

fn be_victim(orders: &str) {
    let (step, location) = orders.split_once(' ').unwrap();
    let step: usize = step.parse().unwrap();
    let storage = Faulty::new(location, true, move |number| {
        if number == step {
            println!("at the step");
            thread::sleep(std::time::Duration::from_secs(60));
        }
        Fate::Works
    });
    attempt(&storage.table(BY_K), Replace).unwrap();
}

#[cfg(unix)]
#[test]
fn kill_9_at_any_step_keeps_one_whole_table() {
    if let Ok(orders) = env::var(VICTIM) {
        return be_victim(&orders);
    }
    let outcome = |step| {
        let folder = old_table();
        kill_at(&folder, step);
        check_aftermath(&folder, Replace, true)
    };
    let outcomes: Vec<bool> = (0..count_steps(Replace, true)).map(outcome).collect();
    assert!(outcomes.is_sorted() && !outcomes[0] && outcomes[outcomes.len() - 1], "{outcomes:?}");
}

#[cfg(unix)]
#[test]
fn the_next_write_deletes_what_a_dead_writer_staged_but_not_a_living_ones() {
    let folder = old_table();
    let table = folder.table(BY_K);
    let mut living = table.write(Append).with_buffer_bytes(0).build().unwrap();
    living.write(&batch(&table, json!([[200, "c"]]))).unwrap();
    let before = folder.tree();
    kill_at(&folder, 5);
    assert!(folder.tree().len() > before.len() + 1);
    write(&table, Append, json!([[100, "a"]]));
    living.commit().unwrap();
    assert_eq!(read(&table), new_rows(Append));
    assert_eq!(folder.tree().len(), 5, "{:?}", folder.tree());
}

#[test]
fn recovery_spares_a_new_file_that_has_a_replaced_ones_name() {
    let is_interrupted_after_commit = |folder: &Folder| {
        let tree = folder.tree();
        tree.iter().any(|path| path.ends_with("/committed"))
            && tree.contains(&"k=a/000000_0".into())
    };
    let interrupted = (0..count_steps(Replace, true)).map(|step| {
        let folder = old_table();
        let from_step = move |number| if number >= step { Fate::Fails } else { Fate::Works };
        let _ = attempt(&Faulty::new(&folder.location(""), true, from_step).table(BY_K), Replace);
        folder
    });
    let folder = interrupted.into_iter().find(is_interrupted_after_commit).unwrap();
    folder.put("k=a/000000_0", "77\n");
    assert_eq!(read(&folder.table(BY_K)), json!([[77, "a"], [100, "a"], [200, "c"]]));
}

#[test]
fn a_damaged_journal_is_an_error_and_deletes_nothing() {
    let folder = Folder::with(&[("precious", "x"), ("t/k=a/f", "1\n")]);
    for body in ["add\t..%2Fprecious\t\nend\n", "add\tk%3Da%2Ff\t\n"] {
        folder.put("t/.hive-serde-0/journal", &format!("hive-serde journal 1\n{body}"));
        let (table, before) = (folder.table_at("t", BY_K), folder.tree());
        refused(table.scan().build(), ErrorKind::Corrupt, &["journal"]);
        refused(table.discard_unfinished_writes(), ErrorKind::Corrupt, &["journal"]);
        assert_eq!(folder.tree(), before);
    }
}

#[test]
fn appenders_never_collide_and_a_scan_sees_whole_commits() {
    let folder = Folder::new();
    let table = folder.table(BY_K);
    let append = |first: usize| {
        for id in first..first + 20 {
            write(&table, Append, json!([[id, "a"], [id, "b"], [id, "c"]]));
        }
    };
    thread::scope(|scope| {
        let appenders = [scope.spawn(|| append(0)), scope.spawn(|| append(20))];
        while cfg!(unix) && !appenders.iter().all(|appender| appender.is_finished()) {
            assert_eq!(read(&table).as_array().unwrap().len() % 3, 0);
        }
    });
    let rows = try_read(table.scan().with_partition("k", "b")).unwrap();
    let mut ids: Vec<_> =
        rows.as_array().unwrap().iter().map(|row| row[0].as_u64().unwrap()).collect();
    ids.sort_unstable();
    assert_eq!(ids, Vec::from_iter(0..40));
    assert_eq!(folder.tree().len(), 120);
}

//! Random schemas, dialects and rows through live Hive 4.1 and through this crate, both ways.
//!
//! `ROWS=1000000 SEED=1 cargo test -p hive-serde --test differential -- --ignored --nocapture`

#[path = "../invariants/mod.rs"]
mod invariants;
#[path = "../support/mod.rs"]
mod support;

mod oracle;
mod reading;
mod writing;

use std::collections::BTreeMap;

use hive_serde::testing::{FULL_SIZE, from_seed};
use oracle::Oracle;
use serde_json::Value;

/// The run stops after this many tables that differ.
const MOST_DIFFERENCES: usize = 20;

#[derive(Default)]
struct Tally {
    tables: usize,
    /// The rows that were compared and found equal.
    equal: usize,
    differences: usize,
    /// What was left out or adjusted, by reason.
    notes: BTreeMap<String, usize>,
}

impl Tally {
    fn note(&mut self, reason: impl Into<String>, count: usize) {
        if count > 0 {
            *self.notes.entry(reason.into()).or_default() += count;
        }
    }

    /// Prints the case as a line for `testdata/`.
    fn differ(&mut self, seed: u64, what: &str, case: &Value) {
        self.differences += 1;
        println!("table {seed:#x}: {what}\n{case}\n");
    }
}

/// Most samples have few random bytes, which cuts short the tables whose rows are huge.
fn sample<T: for<'a> arbitrary::Arbitrary<'a>>(seed: u64) -> T {
    from_seed(seed, if seed.is_multiple_of(31) { FULL_SIZE } else { FULL_SIZE / 16 })
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

/// Compares tables until `ROWS` rows are equal, an even share in each zone.
fn run(command: &str, compare: fn(&mut Oracle, &str, u64, &mut Tally)) {
    let (rows, seed) = (setting("ROWS", 20_000) as usize, setting("SEED", 1));
    let mut tally = Tally::default();
    for (done, zone) in invariants::ZONES.into_iter().enumerate() {
        let mut oracle = Oracle::start(command, zone);
        let goal = rows * (done + 1) / invariants::ZONES.len();
        while tally.equal < goal && tally.differences < MOST_DIFFERENCES {
            compare(&mut oracle, zone, seed << 32 | tally.tables as u64, &mut tally);
            tally.tables += 1;
        }
    }
    let Tally { tables, equal, differences, notes } = tally;
    let notes: String = notes.iter().map(|(why, count)| format!("\n{count:>9} {why}")).collect();
    println!(
        "{command}, seed {seed}: {equal} equal rows in {tables} tables, {differences} tables differ{notes}"
    );
    assert_eq!(differences, 0);
}

#[test]
#[ignore = "needs a JVM"]
fn we_read_what_hive_reads() {
    run("read", reading::compare);
}

#[test]
#[ignore = "needs a JVM"]
fn we_write_what_hive_writes() {
    run("write", writing::compare);
}

//! Tests a reader of your own against hive-serde, on random files.
//!
//! `cargo run --example test_another_reader --features arbitrary`
//!
//! The reader here splits at separators and forgets about escapes, so the search finds a file that
//! it gets wrong. In a fuzz target, take a `TextSample` as the input; under proptest, use
//! `hive_serde::testing::strategy::<TextSample>()`.

use arbitrary::{Arbitrary, Unstructured};
use hive_serde::arrow_array::cast::AsArray;
use hive_serde::testing::{Dialect, TextSample, from_seed};
use hive_serde::{Column, HiveType, Mode, ReaderBuilder};

/// A file of one STRING column, in the dialects that the reader under test claims to know.
struct Supported(TextSample);

impl<'a> Arbitrary<'a> for Supported {
    fn arbitrary(source: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        let mut dialect = Dialect::default();
        dialect.separators[0] = *source.choose(b",|\t")?;
        dialect.escape = *source.choose(&[None, Some(b'\\')])?;
        Ok(Self(TextSample::of(source, vec![Column::new("name", HiveType::String)], dialect)))
    }
}

fn reader_under_test(sample: &TextSample) -> Vec<Option<String>> {
    let separator = char::from(sample.dialect.separators[0]);
    let first_field =
        |line: &str| line.split(separator).next().filter(|field| *field != "\\N").map(String::from);
    String::from_utf8_lossy(&sample.text).lines().map(first_field).collect()
}

fn as_hive_reads(sample: &TextSample) -> hive_serde::Result<Vec<Option<String>>> {
    let builder = ReaderBuilder::new(sample.table.clone()).with_mode(Mode::Hive);
    let batches = builder.build_from_bytes(sample.text.clone())?.read_all()?;
    let values = batches.iter().flat_map(|batch| batch.column(0).as_string_view());
    Ok(values.map(|value| value.map(String::from)).collect())
}

fn main() -> hive_serde::Result<()> {
    // Few random bytes give a small file, so the first failure is easy to read.
    for seed in 0..10_000 {
        let Supported(sample) = from_seed(seed, 16 + seed as usize);
        let (expected, found) = (as_hive_reads(&sample)?, reader_under_test(&sample));
        if found != expected {
            println!("{sample:?}\nHive reads {expected:?}\nyou read   {found:?}");
            return Ok(());
        }
    }
    println!("no difference");
    Ok(())
}

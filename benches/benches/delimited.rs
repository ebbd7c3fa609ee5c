//! Each type both ways, and two whole tables beside arrow-csv and csv-core, from memory.

use bytes::Bytes;
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput, criterion_main};
use csv_core::ReadRecordResult;
use hive_serde_benches::engines::{ArrowCsv, Discard, Engine, Ours};
use hive_serde_benches::tables::{self, Table};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SEED: u64 = 1;

fn both_ways(group: &mut BenchmarkGroup<WallTime>, name: &str, engine: &dyn Engine, table: &Table) {
    let text = Bytes::from(table.text.clone());
    let read = || engine.read_bytes(text.clone()).unwrap();
    group.throughput(Throughput::BytesDecimal(text.len() as u64));
    group.bench_function(format!("read/{name}"), |bencher| bencher.iter(read));
    group.bench_function(format!("write/{name}"), |bencher| {
        let batches = read();
        bencher.iter(|| engine.write(&batches, Box::new(Discard)).unwrap());
    });
}

/// Splits the text into fields, and parses none of them.
fn count_fields_with_csv_core(table: &Table) -> usize {
    let mut reader =
        csv_core::ReaderBuilder::new().delimiter(table.separator).quoting(false).build();
    let (mut record, mut ends) = ([0; 4096], [0; 64]);
    let (mut text, mut fields) = (&table.text[..], 0);
    loop {
        let (result, taken, _, ended) = reader.read_record(text, &mut record, &mut ends);
        text = &text[taken..];
        fields += ended;
        if result == ReadRecordResult::End {
            return fields;
        }
    }
}

fn types(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("types");
    for name in tables::type_names() {
        let table = Table::generate(name, 2_000_000, SEED).unwrap();
        both_ways(&mut group, name, &Ours::new(&table).unwrap(), &table);
    }
}

fn whole_tables(criterion: &mut Criterion) {
    // On the nested table, neither peer looks inside a field.
    for name in ["lineitem", "nested"] {
        let table = Table::generate(name, 10_000_000, SEED).unwrap();
        let mut group = criterion.benchmark_group(name);
        group.sample_size(30);
        both_ways(&mut group, "hive-serde", &Ours::new(&table).unwrap(), &table);
        both_ways(&mut group, "arrow-csv", &ArrowCsv::new(&table).unwrap(), &table);
        group.bench_function("read/csv-core", |bencher| {
            bencher.iter(|| count_fields_with_csv_core(&table));
        });
    }
}

fn all() {
    let mut criterion = Criterion::default().configure_from_args();
    types(&mut criterion);
    whole_tables(&mut criterion);
}

criterion_main!(all);

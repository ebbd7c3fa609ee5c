//! Times each SerDe on one thread, beside Hive's own and beside `arrow-json`.

use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use arrow_array::RecordBatch;
use clap::Parser;
use hive_serde::schema::{StoredAs, classes};
use hive_serde::{Column, HiveType, ReaderBuilder, TableDef, WriterBuilder};
use hive_serde_benches::tables::Table;
use hive_serde_benches::{Result, checksum};
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Prints MB/s of each SerDe's own file, read from and written to the page cache.
#[derive(Parser)]
struct Arguments {
    /// Only the SerDes with these names.
    serdes: Vec<String>,
    /// The seeded table.
    #[arg(long, default_value = "lineitem")]
    table: String,
    /// Its size as delimited text.
    #[arg(long, default_value_t = 10)]
    megabytes: u64,
    /// The least time spent on each figure, after as much to warm Hive up.
    #[arg(long, default_value_t = 2)]
    seconds: u64,
    /// Also time Hive, which needs a JDK and Maven.
    #[arg(long)]
    hive: bool,
}

/// Each SerDe's name and its form of `text`.
fn serdes(text: &TableDef) -> Vec<(&'static str, TableDef)> {
    let plain = TableDef::new("t", text.columns().to_vec());
    let with = |class: &str| plain.clone().with_serde(class);
    let stored = |format, class: &str| plain.clone().with_stored_as(format).with_serde(class);
    let mut serdes = vec![
        ("json", with(classes::JSON_SERDE)),
        ("openx", with(classes::OPENX_JSON_SERDE)),
        ("multi-delimit", with(classes::MULTI_DELIMIT_SERDE).with_property("field.delim", "|~")),
        ("lazy-binary", stored(StoredAs::SequenceFile, classes::LAZY_BINARY_SERDE)),
        ("columnar", stored(StoredAs::RcFile, classes::COLUMNAR_SERDE)),
        ("binary-columnar", stored(StoredAs::RcFile, classes::LAZY_BINARY_COLUMNAR_SERDE)),
        (
            "csv",
            with(classes::CSV_SERDE)
                .with_formats(classes::CSV_INPUT_FORMAT, classes::CSV_OUTPUT_FORMAT),
        ),
    ];
    if text.columns().iter().all(|column| column.data_type.is_primitive()) {
        let pattern = vec![r"([^|]*)"; text.columns().len()].join(r"\|");
        serdes.push(("open-csv", as_strings(&plain).with_serde(classes::OPEN_CSV_SERDE)));
        if text.property("field.delim") == Some("|") {
            serdes
                .push(("regex", with(classes::REGEX_SERDE).with_property("input.regex", pattern)));
        }
    }
    serdes
}

fn as_strings(table: &TableDef) -> TableDef {
    let columns = table.columns().iter().map(|column| Column::new(&column.name, HiveType::String));
    table.clone().with_columns(columns.collect())
}

fn read(table: &TableDef, path: &Path) -> Result<Vec<RecordBatch>> {
    Ok(ReaderBuilder::new(table.clone()).build_from_path(path)?.read_all()?)
}

/// The median seconds of a pass.
fn time(seconds: u64, mut pass: impl FnMut() -> Result<()>) -> Result<f64> {
    let (begin, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || begin.elapsed() < Duration::from_secs(seconds) {
        let start = Instant::now();
        pass()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64())
}

fn case(table: &TableDef, path: &Path) -> Value {
    let column =
        |column: &Column| json!([column.name, column.data_type.to_string().to_lowercase()]);
    json!({
        "columns": table.columns().iter().map(column).collect::<Value>(),
        "properties": table.properties().collect::<Value>(),
        "serde": table.serde_class(),
        "input_format": table.input_format_class(),
        "output_format": table.output_format_class(),
        "path": path,
    })
}

/// The median seconds of one of the oracle's benchmarks, which must have seen all the `rows`.
fn time_hive(command: &str, case: &Value, seconds: u64, rows: usize) -> Result<f64> {
    let hive = if case["serde"] == classes::OPENX_JSON_SERDE { "3.1" } else { "4.1" };
    let mut oracle = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../oracle/hive-oracle"))
        .args(["--hive", hive, command])
        .env("JAVA_OPTS", format!("-Dbench.seconds={seconds}"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    writeln!(oracle.stdin.take().ok_or("no pipe")?, "{case}")?;
    let answer: Value = serde_json::from_slice(&oracle.wait_with_output()?.stdout)?;
    let seconds = answer["timing"]["median_seconds"].as_f64();
    Ok(seconds
        .filter(|_| answer["timing"]["rows"] == rows)
        .ok_or_else(|| format!("Hive answered {answer}"))?)
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (seconds, folder) = (arguments.seconds, tempfile::tempdir()?);
    let seeded = Table::generate(&arguments.table, arguments.megabytes * 1_000_000, 1)?;
    let [text_path, ours, theirs] = ["text", "ours", "theirs"].map(|name| folder.path().join(name));
    std::fs::write(&text_path, &seeded.text)?;
    let text: TableDef = seeded.ddl.parse()?;
    for (name, table) in serdes(&text) {
        if !arguments.serdes.is_empty() && !arguments.serdes.iter().any(|wanted| wanted == name) {
            continue;
        }
        let source = text.clone().with_columns(table.columns().to_vec());
        let batches = read(&source, &text_path)?;
        let rows = batches.iter().map(RecordBatch::num_rows).sum();
        let write = || {
            let mut writer =
                WriterBuilder::new(table.clone()).with_threads(1).build(File::create(&ours)?)?;
            batches.iter().try_for_each(|batch| writer.write(batch))?;
            Ok(writer.finish()?)
        };
        let writing = (name != "regex").then(|| time(seconds, write)).transpose()?;
        let path = if writing.is_some() { &ours } else { &text_path };
        if checksum::of_batches(&read(&table, path)?)? != checksum::of_batches(&batches)? {
            return Err(format!("{name} did not read back what it wrote").into());
        }
        let reading = time(seconds, || {
            let mut reader = ReaderBuilder::new(table.clone()).build_from_path(path)?;
            Ok(reader.try_for_each(|batch| batch.map(drop))?)
        })?;
        // Every engine's speed is by the size of our file, so that it compares rows a second.
        let megabytes = path.metadata()?.len() as f64 / 1e6;
        let show = |task: &str, ours: f64, peer: &str, theirs: Option<f64>| {
            let theirs =
                theirs.map(|it| format!("{peer:>12} {:5.0} {:5.1}x", megabytes / it, it / ours));
            println!("{name:16}{task:6}{:5.0} {}", megabytes / ours, theirs.unwrap_or_default());
        };
        let hive = |command, case: Value| {
            (arguments.hive && name != "csv")
                .then(|| time_hive(command, &case, seconds, rows))
                .transpose()
        };
        show("read", reading, "Hive", hive("bench-read-file", case(&table, path))?);
        let Some(writing) = writing else { continue };
        let mut copy = case(&table, &theirs);
        copy["source"] = case(&source, &text_path);
        show("write", writing, "Hive", hive("bench-write-file", copy)?);
        if name == "json" {
            let arrow_reading = time(seconds, || {
                let builder =
                    arrow_json::ReaderBuilder::new(batches[0].schema()).with_batch_size(8192);
                let mut reader =
                    builder.build(BufReader::with_capacity(1 << 18, File::open(path)?))?;
                Ok(reader.try_for_each(|batch| batch.map(drop))?)
            })?;
            show("read", reading, "arrow-json", Some(arrow_reading));
            let arrow_writing = time(seconds, || {
                let mut writer = arrow_json::LineDelimitedWriter::new(
                    std::io::BufWriter::with_capacity(1 << 18, File::create(&theirs)?),
                );
                batches.iter().try_for_each(|batch| writer.write(batch))?;
                Ok(writer.finish()?)
            })?;
            show("write", writing, "arrow-json", Some(arrow_writing));
        }
    }
    Ok(())
}

//! Generates the benchmark's tables and times the Rust engines on them.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use arrow_array::RecordBatch;
use bytes::Bytes;
use clap::{Args, Parser, ValueEnum};
use hive_serde::SimdLevel;
use hive_serde_benches::engines::{ArrowCsv, Discard, Engine, Ours};
use hive_serde_benches::tables::{self, DATA, Table};
use hive_serde_benches::{Result, checksum};
use serde_json::json;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Generates the benchmark's tables and times the Rust engines on them.
#[derive(Parser)]
enum Command {
    /// Generates the tables that are missing from the cache, and prints each one's folder.
    Generate(Tables),
    /// Times reading a warm file into a whole table in memory.
    Read(Timing),
    /// Times writing a table from memory to a sink that drops the bytes.
    Write(Timing),
    /// Times reading a table's first 100 rows from memory, setting up the reader included.
    ReadSmall(Timing),
    /// Reads standard input as the table in FOLDER, keeping nothing, and prints the peak memory.
    Stream {
        folder: PathBuf,
        #[arg(long, default_value_t = 1)]
        threads: usize,
    },
    /// Prints the best time to list and read a table's folder, and saves its rows as an Arrow file.
    ScanFolder { ddl: String, folder: String, threads: usize, passes: usize, output: PathBuf },
    /// Prints the checksums of FILE, read as the table in FOLDER.
    ChecksumText { folder: PathBuf, file: PathBuf },
    /// Prints the checksums of the Arrow stream on standard input.
    ChecksumArrow,
}

#[derive(Args)]
struct Tables {
    /// A shape (lineitem, numbers, strings, sparse, nested, or a type such as int), alone or with
    /// -escaped, -crlf or -short.
    #[arg(default_values = tables::SUITE)]
    names: Vec<String>,
    /// The size of each table.
    #[arg(long, default_value_t = 100)]
    megabytes: u64,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Args)]
struct Timing {
    #[command(flatten)]
    tables: Tables,
    #[arg(long, value_enum, default_value = "hive-serde")]
    engine: EngineName,
    #[arg(long, default_value_t = 1)]
    threads: usize,
    /// The highest SIMD level that hive-serde may use.
    #[arg(long, value_enum)]
    simd: Option<Level>,
    /// The columns that hive-serde reads.
    #[arg(long, value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// The best of this many passes counts.
    #[arg(long, default_value_t = 7)]
    passes: usize,
    /// No pass starts once the passes have taken this long.
    #[arg(long, default_value_t = 10.0)]
    seconds: f64,
    /// Leaves out the check of the values, which would show in a profile.
    #[arg(long)]
    no_check: bool,
    /// Prints JSON.
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    HiveSerde,
    ArrowCsv,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Baseline,
    Sse42,
    Avx2,
    Avx512,
}

/// One table, and an engine set up for it.
struct Trial<'a> {
    timing: &'a Timing,
    path: PathBuf,
    table: Table,
    engine: Box<dyn Engine>,
}

/// The bytes of text that one pass covers, and the best pass's seconds.
type Measured = (usize, f64);

impl Timing {
    fn run(&self, work: fn(&Trial) -> Result<Measured>) -> Result<()> {
        for name in &self.tables.names {
            let folder = tables::ensure(name, self.tables.megabytes, self.tables.seed)?;
            let table = Table::load(&folder)?;
            let engine = self.engine(&table)?;
            let trial = Trial { timing: self, path: folder.join(DATA), table, engine };
            let (bytes, seconds) = work(&trial).map_err(|error| format!("{name}: {error}"))?;
            if self.json {
                println!("{}", json!({ "seconds": seconds }));
            } else {
                let speed = bytes as f64 / seconds / 1e6;
                println!("{name:<18}{speed:>7.0} MB/s{:>12.3} ms", seconds * 1e3);
            }
        }
        Ok(())
    }

    fn engine(&self, table: &Table) -> Result<Box<dyn Engine>> {
        if let EngineName::ArrowCsv = self.engine {
            if self.threads > 1 || self.simd.is_some() || self.columns.is_some() {
                return Err("--threads, --simd and --columns are for hive-serde".into());
            }
            return Ok(Box::new(ArrowCsv::new(table)?));
        }
        let mut ours = Ours { threads: self.threads, ..Ours::new(table)? };
        ours.options.columns = self.columns.clone();
        ours.options.simd = self.simd.map(|level| match level {
            Level::Baseline => SimdLevel::Baseline,
            Level::Sse42 => SimdLevel::Sse42,
            Level::Avx2 => SimdLevel::Avx2,
            Level::Avx512 => SimdLevel::Avx512,
        });
        Ok(Box::new(ours))
    }

    /// Freeing what a pass returns is not timed.
    fn best_seconds<T>(&self, pass: impl Fn() -> Result<T>) -> Result<f64> {
        let mut passes = Vec::new();
        while passes.len() < self.passes && passes.iter().sum::<f64>() < self.seconds {
            let start = Instant::now();
            let _kept = pass()?;
            passes.push(start.elapsed().as_secs_f64());
        }
        Ok(passes.into_iter().reduce(f64::min).ok_or("no pass was run")?)
    }
}

impl Trial<'_> {
    fn read(&self) -> Result<Measured> {
        let read = || self.engine.read_file(&self.path);
        if !self.timing.no_check {
            self.check(&read()?)?;
        }
        Ok((self.table.text.len(), self.timing.best_seconds(read)?))
    }

    fn write(&self) -> Result<Measured> {
        let batches = self.engine.read_file(&self.path)?;
        if !self.timing.no_check {
            let file = tempfile::NamedTempFile::new()?;
            self.engine.write(&batches, Box::new(BufWriter::new(File::create(&file)?)))?;
            self.check(&self.engine.read_file(file.path())?)?;
        }
        let write = || self.engine.write(&batches, Box::new(Discard));
        Ok((self.table.text.len(), self.timing.best_seconds(write)?))
    }

    fn read_small(&self) -> Result<Measured> {
        const ROWS: usize = 100;
        const REPEATS: u32 = 1000;
        let lines = self.table.text.split_inclusive(|&byte| byte == b'\n').take(ROWS);
        let text = Bytes::from_iter(lines.flatten().copied());
        let seconds = self.timing.best_seconds(|| {
            (0..REPEATS).try_for_each(|_| {
                let batches = self.engine.read_bytes(text.clone())?;
                match batches.iter().map(RecordBatch::num_rows).sum() {
                    ROWS => Ok(()),
                    rows => Err(format!("read {rows} rows of {ROWS}").into()),
                }
            })
        })?;
        Ok((text.len(), seconds / f64::from(REPEATS)))
    }

    /// Compares each column that was read with the generator's checksum.
    fn check(&self, batches: &[RecordBatch]) -> Result<()> {
        let definition = Ours::new(&self.table)?.definition;
        let schema = batches.first().ok_or("no rows were read")?.schema();
        for (field, sum) in schema.fields().iter().zip(checksum::of_batches(batches)?) {
            let column = definition.columns().iter().position(|c| c.name == *field.name());
            if column.map(|column| self.table.checksums[column]) != Some(sum) {
                return Err(format!("column {} has the wrong values", field.name()).into());
            }
        }
        Ok(())
    }
}

fn stream(folder: &Path, threads: usize) -> Result<()> {
    let ours = Ours { threads, ..Ours::new(&Table::load_without_text(folder)?)? };
    let source = Arc::new(hive_serde::io::StreamSource::new("-", io::stdin()));
    let mut rows = 0;
    for batch in ours.scan(source)? {
        rows += batch?.num_rows();
    }
    // Unlike `getrusage`, this leaves out the memory of the process that started this one.
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let kibibytes: u64 = peak.ok_or("no peak memory in /proc/self/status")?.trim().parse()?;
    println!("{}", json!({ "rows": rows, "peak_mebibytes": kibibytes as f64 / 1024.0 }));
    Ok(())
}

fn scan_folder(
    ddl: &str,
    folder: &str,
    threads: usize,
    passes: usize,
    output: &Path,
) -> Result<()> {
    let (mut best, mut batches) = (f64::INFINITY, Vec::new());
    for _ in 0..passes {
        batches.clear();
        let start = Instant::now();
        let scan = hive_serde::Table::open(ddl.parse()?, folder)?.scan().with_threads(threads);
        batches = scan.build()?.collect::<std::result::Result<Vec<_>, _>>()?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    let schema = batches.first().ok_or("no rows were read")?.schema();
    let mut writer =
        arrow_ipc::writer::FileWriter::try_new_buffered(File::create(output)?, &schema)?;
    batches.iter().try_for_each(|batch| writer.write(batch))?;
    println!("{best}");
    Ok(writer.finish()?)
}

fn print_checksums(batches: &[RecordBatch]) -> Result<()> {
    println!("{}", json!(checksum::of_batches(batches)?));
    Ok(())
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Generate(Tables { names, megabytes, seed }) => names.iter().try_for_each(|name| {
            tables::ensure(name, megabytes, seed).map(|folder| println!("{}", folder.display()))
        }),
        Command::Read(timing) => timing.run(|trial| trial.read()),
        Command::Write(timing) => timing.run(|trial| trial.write()),
        Command::ReadSmall(timing) => timing.run(|trial| trial.read_small()),
        Command::Stream { folder, threads } => stream(&folder, threads),
        Command::ScanFolder { ddl, folder, threads, passes, output } => {
            scan_folder(&ddl, &folder, threads, passes, &output)
        }
        Command::ChecksumText { folder, file } => {
            print_checksums(&Ours::new(&Table::load_without_text(&folder)?)?.read_file(&file)?)
        }
        Command::ChecksumArrow => {
            let batches = arrow_ipc::reader::StreamReader::try_new_buffered(io::stdin(), None)?;
            print_checksums(&batches.collect::<std::result::Result<Vec<_>, _>>()?)
        }
    }
}

fn main() -> ExitCode {
    run(Command::parse()).map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

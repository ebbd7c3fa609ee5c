//! Times each container beside Hive's own reader and writer, and compressed text beside its codec.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use arrow_array::RecordBatch;
use clap::Parser;
use hive_serde::codec::{Codec, Codecs};
use hive_serde::schema::{StoredAs, classes};
use hive_serde::{ReaderBuilder, TableDef, WriterBuilder};
use hive_serde_benches::tables::{self, DATA, Table};
use hive_serde_benches::{Result, checksum};
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PIECE_BYTES: usize = 1 << 20;
const CONTAINERS: [(&str, StoredAs, &str); 5] = [
    ("text", StoredAs::TextFile, classes::LAZY_SIMPLE_SERDE),
    ("seq", StoredAs::SequenceFile, classes::LAZY_SIMPLE_SERDE),
    ("seq-binary", StoredAs::SequenceFile, classes::LAZY_BINARY_SERDE),
    ("rc-text", StoredAs::RcFile, classes::COLUMNAR_SERDE),
    ("rc-binary", StoredAs::RcFile, classes::LAZY_BINARY_COLUMNAR_SERDE),
];

/// Prints speeds in MB/s of the table's plain text, whatever the size of the file.
#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value = "lineitem")]
    table: String,
    #[arg(long, default_value_t = 100)]
    megabytes: u64,
    #[arg(long, value_delimiter = ',', default_values = CONTAINERS.map(|container| container.0))]
    containers: Vec<String>,
    /// Compressed text is also timed through the codec alone.
    #[arg(long, value_delimiter = ',', default_value = "none")]
    codecs: Vec<String>,
    /// Also times Hive 4.1, which needs a JDK and Maven.
    #[arg(long)]
    hive: bool,
    /// Passes repeat for this long, and the best counts.
    #[arg(long, default_value_t = 2.0)]
    seconds: f64,
}

/// The seconds to read and to write.
type Seconds = [f64; 2];

struct Bench {
    arguments: Arguments,
    text: Table,
    text_path: PathBuf,
    text_definition: TableDef,
    batches: Vec<RecordBatch>,
}

impl Bench {
    fn best_seconds(&self, mut pass: impl FnMut() -> Result<()>) -> Result<f64> {
        let (begin, mut best) = (Instant::now(), f64::INFINITY);
        while best.is_infinite() || begin.elapsed().as_secs_f64() < self.arguments.seconds {
            let start = Instant::now();
            pass()?;
            best = best.min(start.elapsed().as_secs_f64());
        }
        Ok(best)
    }

    /// Like Hive, it writes a file and keeps no row that it has read.
    fn ours(&self, table: &TableDef, codec: &str, path: &Path) -> Result<Seconds> {
        let write = self.best_seconds(|| {
            // Truncating a file can make the file system flush it.
            fs::remove_file(path).ok();
            let writer = WriterBuilder::new(table.clone()).with_compression(codec).with_threads(1);
            let mut writer = writer.build(File::create(path)?)?;
            self.batches.iter().try_for_each(|batch| writer.write(batch))?;
            Ok(writer.finish()?)
        })?;
        let open = || ReaderBuilder::new(table.clone()).build_from_path(path);
        if checksum::of_batches(&open()?.read_all()?)? != self.text.checksums {
            return Err(format!("{} reads back wrong", path.display()).into());
        }
        let read = self.best_seconds(|| Ok(open()?.try_for_each(|it| black_box(it).map(drop))?))?;
        Ok([read, write])
    }

    /// From memory to one buffer that stays in the cache.
    fn codec_alone(&self, codec: &dyn Codec, path: &Path) -> Result<Seconds> {
        let (file, mut piece) = (fs::read(path)?, Vec::with_capacity(PIECE_BYTES));
        let read = self.best_seconds(|| {
            let (mut input, mut decompressor) = (&file[..], codec.decompressor(usize::MAX)?);
            while decompressor.read(&mut input, &mut piece)? {
                black_box(&mut piece).clear();
            }
            Ok(())
        })?;
        let write = self.best_seconds(|| {
            let mut compressor = codec.compressor()?;
            for text in self.text.text.chunks(PIECE_BYTES) {
                black_box(&mut piece).clear();
                compressor.write(text, &mut piece)?;
            }
            Ok(compressor.finish(&mut piece)?)
        })?;
        Ok([read, write])
    }

    fn hive(&self, table: &TableDef, codec: Option<&dyn Codec>, path: &Path) -> Result<Seconds> {
        let mut case = oracle_case(table, path);
        let read = ask_hive("bench-read-file", &case)?;
        case["codec"] = json!(codec.map(Codec::class_name));
        case["compression_type"] = json!("BLOCK");
        case["source"] = oracle_case(&self.text_definition, &self.text_path);
        Ok([read, ask_hive("bench-write-file", &case)?])
    }

    fn run(&self, container: &str, codec_name: &str) -> Result<()> {
        let found = CONTAINERS.iter().find(|known| known.0 == container);
        let &(_, stored_as, serde) = found.ok_or(format!("unknown container {container}"))?;
        let table = self.text_definition.clone().with_stored_as(stored_as).with_serde(serde);
        let codec =
            (codec_name != "none").then(|| Codecs::default().get(codec_name)).transpose()?;
        let folder = tempfile::tempdir()?;
        let path =
            folder.path().join(format!("file{}", codec.as_ref().map_or("", |it| it.extension())));

        let ours = self.ours(&table, codec_name, &path)?;
        let print = |engine: &str, seconds: Seconds| {
            let [read, write] = seconds.map(|seconds| self.text.text.len() as f64 / seconds / 1e6);
            let [read_ratio, write_ratio] = [0, 1].map(|way| seconds[way] / ours[way]);
            println!(
                "{container:<11}{codec_name:<8}{engine:<12}\
                 read {read:>6.0} ({read_ratio:>5.2})  write {write:>6.0} ({write_ratio:>5.2})"
            );
        };
        print("hive-serde", ours);
        if let Some(codec) = codec.as_deref().filter(|_| stored_as == StoredAs::TextFile) {
            print("codec alone", self.codec_alone(codec, &path)?);
        }
        if self.arguments.hive {
            print("Hive 4.1", self.hive(&table, codec.as_deref(), &path)?);
        }
        Ok(())
    }
}

fn oracle_case(table: &TableDef, path: &Path) -> Value {
    let column =
        |it: &hive_serde::Column| json!([it.name, it.data_type.to_string().to_lowercase()]);
    json!({
        "path": path,
        "columns": Value::from_iter(table.columns().iter().map(column)),
        "properties": Value::from_iter(table.properties()),
        "serde": table.serde_class(),
        "input_format": table.input_format_class(),
        "output_format": table.output_format_class(),
    })
}

/// The seconds of Hive's best pass, after it has warmed up.
fn ask_hive(command: &str, case: &Value) -> Result<f64> {
    let mut oracle = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../oracle/hive-oracle"))
        .arg(command)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    writeln!(oracle.stdin.take().ok_or("no pipe to the oracle")?, "{case}")?;
    let answer: Value = serde_json::from_slice(&oracle.wait_with_output()?.stdout)?;
    Ok(answer["timing"]["best_seconds"]
        .as_f64()
        .ok_or(format!("Hive failed: {}", answer["error"]))?)
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let folder = tables::ensure(&arguments.table, arguments.megabytes, 1)?;
    let (text, text_path) = (Table::load(&folder)?, folder.join(DATA));
    let text_definition: TableDef = text.ddl.parse()?;
    let batches =
        ReaderBuilder::new(text_definition.clone()).build_from_path(&text_path)?.read_all()?;
    let bench = Bench { arguments, text, text_path, text_definition, batches };
    println!("MB/s of plain text (and how many times as fast hive-serde is)");
    for container in &bench.arguments.containers {
        bench.arguments.codecs.iter().try_for_each(|codec| bench.run(container, codec))?;
    }
    Ok(())
}

//! Times scanning a table's folder into memory, listing included, for `benches/partitioned`.
//!
//! Its arguments are the DDL, the folder, the threads, the passes and an Arrow file for the rows.

use std::fs::File;
use std::time::Instant;

use arrow_array::RecordBatch;
use hive_serde::Table;
use hive_serde_benches::Result;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [ddl, folder, threads, passes, output] = &arguments[..] else {
        return Err("usage: scan_folder DDL FOLDER THREADS PASSES OUTPUT".into());
    };
    let (mut best, mut batches) = (f64::INFINITY, Vec::<RecordBatch>::new());
    for _ in 0..passes.parse()? {
        batches.clear();
        let start = Instant::now();
        let scan = Table::open(ddl.parse()?, folder)?.scan().with_threads(threads.parse()?);
        batches = scan.build()?.collect::<std::result::Result<_, _>>()?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    let schema = batches.first().ok_or("no rows were read")?.schema();
    let mut writer =
        arrow_ipc::writer::FileWriter::try_new_buffered(File::create(output)?, &schema)?;
    batches.iter().try_for_each(|batch| writer.write(batch))?;
    writer.finish()?;
    println!("{best}");
    Ok(())
}

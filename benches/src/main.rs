//! Generates the benchmark's tables.

use clap::Parser;
use hive_serde_benches::{Result, tables};

#[derive(Parser)]
enum Command {
    /// Generates the tables that are missing from the cache, and prints each one's folder.
    Generate {
        #[arg(default_values = tables::SUITE)]
        tables: Vec<String>,
        #[arg(long, default_value_t = 100)]
        megabytes: u64,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
}

fn main() -> Result<()> {
    let Command::Generate { tables, megabytes, seed } = Command::parse();
    for name in tables {
        println!("{}", tables::ensure(&name, megabytes, seed)?.display());
    }
    Ok(())
}

//! The `hive-serde` command.

fn main() {}

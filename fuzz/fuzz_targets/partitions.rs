#![no_main]

use hive_serde_fuzz::invariants::partitions::PartitionInput;

libfuzzer_sys::fuzz_target!(|input: PartitionInput| input.check());

#![no_main]

use hive_serde_fuzz::invariants::serdes::SerDeInput;

libfuzzer_sys::fuzz_target!(|input: SerDeInput| input.check());

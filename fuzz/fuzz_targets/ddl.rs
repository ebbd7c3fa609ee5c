#![no_main]

use hive_serde_fuzz::invariants::ddl::DdlInput;

libfuzzer_sys::fuzz_target!(|input: DdlInput| input.check());

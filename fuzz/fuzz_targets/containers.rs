#![no_main]

use hive_serde_fuzz::invariants::containers::ContainerInput;

libfuzzer_sys::fuzz_target!(|input: ContainerInput| input.check());

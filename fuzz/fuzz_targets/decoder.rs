#![no_main]

use hive_serde_fuzz::invariants::decoder::DecoderInput;

libfuzzer_sys::fuzz_target!(|input: DecoderInput| input.check());

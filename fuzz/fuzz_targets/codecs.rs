#![no_main]

use hive_serde_fuzz::invariants::codecs::CodecInput;

libfuzzer_sys::fuzz_target!(|input: CodecInput| input.check());

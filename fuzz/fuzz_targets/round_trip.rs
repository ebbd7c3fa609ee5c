#![no_main]

use hive_serde_fuzz::invariants::round_trip::RoundTripInput;

libfuzzer_sys::fuzz_target!(|input: RoundTripInput| input.check());

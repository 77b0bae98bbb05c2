//! Any sequence of calls leaves a scheduler's accounts right, and its saved state complete.
#![no_main]

use gangplank_tests::{harness, hostile};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| harness::check_tape(tape, hostile::run));

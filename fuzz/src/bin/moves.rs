#![no_main]
libfuzzer_sys::fuzz_target!(|text: &str| quoridor_gym_fuzz::moves(text));

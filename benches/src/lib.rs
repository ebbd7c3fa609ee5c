//! Seeded tables for the benchmarks, their checksums, and the Rust engines that are timed on them.
//!
//! The text is spelled here, as Hive spells it, and not by the library under test.

pub mod checksum;
pub mod engines;
pub mod tables;

/// Any failure: the tools only print it.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

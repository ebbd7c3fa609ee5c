//! Seeded tables for the benchmarks, and the checksums that tell whether they were decoded right.
//!
//! The text is spelled here, as Hive spells it, and not by the library under test.

pub mod checksum;
pub mod tables;

/// Any failure: the tools only print it.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

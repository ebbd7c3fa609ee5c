//! Seeded tables for the benchmarks.

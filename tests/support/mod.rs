//! What all test binaries share: Hive's recorded cases, and Arrow to and from their canonical JSON.
//!
//! A binary takes it with `#[path = "../support/mod.rs"] mod support;`.
#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

mod cases;
mod from_json;
mod oracle;
pub mod to_json;

pub use cases::{Case, TableCase, cases, latin1_bytes, table_case, table_cases, testdata};
pub use from_json::{array_from_json, batch_from_json};
pub use oracle::ask;
pub use to_json::{assert_rows, canonical_rows, rows, value};

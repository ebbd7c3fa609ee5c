//! The invariants that the property tests check too, compiled once for all targets.

#[path = "../../tests/invariants/mod.rs"]
pub mod invariants;
#[path = "../../tests/support/mod.rs"]
mod support;

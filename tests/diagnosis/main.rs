//! The reader's batches, errors and advice, `check` and `infer`.

#[path = "../support/mod.rs"]
mod support;
